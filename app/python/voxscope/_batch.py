import os
from collections.abc import Iterable, Mapping
from typing import Any

from voxscope._cluster import Plan, spread
from voxscope._keywords import FilePath, full_path, typed
from voxscope._records import Record, parsed
from voxscope.errors import warn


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
    inputs: dict[str, Any] = (
        {"cases": full_path(cases)}
        if isinstance(cases, str | os.PathLike)
        else {"images": [full_path(one) for one in cases]}
    )
    places = {
        "pipeline": full_path(pipeline),
        "out_dir": full_path(out_dir),
        "name": by_role(name),
    }
    choices = {"extension": extension or None, "keep_folders": keep_folders, "qc": qc, "force": force}
    plan = Plan(typed(inputs | places | choices | reading | {"device": device, "kind": by_role(kind)}))
    endings = plan.prepared().run() if client is None else spread(plan, client)
    rows: list[Record] = parsed(plan.prepared().finish(endings))
    for message in dict.fromkeys(row.message for row in rows if row.status == "failed"):
        warn(message, "failed")
    for row in rows:
        for notice in row.get("notices", ()):
            if notice.severity != "info":
                warn(f"{row.input}: {notice.text}", notice.code)
    return rows


def by_role(given: str | Mapping[str, str] | None) -> str | list[str] | None:
    return [f"{role}={value}" for role, value in given.items()] if isinstance(given, Mapping) else given
