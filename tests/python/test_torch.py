"""Run by ./dev conformance, whose environment has PyTorch."""

import numpy as np
import pytest
from conftest import script

import voxscope as vs

torch = pytest.importorskip("torch")
theirs = torch.nn.functional.interpolate


def calls():
    for rank, linear in enumerate(["linear", "bilinear", "trilinear"], 1):
        for mode in ("nearest", "nearest-exact", "area", linear):
            for target in (
                {"size": (7, 3, 8)[:rank]},
                {"scale_factor": 2},
                {"scale_factor": (1.7, 0.6, 1.3)[:rank]},
            ):
                yield rank, target | {"mode": mode}
        yield rank, {"size": 9, "mode": linear, "align_corners": True}
        yield rank, {"scale_factor": 1.7, "mode": linear, "recompute_scale_factor": True}
    yield 2, {"size": 3, "mode": "bicubic", "antialias": True}


def sample(rank, dtype):
    generator = torch.Generator().manual_seed(rank)
    return torch.randn(2, 3, *(4, 5, 6)[:rank], generator=generator).to(dtype)


@pytest.mark.parametrize(("rank", "keywords"), calls(), ids=str)
def test_interpolate_and_its_gradients_are_pytorchs(rank, keywords):
    x = sample(rank, torch.float32)
    torch.testing.assert_close(vs.torch.interpolate(x, **keywords), theirs(x, **keywords))
    x = sample(rank, torch.float64).requires_grad_()
    torch.testing.assert_close(vs.torch.interpolate(x, **keywords), theirs(x, **keywords))
    if keywords["mode"] != "nearest-exact":
        assert torch.autograd.gradcheck(lambda x: vs.torch.interpolate(x, **keywords), x, fast_mode=True)


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_nearest_is_pytorchs_at_every_scale(mode, dtype):
    for shape in [(9,), (9, 9), (2, 41), (70, 66), (3, 9, 14)]:
        x = torch.arange(2 * np.prod(shape), dtype=dtype).reshape(1, 2, *shape)
        for target in [{"scale_factor": n / 10} for n in range(5, 32)] + [{"size": n} for n in (3, 46, 82)]:
            assert torch.equal(
                vs.torch.interpolate(x, mode=mode, **target), theirs(x, mode=mode, **target)
            ), target


@pytest.mark.parametrize(
    "keywords", [{"mode": "nearest"}, {"mode": "bilinear", "align_corners": True}], ids=str
)
def test_tracing_and_batched_gradients_see_the_call(keywords):
    from torch.fx.experimental.proxy_tensor import make_fx

    x = sample(2, torch.float32)
    ours, expected = (
        lambda x, f=f: f(x, scale_factor=1.7, **keywords) for f in (vs.torch.interpolate, theirs)
    )
    for options in {}, {"pre_dispatch": True}:
        torch.testing.assert_close(make_fx(lambda x: ours(x), **options)(x)(x + 1), expected(x + 1))
    jacobian = torch.autograd.functional.jacobian
    for strategy in "reverse-mode", "forward-mode":
        torch.testing.assert_close(
            jacobian(ours, x, vectorize=True, strategy=strategy), jacobian(expected, x)
        )


def test_second_and_forward_derivatives_and_changes_in_place():
    x = sample(3, torch.float64).requires_grad_()

    def enlarged(x):
        return vs.torch.interpolate(x, size=7, mode="trilinear").mul_(2) ** 2

    assert torch.autograd.gradcheck(
        enlarged, x, fast_mode=True, check_forward_ad=True, check_batched_grad=False
    )
    assert torch.autograd.gradgradcheck(enlarged, x, fast_mode=True)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_dtypes_and_channels_last_are_kept(dtype):
    x = sample(3, getattr(torch, dtype)).contiguous(memory_format=torch.channels_last_3d)
    ours, expected = (resize(x, size=9, mode="trilinear") for resize in (vs.torch.interpolate, theirs))
    assert ours.dtype == expected.dtype and ours.stride() == expected.stride()
    vs.testing.assert_close(ours, theirs(x.float(), size=9, mode="trilinear"))
    assert torch.from_dlpack(vs.Image(x)).data_ptr() == x.data_ptr()


def test_area_takes_channels_last():
    x = sample(3, torch.float32).contiguous(memory_format=torch.channels_last_3d)
    torch.testing.assert_close(vs.torch.interpolate(x, size=3, mode="area"), theirs(x, size=3, mode="area"))


def test_bad_calls_get_pytorchs_errors():
    with pytest.raises(ValueError, match="only one of size or scale_factor"):
        vs.torch.interpolate(sample(2, torch.float32), size=3, scale_factor=2)


def test_forked_loaders_give_the_parents_bits(study):
    image = vs.open("ct.nii.gz").resample(spacing=1)
    whole = np.asarray(image)
    loader = torch.utils.data.DataLoader(
        [image] * 6,
        None,
        num_workers=2,
        collate_fn=torch.from_dlpack,
        multiprocessing_context="fork",
        timeout=60,
    )
    assert [np.array_equal(tensor.numpy(), whole) for tensor in loader] == [True] * 6


@pytest.mark.parametrize("order", ["voxscope, torch, SimpleITK", "SimpleITK, torch, voxscope"])
def test_any_order_of_import_works(study, order):
    child = script(
        f"import {order}\n"
        "voxscope.open('ct.nii.gz').resample(spacing=1)._repr_png_()\n"
        "print(torch.ones(99, 99).matmul(torch.ones(99)).sum().item(), SimpleITK.ReadImage('ct.nii.gz').GetSize())"
    )
    assert child.communicate() == ("9801.0 (40, 30, 20)\n", "")


def test_an_operator_cuts_no_gradient():
    tensor = torch.ones(4, 5, requires_grad=True)
    with pytest.raises(vs.ArgumentError, match="detach"):
        vs.ops.var(tensor, dim=[0])
    with torch.no_grad():
        assert vs.ops.var(tensor, dim=[0]).tolist() == [0] * 5


def test_four_axes_mean_what_they_do_in_numpy():
    tensor = torch.randn(2, 4, 16, 16)
    with pytest.raises(vs.ArgumentError, match="axes='tcyx'"):
        np.asarray(vs.Image(tensor).resample(scale=0.5))
    assert vs.Image(tensor, spacing=1).resample(scale=0.5).shape == (2, 2, 8, 8)
