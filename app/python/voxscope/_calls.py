"""Runs a command for its generated function."""

import os
from typing import Any

from voxscope._engine import engine
from voxscope._keywords import FilePath, typed
from voxscope._records import Record, parsed
from voxscope._steps import Call
from voxscope.image import as_compared, as_image


class Finding(Record):
    """A Record that prints as the command's text, and is true unless the command found a failure."""

    text = ""
    passed_check = True

    def __str__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return self.passed_check


def run_command(call: Call) -> Any:
    keywords = dict(call.keywords)
    convert = as_compared if call.name in ("compare", "identify") else as_image
    # A path is left for the command, which may find a whole dump there.
    images = {
        key: convert(keywords.pop(key))._as_argument(False)
        for key in call.images
        if key in keywords and not isinstance(keywords[key], str | os.PathLike)
    }
    paths = {key: os.path.expanduser(keywords[key]) for key in call.images if key in keywords}
    return finding_of(*engine.run_command(call.name, typed(keywords | paths) | images))


def finding_of(json: str, text: str, passed: bool) -> Any:
    reply = parsed(json)
    if not isinstance(reply, Record):
        return reply
    found = Finding(reply)
    found.text, found.passed_check = text, passed
    return found


def members(path: FilePath, **reading: Any) -> list[Record]:
    """Lists the images in a file or a folder, such as DICOM series, with the names that `member` takes."""
    return list(run_command(Call("info", {"input": path, "members": True} | reading, {"input": False})))
