"""Whole networks: right runs pass, a planted bug is found at its layer, and what devices write is read."""

import functools
import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM

import voxscope as vs

torch = pytest.importorskip("torch")
networks = pytest.importorskip("networks")
vt = pytest.importorskip("voxscope.torch")
nn, functional = torch.nn, torch.nn.functional
HALVES = [torch.float16, torch.bfloat16]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def dump(model, x, folder, autocast=None, backward=False):
    with vt.record(model, folder, force=True), torch.set_grad_enabled(backward):
        with torch.autocast("cpu", autocast, enabled=bool(autocast)):
            y = model(x)
        if backward:
            (y.float() * torch.linspace(-1, 2, y.numel()).sin().view(y.shape)).sum().backward()
    return folder


def compare(*words):
    done = subprocess.run([PROGRAM, "compare", *words, "--json"], capture_output=True, text=True, check=False)
    return done.returncode, json.loads(done.stdout or "null")


def save_all(folder, tensors):
    Path(folder).mkdir()
    for name, tensor in tensors.items():
        torch.save(tensor, f"{folder}/{name}.pt")
    return folder


def first_of(found):
    return next(tensor for tensor in found.tensors if tensor.name == found.first_mismatch)


@pytest.fixture(scope="module")
def right_dump(tmp_path_factory):
    return functools.cache(lambda name: dump(*networks.network(name), tmp_path_factory.mktemp(name)))


@pytest.mark.parametrize("name", ["deep", "trained"])
@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("autocast", [False, True])
def test_a_right_run_passes_forwards_and_backwards(name, dtype, autocast):
    dump(*networks.network(name), "cpu", backward=True)
    model, x = networks.network(name) if autocast else networks.narrowed(*networks.network(name), dtype)
    found = vs.compare(dump(model, x, "npu", dtype if autocast else None, backward=True), "cpu")
    assert found.match, found.first_mismatch
    assert any(".grad." in tensor.name for tensor in found.tensors)
    with torch.autocast("cpu", dtype, enabled=autocast):
        checked = vt.check(model, x)
    assert checked.match and not checked.skipped


@pytest.mark.parametrize(("name", "layer", "bug"), networks.BUGS, ids=[bug[1] for bug in networks.BUGS])
@pytest.mark.parametrize("dtype", [torch.float32, *HALVES])
def test_a_bug_is_blamed_on_its_layer(right_dump, name, layer, bug, dtype):
    right, x = networks.network(name)
    model, x = networks.narrowed(right, x, dtype, layer, bug)
    assert vt.check(model, x, reference=right).first_mismatch == layer
    blamed = vs.compare(dump(model, x, "npu"), right_dump(name)).first_mismatch
    # An error of 1% or 2% may lie within what bfloat16 has added up.
    may_hide = dtype == torch.bfloat16 and layer in ("layers.1.norm2", "layers.0.mix.qkv", "gate")
    assert blamed == f"{layer}.forward.0.output.0" or (may_hide and blamed is None)


def small():
    return nn.Sequential(nn.Conv2d(2, 8, 3, padding=1), nn.ReLU(inplace=True), nn.Conv2d(8, 8, 3, padding=1))


def test_a_wrong_gradient_is_blamed_on_its_layer():
    class Leaky(torch.autograd.Function):
        forward = staticmethod(lambda _, x: x.relu())
        backward = staticmethod(lambda _, gradient: gradient.clone())

    model, x = small(), torch.randn(2, 2, 16, 16)
    dump(model, x, "cpu", backward=True)
    model, x = networks.narrowed(model, x, torch.float16)
    model[1].forward = Leaky.apply
    assert vs.compare(dump(model, x, "npu", backward=True), "cpu").first_mismatch == "1.backward.0.output.0"


@pytest.mark.parametrize(
    ("layer", "bug", "causes"),
    [
        ("2", lambda m, x, y: y.index_fill(1, torch.tensor([6, 7]), 0), ["unwritten", "slice"]),
        ("1", lambda m, x, y: x, ["clamp"]),
        ("2", lambda m, x, y: y * 1.5, ["gain-offset"]),
        ("2", lambda m, x, y: y.softmax(1), []),
    ],
)
def test_a_cause_is_fitted_to_what_stands_out(layer, bug, causes):
    model, x = small().append(nn.Identity()), torch.randn(2, 2, 16, 16)
    model[1].inplace = False
    dump(model, x, "cpu")
    found = vs.compare(dump(*networks.narrowed(model, x, torch.bfloat16, layer, bug), "npu"), "cpu")
    assert first_of(found).causes == causes


def test_a_convention_is_named_from_the_dumped_input(right_dump):
    dump(*networks.narrowed(*networks.network("deep"), torch.float16, *networks.BUGS[6][1:]), "npu")
    done = subprocess.run(
        [PROGRAM, "compare", "npu", right_dump("deep")], capture_output=True, text=True, check=False
    )
    assert "The result is linear with align_corners" in done.stdout


def test_record_copies_numbers_and_filters():
    model, x = small(), torch.randn(1, 2, 8, 8)
    with vt.record(model, "all"):
        model(x), model(x)
    convolved = torch.load("all/dump_tensor_data/0.forward.1.output.0.pt")
    assert torch.equal(convolved, model[0](x)) and convolved.min() < 0
    with vt.record(model, "some", names="2"):
        model(x)
    assert [tensor.name for tensor in vs.compare("some", "some").tensors] == [
        "2.forward.0.input.0",
        "2.forward.0.output.0",
    ]
    assert not any(module._forward_hooks for module in model.modules())


def test_record_replaces_only_a_recording_and_only_if_asked():
    model = small()
    Path(save_all("mine", {"a": torch.ones(1)})).with_name("earlier").mkdir()
    dump(model, torch.randn(1, 2, 8, 8), "earlier")
    for folder, force, words in [("mine", True, "no recording"), ("earlier", False, "force=True")]:
        with pytest.raises(vs.FileError, match=words), vt.record(model, folder, force=force):
            pass
    with pytest.raises(vs.ArgumentError, match="no module's name"), vt.record(model, "new", names="decoder*"):
        pass


def test_check_sees_between_modules_and_skips_what_is_random():
    class Added(nn.Module):
        def __init__(self, weight):
            super().__init__()
            self.inner, self.drop, self.weight = nn.Tanh(), nn.Dropout(), weight

        def forward(self, x):
            return self.drop(self.inner(x) + self.weight * x)

    found = vt.check(Added(0.5), torch.randn(8, 64).half(), reference=Added(1))
    assert found.first_mismatch == "Added, on the way to drop"
    assert "random" in found.skipped["drop"]


def test_a_saved_fault_repeats():
    model, reference = nn.Sequential(nn.Tanh(), nn.GELU()), nn.Sequential(nn.Tanh(), nn.SiLU())
    assert vt.check(model, torch.randn(8, 64), reference=reference, save="fault").first_mismatch == "1"
    said = subprocess.run(
        [sys.executable, "fault/repeat.py"], capture_output=True, text=True, check=True
    ).stdout
    assert "GELU" in said and "Mismatch" in said


def test_unusual_tensors_match_their_copies_only():
    x = torch.randn(2, 3, 2, 3, 4, 5)
    for name, tensor in {"six": x, "complex": x[0] * 1j, "float8": x[0].to(torch.float8_e4m3fn)}.items():
        changed = tensor.clone()
        changed[1] = tensor[0]
        sides = [
            save_all(name + side, {"1": x[0], "2": each})
            for side, each in zip("abc", [tensor, tensor, changed], strict=True)
        ]
        assert vs.compare(sides[0], sides[1]).match
        assert vs.compare(sides[2], sides[1]).first_mismatch == "2"


def test_a_tensor_of_torch_npu_opens():
    class OnNpu:
        def __reduce__(self):
            function, arguments = x.__reduce_ex__(2)
            return function, (*arguments, {"npu_format_/3": True, "base_sizes_/4/5/": True})

    x = torch.randn(4, 5)
    torch.save({"x": OnNpu(), "epoch": np.float64(3)}, "plain.pt")
    with zipfile.ZipFile("plain.pt") as plain, zipfile.ZipFile("npu.pt", "w") as npu:
        for name in plain.namelist():
            npu.writestr(
                name,
                plain.read(name).replace(
                    pickle.GLOBAL + b"torch._utils\n_rebuild_tensor_v2",
                    pickle.GLOBAL + b"torch_npu.utils.storage\n_rebuild_npu_tensor",
                ),
            )
    for name in ("plain.pt", "npu.pt"):
        assert np.array_equal(np.asarray(vs.open(name)), x)


def test_the_order_comes_from_times_or_is_unknown():
    right = {name: torch.randn(16, 16) for name in ("stem", "body", "head")}
    sides = save_all("npu", right | {"body": -right["body"], "head": -right["head"]}), save_all("cpu", right)
    for step, first in [(10, "body"), (0, None)]:
        for side in sides:
            for place, name in enumerate(right):
                os.utime(f"{side}/{name}.pt", (1e9, 1e9 + step * place))
        code, reply = compare(*sides)
        assert (code, reply["first_mismatch"]) == (1, first)


def test_layers_are_renamed_and_skipped():
    x = torch.randn(16, 16)
    sides = save_all("npu", {"1_module.up": x, "2_drop": -x}), save_all("cpu", {"1_up": x, "2_drop": x})
    assert compare(*sides, "--skip", "drop")[0] == 1
    code, reply = compare(*sides, "--rename", "module.=", "--skip", "dr*p")
    assert (code, list(reply["skipped"])) == (0, ["2_drop"])
    assert compare(*sides, "--rename", "absent=x")[0] == 2


def test_a_report_is_one_file_in_which_names_stay_text():
    x, name = torch.randn(1, 4, 16, 16), "1_<img src=x onerror=a()>"
    sides = save_all("npu", {"0": x, name: x.roll(1, -1)}), save_all("cpu", {"0": x, name: x})
    for report, pair in {"dumps.html": sides, "pair.html": [f"{side}/{name}.pt" for side in sides]}.items():
        assert compare(*pair, "--report", report)[0] == 1
        page = Path(report).read_text()
        assert "&#60;img src=x" in page and "<img src=x" not in page
        assert page.count('src="') == page.count('src="data:image/png') > 0
        assert compare(*pair, "--report", report)[0] == 2


def test_a_report_names_no_folder_of_an_unreadable_tensor():
    sides = [save_all(f"Jane_Doe_{side}", {"0": torch.ones(99), "1": torch.ones(99)}) for side in "ab"]
    cut = Path(sides[0], "1.pt")
    cut.write_bytes(cut.read_bytes()[:300])
    compare(*(Path(side).absolute() for side in sides), "--report", "cut.html")
    page = Path("cut.html").read_text()
    assert "Not compared" in page and str(Path.cwd()) not in page


def test_a_residue_is_not_called_flushed():
    x = torch.randn(4, 8, 32, 32).bfloat16()
    x[..., :4, 1::2] = -x[..., :4, ::2]
    exact = functional.avg_pool2d(x.float(), 2)
    exact[..., :2, :] += 3e-8
    assert vs.compare(functional.avg_pool2d(x, 2), exact).match
