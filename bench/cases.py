"""What each benchmark is called in the manual, its peers from Python, and how closely they must agree.

The inputs and our side of each case are in the *_bench.cpp files, with the peers that run in C++.
"""

from dataclasses import dataclass, field

import numpy as np
import SimpleITK as sitk
import torch
from torch.nn import functional

import peers
from peers import Peer, itk_median, itk_resize, itk_rotate, numpy, one_dnn, pytorch, pytorch_resize

aten = torch.ops.aten


@dataclass
class Case:
    title: str
    peers: dict[str, Peer] = field(default_factory=dict)
    target: float | None = None
    """Times faster than the fastest peer."""
    tolerance: float = 1e-3
    """Of the largest value. Whole numbers that were blended may also be 1 apart."""
    exact: bool = False
    """No value is computed, only chosen."""
    ties: float = 0
    """The share of voxels that may differ because a tie is broken another way."""


ITK_LINEAR = {"SimpleITK": itk_resize(sitk.sitkLinear)}
TORCH_LINEAR = {"PyTorch": pytorch_resize("trilinear")}
NETWORK_LINEAR = TORCH_LINEAR | {"oneDNN": one_dnn("linear")}
CUBES = ([384] * 3, [1, 1, 192, 192, 192])


def variance(axis: int | None) -> dict[str, Peer]:
    return {"PyTorch": pytorch(lambda x, _: x.var(axis)), "NumPy": numpy(lambda x: x.var(axis, ddof=1))}


MEDIAN = {
    "PyTorch": pytorch(lambda x, _: x.kthvalue(len(x) // 2, 0)[0]),
    "NumPy": numpy(lambda x: np.partition(x, len(x) // 2 - 1, axis=0)[len(x) // 2 - 1]),
}

FEATURES = {
    "reorient": "Reorient to RAS",
    "pad": "Pad to a multiple of 48",
    "threshold": "Threshold",
    "clip": "Clip to a window, as float32",
    "zscore": "Z-score",
    "rescale": "Rescale a window to 0 to 1",
    "variance": "Variance along z",
    "smooth": "Smooth",
    "mean": "Mean along z",
    "combine": "Subtract another",
    "convert": "Convert to MetaImage",
    "stats": "Statistics with percentiles",
}

ON_ARRAYS = {
    "resample": "Halving",
    "pool": "Average pool",
    "threshold": "Threshold",
    "clip": "Clip, as float32",
    "zscore": "Z-score",
    "select": "Select three values",
    "projection": "Maximum projection",
    "variance": "Variance along z",
    "smooth": "Smooth",
    "mean": "Mean along z",
    "combine": "Subtract another",
}

CASES = {
    "command/ct_packed": Case("CT to 1.5 mm, `.nii.gz` both ways", target=6),
    "command/ct": Case("CT to 1.5 mm, `.nii` both ways", target=3),
    "command/head": Case("Head to 2 mm", target=4),
    "command/head_finer": Case("Head to 0.5 mm", target=6),
    "command/atlas": Case("Atlas to 2 mm", target=2, exact=True, ties=1e-3),
    "command/head_rotated": Case("Head onto a rotated 193 x 229 x 193, to `.nii`", target=3, ties=1e-5),
    "command/atlas_rotated": Case("Atlas onto the same", target=3, exact=True, ties=1e-5),
    "command/vote_rotated": Case("The same by `vote`, against nearest", target=2.5, exact=True, ties=0.01),
    "command/align": Case("`align` of the head", target=3, ties=1e-5),
    "command/bspline": Case("CT to 1 mm, B-spline", target=20),
    "command/warp_linear": Case("Head through a warp and an affine", target=3),
    "command/warp_bspline": Case("Head through the same, B-spline", target=3),
    "command/stats": Case("`stats --labels` of the head and the atlas", target=3),
    "command/unpack": Case("CT from `.nii.gz` to `.nii`", target=2, exact=True),
    "command/unpack_ours": Case("The same, of a file that Voxscope wrote", target=5, exact=True),
    "command/dicom": Case("CT from DICOM to `.nii`", exact=True),
    "command/projection": Case("Maximum projection of the CT", target=0.7, exact=True),
    "command/box": Case("A box of 100 x 100 x 50 from the CT", target=0.7, exact=True),
    "command/jpeg": Case("An 11-megapixel JPEG, halved", target=1.3, tolerance=0.04, ties=1e-4),
    "command/png": Case("An 11-megapixel PNG, halved", target=1.5),
    "command/batch": Case("A batch of 100 scans of 96 x 96 x 64, to 1.5 mm", target=8),
    "command/dumps": Case("Comparing two dumps of 500 tensors of 16 x 32³", target=5),
    "command/info": Case("`info` on a tiny file"),
    **{
        f"{size}/{name}": Case(title, tolerance=0.02 if name == "smooth" else 1e-3)
        for size in ("large", "tiny")
        for name, title in FEATURES.items()
    },
    "growth/voxels": Case("Resampling a CT of 600 slices, against 60"),
    "growth/frames": Case("Deflated DICOM of 2000 frames, against 200"),
    "growth/labels": Case("`stats` with 90,000 labels, against 9000", target=2),
    "growth/rotations": Case("Ten rotated resamples, against one"),
    "growth/normalize": Case("100 steps of `normalize`, against 10"),
    "growth/series": Case("A batch of 400 series in one folder, against 40"),
    "growth/score": Case("`score` of 1160 labels in ten times the voxels, against AAL"),
    "growth/shape": Case("`shape` of the same"),
    "growth/memory": Case("Resample, oblique B-spline and variance in 128 MB, against no limit"),
    "growth/pipeline": Case("Median, two rotations and `normalize` as a pipeline, against one by one"),
    "growth/check": Case("`check` of a network, against its run in float64"),
    "op/trilinear_cube": Case("Trilinear, 192³ to 384³", NETWORK_LINEAR | ITK_LINEAR, 6),
    "op/trilinear_ct": Case("Trilinear, CT to 359 x 359 x 300", NETWORK_LINEAR | ITK_LINEAR, 4),
    "op/bilinear": Case("Bilinear, 2048² to 6000²", {"PyTorch": peers.pytorch_picture()}, 1.2),
    "op/nearest": Case(
        "Nearest, 192³ to 384³",
        {"PyTorch": pytorch_resize("nearest"), "oneDNN": one_dnn("nearest")},
        2.5,
        exact=True,
    ),
    "op/trilinear_backward": Case(
        "Trilinear backward, 384³ to 192³",
        {
            "PyTorch": pytorch(lambda x, _: aten.upsample_trilinear3d_backward(x, *CUBES, False)),
            "oneDNN": one_dnn("linear", backward=True),
        },
        40,
    ),
    "op/nearest_backward": Case(
        "Nearest backward, 384³ to 192³",
        {
            "PyTorch": pytorch(lambda x, _: aten.upsample_nearest3d_backward(x, *CUBES)),
            "oneDNN": one_dnn("nearest", backward=True),
        },
        8,
    ),
    "op/average_pool": Case(
        "Average pool, CT to 200 x 200 x 48", {"PyTorch": pytorch(functional.adaptive_avg_pool3d)}, 6
    ),
    "op/max_pool": Case(
        "Max pool with indices, CT to 200 x 200 x 48",
        {"PyTorch": pytorch(lambda x, size: functional.adaptive_max_pool3d(x, size, True)[0])},
        5,
        exact=True,
    ),
    "op/variance_all": Case("Variance of CT", variance(None), 3),
    "op/variance_z": Case("Variance of CT along z", variance(0), 4),
    "op/variance_x": Case("Variance of CT along x", variance(2), 6),
    "op/median_all": Case("Median of CT", MEDIAN, 10, exact=True),
    "op/median_z": Case("Median of CT along z", MEDIAN, 10, exact=True),
    "op/divergence": Case(
        "KL divergence of CT, summed",
        {"PyTorch": pytorch(lambda x, _: functional.kl_div(x[0], x[1], reduction="sum"))},
        12,
    ),
    "op/float16": Case("Trilinear, float16 CT to 359 x 359 x 300", TORCH_LINEAR, tolerance=3e-3),
    "op/channels_last": Case(
        "Trilinear, 16 channels last, 64³ to 128³",
        {name: peers.channels_last(peer) for name, peer in NETWORK_LINEAR.items()},
    ),
    "resample/int16": Case("int16 CT to 359 x 359 x 300", ITK_LINEAR),
    "resample/uint8": Case("uint8 head, doubled", ITK_LINEAR),
    "resample/odd": Case("Head to 241 x 199 x 307", NETWORK_LINEAR | ITK_LINEAR),
    "resample/frames": Case("200 frames, 64 x 64 x 36 to 96 x 96 x 54", NETWORK_LINEAR),
    "resample/colour": Case("Photo to 5600 x 4200", {"PyTorch": peers.pytorch_picture()}),
    "resample/shrink": Case("CT to an eighth, anti-aliased", {"PyTorch": pytorch(peers.shrink_in_two_steps)}),
    "resample/shrink_colour": Case(
        "Photo to an eighth, anti-aliased", {"PyTorch": peers.pytorch_picture(antialias=True)}
    ),
    "resample/labels_nearest": Case(
        "Labels doubled, nearest",
        {"PyTorch": pytorch_resize("nearest-exact"), "SimpleITK": itk_resize(sitk.sitkNearestNeighbor)},
        exact=True,
    ),
    "resample/labels_vote": Case(
        "Labels to 241 x 289 x 241, vote",
        {"SimpleITK": itk_resize(sitk.sitkLabelLinear)},
        exact=True,
        ties=1e-3,
    ),
    "resample/rotated_linear": Case("192³ onto a rotated 256³", {"SimpleITK": itk_rotate(sitk.sitkLinear)}),
    "resample/rotated_nearest": Case(
        "Labels onto a rotated 256³, nearest",
        {"SimpleITK": itk_rotate(sitk.sitkNearestNeighbor)},
        exact=True,
        ties=1e-6,
    ),
    "resample/rotated_vote": Case(
        "Labels onto a rotated 256³, vote",
        {"SimpleITK": itk_rotate(sitk.sitkLabelLinear)},
        exact=True,
        ties=1e-6,
    ),
    "resample/rotated_bspline": Case(
        "192³ onto a rotated 256³, B-spline",
        {"SimpleITK": itk_rotate(sitk.sitkBSpline)},
        ties=0.15,  # ITK mirrors the edges, which shows in the few voxels next to them.
    ),
    "local/variance_2": Case(
        "Variance in 5³, int16 head", {"SciPy": peers.scipy_variance(2)}, tolerance=1e-6
    ),
    "local/variance_12": Case(
        "Variance in 25³, int16 head", {"SciPy": peers.scipy_variance(12)}, tolerance=1e-6
    ),
    "local/median_1": Case("Median in 3³, int16 head", {"SimpleITK": itk_median(1)}, exact=True),
    "local/median_2": Case(
        "Median in 5³, 96³", {"SimpleITK": itk_median(2), "SciPy": peers.scipy_median(2)}, exact=True
    ),
    "local/median_8": Case("Median in 17³, int16 40³", {"SimpleITK": itk_median(8)}, exact=True),
    "local/median_picture": Case("Median in 21², uint8 2048²", exact=True),
    "file/read_nifti": Case("Reading ch2better.nii.gz, 35 MB unpacked"),
    "file/read_dicom": Case("Reading 300 DICOM slices of 512 x 512"),
    "python/bspline": Case("Head enlarged 1.5 times, B-spline", target=60),
    "python/argmax": Case(
        "25 x 96 x 128 x 128 logits doubled, then argmax", target=15, exact=True, ties=1e-5
    ),
    "training/image": Case("nnU-Net: a CT of 512 x 512 x 120 to 1.5 mm", target=60),
    "training/labels": Case("nnU-Net: its 15 labels", exact=True),
    "training/export": Case("nnU-Net: exporting 15 classes", target=30, exact=True, ties=1e-4),
    "training/monai": Case("`Spacing` of that CT"),
    "training/patch": Case("A turned 128³ patch of a scan and its labels", target=4),
    "labels/score": Case("`score` of AAL's 116 labels", target=15),
    "labels/organ": Case("`score` of one organ in 512 x 512 x 300"),
    "labels/shape": Case("AAL from 5 mm slices to 1 mm, by `shape`", target=15, exact=True, ties=0.01),
    "python/grid_sampler3d": Case("`grid_sampler3d`, 128³", target=3),
    "python/header": Case("The shape of a `.nii.gz`"),
    "python/doubled": Case("A tiny Image, doubled", target=0.5),
    "python/interpolate": Case("`interpolate`, 32³ to 64³", target=2),
    **{
        f"python/{size}_{name}": Case(f"{title}, {shape}")
        for size, shape in (("large", "CT"), ("tiny", "tiny"))
        for name, title in ON_ARRAYS.items()
    },
    "tenfold/trilinear": Case("Trilinear"),
    "tenfold/average_pool": Case("Average pool"),
    "tenfold/variance": Case("Variance"),
    "tenfold/median": Case("Median"),
    "window/slider_to_slices": Case("A slider step: computing three slices, median of 31"),
    "window/slider_to_repaint": Case("A slider step: until three views are repainted, median of 31"),
    "window/slider_bspline": Case("The same with a B-spline"),
    "window/slider_warp": Case("The same through a warp"),
    "window/slider_methods": Case("The same with five methods in view"),
    "window/turn": Case("A step of turning the scan by hand"),
    "window/stall_loading": Case("The longest stall of the GUI thread while loading"),
    "window/stall_filtering": Case("The longest stall while filtering"),
    "window/stall_saving": Case("The longest stall while saving"),
    "window/cancel_to_idle": Case("From Cancel to the end of a save"),
    "window/lesson_median": Case("A step, click or drag in a lesson, median"),
    "window/lesson_slowest": Case("The slowest of those"),
}
