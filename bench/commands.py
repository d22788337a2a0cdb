"""Whole commands, from one file to another, beside the same job in a peer whose Python has already started."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import nibabel
import numpy as np
import SimpleITK as sitk
import torch
from PIL import Image

import peers
from inputs import Inputs, body
from peers import Work


@dataclass
class Job:
    contenders: dict[str, Work]
    extension: str = ""
    """Each contender writes its name with this. Without one, the results are not compared."""
    as_the_peers: Work | None = None
    """Makes our result again in the peers' way, if our default is better than they can do."""
    margin: int = 0
    """Voxels at each edge that are not compared, since each library has its own rule there."""


def ours(files: Inputs, extension: str, command: str, *words: object) -> Work:
    return files.voxscope(command, *words, f"voxscope{extension}", "--force")


def resampled(
    files: Inputs, image: Path, extension: str, *flags: object, method: int = sitk.sitkLinear
) -> Job:
    """SimpleITK is given the grid that we chose, and gives the same type. It does not anti-alias."""
    ours(files, extension, "resample", image, *flags)()
    grid = sitk.ReadImage(files.folder / f"voxscope{extension}")

    def with_simple_itk() -> None:
        result = sitk.Resample(sitk.ReadImage(image), grid, sitk.Transform(), method, 0, grid.GetPixelID())
        sitk.WriteImage(result, files.folder / f"SimpleITK{extension}")

    contenders = {"voxscope": ours(files, extension, "resample", image, *flags), "SimpleITK": with_simple_itk}
    plain = ours(files, extension, "resample", image, *flags, "--no-antialias", "--fill=0")
    return Job(contenders, extension, plain, 12 if method == sitk.sitkBSpline else 1)


def with_simple_itk(
    files: Inputs, image: Path, change: Callable[[sitk.Image], sitk.Image], *words: object, to: str = ".nii"
) -> Job:
    def theirs() -> None:
        sitk.WriteImage(change(sitk.ReadImage(image)), files.folder / f"SimpleITK{to}")

    return Job({"voxscope": ours(files, to, str(words[0]), image, *words[1:]), "SimpleITK": theirs}, to)


def with_nibabel(
    files: Inputs, image: Path, change: Callable[[np.ndarray], np.ndarray], *words: object
) -> Job:
    """It maps the file into memory, and so reads only what it needs."""

    def theirs() -> None:
        scan = nibabel.Nifti1Image.from_filename(image)
        result = nibabel.Nifti1Image(change(np.asarray(scan.dataobj)), scan.affine)
        result.to_filename(files.folder / "nibabel.nii")

    return Job({"voxscope": ours(files, ".nii", str(words[0]), image, *words[1:]), "nibabel": theirs}, ".nii")


def halved_photo(extension: str, files: Inputs) -> Job:
    photo = files.photo(extension)

    def with_pillow() -> None:
        half = Image.open(photo).resize((1920, 1440), Image.Resampling.BILINEAR)
        half.save(files.folder / f"Pillow{extension}", quality=95, subsampling=0, compress_level=1)

    contenders = {"voxscope": ours(files, extension, "resample", photo, "--scale=0.5"), "Pillow": with_pillow}
    return Job(contenders, extension)


def label_statistics(files: Inputs) -> Job:
    def theirs() -> None:
        measure = sitk.LabelStatisticsImageFilter()
        measure.Execute(sitk.ReadImage(files.head), sitk.ReadImage(files.atlas))

    return Job(
        {"voxscope": files.voxscope("stats", files.head, "--labels", files.atlas), "SimpleITK": theirs}
    )


def warped_head(method: str, files: Inputs) -> Job:
    warp, affine = files.registration
    in_itk, in_ants = {"linear": (sitk.sitkLinear, "Linear"), "bspline": (sitk.sitkBSpline, "BSpline")}[
        method
    ]

    def theirs() -> None:
        field = sitk.DisplacementFieldTransform(sitk.ReadImage(warp, sitk.sitkVectorFloat64))
        chain = sitk.CompositeTransform([sitk.ReadTransform(affine), field])
        result = sitk.Resample(sitk.ReadImage(files.head), chain, in_itk, 0, sitk.sitkFloat32)
        sitk.WriteImage(result, files.folder / "SimpleITK.nii")

    flags = [f"--transform={warp}", f"--transform={affine}", f"--method={method}", "--no-antialias"]
    ants = ["-i", files.head, "-r", files.head, "-o", "ANTs.nii", "-n", in_ants, "-t", warp, "-t", affine]
    contenders = {
        "voxscope": ours(files, ".nii", "resample", files.head, *flags),
        "SimpleITK": theirs,
        "ANTs": files.command("antsApplyTransforms", "-d", 3, *ants, "--float", 1),
    }
    return Job(contenders, ".nii", margin=30)


def aligned_head(files: Inputs) -> Job:
    align = ours(files, ".nii", "align", files.head, "--rotate=9,-6,12", "--save-transform=turn.tfm")
    align()
    grid, turn = sitk.ReadImage(files.folder / "voxscope.nii"), sitk.ReadTransform(files.folder / "turn.tfm")

    def theirs() -> None:
        result = sitk.Resample(sitk.ReadImage(files.head), grid, turn, sitk.sitkLinear, 0, sitk.sitkFloat32)
        sitk.WriteImage(result, files.folder / "SimpleITK.nii")

    return Job({"voxscope": align, "SimpleITK": theirs}, ".nii")


def unpacked_again(files: Inputs) -> Job:
    files.voxscope("convert", files.ct, "again.nii.gz", "--force")()
    return with_simple_itk(files, files.folder / "again.nii.gz", lambda image: image, "convert")


def small_scans(files: Inputs) -> Job:
    head = sitk.GetArrayFromImage(peers.resized(sitk.ReadImage(files.head), (96, 96, 64), sitk.sitkLinear))
    scans = [files.save(f"{i}.nii.gz", head.astype(np.int16) * 7 + i, (1.5, 1.5, 3)) for i in range(100)]
    steps = files.pipeline("batch.json", [("resample", {"spacing": 1.5, "dtype": "same"})])
    (files.folder / "SimpleITK").mkdir(exist_ok=True)

    def theirs() -> None:
        for scan in scans:
            image = peers.resized(sitk.ReadImage(scan), (96, 96, 128), sitk.sitkLinear)
            sitk.WriteImage(image, files.folder / "SimpleITK" / scan.name)

    batch = files.voxscope("batch", steps, *scans, "--out-dir=voxscope", "--force")
    return Job({"voxscope": batch, "SimpleITK": theirs}, "/99.nii.gz")


def dumps(files: Inputs) -> Job:
    """Both sides fail unless every pair matches."""
    result, reference = files.folder / "result", files.folder / "reference"
    result.mkdir()
    reference.mkdir()
    generator = torch.Generator().manual_seed(0)
    for number in range(500):
        tensor = torch.randn(1, 16, 32, 32, 32, generator=generator)
        torch.save(tensor, reference / f"{number}.pt")
        torch.save(tensor * (1 + 2e-7 * torch.randn(32, generator=generator)), result / f"{number}.pt")

    def with_pytorch() -> None:
        for file in result.iterdir():
            torch.testing.assert_close(torch.load(file), torch.load(reference / file.name))

    return Job({"voxscope": files.voxscope("compare", result, reference), "PyTorch": with_pytorch})


def dicom_series(files: Inputs) -> Job:
    for z, pixels in enumerate(body((200, 512, 512))):
        files.dicom(f"series/{z}.dcm", pixels, "1.2.3.4", 1.5 * z)

    def theirs() -> None:
        names = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(files.folder / "series"))
        sitk.WriteImage(sitk.ReadImage(names), files.folder / "SimpleITK.nii")

    return Job({"voxscope": ours(files, ".nii", "convert", "series"), "SimpleITK": theirs}, ".nii")


def features(size: str, image: Callable[[Inputs], Path]) -> dict[str, Callable[[Inputs], Job]]:
    """Each other filter that a peer has, on one input."""

    def in_itk(
        change: Callable[[sitk.Image], sitk.Image], *words: str, to: str = ".nii"
    ) -> Callable[[Inputs], Job]:
        return lambda files: with_simple_itk(files, image(files), change, *words, to=to)

    def in_numpy(change: Callable[[np.ndarray], np.ndarray], *words: str) -> Callable[[Inputs], Job]:
        return lambda files: with_nibabel(files, image(files), change, *words)

    def padded(x: np.ndarray) -> np.ndarray:
        return np.pad(x, [(-extent % 48 // 2,) * 2 for extent in x.shape], constant_values=-1000)

    def statistics(files: Inputs) -> Job:
        def with_numpy() -> object:
            x = np.asarray(nibabel.Nifti1Image.from_filename(image(files)).dataobj)
            return x.mean(), x.var(ddof=1), np.percentile(x, [0, 5, 50, 95, 100])

        return Job({"voxscope": files.voxscope("stats", image(files)), "NumPy": with_numpy})

    jobs = {
        "reorient": in_itk(lambda x: sitk.DICOMOrient(x, "RAS"), "reorient", "--to=RAS"),
        "pad": in_numpy(padded, "pad", "--multiple=48", "--fill=-1000"),
        "threshold": in_numpy(lambda x: (x > 50).view(np.uint8), "threshold", "--above=50"),
        "clip": in_itk(
            lambda x: sitk.Clamp(x, sitk.sitkFloat32, -175, 250),
            "normalize",
            "--clip=-175,250",
            "--no-zscore",
        ),
        "zscore": in_itk(
            lambda x: sitk.Normalize(sitk.Cast(x, sitk.sitkFloat32)), "normalize", "--low=0", "--high=100"
        ),
        "rescale": in_itk(
            lambda x: sitk.IntensityWindowing(sitk.Cast(x, sitk.sitkFloat32), -160, 240, 0, 1),
            "rescale",
            "--from=-160,240",
        ),
        "variance": in_numpy(lambda x: x.var(2, np.float32, ddof=1, keepdims=True), "variance", "--axis=z"),
        "smooth": in_itk(lambda x: sitk.SmoothingRecursiveGaussian(x, 3), "smooth", "--sigma=3"),
        "mean": in_numpy(lambda x: x.mean(2, np.float32, keepdims=True), "mean", "--axis=z"),
        "combine": lambda files: with_nibabel(
            files,
            image(files),
            lambda x: np.subtract(x, x, dtype=np.float32),
            "combine",
            "--with",
            image(files),
            "--operation=subtract",
        ),
        "convert": in_itk(lambda x: x, "convert", to=".mha"),
        "stats": statistics,
    }
    return {f"{size}/{name}": job for name, job in jobs.items()}


NEAREST = sitk.sitkNearestNeighbor

JOBS: dict[str, Callable[[Inputs], Job]] = {
    "command/ct_packed": lambda files: resampled(
        files, files.packed_ct, ".nii.gz", "--spacing=1.5", "--dtype=same"
    ),
    "command/ct": lambda files: resampled(files, files.ct, ".nii", "--spacing=1.5", "--dtype=same"),
    "command/head": lambda files: resampled(files, files.head, ".nii.gz", "--spacing=2"),
    "command/head_finer": lambda files: resampled(
        files, files.head, ".nii.gz", "--spacing=0.5", "--dtype=same"
    ),
    "command/atlas": lambda files: resampled(files, files.atlas, ".nii.gz", "--spacing=2", method=NEAREST),
    "command/head_rotated": lambda files: resampled(
        files, files.head, ".nii", "--like", files.turned_grid(12)
    ),
    "command/atlas_rotated": lambda files: resampled(
        files, files.atlas, ".nii", "--like", files.turned_grid(12), method=NEAREST
    ),
    "command/vote_rotated": lambda files: resampled(
        files, files.atlas, ".nii", "--like", files.turned_grid(12), "--method=vote", method=NEAREST
    ),
    "command/align": aligned_head,
    "command/bspline": lambda files: resampled(
        files, files.ct, ".nii", "--spacing=1", "--method=bspline", "--dtype=same", method=sitk.sitkBSpline
    ),
    "command/warp_linear": partial(warped_head, "linear"),
    "command/warp_bspline": partial(warped_head, "bspline"),
    "command/stats": label_statistics,
    "command/unpack": lambda files: with_simple_itk(files, files.packed_ct, lambda image: image, "convert"),
    "command/unpack_ours": unpacked_again,
    "command/dicom": dicom_series,
    "command/projection": lambda files: with_nibabel(
        files, files.ct, lambda x: x.max(2, keepdims=True), "kth", "--axis=z", "--percentile=100"
    ),
    "command/box": lambda files: with_nibabel(
        files,
        files.ct,
        lambda x: x[200:300, 200:300, 75:125],
        "crop",
        "--start=200,200,75",
        "--size=100,100,50",
    ),
    "command/jpeg": partial(halved_photo, ".jpg"),
    "command/png": partial(halved_photo, ".png"),
    "command/batch": small_scans,
    "command/dumps": dumps,
    "command/info": lambda files: Job({"voxscope": files.voxscope("info", files.tiny)}),
    **features("large", lambda files: files.ct),
    **features("tiny", lambda files: files.tiny),
}
