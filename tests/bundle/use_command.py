"""Uses the program that is named on the files of make_files.py."""

import subprocess
import sys
import tempfile

import numpy as np

scratch = tempfile.mkdtemp()


def voxscope(*words, code=0):
    ended = subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=False)
    assert ended.returncode == code, (words, ended.stderr)
    return ended.stdout + ended.stderr


def result_of(command, name, *flags):
    voxscope(command, name, f"{scratch}/out.npy", "--kind", "image", "--force", *flags)
    return np.load(f"{scratch}/out.npy").squeeze()


expected = np.load("expected.npz")
for name, voxels in expected.items():
    doubled = result_of("resample", name, "--scale", "2", "--method", "nearest")
    assert np.array_equal(doubled, np.kron(voxels, np.ones([2] * voxels.ndim))), name

volume = expected["scan.nii"]
for extension in ("tfm", "mat", "h5"):
    moved = result_of("resample", "scan.nii", "--transform", f"shift.{extension}")
    assert np.array_equal(moved[..., :-2], volume[..., 2:]), extension

for name in ("a.nii.gz", "a.nrrd", "a.mha", "a.mgz", "a.tif", "series"):
    voxscope("convert", "scan.nii", f"{scratch}/{name}", *["--format", "dicom"] * (name == "series"))
    assert np.array_equal(result_of("convert", f"{scratch}/{name}"), volume), name
for name in ("a.png", "a.jpg"):
    voxscope("snapshot", "scan.nii", f"{scratch}/{name}")
    assert result_of("convert", f"{scratch}/{name}").std() > 10, name

assert "Match" in voxscope("compare", "scan.pt", "scan.nii")
np.save(f"{scratch}/flipped.npy", volume[::-1])
assert "flip-z" in voxscope("compare", f"{scratch}/flipped.npy", "scan.npy", "--json", code=1)
assert "missing.nii" in voxscope("info", "missing.nii", code=2)
print(f"{sys.argv[1]}: {len(expected)} files")
