"""What other tools compute, stated in SciPy. The benchmarks time these too."""

import numpy as np
from scipy import ndimage


def blobs(shape, count, seed=0, dtype=np.uint8):
    """Rounded labels from 0 to `count`, which touch each other and the edges."""
    draw = np.random.default_rng(seed)
    return ndimage.gaussian_filter(draw.random((count + 1, *shape)), (0, 2, 2, 2)).argmax(0).astype(dtype)


def zoomed(values, shape, order):
    factors = np.divide(shape, values.shape)
    result = ndimage.zoom(values.astype(float), factors, order=order, mode="nearest", grid_mode=True)
    return result.clip(values.min(), values.max())


def zoomed_labels(labels, shape, order):
    result = np.zeros(shape, labels.dtype)
    for label in np.unique(labels):
        result[zoomed(np.uint8(labels == label), shape, order) >= 0.5] = label
    return result


def nnunet(data, shape, old, new, is_seg=False, order=3):
    """nnU-Net's default resampling."""
    resize = zoomed_labels if is_seg else zoomed
    uneven = next((list(spacing) for spacing in (old, new) if max(spacing) > 3 * min(spacing)), [0, 0])
    if uneven.count(max(uneven)) > 1:
        return np.array([resize(channel, tuple(shape), order) for channel in data], data.dtype)
    axis = np.argmax(uneven)
    plane = tuple(np.delete(shape, axis))
    slices = np.array(
        [[resize(one, plane, order) for one in channel] for channel in np.moveaxis(data, axis + 1, 1)]
    )
    count = slices.shape[1]
    places = count / shape[axis] * (np.arange(shape[axis]) + 0.5) - 0.5
    picked = np.floor(places + 0.5).astype(int).clip(0, count - 1)
    return np.moveaxis(slices[:, picked], 1, axis + 1).astype(data.dtype)


def scores(prediction, truth, spacing, tolerance=1.0):
    """Of two masks, by the names of the columns."""
    edges = [mask & ~ndimage.binary_erosion(mask) for mask in (prediction, truth)]
    ways = [ndimage.distance_transform_edt(~to, spacing)[start] for start, to in (edges, edges[::-1])]
    both = np.concatenate(ways)
    return {
        "dice": 2 * (prediction & truth).sum() / (prediction.sum() + truth.sum()),
        "hausdorff_mm": both.max(),
        "hd95_mm": max(np.percentile(way, 95) for way in ways),
        "hd95_pooled_mm": np.percentile(both, 95),
        "assd_mm": both.mean(),
        "surface_dice": (both <= tolerance).mean(),
    }
