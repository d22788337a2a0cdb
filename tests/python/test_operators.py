import numpy as np
import pytest
from conftest import noise

import voxscope as vs


@pytest.mark.parametrize("device", ["cpu", "emulator"])
def test_operators_agree_with_numpy(device):
    x = noise(2, 3, 4, 6, 8)
    pooled = vs.ops.adaptive_avg_pool3d(x, output_size=(2, 3, 4), device=device)
    np.testing.assert_allclose(pooled, x.reshape(2, 3, 2, 2, 3, 2, 4, 2).mean((3, 5, 7)), atol=1e-4)
    np.testing.assert_allclose(
        vs.ops.var(x, dim=(0, -1), correction=0, device=device), x.var((0, -1)), rtol=1e-5
    )


def test_scalars_are_exact():
    large = np.array([2**62, 2**62 + 1])
    assert vs.ops.isin_tensor_scalar(large, value=2**62 + 1).tolist() == [False, True]
    assert vs.ops.isin_tensor_scalar(np.array([1 + 2j, 1]), value=1 + 2j, invert=True).tolist() == [
        False,
        True,
    ]
    np.testing.assert_array_equal(
        vs.ops.linspace(start=0, end=1, steps=5, dtype=np.float64), np.linspace(0, 1, 5)
    )


def test_a_mismatch_names_its_cause():
    x = noise(1, 2, 6, 7, 8)
    vs.testing.assert_close(x.astype(np.float16), x)
    found = vs.compare(2 * x, x)
    assert not found and not found.match and found.causes
    with pytest.raises(AssertionError, match="Mismatch") as raised:
        vs.testing.assert_close(2 * x, x)
    assert found.evidence[0][1:20] in str(raised.value)
    assert "nearest" in vs.identify(x, x.repeat(2, 2).repeat(2, 3).repeat(2, 4)).verdict.lower()


@pytest.mark.parametrize("rounding", ["floor", "ceil"])
def test_onnx_resize_takes_a_whole_position_as_it_is(rounding):
    # Sample 8 of 17 lies exactly on sample 3 of 7, but not in floating point.
    positions = ((2 * np.arange(17) + 1) * 7 - 17) / 34
    resized = vs.ops.onnx_resize(np.arange(7.0), sizes=[17], nearest_mode=rounding)
    np.testing.assert_array_equal(resized, getattr(np, rounding)(positions).clip(0, 6))


@pytest.mark.parametrize(
    ("scale", "centre", "convention", "reported"),
    [(2, 0.5, "onnx", None), (1.25, 0, "nearest", [1.25, 1.25, 1])],
)
def test_identify_reports_a_scale_only_with_the_resize_that_needs_it(scale, centre, convention, reported):
    x = noise(1, 1, 9, 11)
    rows, columns = (
        np.floor((np.arange(int(size * scale)) + centre) / scale - centre).clip(0).astype(int)
        for size in (9, 11)
    )
    y = x[:, :, rows][..., columns]
    found = vs.identify(x, y)
    assert found.convention.startswith(convention) and found.scale == reported
    target = {"scales": [1, 1, scale, scale]} if reported else {"sizes": y.shape}
    np.testing.assert_array_equal(vs.ops.onnx_resize(x, **target, **found.onnx), y)
