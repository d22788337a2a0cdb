from typing import Any

from voxscope.commands import compare
from voxscope.image import ImageLike

__all__ = ["assert_close"]


def assert_close(result: ImageLike, reference: ImageLike, **keywords: Any) -> None:
    """Raises an AssertionError that names the cause, unless they match. Takes the keywords of `compare`."""
    __tracebackhide__ = True
    if not (found := compare(result, reference, **keywords)):
        raise AssertionError(str(found))
