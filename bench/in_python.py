"""Jobs as a script runs them, through the module."""

from collections.abc import Callable
from functools import partial
from typing import Any

import nibabel
import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

import voxscope as vs
import voxscope.torch
from inputs import Inputs, body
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


def header() -> dict[str, Work]:
    return {
        "voxscope": lambda: vs.open(Inputs.head).shape[::-1],
        "nibabel": lambda: nibabel.Nifti1Image.from_filename(Inputs.head).shape,
    }


def tiny_doubled() -> dict[str, Work]:
    x = noise(16, 24, 24)
    return {
        "voxscope": lambda: np.asarray(vs.Image(x).resample(scale=2)),
        "PyTorch": lambda: functional.interpolate(
            torch.from_numpy(x)[None, None], scale_factor=2, mode="trilinear"
        ),
    }


Feature = tuple[Callable[[vs.Image], vs.Image], str, Callable[[np.ndarray], Any]]
"""Ours, the peer's name, and the peer's."""


def halved(mode: str, x: np.ndarray) -> Any:
    return functional.interpolate(torch.from_numpy(x)[None, None].float(), scale_factor=0.5, mode=mode)


def z_scored(x: np.ndarray) -> Any:
    values = torch.from_numpy(x).float()
    return (values - values.mean()) / values.std(correction=0)


FEATURES: dict[str, Feature] = {
    "resample": (lambda x: x.resample(scale=0.5, antialias=False), "PyTorch", partial(halved, "trilinear")),
    "pool": (lambda x: x.pool(size=[n // 2 for n in x.shape[::-1]]), "PyTorch", partial(halved, "area")),
    "threshold": (lambda x: x.threshold(above=50), "NumPy", lambda x: (x > 50).view(np.uint8)),
    "clip": (
        lambda x: x.normalize(clip=(-175, 250), zscore=False),
        "NumPy",
        lambda x: x.clip(-175, 250).astype(np.float32),
    ),
    "zscore": (lambda x: x.normalize(low=0, high=100), "PyTorch", z_scored),
    "select": (
        lambda x: x.select(values=(0, 7, 40)),
        "NumPy",
        lambda x: np.isin(x, (0, 7, 40)).view(np.uint8),
    ),
    "projection": (lambda x: x.kth(axis="z", percentile=100), "NumPy", lambda x: x.max(0)),
    "variance": (lambda x: x.variance(axis="z"), "NumPy", lambda x: x.var(0, np.float32, ddof=1)),
    "smooth": (
        lambda x: x.smooth(sigma=2),
        "SciPy",
        lambda x: ndimage.gaussian_filter(x, 2, output=np.float32, mode="nearest"),
    ),
    "mean": (lambda x: x.mean(axis="z"), "NumPy", lambda x: x.mean(0, np.float32)),
    "combine": (
        lambda x: x.combine(with_=x, operation="subtract"),
        "NumPy",
        lambda x: np.subtract(x, x, dtype=np.float32),
    ),
}


def on_array(feature: Feature, shape: tuple[int, int, int]) -> dict[str, Work]:
    (ours, peer, theirs), scan = feature, body(shape)
    return {"voxscope": lambda: np.asarray(ours(vs.Image(scan))), peer: lambda: theirs(scan)}


JOBS: dict[str, Callable[[], dict[str, Work]]] = {
    "python/bspline": spline_head,
    "python/argmax": doubled_argmax,
    "python/header": header,
    "python/doubled": tiny_doubled,
    "python/interpolate": small_interpolation,
    **{f"python/large_{name}": partial(on_array, job, (200, 512, 512)) for name, job in FEATURES.items()},
    **{f"python/tiny_{name}": partial(on_array, job, (16, 24, 24)) for name, job in FEATURES.items()},
}
