"""Python's values as the words of the command line, so that the engine reads and checks both alike."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

type FilePath = str | os.PathLike[str]
type Numbers = float | Sequence[float | str] | np.ndarray


def full_path(path: FilePath) -> str:
    return os.path.abspath(os.path.expanduser(path))


def word_for(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, type):
        return np.dtype(value).name
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(value).strip("()") if isinstance(value, complex) else str(value).removeprefix("torch.")


def words_for(value: Any) -> bool | list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, np.generic) or hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return [f"{word_for(old)}={word_for(new)}" for old, new in value.items()]
    if isinstance(value, Iterable):
        return [item if isinstance(item, str) else word_for(item) for item in value]
    return [word_for(value)]


def device_name(device: Any) -> str:
    """PyTorch calls an Ascend "npu"."""
    return device if isinstance(device, str) else str(device).replace("npu", "ascend")


def typed(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that are None."""
    return {name: words_for(value) for name, value in keywords.items() if value is not None}
