import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import voxscope as vs

PROGRAM = Path(vs.__file__).parents[2] / "bin" / "voxscope"
# Turned about z, with unequal spacing, so that any mix-up of axes or sides shows.
AFFINE = np.array([[0.8, -0.9, 0, -11], [0.6, 1.2, 0, 7], [0, 0, 2.5, 30], [0, 0, 0, 1]])


def command(*words):
    return subprocess.run([PROGRAM, *map(str, words)], check=True, capture_output=True, text=True).stdout


def script(source, **options):
    """Runs Python in a new process."""
    return subprocess.Popen(
        [sys.executable, "-c", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def noise(*shape, dtype=np.float32):
    return (100 * np.random.default_rng(len(shape)).standard_normal(shape)).astype(dtype)


def write_nifti(path, voxels):
    """By the standard's offsets, since not every test environment has nibabel."""
    header = bytearray(352)
    fields = {
        0: np.int32(348),
        40: np.int16([3, *voxels.shape[::-1], 1, 1, 1, 1]),
        70: np.int16([{"uint8": 2, "int16": 4}[voxels.dtype.name], 8 * voxels.itemsize]),
        76: np.float32([1, 1, 1.5, 2.5, 0, 0, 0, 0, 352]),
        254: np.int16(1),
        280: np.float32(AFFINE[:3]),
        344: np.bytes_("n+1"),
    }
    for offset, values in fields.items():
        header[offset : offset + values.nbytes] = values.tobytes()
    Path(path).write_bytes(gzip.compress(header + voxels.tobytes(), 1))


@pytest.fixture
def study(tmp_path):
    """The current folder, with a scan, its labels, a pipeline and a table of six cases."""
    before = os.getcwd()
    os.chdir(tmp_path)
    z, y, x = np.indices((20, 30, 40))
    write_nifti("ct.nii.gz", noise(20, 30, 40, dtype=np.int16))
    write_nifti("labels.nii.gz", np.uint8((z // 10 + 2 * (y // 15)) * (abs(x - 20) < 12)))
    steps = [{"filter": "resample", "parameters": {"spacing": [2]}}, {"filter": "stats", "parameters": {}}]
    Path("prepare.json").write_text(json.dumps({"format": "voxscope-pipeline", "version": 1, "steps": steps}))
    Path("cases.csv").write_text(
        "id,image,labels\n" + "".join(f"s{n},ct.nii.gz,labels.nii.gz\n" for n in range(6))
    )
    yield tmp_path
    os.chdir(before)
