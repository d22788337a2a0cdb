"""The jobs around a network: preparing its data, exporting its labels, scoring them, and checking its layers."""

import copy
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
import torch
from scipy import ndimage
from scipy.spatial.transform import Rotation
from torch.nn import functional

import voxscope as vs
import voxscope.nnunet
import voxscope.torch
from inputs import Inputs, body
from peers import Work

sys.path.append(str(Path(__file__).parents[1] / "tests/python"))
in_scipy = import_module("in_scipy")

CT_SHAPE, CT_SPACING = (120, 512, 512), (2.5, 0.9, 0.9)
PLAN_SHAPE, PLAN_SPACING = (200, 307, 307), (1.5, 1.5, 1.5)


def atlas() -> np.ndarray:
    return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(Inputs.atlas)))


def organs(shape: tuple[int, ...]) -> np.ndarray:
    """Fifteen labels, with the background."""
    return np.asarray(ndimage.zoom(atlas() % 15, np.divide(shape, (181, 217, 181)), order=0))


def nnunet_image() -> dict[str, Work]:
    given = body(CT_SHAPE)[None].astype(np.float32), PLAN_SHAPE, CT_SPACING, PLAN_SPACING
    return {
        "voxscope": lambda: voxscope.nnunet.resample(*given),
        "its default": lambda: in_scipy.nnunet(*given),
    }


def nnunet_labels() -> dict[str, Work]:
    given = organs(CT_SHAPE)[None].astype(np.int8), PLAN_SHAPE, CT_SPACING, PLAN_SPACING, True, 1
    return {
        "voxscope": lambda: voxscope.nnunet.resample(*given),
        "its default": lambda: in_scipy.nnunet(*given),
    }


def nnunet_export() -> dict[str, Work]:
    labels = organs(PLAN_SHAPE)
    logits = np.stack([ndimage.uniform_filter(np.float32(labels == k) * (9 + k / 7), 3) for k in range(15)])
    logits = logits.astype(np.float16)
    grids = CT_SHAPE, PLAN_SPACING, CT_SPACING

    def with_pytorch() -> Any:
        return functional.interpolate(torch.from_numpy(logits)[None].float(), CT_SHAPE, mode="trilinear")[
            0
        ].argmax(0)

    return {
        "voxscope": lambda: voxscope.nnunet.labels_from_logits(logits, *grids),
        "its default": lambda: in_scipy.nnunet(logits, *grids, order=1).argmax(0),
        "its PyTorch recipe": with_pytorch,
    }


def monai_spacing() -> dict[str, Work]:
    from monai.data import MetaTensor
    from monai.transforms import Spacing

    scan = MetaTensor(
        body(CT_SHAPE).T[None].astype(np.float32, order="C"), torch.diag(torch.tensor([*CT_SPACING[::-1], 1]))
    )
    return {
        "voxscope": lambda: vs.Image.from_monai(scan).resample(spacing=1.5, recipe="monai").to_monai(),
        "MONAI": lambda: Spacing(1.5)(scan),
    }


def turned_patch() -> dict[str, Work]:
    """Both cut the scan and its labels, and the scans are compared."""
    shape = (181, 217, 181)
    image, labels = body(shape).astype(np.float32), organs(shape)
    scan = vs.Image(image, spacing=1, direction=np.eye(3), origin=(1 - np.array(shape[::-1])) / 2)
    case = vs.Case(image=scan, labels=vs.Image(labels, like=scan))
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", (9, -6, 12), degrees=True).as_matrix()
    theta = torch.from_numpy(matrix[:3] * 128 / np.array(shape[::-1])[:, None]).float()[None]
    tensors = [torch.from_numpy(voxels).float()[None, None] for voxels in (image, labels)]

    def ours() -> Any:
        patch = case.resample(like=vs.Grid(128, center=(0, 0, 0)), transform=matrix, label_method="vote")
        np.asarray(patch["labels"])
        return np.asarray(patch["image"])

    def with_pytorch() -> Any:
        grid = functional.affine_grid(theta, [1, 1, 128, 128, 128], align_corners=False)
        functional.grid_sample(tensors[1], grid, "nearest", align_corners=False)
        return functional.grid_sample(tensors[0], grid, align_corners=False)

    return {"voxscope": ours, "PyTorch": with_pytorch}


def grid_sampling() -> dict[str, Work]:
    x = torch.from_numpy(body((128, 128, 128))).float()[None, None]
    theta = torch.from_numpy(Rotation.from_euler("xyz", (9, -6, 12), degrees=True).as_matrix()).float()
    grid = functional.affine_grid(functional.pad(theta, (0, 1))[None], list(x.shape), align_corners=False)
    return {
        "voxscope": lambda: vs.ops.grid_sampler3d(x, grid),
        "PyTorch": lambda: functional.grid_sample(x, grid, align_corners=False),
    }


def boxes_of(labels: np.ndarray, margin: int) -> dict[int, tuple[slice, ...]]:
    return {
        label: tuple(slice(max(0, span.start - margin), span.stop + margin) for span in box)
        for label, box in enumerate(ndimage.find_objects(labels), 1)
        if box
    }


def scores_of(truth: np.ndarray) -> dict[str, Work]:
    """The peers are given each label's box."""
    from monai.metrics import compute_hausdorff_distance

    found = np.roll(truth, (1, 2, -1), (0, 1, 2))

    def masks() -> list[tuple[np.ndarray, np.ndarray]]:
        return [(found[box] == label, truth[box] == label) for label, box in boxes_of(truth, 3).items()]

    def with_monai() -> list[float]:
        pairs = [[torch.from_numpy(mask)[None, None] for mask in pair] for pair in masks()]
        return [compute_hausdorff_distance(*pair, True, percentile=95).item() for pair in pairs]

    return {
        "voxscope": lambda: [row.hd95_mm for row in vs.score(vs.Image(found), vs.Image(truth)).scores],
        "SciPy": lambda: [in_scipy.scores(*pair, 1)["hd95_mm"] for pair in masks()],
        "MONAI": with_monai,
    }


def one_organ() -> dict[str, Work]:
    labels = np.zeros((300, 512, 512), np.uint8)
    labels[50:231, 100:317, 100:281] = atlas() == 7
    return scores_of(labels)


def shapes() -> dict[str, Work]:
    thick = atlas()[2:180:5]

    def with_scipy() -> np.ndarray:
        best = np.full((180, *thick.shape[1:]), -np.inf, np.float32)
        result = np.zeros(best.shape, np.uint8)
        for label, box in ({0: (slice(0, 36), slice(None), slice(None))} | boxes_of(thick, 2)).items():
            mask = thick[box] == label
            inside, outside = (ndimage.distance_transform_edt(side, (5, 1, 1)) for side in (mask, ~mask))
            fine = ndimage.zoom(inside - outside, (5, 1, 1), order=1, mode="nearest", grid_mode=True)
            there = slice(5 * box[0].start, 5 * box[0].stop), *box[1:]
            result[there][fine > best[there]] = label
            best[there] = np.maximum(best[there], fine)
        return result

    image = vs.Image(thick, spacing=(1, 1, 5))
    return {"voxscope": lambda: np.asarray(image.resample(spacing=1, method="shape")), "SciPy": with_scipy}


def checked_network() -> dict[str, Work]:
    """The contender "usual" is the network's own run in float64."""
    layers = [
        (torch.nn.Conv3d(16, 16, 3, padding=1), torch.nn.InstanceNorm3d(16), torch.nn.ReLU())
        for _ in range(6)
    ]
    model, x = torch.nn.Sequential(*sum(layers, ())).requires_grad_(False), torch.randn(1, 16, 48, 48, 48)
    wide = copy.deepcopy(model).double()
    return {"voxscope": lambda: voxscope.torch.check(model, x).match, "usual": lambda: wide(x.double())}


JOBS: dict[str, Callable[[], dict[str, Work]]] = {
    "training/image": nnunet_image,
    "training/labels": nnunet_labels,
    "training/export": nnunet_export,
    "training/monai": monai_spacing,
    "training/patch": turned_patch,
    "labels/score": lambda: scores_of(atlas()),
    "labels/organ": one_organ,
    "labels/shape": shapes,
    "python/grid_sampler3d": grid_sampling,
    "growth/check": checked_network,
}
