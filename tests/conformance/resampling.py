"""Compares `voxscope resample` with antsApplyTransforms, SciPy and Pillow. Trial i always has seed i."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage

# Each transform as Voxscope and ANTs spell it.
AFFINE, WARP, COARSE, COMPOSITE = ((name, name) for name in ("a.mat", "warp.nii.gz", "coarse.nrrd", "both.h5"))
INVERSE = ("inverse:b.tfm", "[b.tfm,1]")
CHAINS = [[AFFINE], [INVERSE], [WARP, AFFINE], [AFFINE, WARP], [INVERSE, COARSE], [COMPOSITE], [WARP, INVERSE, COARSE]]
METHODS = {"linear": "Linear", "bspline": "BSpline", "nearest": "NearestNeighbor", "vote": "GenericLabel"}


def run(folder, *words):
    subprocess.run([str(word) for word in words], cwd=folder, check=True, capture_output=True)


def placed(array, draw, spacing, is_vector=False):
    """Oblique, with its middle near the origin."""
    image = sitk.GetImageFromArray(array, is_vector)
    image.SetSpacing(spacing)
    image.SetDirection(sitk.Euler3DTransform((0, 0, 0), *draw.uniform(-0.3, 0.3, 3)).GetMatrix())
    middle = image.TransformContinuousIndexToPhysicalPoint(np.divide(image.GetSize(), 2))
    image.SetOrigin(draw.uniform(-1, 1, 3) - middle)
    return image


def write_inputs(folder, draw):
    # The rim is empty, since ITK's spline mirrors the edge and ours repeats it.
    noise = np.pad(draw.uniform(0, 100, (14, 18, 16)), 9).astype(np.float32)
    labels = ndimage.zoom(draw.integers(0, 6, (8, 9, 8), np.uint8), 4, order=0)
    sitk.WriteImage(placed(noise, draw, (1, 1.2, 1.5)), folder / "image.nii")
    sitk.WriteImage(placed(labels, draw, (1, 1.2, 1.5)), folder / "labels.nii")
    moves = ndimage.gaussian_filter(draw.normal(0, 25, (24, 28, 26, 3)), (3, 3, 3, 0))
    warp = placed(moves, draw, (1.3, 1.1, 1.4), True)
    coarse = placed(draw.normal(0, 1, (6, 7, 5, 3)), draw, (6, 5, 7), True)
    sitk.WriteImage(sitk.VectorIndexSelectionCast(warp, 0, sitk.sitkFloat32), folder / "fixed.nii")
    sitk.WriteImage(warp, folder / "warp.nii.gz")
    sitk.WriteImage(coarse, folder / "coarse.nrrd")
    for name in ("a.mat", "b.tfm"):
        matrix = np.eye(3) + draw.uniform(-0.15, 0.15, (3, 3))
        affine = sitk.AffineTransform(matrix.ravel(), draw.uniform(-3, 3, 3), draw.uniform(-9, 9, 3))
        sitk.WriteTransform(affine, folder / name)
    both = sitk.CompositeTransform([affine, sitk.DisplacementFieldTransform(coarse)])
    sitk.WriteTransform(both, folder / "both.h5")


def agrees_with_ants(folder, chain, method):
    moving, kind = ("labels.nii", "labels") if method in ("nearest", "vote") else ("image.nii", "image")
    flags = ["--like=fixed.nii", f"--method={method}", f"--kind={kind}", "--no-antialias", "--fill=0", "--force"]
    run(folder, "voxscope", "resample", moving, "ours.nii", *flags, *(f"--transform={ours}" for ours, _ in chain))
    flags = ["-d", 3, "-i", moving, "-r", "fixed.nii", "-o", "theirs.nii", "-n", METHODS[method]]
    run(folder, "antsApplyTransforms", *flags, *(word for _, theirs in chain for word in ("-t", theirs)))
    ours, theirs = (sitk.GetArrayFromImage(sitk.ReadImage(folder / f"{name}.nii")) for name in ("ours", "theirs"))
    # The two round a header's float32 differently, so a label may differ where a sample is on a tie.
    wrong = np.count_nonzero(np.abs(ours.astype(float) - theirs) > 2e-3)
    return theirs.any() and wrong <= (2 if kind == "labels" else 0)


def resized(folder, array, size, *flags):
    np.save(folder / "in.npy", array)
    size = ",".join(map(str, size[::-1]))
    run(folder, "voxscope", "resample", "in.npy", "out.npy", f"--size={size}", "--kind=image", "--force", *flags)
    return np.load(folder / "out.npy")


def agrees_with_scipy(folder, draw):
    array = draw.random(draw.integers(2, 40, 3), np.float32)
    size = draw.integers(2, 60, 3)
    theirs = ndimage.zoom(array, size / array.shape, order=3, mode="nearest", grid_mode=True)
    return np.allclose(resized(folder, array, size, "--method=bspline", "--no-antialias"), theirs, 0, 3e-6)


def agrees_with_pillow(folder, draw):
    array = draw.random(draw.integers(30, 90, 2), np.float32)
    size = draw.integers(10, 150, 2)
    theirs = np.array(Image.fromarray(array).resize(tuple(size[::-1]), Image.LANCZOS))
    # Where an axis does not shrink, Pillow drops the taps outside and Voxscope repeats the edge.
    rims = [-(-3 * new // old) if new >= old else 0 for old, new in zip(array.shape, size, strict=True)]
    inner = tuple(slice(rim, new - rim) for rim, new in zip(rims, size, strict=True))
    return np.allclose(resized(folder, array, size, "--method=lanczos")[inner], theirs[inner], 0, 3e-6)


def resampling_agrees(folder, trials=3):
    results = {"ANTs": {}, "SciPy": {}, "Pillow": {}}
    for seed in range(trials):
        draw = np.random.default_rng(seed)
        write_inputs(folder, draw)
        for chain in CHAINS:
            for method in METHODS:
                case = f"trial {seed}, {method} through {' '.join(ours for ours, _ in chain)}"
                results["ANTs"][case] = agrees_with_ants(folder, chain, method)
        for number in range(10):
            results["SciPy"][f"trial {seed}, size {number}"] = agrees_with_scipy(folder, draw)
            results["Pillow"][f"trial {seed}, size {number}"] = agrees_with_pillow(folder, draw)
    for peer, cases in results.items():
        for case in (case for case, agreed in cases.items() if not agreed):
            print(f"{case}: differs from {peer}")
        print(f"{sum(cases.values())} of {len(cases)} resamplings agree with {peer}")
    return all(all(cases.values()) for cases in results.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if resampling_agrees(Path(scratch), *map(int, sys.argv[1:])) else 1)
