import os
from collections.abc import Iterable, Mapping
from typing import Any

from voxscope.engine import engine
from voxscope.errors import ArgumentError, warn
from voxscope.keywords import FilePath, typed
from voxscope.records import Record, parsed
from voxscope.sources import Remembering


class Plan(Remembering):
    """A batch's arguments, from which any process makes the same cases."""

    def __init__(self, layout: tuple[Any, ...], choices: tuple[Any, ...], force: bool, qc: bool) -> None:
        self.layout, self.choices, self.force, self.qc = layout, choices, force, qc

    def prepared(self) -> Any:
        return self._once("prepared", self._prepare)

    def _prepare(self) -> Any:
        planned = engine.planned(engine.BatchLayout(*self.layout), *self.choices)
        planned.prepare(self.force, self.qc)
        return planned


def batch(
    pipeline: FilePath,
    cases: FilePath | Iterable[FilePath],
    out_dir: FilePath,
    *,
    client: Any = None,
    name: str | Mapping[str, str] | None = None,
    extension: str = "",
    keep_folders: bool = False,
    qc: bool = False,
    force: bool = False,
    device: str = "auto",
    kind: str | Mapping[str, str] | None = None,
    **reading: Any,
) -> list[Record]:
    """Runs a pipeline file on many images, as the batch command does, and returns a row for each input.

    A rerun skips what is finished. A bad case does not stop the rest: its status is "failed", with a warning.

    Args:
        cases: A table of cases, or a list of images.
        client: A `distributed.Client` to spread the cases over. Its workers must see the same files.
        name: For a table: where each role's outputs go, such as {"labels": "labelsTr/{id}.nii.gz"}.
        kind: "image" or "labels" for the first role, or one for each role that is named.
    """
    is_table = isinstance(cases, str | os.PathLike)
    inputs = (
        os.path.abspath(cases)
        if isinstance(cases, str | os.PathLike)
        else [os.path.abspath(one) for one in cases]
    )
    if keep_folders if is_table else name:
        raise ArgumentError("name is for a table of cases, and keep_folders for a list of images")
    names = {"": name} if isinstance(name, str) else dict(name or {})
    kinds = {role: typed({"kind": one}) for role, one in kind.items()} if isinstance(kind, Mapping) else {}
    keywords = typed(reading | {"kind": None if isinstance(kind, Mapping) else kind})
    layout = (os.path.abspath(out_dir), extension, keep_folders, names)
    plan = Plan(layout, (os.path.abspath(pipeline), inputs, keywords, kinds, device), force, qc)
    if client is None:
        endings = plan.prepared().run()
    else:
        from voxscope.cluster import spread

        endings = spread(plan, client)
    rows: list[Record] = parsed(plan.prepared().finish(endings))
    for message in dict.fromkeys(
        row.message if row.status == "failed" else f"{row.input}: {row.message}"
        for row in rows
        if row.message
    ):
        warn(message)
    return rows
