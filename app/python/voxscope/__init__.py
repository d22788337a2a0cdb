"""Resample scans without moving anatomy or blending labels, and find out why two results differ."""

# First, so that the process gets the C++ runtime that the engine needs, and not an older one through NumPy.
from voxscope._engine import engine, set_limits  # isort: skip
from voxscope import commands, nnunet, ops, testing
from voxscope._batch import batch
from voxscope._calls import members
from voxscope._records import Record
from voxscope._window import view
from voxscope.case import Case
from voxscope.commands import *
from voxscope.errors import ArgumentError, Error, FileError, TooLargeError, VoxscopeWarning
from voxscope.grid import Grid
from voxscope.image import Image, open

__version__: str = engine.version

__all__ = [
    "ArgumentError",
    "Case",
    "Error",
    "FileError",
    "Grid",
    "Image",
    "Record",
    "TooLargeError",
    "VoxscopeWarning",
    "batch",
    "members",
    "nnunet",
    "open",
    "ops",
    "set_limits",
    "testing",
    "view",
]
__all__ += commands.__all__


def __getattr__(name: str) -> object:
    # Importing PyTorch takes a second, so `voxscope.torch` waits until it is named.
    if name != "torch":
        raise AttributeError(f"module 'voxscope' has no attribute {name!r}")
    import importlib

    return importlib.import_module("voxscope.torch")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
