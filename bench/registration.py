"""Whole commands with splines and transforms. Each contender writes NAME.nii in the job's folder."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from peers import Work


def command(folder: Path, *words: object) -> Work:
    threads = {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": str(len(os.sched_getaffinity(0)))}
    line = [str(word) for word in words]
    return lambda: subprocess.run(line, cwd=folder, env=os.environ | threads, check=True, capture_output=True)


def resample(folder: Path, program: Path, image: Path, *flags: object) -> Work:
    """The peers do not anti-alias."""
    return command(folder, program, "resample", image, "voxscope.nii", "--force", "--no-antialias", *flags)


def spline_ct(folder: Path, program: Path, _: Path) -> dict[str, Work]:
    ct = sitk.GetImageFromArray(np.random.default_rng(0).integers(-1000, 1000, (200, 512, 512), np.int16))
    ct.SetSpacing((0.75, 0.75, 1.5))
    sitk.WriteImage(ct, folder / "ct.nii")

    def with_simple_itk() -> None:
        image = sitk.ReadImage(folder / "ct.nii")
        result = sitk.Resample(image, (384, 384, 300), sitk.Transform(), sitk.sitkBSpline)
        sitk.WriteImage(result, folder / "SimpleITK.nii")

    flags = ["--spacing=1", "--anchor=first-voxel", "--method=bspline", "--dtype=same"]
    return {"voxscope": resample(folder, program, folder / "ct.nii", *flags), "SimpleITK": with_simple_itk}


def warped_head(method: str, folder: Path, program: Path, head: Path) -> dict[str, Work]:
    """The field is smooth, of a few millimetres, and gzipped as ANTs writes it."""
    grid = sitk.ReadImage(head)
    knots = np.random.default_rng(0).normal(0, 2, (3, 10, 12, 10)).astype(np.float32)
    factors = np.divide(grid.GetSize()[::-1], knots.shape[1:])
    field = sitk.GetImageFromArray(np.stack([ndimage.zoom(k, factors, order=1) for k in knots], -1), True)
    field.CopyInformation(grid)
    sitk.WriteImage(field, folder / "warp.nii.gz")
    sitk.WriteTransform(sitk.Euler3DTransform((0, 18, 18), 0.06, -0.04, 0.05, (1, -2, 1)), folder / "affine.mat")
    in_itk, in_ants = {"linear": (sitk.sitkLinear, "Linear"), "bspline": (sitk.sitkBSpline, "BSpline")}[method]

    def with_simple_itk() -> None:
        warp = sitk.DisplacementFieldTransform(sitk.ReadImage(folder / "warp.nii.gz", sitk.sitkVectorFloat64))
        chain = sitk.CompositeTransform([sitk.ReadTransform(folder / "affine.mat"), warp])
        result = sitk.Resample(sitk.ReadImage(head), chain, in_itk, 0, sitk.sitkFloat32)
        sitk.WriteImage(result, folder / "SimpleITK.nii")

    ours = ["--transform=warp.nii.gz", "--transform=affine.mat", f"--method={method}"]
    theirs = ["-o", "ANTs.nii", "-n", in_ants, "-t", "warp.nii.gz", "-t", "affine.mat", "--float", 1]
    return {
        "voxscope": resample(folder, program, head, *ours),
        "SimpleITK": with_simple_itk,
        "ANTs": command(folder, "antsApplyTransforms", "-d", 3, "-i", head, "-r", head, *theirs),
    }


JOBS: dict[str, Callable[[Path, Path, Path], dict[str, Work]]] = {
    "file/bspline": spline_ct,
    "file/warp_linear": partial(warped_head, "linear"),
    "file/warp_bspline": partial(warped_head, "bspline"),
}
