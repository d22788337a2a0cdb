"""Resample scans without moving anatomy or blending labels, and find out why two results differ."""

from voxscope import ops, testing
from voxscope.cohorts import batch
from voxscope.comparing import compare, identify
from voxscope.engine import engine, set_limits
from voxscope.errors import ArgumentError, Error, FileError, TooLargeError, VoxscopeWarning
from voxscope.filters import *
from voxscope.image import Image, open
from voxscope.records import Record
from voxscope.window import view

__version__: str = engine.version

__all__ = [
    "ArgumentError",
    "Error",
    "FileError",
    "Image",
    "Record",
    "TooLargeError",
    "VoxscopeWarning",
    "batch",
    "compare",
    "identify",
    "open",
    "ops",
    "set_limits",
    "testing",
    "view",
]


def __getattr__(name: str) -> object:
    # Importing PyTorch takes a second, so `voxscope.torch` waits until it is named.
    if name != "torch":
        raise AttributeError(f"module 'voxscope' has no attribute {name!r}")
    import importlib

    return importlib.import_module("voxscope.torch")
