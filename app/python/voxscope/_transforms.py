"""What `transform=` takes, as values that pickle: paths, matrices and fields."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from voxscope._engine import engine
from voxscope.errors import ArgumentError

#: A path, a 4 x 4 array, an Image of displacements, or a transform of SimpleITK.
type TransformLike = Any


def from_sitk(transform: Any, as_image: Callable[[Any], Any]) -> list[Any]:
    transform = transform.Downcast()
    if transform.IsLinear():
        rank, matrix = transform.GetDimension(), np.eye(4)
        matrix[:rank, 3] = transform.TransformPoint([0.0] * rank)
        for axis, step in enumerate(np.eye(rank)):
            matrix[:rank, axis] = transform.TransformPoint(step.tolist()) - matrix[:rank, 3]
        return [matrix]
    if hasattr(transform, "GetNthTransform"):
        # The last that was added acts first.
        order = reversed(range(transform.GetNumberOfTransforms()))
        return [link for place in order for link in from_sitk(transform.GetNthTransform(place), as_image)]
    if hasattr(transform, "GetDisplacementField"):
        return [as_image(transform.GetDisplacementField())]
    raise ArgumentError(f"a {transform.GetName()} is not supported; use sitk.TransformToDisplacementField")


def links_of(given: Any, as_image: Callable[[Any], Any]) -> list[Any]:
    if isinstance(given, str | os.PathLike):
        return [os.fsdecode(given)]
    if hasattr(given, "TransformPoint"):
        return from_sitk(given, as_image)
    if any(hasattr(given, name) for name in ("_as_argument", "GetDirection", "dataobj")):
        return [as_image(given)]
    is_rows = isinstance(given, list | tuple) and all(
        isinstance(row, list | tuple | np.ndarray) for row in given
    )
    if isinstance(given, list | tuple) and not (is_rows and given and np.ndim(given[0]) == 1):
        return [link for item in given for link in links_of(item, as_image)]
    matrix = np.array(given.tolist() if hasattr(given, "tolist") else given)
    if matrix.shape != (4, 4) or matrix.dtype.kind not in "iuf" or not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise ArgumentError(
            f"transform has the shape {matrix.shape}; use a 4 x 4 matrix that ends in 0, 0, 0, 1, or an Image as a field"
        )
    return [matrix.astype(float)]


def for_engine(link: Any) -> Any:
    if isinstance(link, str):
        return engine.transform_from_path(link)
    if isinstance(link, np.ndarray):
        return engine.transform_from_matrix(link.ravel().tolist())
    return engine.transform_from_field(link._voxels())
