import os
import warnings


class Error(Exception):
    """Says what was wrong, and what would work."""


class ArgumentError(Error, ValueError):
    """A keyword is missing or has a value that it does not take."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class TooLargeError(Error, MemoryError):
    """Something is beyond a stated limit or the memory that may be used."""


class VoxscopeWarning(UserWarning):
    """Such as a label that was lost, or values that were clipped. `code` says which: "lost-labels"."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def warn(message: str, code: str) -> None:
    warnings.warn(
        VoxscopeWarning(message, code), stacklevel=2, skip_file_prefixes=(os.path.dirname(__file__) + os.sep,)
    )
