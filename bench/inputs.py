"""The files that whole commands are timed on. Each is made when it is first asked for."""

import json
import os
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage

from peers import Work

TEMPLATES = Path("/usr/share/mricron/templates")


def body(shape: tuple[int, int, int], seed: int = 0) -> np.ndarray:
    """Soft tissue in air, with noise, so that it packs about as well as a real CT."""
    _, y, x = (np.linspace(-1, 1, extent, dtype=np.float32) for extent in shape)
    section = np.where(np.hypot(y[:, None] / 0.7, x / 0.9) < 1, 40 + 60 * np.sin(9 * x), -1000)
    noise = np.random.default_rng(seed).integers(-30, 30, shape, np.int16)
    return np.asarray(section.astype(np.int16) + noise)


class Inputs:
    head = TEMPLATES / "ch2.nii.gz"
    atlas = TEMPLATES / "aal.nii.gz"

    def __init__(self, folder: Path, program: Path) -> None:
        self.folder = folder
        self.program = program

    def command(self, *words: object) -> Work:
        threads = {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": str(len(os.sched_getaffinity(0)))}
        line, settings = [str(word) for word in words], os.environ | threads
        return lambda: subprocess.run(line, cwd=self.folder, env=settings, check=True, capture_output=True)

    def voxscope(self, *words: object) -> Work:
        return self.command(self.program, *words)

    def save(self, name: str, voxels: np.ndarray, spacing: tuple[float, ...] = (1, 1, 1)) -> Path:
        image = sitk.GetImageFromArray(voxels)
        image.SetSpacing(spacing)
        sitk.WriteImage(image, self.folder / name)
        return self.folder / name

    def pipeline(self, name: str, steps: list[tuple[str, dict[str, Any]]]) -> Path:
        listed = [{"filter": step, "parameters": parameters} for step, parameters in steps]
        document = {"format": "voxscope-pipeline", "version": 1, "steps": listed}
        (self.folder / name).write_text(json.dumps(document))
        return self.folder / name

    @cached_property
    def ct(self) -> Path:
        return self.save("ct.nii", body((200, 512, 512)), (0.75, 0.75, 1.5))

    @cached_property
    def packed_ct(self) -> Path:
        """Under another name, since ITK would read a.nii in place of a.nii.gz."""
        return self.save("packed.nii.gz", body((200, 512, 512)), (0.75, 0.75, 1.5))

    @cached_property
    def tiny(self) -> Path:
        return self.save("tiny.nii", body((16, 24, 24)), (2, 2, 3))

    def turned_grid(self, degrees: float, size: tuple[int, int, int] = (193, 229, 193)) -> Path:
        """Centred on the head."""
        head, grid = sitk.ReadImage(self.head), sitk.Image(size, sitk.sitkUInt8)
        turn = sitk.VersorTransform((0.48, 0.6, 0.64), np.radians(degrees))
        grid.SetDirection(turn.GetMatrix())
        middle = head.TransformContinuousIndexToPhysicalPoint([(n - 1) / 2 for n in head.GetSize()])
        grid.SetOrigin(np.subtract(middle, turn.TransformPoint([(n - 1) / 2 for n in size])))
        sitk.WriteImage(grid, self.folder / f"turned{degrees}.nii")
        return self.folder / f"turned{degrees}.nii"

    @cached_property
    def registration(self) -> tuple[Path, Path]:
        """A smooth field of a few millimetres, gzipped as ANTs writes it, and an affine."""
        grid = sitk.ReadImage(self.head)
        knots = np.random.default_rng(0).normal(0, 2, (3, 10, 12, 10)).astype(np.float32)
        factors = np.divide(grid.GetSize()[::-1], knots.shape[1:])
        field = sitk.GetImageFromArray(np.stack([ndimage.zoom(k, factors, order=1) for k in knots], -1), True)
        field.CopyInformation(grid)
        warp, affine = self.folder / "warp.nii.gz", self.folder / "affine.mat"
        sitk.WriteImage(field, warp)
        sitk.WriteTransform(sitk.Euler3DTransform((0, 18, 18), 0.06, -0.04, 0.05, (1, -2, 1)), affine)
        return warp, affine

    def photo(self, extension: str) -> Path:
        """Eleven megapixels of smooth colour, with a little grain."""
        random = np.random.default_rng(0)
        smooth = Image.fromarray(random.integers(0, 250, (29, 38, 3), np.uint8)).resize((3840, 2880))
        grainy = np.asarray(smooth) + random.integers(0, 4, (2880, 3840, 1), np.uint8)
        Image.fromarray(grainy).save(self.folder / f"photo{extension}", quality=92)
        return self.folder / f"photo{extension}"

    def dicom(self, name: str, voxels: np.ndarray, series: str, z: float = 0, deflated: bool = False) -> Path:
        """One slice of a CT, or a film if it has frames."""
        data = pydicom.Dataset()
        film = voxels.ndim == 3
        uids = pydicom.uid
        data.SOPClassUID = uids.UltrasoundMultiFrameImageStorage if film else uids.CTImageStorage
        data.SOPInstanceUID, data.SeriesInstanceUID, data.StudyInstanceUID = (
            uids.generate_uid(),
            series,
            "1.2.3",
        )
        data.Modality = "US" if film else "CT"
        if not film:
            data.ImagePositionPatient, data.ImageOrientationPatient = [0, 0, z], [1, 0, 0, 0, 1, 0]
            data.PixelSpacing = [0.75, 0.75]
        data.set_pixel_data(voxels, "MONOCHROME2", 16)
        if deflated:
            data.file_meta.TransferSyntaxUID = uids.DeflatedExplicitVRLittleEndian
        (self.folder / name).parent.mkdir(exist_ok=True)
        data.save_as(self.folder / name, enforce_file_format=True)
        return self.folder / name
