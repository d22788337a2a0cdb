"""Compares the recipes and the scores with MONAI, and with nnU-Net or else SciPy. Trial i always has seed i."""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import torch
from monai import metrics
from monai.data import MetaTensor
from monai.transforms import Spacing
from scipy import ndimage
from scipy.spatial.transform import Rotation

import voxscope as vs
import voxscope.nnunet

sys.path.append(str(Path(__file__).parents[1] / "python"))
import in_scipy

if importlib.util.find_spec("nnunetv2"):
    from nnunetv2.preprocessing.resampling.default_resampling import resample_data_or_seg_to_shape

    def nnunet(*arguments):
        return resample_data_or_seg_to_shape(*arguments, force_separate_z=None)
else:
    nnunet = in_scipy.nnunet


# A ratio of spacings within a millionth of a simple fraction is taken as that, which moves samples a little.
BY_SPACING = 2e-2


def random_case(draw):
    """Spacings are often round, since those make ties."""
    shape = draw.integers(2, 30, 3)
    old, new = (draw.choice([0.5, 0.8, 1, 1.5, 2, 5, *draw.uniform(0.5, 3, 4)], 3) for _ in range(2))
    labels = in_scipy.blobs(shape, 5, draw.integers(1000))
    return draw.normal(0, 100, shape).astype(np.float32), labels, old, new


def as_nnunet(draw):
    image, labels, old, new = random_case(draw)
    shape = np.round(old / new * image.shape).astype(int)
    if not shape.all():
        return as_nnunet(draw)
    for voxels, kind, order in (image, "image", 3), (labels, "labels", 1):
        arguments = voxels[None], shape, old, new, kind == "labels", order
        by_spacing = vs.Image(voxels, spacing=old[::-1], kind=kind).resample(
            spacing=new[::-1], recipe="nnunet"
        )
        for ours in voxscope.nnunet.resample(*arguments)[0], by_spacing:
            np.testing.assert_allclose(np.squeeze(ours), nnunet(*arguments).squeeze(), atol=1e-3)
    return None


def as_monai(draw):
    image, labels, old, new = random_case(draw)
    affine = np.diag([*old * draw.choice([-1, 1], 3), 1])
    # On a turned grid, the rounding errors of MONAI's matrices decide a size that ends in a half.
    if draw.random() < 0.3 and not np.isclose((np.array(image.shape) - 1) * old / new % 1, 0.5).any():
        affine[:3] = Rotation.random(rng=draw).as_matrix() @ affine[:3]
    affine[:3, 3] = draw.uniform(-90, 90, 3)
    for voxels, kind, mode in (image, "image", "bilinear"), (labels, "labels", "nearest"):
        tensor = MetaTensor(voxels[None], affine=torch.from_numpy(affine))
        theirs = Spacing(new, mode=mode)(tensor)
        ours = vs.Image.from_monai(tensor, kind=kind).resample(spacing=new, recipe="monai").to_monai()
        np.testing.assert_allclose(ours.affine, theirs.affine, atol=1e-6)
        differs = ~np.isclose(ours.numpy(), theirs.numpy(), atol=BY_SPACING)
        if kind == "labels":
            # Exactly between two voxels, the rounding errors of MONAI's matrices decide.
            ties = np.isclose(np.moveaxis(np.indices(differs.shape[1:]), 0, -1) * new / old % 1, 0.5)
            differs &= ~ties.any(-1)
        np.testing.assert_equal(differs.sum(), 0)


def as_ibsi(draw):
    image, labels, old, new = random_case(draw)
    shape = np.ceil(np.round(image.shape * old / new, 9)).astype(int)
    places = (np.moveaxis(np.indices(shape), 0, -1) - (shape - 1) / 2) * new / old + (
        np.array(image.shape) - 1
    ) / 2
    for voxels, kind in (image, "image"), (np.uint8(labels > 2), "labels"):
        ours = vs.Image(voxels, spacing=old[::-1], kind=kind).resample(spacing=new[::-1], recipe="ibsi")
        ours = np.reshape(ours, shape)
        theirs = ndimage.map_coordinates(voxels, np.moveaxis(places, -1, 0), float, order=1, mode="nearest")
        if kind == "labels":
            theirs = np.where(np.isclose(theirs, 0.5, atol=1e-9) & (theirs != 0.5), ours, theirs >= 0.5)
        np.testing.assert_allclose(ours, theirs, atol=BY_SPACING)


def scored_as_monai(draw):
    spacing, truth = draw.uniform(0.4, 3, 3), in_scipy.blobs(draw.integers(10, 40, 3), 3, draw.integers(1000))
    found = np.roll(truth, draw.integers(-3, 4, 3), (0, 1, 2))
    images = (vs.Image(labels, spacing=spacing[::-1], kind="labels") for labels in (found, truth))
    for row in vs.score(*images, tolerance=2).scores:
        pair = [torch.from_numpy(labels == row.label)[None, None] for labels in (found, truth)]
        given = {"include_background": True, "spacing": spacing.tolist()}
        theirs = {
            "dice": metrics.compute_dice(*pair),
            "hausdorff_mm": metrics.compute_hausdorff_distance(*pair, **given),
            "hd95_mm": metrics.compute_hausdorff_distance(*pair, percentile=95, **given),
            "assd_mm": metrics.compute_average_surface_distance(*pair, symmetric=True, **given),
            "surface_dice": metrics.compute_surface_dice(*pair, [2], **given),
        }
        for name, value in theirs.items():
            np.testing.assert_allclose(getattr(row, name), value.item(), rtol=1e-5, err_msg=name)


CHECKS = {
    "grids of nnU-Net's recipe": as_nnunet,
    "grids of MONAI's recipe": as_monai,
    "grids of IBSI's recipe": as_ibsi,
    "pairs of labels scored by MONAI": scored_as_monai,
}
