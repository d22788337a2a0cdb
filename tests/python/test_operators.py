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
