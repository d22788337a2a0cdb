"""Where an Image's voxels come from. Each pickles as what it was made from, and not as what it has read."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from voxscope._arrays import as_numpy, tensor_of
from voxscope._engine import engine
from voxscope._keywords import FilePath, typed
from voxscope.errors import ArgumentError


class Remembering:
    """Works each thing out once, even if many threads ask at the same time, and forgets it when pickled."""

    def _once[T](self, name: str, make: Callable[[], T]) -> T:
        known = self.__dict__.setdefault("_known", {})
        if name not in known:
            # A lock from before a fork may be held by a thread that is gone.
            with known.setdefault((name, os.getpid()), threading.RLock()):
                if name not in known:
                    known[name] = make()
        value: T = known[name]
        return value

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_known"}


class Source(Remembering):
    reading: dict[str, Any]

    def header(self) -> Any:
        """Enough for the grid, without looking at a voxel."""
        raise NotImplementedError

    def voxels(self) -> Any:
        return self._once(
            "voxels", lambda: engine.recognised(self.header(), typed({"kind": self.reading.get("kind")}))
        )


class FileSource(Source):
    def __init__(self, path: FilePath, reading: dict[str, Any]) -> None:
        self.path = os.path.join(os.getcwd(), os.path.expanduser(path))
        self.reading = reading

    def _file(self) -> Any:
        return self._once("file", lambda: engine.open_file(self.path, typed(self.reading)))

    def header(self) -> Any:
        return self._file().header

    def voxels(self) -> Any:
        return self._once("voxels", lambda: self._file().read(self.path, typed(self.reading)))


class NiftiSource(Source):
    """For vectors and tensors, whose conventions the engine's reader knows."""

    def __init__(self, content: bytes, reading: dict[str, Any]) -> None:
        self.content, self.reading = content, reading

    def _open(self) -> FileSource:
        import tempfile
        from pathlib import Path

        folder = tempfile.TemporaryDirectory(prefix="voxscope-")
        weakref.finalize(self, folder.cleanup)
        Path(folder.name, "image.nii").write_bytes(self.content)
        return FileSource(Path(folder.name, "image.nii"), self.reading)

    def header(self) -> Any:
        return self.voxels()

    def voxels(self) -> Any:
        return self._once("file", self._open).voxels()


class ImageSource(Source):
    """Another Image, perhaps of another kind or in another place."""

    def __init__(self, image: Any, reading: dict[str, Any], geometry: dict[str, Any]) -> None:
        self.image, self.reading = image, reading
        self.geometry = {keyword: given for keyword, given in geometry.items() if given is not None}

    def _placed(self) -> Any:
        if not self.geometry:
            return self.image._voxels()
        about = self.image._about()
        own = {
            "spacing": about.spacing,
            "origin": about.origin,
            "direction": about.direction if about.oriented else None,
        }
        return engine.placed(
            self.image._voxels(), *(numbers_in(*item) for item in (own | self.geometry).items())
        )

    def header(self) -> Any:
        return self._once("header", self._placed)

    def voxels(self) -> Any:
        return super().voxels() if self.reading.get("kind") else self.header()


def numbers_in(keyword: str, given: Any) -> list[float] | None:
    try:
        return None if given is None else [float(number) for number in np.ravel(given)]
    except (TypeError, ValueError):
        raise ArgumentError(f"{keyword} is {given!r}; use numbers") from None


class ArraySource(Source):
    def __init__(self, array: Any, reading: dict[str, Any], geometry: dict[str, Any]) -> None:
        # Only a comparison takes four axes as a network's.
        self.is_batch = False
        # The time between frames, NIfTI's space codes, and the names of labels.
        self.meaning: tuple[float, list[int], dict[int, str]] = (0, [], {})
        self.is_sliced = hasattr(array, "shape") and not hasattr(array, "__dlpack__") and len(array.shape) > 0
        self.array: Any
        self.array, self.is_bfloat16 = (array, False) if self.is_sliced else as_numpy(array)
        self.reading = reading
        self.geometry = [numbers_in(keyword, given) for keyword, given in geometry.items()]

    def header(self) -> Any:
        return self._once(
            "header", lambda: engine.described(engine.placed(self._bare(), *self.geometry), *self.meaning)
        )

    def _bare(self) -> Any:
        array, is_bfloat16, axes = self.array, self.is_bfloat16, self.reading.get("axes") or ""
        if not self.is_sliced and min(array.strides, default=0) >= 0:
            return engine.from_array(engine.tensor_of(array, is_bfloat16), axes, self.is_batch)

        # It must not refer to `self`, which holds the result: the collector cannot see through the engine.
        def read(spans: list[tuple[int, int]]) -> Any:
            block = array[tuple(slice(*span) for span in spans)]
            if hasattr(block, "__dask_graph__"):
                # A worker that waited for other workers could wait for ever.
                block = block.compute(scheduler="synchronous")
            return engine.tensor_of(block, True) if is_bfloat16 else tensor_of(block)

        # Slices may have another type than the array states, as nibabel's do once they are scaled.
        first = read([(0, 1)] * len(array.shape))
        return engine.from_slices(
            read, "bfloat16" if first.is_bfloat16 else first.bits().dtype.name, array.shape, axes
        )
