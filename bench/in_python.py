"""Jobs as a script runs them, through the module."""

from collections.abc import Callable

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

import voxscope as vs
import voxscope.torch
from peers import Work


def noise(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def spline_head() -> dict[str, Work]:
    head = noise(181, 217, 181)
    size = [round(1.5 * extent) for extent in head.shape]
    return {
        "voxscope": lambda: np.asarray(vs.Image(head).resample(size=size, method="bspline", anchor="extent")),
        "SciPy": lambda: ndimage.zoom(head, 1.5, order=3, mode="nearest", grid_mode=True),
    }


def doubled_argmax() -> dict[str, Work]:
    logits = torch.from_numpy(noise(1, 25, 96, 128, 128))
    return {
        "voxscope": lambda: np.asarray(vs.Image(logits).resample(scale=2).argmax()),
        "PyTorch": lambda: functional.interpolate(logits, scale_factor=2, mode="trilinear").argmax(1),
    }


def small_interpolation() -> dict[str, Work]:
    x = torch.from_numpy(noise(1, 1, 32, 32, 32))
    return {
        "voxscope": lambda: voxscope.torch.interpolate(x, scale_factor=2, mode="trilinear"),
        "PyTorch": lambda: functional.interpolate(x, scale_factor=2, mode="trilinear"),
    }


JOBS: dict[str, Callable[[], dict[str, Work]]] = {
    "python/bspline": spline_head,
    "python/argmax": doubled_argmax,
    "python/interpolate": small_interpolation,
}
