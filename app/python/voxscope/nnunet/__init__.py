"""In place of nnU-Net's resampling, with the same voxels. `python -m voxscope.nnunet install` sets it up."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from voxscope._arrays import is_torch
from voxscope._engine import engine
from voxscope.errors import ArgumentError
from voxscope.image import Image, Kind

__all__ = ["labels_from_logits", "resample"]

METHODS = {0: "nearest", 1: "linear", 3: "bspline"}


def _slices(data: Any, shape: Any, old: Any, new: Any, force: bool | None) -> str:
    """Checks the arguments, and gives the axis that nnU-Net treats apart."""
    if np.ndim(data) != 4:
        raise ArgumentError(f"the array has {np.ndim(data)} axes; give four, with the channels first")
    for name, given in ("new_shape", shape), ("current_spacing", old), ("new_spacing", new):
        if np.shape(given) != (3,) or not (np.asarray(given) > 0).all():
            raise ArgumentError(
                f"{name} is {given!r}; give three numbers above 0, in the order of the array's axes"
            )
    spacings = ([float(step) for step in spacing][::-1] for spacing in (old, new))
    axis = None if force is False else engine.thick_axis(*spacings, bool(force))
    return "none" if axis is None else str("xyz"[axis])


def _resized(data: Any, shape: Any, kind: Kind, slices: str, method: Any, dtype: Any = "same") -> Image:
    image = Image(data, axes="czyx", kind=kind)
    size = [int(count) for count in shape][::-1]
    keywords: Any = {"slices": slices, "method": method, "dtype": dtype}
    return image.resample(size=size, recipe="nnunet", device="cpu", **keywords)


def _in_plane(data: Any, shape: Any, slices: str) -> list[int]:
    return [
        old if axis == slices else new for axis, old, new in zip("zyx", data.shape[1:], shape, strict=True)
    ]


def _blended(data: Any, shape: Any, slices: str, order: int, order_z: int) -> np.ndarray:
    if order_z == 0 or slices == "none":
        return np.asarray(_resized(data, shape, "image", slices, METHODS[order]))
    planes = np.asarray(
        _resized(data, _in_plane(data, shape, slices), "image", slices, METHODS[order], "auto")
    )
    return np.asarray(_resized(planes, shape, "image", "none", METHODS[order_z], data.dtype))


def _label_by_label(data: np.ndarray, shape: Any, slices: str, order: int, least: float) -> np.ndarray:
    labels = np.zeros((len(data), *shape), data.dtype)
    for label in np.unique(data):
        labels[_blended((data == label).astype(float), shape, slices, order, 0) >= least] = label
    return labels


def _labels(data: np.ndarray, shape: Any, slices: str, order: int, order_z: int) -> np.ndarray:
    if order_z and slices != "none":
        planes = _labels(data, _in_plane(data, shape, slices), slices, order, 0)
        return _label_by_label(planes, shape, "none", order_z, np.nextafter(0.5, 1))
    if order == 3:
        return _label_by_label(data, shape, slices, order, 0.5)
    return np.asarray(_resized(data, shape, "labels", slices, "auto" if order else "nearest"))


def _like(result: np.ndarray, given: Any) -> Any:
    return sys.modules["torch"].from_numpy(result) if is_torch(given) else result


def resample(
    data: Any,
    new_shape: Sequence[int],
    current_spacing: Sequence[float],
    new_spacing: Sequence[float],
    is_seg: bool = False,
    order: int = 3,
    order_z: int = 0,
    force_separate_z: bool | None = None,
) -> Any:
    """What nnU-Net's `resample_data_or_seg_to_shape` gives, with the dtype and the library of `data`.

    Args:
        data: Four axes, channels first, from NumPy or PyTorch. The shape and the spacings follow its last three.
        order: 0 for nearest, 1 for linear, and 3 for a cubic spline.
        order_z: 0 or 1, across thick slices.
        force_separate_z: Whether to resize slice by slice. By default the spacings decide.
    """
    slices = _slices(data, new_shape, current_spacing, new_spacing, force_separate_z)
    if order not in METHODS or order_z not in (0, 1):
        raise ArgumentError(f"order is {order} and order_z {order_z}; use 0, 1 or 3, and 0 or 1")
    array = data.numpy(force=True) if is_torch(data) else np.asarray(data)
    if is_seg:
        return _like(_labels(array, new_shape, slices, order, order_z), data)
    # nnU-Net cuts off the fractions of integers.
    floats = array if array.dtype.kind == "f" else array.astype(float)
    return _like(_blended(floats, new_shape, slices, order, order_z).astype(array.dtype, copy=False), data)


def labels_from_logits(
    logits: Any,
    new_shape: Sequence[int],
    current_spacing: Sequence[float],
    new_spacing: Sequence[float],
    regions_class_order: Sequence[int] | None = None,
    force_separate_z: bool | None = None,
) -> Any:
    """The labels of scores that are resized linearly, without ever holding every class. It has three axes.

    Args:
        regions_class_order: For regions: the label that each channel writes where it is above 0.
    """
    slices = _slices(logits, new_shape, current_spacing, new_spacing, force_separate_z)
    array = logits.float() if str(logits.dtype) == "torch.bfloat16" else logits
    scores = _resized(array, new_shape, "image", slices, "linear")
    return _like(
        np.asarray(scores.argmax(regions=regions_class_order, device="cpu")).reshape(new_shape), logits
    )
