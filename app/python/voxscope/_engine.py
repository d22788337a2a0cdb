"""The compiled engine, and the limits that it works within."""

import importlib
import os
from typing import Any

from voxscope.errors import ArgumentError

try:
    engine: Any = importlib.import_module("voxscope.lib.voxscope_engine")
except ImportError as error:
    if "libstdc++" in str(error):
        error.add_note(
            "A C++ runtime older than GCC 14's is loaded already; install Voxscope's wheel, which has its own."
        )
    raise
os.register_at_fork(after_in_child=engine.after_fork)


def set_limits(*, memory: int | str | None = None, threads: int | None = None) -> None:
    """Limits all work in this process. What is left out goes back to its default.

    Args:
        memory: What images may take, in bytes or as "512M" or "8G". By default, three quarters of the machine's.
        threads: By default, one for each core. A forked process always has one.
    """
    if threads is not None and threads < 1:
        raise ArgumentError(f"threads is {threads}; use a whole number from 1")
    engine.set_limits("" if memory is None else str(memory), threads or 0)
