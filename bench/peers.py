"""The peers that run in Python. Each is set up from a case's input and our result, and returns the work to time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import SimpleITK as sitk
import torch
from scipy import ndimage
from torch.nn import functional

import onednn

Work = Callable[[], Any]
Peer = Callable[[np.ndarray, np.ndarray], Work]

TO_CHANNELS_FIRST = (0, 4, 1, 2, 3)
TO_CHANNELS_LAST = (0, 2, 3, 4, 1)


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(count)


def as_array(result: Any) -> np.ndarray:
    return sitk.GetArrayFromImage(result) if isinstance(result, sitk.Image) else np.asarray(result)


def numpy(compute: Callable[[np.ndarray], Any]) -> Peer:
    return lambda given, _: lambda: compute(given)


def pytorch(compute: Callable[[torch.Tensor, Any], Any]) -> Peer:
    """`compute` also gets the last three extents of the result."""
    return lambda given, ours: lambda: compute(torch.from_numpy(given), ours.shape[-3:])


def pytorch_resize(mode: str) -> Peer:
    return pytorch(lambda given, size: functional.interpolate(given, size, mode=mode))


def pytorch_picture(antialias: bool = False) -> Peer:
    def set_up(given: np.ndarray, ours: np.ndarray) -> Work:
        picture = torch.from_numpy(given)[:, :, 0].contiguous(memory_format=torch.channels_last)
        return lambda: functional.interpolate(picture, ours.shape[-2:], mode="bilinear", antialias=antialias)

    return set_up


def shrink_in_two_steps(given: torch.Tensor, size: tuple[int, ...]) -> torch.Tensor:
    """PyTorch anti-aliases in two dimensions only."""
    planes = functional.interpolate(given[0], size[1:], mode="bilinear", antialias=True).flatten(2)[None]
    return functional.interpolate(planes, (size[0], planes.shape[-1]), mode="bilinear", antialias=True)


def one_dnn(mode: str, backward: bool = False) -> Peer:
    def set_up(given: np.ndarray, ours: np.ndarray) -> Work:
        # oneDNN's stores need aligned memory, which PyTorch gives and NumPy does not.
        return onednn.resampler(mode, given, torch.empty_like(torch.from_numpy(ours)).numpy(), backward)

    return set_up


def channels_last(peer: Peer) -> Peer:
    """For a case whose arrays are (N, D, H, W, C)."""

    def set_up(given: np.ndarray, ours: np.ndarray) -> Work:
        work = peer(given.transpose(TO_CHANNELS_FIRST), ours.transpose(TO_CHANNELS_FIRST))
        return lambda: np.asarray(work()).transpose(TO_CHANNELS_LAST)

    return set_up


def simple_itk(compute: Callable[[sitk.Image, tuple[int, ...]], sitk.Image]) -> Peer:
    """`compute` also gets the size of the result, as x, y, z."""

    def set_up(given: np.ndarray, ours: np.ndarray) -> Work:
        image = sitk.GetImageFromArray(given[0, 0])
        return lambda: compute(image, ours.shape[:1:-1])

    return set_up


def resized(image: sitk.Image, size: tuple[int, ...], interpolator: int) -> sitk.Image:
    """Over the same extent."""
    steps = np.divide(image.GetSize(), size)
    origin = image.TransformContinuousIndexToPhysicalPoint((steps - 1) / 2)
    spacing = steps * image.GetSpacing()
    return sitk.Resample(image, size, sitk.Transform(), interpolator, origin, spacing, image.GetDirection())


def itk_resize(interpolator: int) -> Peer:
    return simple_itk(lambda image, size: resized(image, size, interpolator))


def itk_rotate(interpolator: int) -> Peer:
    """Onto the grid of `rotated` in filter_bench.cpp."""
    x = np.array([1, 0.2, -0.2])
    y = np.cross([0.2, -0.2, 1], x)
    axes = np.transpose([axis / np.linalg.norm(axis) for axis in (x, y, np.cross(x, y))])
    origin = 95.5 - axes @ np.full(3, 0.75 * 127.5)
    grid = (origin, [0.75] * 3, axes.ravel())
    return simple_itk(lambda image, size: sitk.Resample(image, size, sitk.Transform(), interpolator, *grid))


def itk_median(radius: int) -> Peer:
    return simple_itk(lambda image, _: sitk.Median(image, [radius] * 3))


def scipy_median(radius: int) -> Peer:
    return numpy(lambda given: ndimage.median_filter(given[0, 0], 2 * radius + 1, mode="nearest"))


def scipy_variance(radius: int) -> Peer:
    """The usual recipe, from running means. It loses digits where the mean is large beside the spread."""
    side = 2 * radius + 1

    def compute(given: np.ndarray) -> Any:
        values = given[0, 0].astype(np.float64)
        mean, mean_square = (ndimage.uniform_filter(v, side, mode="nearest") for v in (values, values**2))
        return (mean_square - mean**2) * (side**3 / (side**3 - 1))

    return numpy(compute)
