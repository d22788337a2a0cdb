"""Imports the module `before` or `after` other libraries, or `beside-old-runtime`, and uses them all."""

import ctypes
import importlib
import importlib.util
import sys
import warnings
from pathlib import Path

order = sys.argv[1]
others = [name for name in ("numpy", "torch", "SimpleITK", "cv2") if importlib.util.find_spec(name)]
if order == "beside-old-runtime":
    # conda's NumPy needs its own, so that comes first, and stays private to it.
    others = ["numpy"]
    importlib.import_module("numpy")
    ctypes.CDLL("/usr/lib/x86_64-linux-gnu/libstdc++.so.6", ctypes.RTLD_GLOBAL)
names = ["voxscope", *others] if order == "before" else [*others, "voxscope"]
modules = {name: importlib.import_module(name) for name in names}
vs, np = modules["voxscope"], modules["numpy"]

# Some of the files have no orientation.
warnings.simplefilter("ignore", vs.VoxscopeWarning)
expected = np.load("expected.npz")
for name, voxels in expected.items():
    assert np.array_equal(np.asarray(vs.open(name, kind="image")).squeeze(), voxels), name
volume = expected["scan.nii"]
for extension in ("tfm", "mat", "h5"):
    moved = vs.open("scan.nii", kind="image").resample(transform=f"shift.{extension}")
    assert np.array_equal(np.asarray(moved)[..., :-2], volume[..., 2:])
Path("cut.h5").write_bytes(Path("shift.h5").read_bytes()[:2000])
try:
    np.asarray(moved.resample(transform="cut.h5"))
    raise AssertionError("a cut file was read")
except vs.FileError as error:
    assert "cut.h5" in str(error)
assert Path(vs.__file__).with_name("py.typed").exists() and Path(vs.__file__).with_name("ops.pyi").exists()

x = volume[None, None].astype(np.float32)
ours = vs.ops.upsample_trilinear3d(x, output_size=(20, 40, 60))
if torch := modules.get("torch"):
    theirs = torch.nn.functional.interpolate(torch.from_numpy(x), (20, 40, 60), mode="trilinear")
    vs.testing.assert_close(ours, theirs)
if sitk := modules.get("SimpleITK"):
    vs.open("scan.nii").save("again.nrrd", force=True)
    assert np.array_equal(sitk.GetArrayFromImage(sitk.ReadImage("again.nrrd")), volume)
    assert sitk.ReadTransform("shift.h5").GetParameters() == (2, 0, 0)
if cv2 := modules.get("cv2"):
    vs.open("picture.tif").save("again.png", force=True)
    assert np.array_equal(cv2.imread("again.png", cv2.IMREAD_UNCHANGED), expected["picture.tif"])
print(f"Python {sys.version.split()[0]}, {order}: {', '.join(names)}")
