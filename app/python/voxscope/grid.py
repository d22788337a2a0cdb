from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from voxscope._engine import engine
from voxscope._records import parsed
from voxscope._sources import ArraySource, Source, numbers_in
from voxscope.errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class GridSource(Source):
    def __init__(self, size: list[int], geometry: dict[str, Any]) -> None:
        self.size, self.geometry, self.reading = size, geometry, {}

    def header(self) -> Any:
        nothing = np.broadcast_to(np.uint8(0), self.size[::-1])
        return self._once("header", ArraySource(nothing, {"axes": "zyx"}, self.geometry).header)

    def voxels(self) -> Any:
        raise ArgumentError("a Grid has no voxels; give it only as like=")


class Grid:
    """Where voxels lie, without any voxels. Give it as `like=`."""

    def __init__(
        self,
        size: ArrayLike,
        spacing: ArrayLike = 1,
        *,
        origin: ArrayLike | None = None,
        center: ArrayLike | None = None,
        direction: ArrayLike | None = None,
    ) -> None:
        """All is in the order (x, y, z), and in LPS millimetres.

        Args:
            size: The number of voxels. One number is a cube, and two are a slice.
            spacing: The distance between voxels.
            origin: The centre of the first voxel.
            center: In place of that, the middle of the grid.
            direction: A matrix whose columns are the directions of x, y and z.
        """
        counts = numbers_in("size", size) or []
        if not 1 <= len(counts) <= 3 or not all(1 <= count <= 2**24 and count % 1 == 0 for count in counts):
            raise ArgumentError(f"size is {size!r}; use whole numbers from 1 to {2**24}, as (x, y, z)")
        if origin is not None and center is not None:
            raise ArgumentError("origin and center exclude each other; give one")
        whole = [int(count) for count in (counts * 3 if len(counts) == 1 else [*counts, 1][:3])]
        geometry: dict[str, Any] = {
            "spacing": spacing,
            "origin": origin if center is None else center,
            "direction": np.eye(3) if direction is None else direction,
        }
        about = parsed(engine.description(GridSource(whole, geometry).header()))
        if center is not None:
            steps = np.reshape(about.direction, (3, 3)) * about.spacing
            geometry["origin"] = about.origin - steps @ (np.array(whole) - 1) / 2
        self._source, self._summary = GridSource(whole, geometry), about.summary.rpartition(",")[0]

    def __repr__(self) -> str:
        return f"<voxscope.Grid: {self._summary}>"
