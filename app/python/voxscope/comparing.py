import os
from typing import Any

from voxscope.engine import engine
from voxscope.image import ImageLike, as_image
from voxscope.keywords import typed
from voxscope.records import Record, parsed


class Finding(Record):
    """A Record that prints as the command's text, and is true for a match."""

    text = ""

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return bool(self.get("match", self.get("convention")))


def finding(json: str, text: str) -> Finding:
    found = Finding(parsed(json))
    found.text = text
    return found


def compare(
    result: ImageLike,
    reference: ImageLike,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    precision: Any = None,
    input: ImageLike | None = None,
) -> Finding:
    """Judges every voxel, and says why they differ. Two folders or archives have their tensors paired by name.

    Args:
        rtol: The error allowed, as a share of each reference value. The default follows the coarser dtype.
        atol: The error allowed on top of that.
        precision: The type that the values were computed in, if the arrays have a finer one.
        input: What both were computed from, to name the operation behind each.
    """
    keywords = typed({"rtol": rtol, "atol": atol, "precision": precision})
    if input is None and all(isinstance(side, str | os.PathLike) for side in (result, reference)):
        return finding(*engine.compare_files(result, reference, keywords))
    sides = [None if side is None else as_image(side)._voxels() for side in (result, reference, input)]
    return finding(*engine.compare(*sides, keywords))


def identify(input: ImageLike, output: ImageLike) -> Finding:
    """Names the operation and the convention that made `output` from `input`."""
    return finding(*engine.identify(as_image(input)._voxels(), as_image(output)._voxels()))
