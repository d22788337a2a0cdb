"""How the module behaves in someone else's process."""

import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import noise, script

import voxscope as vs

# Some hours of work in a few megabytes.
ENDLESS = "vs.Image(np.random.rand(64, 64, 64)).resample(size=5000, method='lanczos').stats()"


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda i: i.resample(spacing=-1), ValueError, "spacing is -1"),
        (lambda i: i.resample(spacing=1, size=3), ValueError, "exclude each other"),
        (lambda i: i.upsample(scale=2, align_corners="yes"), ValueError, "align_corners is"),
        (lambda i: i.resample(spaceing=1), TypeError, "spaceing"),
        (lambda i: i.resample(spacing=1, device="gpu"), ValueError, "device is"),
        (lambda i: vs.open("ct.nii.gz", axis="zyx"), ValueError, "the nearest is axes"),
        (lambda i: vs.open("missing.nii"), OSError, "missing.nii"),
        (lambda i: i.save("ct.nii.gz"), vs.Error, "force=True"),
        (lambda i: np.asarray(i.resample(size=100000)), MemoryError, "too large"),
        (lambda i: vs.Image(noise(3, 4, 5), spacing=(1, 2)), ValueError, "spacing is 1,2"),
        (lambda i: vs.Image(noise(3, 4, 5), direction=2 * np.eye(3)), ValueError, "direction has"),
        (lambda i: vs.Image(noise(3, 4, 5), axes="yx"), ValueError, "axes is"),
        (lambda i: vs.Image(np.array([["a"]])), ValueError, "dtype"),
        (lambda i: vs.ops.kthvalue(noise(3), k=1.5), ValueError, "k is"),
    ],
)
def test_errors_name_the_keyword(study, call, error, words):
    with pytest.raises(error, match=words) as raised:
        call(vs.open("ct.nii.gz"))
    assert "--" not in str(raised.value)


def test_a_warning_points_at_the_callers_line_and_nothing_is_printed(capfd):
    with pytest.warns(vs.VoxscopeWarning, match="clipped") as caught:
        np.asarray(vs.Image(10 * noise(8, 8, 8)).resample(spacing=0.5, dtype="int8"))
    assert caught[0].filename == __file__
    assert capfd.readouterr() == ("", "")


def test_an_error_in_a_source_comes_back_as_itself():
    class Failing:
        shape = (40, 40, 40)

        def __getitem__(self, key):
            if key[0].stop > 1:
                raise ConnectionError("gone")
            return noise(*self.shape)[key]

    with pytest.raises(ConnectionError, match="gone"):
        np.asarray(vs.Image(Failing()).resample(spacing=2))


def test_other_threads_run_and_ctrl_c_stops_a_long_call():
    child = script(
        "import threading, numpy as np, voxscope as vs\n"
        "threading.Timer(0.5, print, ['working'], {'flush': True}).start()\n"
        f"try: {ENDLESS}\n"
        "except KeyboardInterrupt: print(vs.ops.var(np.arange(3.0)))",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert child.stdout.readline() == "working\n"
        time.sleep(0.1)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60) == ("1.0\n", "")
    finally:
        child.kill()


def test_children_forked_after_threaded_work_give_the_same_bits():
    child = script(
        "import os, signal, numpy as np, voxscope as vs\n"
        "image = vs.Image(np.random.rand(48, 48, 48)).resample(spacing=0.6)\n"
        "for _ in range(40):\n"
        "    whole = np.asarray(image)\n"
        "    if os.fork() == 0:\n"
        "        signal.alarm(30)\n"
        "        same = (np.asarray(image) == whole).all()\n"
        "        os._exit(0 if same and len(os.listdir('/proc/self/task')) == 1 else 1)\n"
        "    assert os.wait()[1] == 0"
    )
    errors = child.communicate(timeout=120)[1]
    assert child.returncode == 0, errors


def test_it_needs_only_numpy_and_loads_no_large_library():
    child = script("import sys, voxscope; print(*sys.modules, open('/proc/self/maps').read())")
    loaded = child.communicate()[0]
    assert "voxscope_engine" in loaded
    for name in ("libQt", "libvtk", "libopencv", "libitk", " dask", " nibabel", " SimpleITK", " torch"):
        assert name.lower() not in loaded.lower()


def test_view_gives_the_window_each_image(study, monkeypatch):
    seen = []

    def window(words, **_):
        seen.extend(np.asarray(vs.open(path)) for path in words[1:])
        return subprocess.CompletedProcess(words, 0)

    monkeypatch.setattr(subprocess, "run", window)
    monkeypatch.setattr("shutil.which", lambda name, path: name)
    vs.view("ct.nii.gz", vs.open("labels.nii.gz").resample(size=8))
    assert [array.shape for array in seen] == [(20, 30, 40), (8, 8, 8)]


def test_a_forked_child_leaves_the_device_to_its_parent():
    child = script("""
import multiprocessing, numpy as np, voxscope as vs
image = vs.Image(np.random.default_rng(0).random((9, 9, 9), np.float32))
expected = np.asarray(image.resample(spacing=0.5, device="emulator"))
on_device = image.resample(spacing=0.5, device="emulator")
on_device.shape
def work():
    for result in on_device, image.resample(spacing=0.5, device="emulator"):
        print(np.allclose(result, expected, atol=1e-5))
    try:
        vs.ops.var(expected, device="ascend")
    except vs.Error as error:
        print("spawn" in str(error))
worker = multiprocessing.get_context("fork").Process(target=work)
worker.start(), worker.join(20), worker.kill()
""")
    assert child.communicate()[0].split() == ["True"] * 3


@pytest.mark.parametrize("host_is_first", [False, True])
def test_whoever_initialised_cann_finalises_it(tmp_path, host_is_first):
    # When C's own handlers run, after Python has ended, only a CANN that is still alive writes its device.
    np.int32(-1).tofile(tmp_path / "device")
    child = script(
        f"""
import ctypes, numpy as np, voxscope as vs
cann = ctypes.CDLL(vs.__path__[0] + "/lib/cann-emulator/lib64/libascendcl.so")
if {host_is_first}:
    cann.aclInit(None)
held = vs.Image(np.ones((4, 4, 4), np.float32)).resample(spacing=0.5, device="emulator")
np.asarray(held)
device = np.memmap("device", np.int32)
ctypes.pythonapi.Py_IncRef(ctypes.py_object((held, device)))
assert cann.aclrtSetDevice(0) == 0
ctypes.CDLL(None).__cxa_atexit(cann.aclrtGetDevice, ctypes.c_void_p(device.ctypes.data), None)
""",
        cwd=tmp_path,
    )
    assert child.communicate() == ("", "") and child.returncode == 0
    assert np.fromfile(tmp_path / "device", np.int32) == (0 if host_is_first else -1)
