"""`testing.check` passes right kernels, and finds the bugs that are planted in `kernels.py`."""

import numpy as np
import pytest

import voxscope as vs
from voxscope.testing import KernelFailure, check

torch = pytest.importorskip("torch")

from kernels import BUGS, PYTORCH


def failure_of(*arguments, **keywords):
    with pytest.raises(KernelFailure) as raised:
        check(*arguments, **keywords)
    return raised.value


@pytest.mark.parametrize("operator", PYTORCH)
def test_pytorchs_kernels_pass(operator):
    assert check(PYTORCH[operator], operator, device="cpu").passed > 2000


@pytest.mark.parametrize(("operator", "kernel"), BUGS, ids=[kernel.__name__ for _, kernel in BUGS])
def test_a_planted_bug_is_found_and_repeated(operator, kernel):
    failure = failure_of(kernel, operator, device="cpu")
    assert failure.case and failure.__cause__ is None, "it must be wrong, and not merely raise"
    line = str(failure).splitlines()[-1].removeprefix("again  ")
    with pytest.raises(KernelFailure) as again:
        eval(line, {"voxscope": vs, kernel.__name__: kernel})
    assert again.value.case == failure.case


def test_a_failure_is_the_smallest_call_and_has_its_cause():
    def kernel(x, **parameters):
        y = vs.ops.upsample_trilinear3d(x, **parameters)
        y[..., 16:] = 0
        return y

    failure = failure_of(kernel, "upsample_trilinear3d")
    assert failure.inputs[0].shape == (1,) * 5 and failure.parameters == {"output_size": [1, 1, 17]}
    assert failure.case == "dtype=float32 output-w=17" and "\ncause " in str(failure)


def test_an_ignored_parameter_is_named():
    failure = failure_of(lambda x, correction=1, **rest: vs.ops.var(x, **rest), "var")
    assert "It is what the operator gives without correction." in str(failure)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda y: y[None, None], "wrong shape"),
        (lambda y: y.astype(np.float64), "wrong dtype: float64 in place of float32"),
        (lambda y: None, "wrong type: NoneType"),
        (lambda y: (y, y), "number of outputs is 2"),
        (lambda y: 1 // 0, "raised ZeroDivisionError"),
    ],
)
def test_what_is_no_result_is_said_so(spoil, words):
    assert words in str(failure_of(lambda x, **parameters: spoil(vs.ops.var(x, **parameters)), "var"))


def test_cases_may_be_skipped_but_not_all():
    def kernel(x, dim, correction):
        if x.dtype != np.float64:
            raise NotImplementedError("only doubles")
        return vs.ops.var(x, dim=dim, correction=correction)

    found = check(kernel, "var")
    assert found.passed > 10 and found.skipped > 1000
    assert "Nothing was tested" in str(failure_of(kernel, "var", dtypes=np.float32))


def test_any_index_of_a_tie_is_right():
    def last_of_equals(x, output_size):
        values, indices = vs.ops.adaptive_max_pool2d(x[..., ::-1], output_size=output_size)
        width = x.shape[-1]
        return values[..., ::-1], (indices + width - 1 - 2 * (indices % width))[..., ::-1]

    assert check(last_of_equals, "adaptive_max_pool2d", dtypes="float32").passed > 200


def test_a_seed_decides_the_cases():
    def shapes(seed):
        seen = []
        check(lambda x: seen.append(x.shape) or vs.ops.var(x), "var", dtypes=["float32"], seed=seed)
        return seen

    assert shapes(1) == shapes(1) != shapes(2)


def test_any_function_may_be_the_reference():
    def by_tiles(a, b, gain, ceil=True):
        tiles = range(0, a.shape[1] if ceil else max(1, a.shape[1] - 15), 16)
        return gain * sum(a[:, i : i + 16] @ b[i : i + 16] for i in tiles)

    keywords = {
        "reference": lambda a, b, gain: gain * (a @ b),
        "inputs": [torch.ones(4, 32), torch.ones(32, 5)],
        "parameters": {"gain": 2},
    }
    assert check(by_tiles, **keywords).passed == 1000
    failure = failure_of(lambda a, b, gain: by_tiles(a, b, gain, False), **keywords)
    assert [tuple(x.shape) for x in failure.inputs] == [(1, 17), (17, 1)]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"operator": "variance"}, "no operator"),
        ({}, "either an operator"),
        ({"reference": np.sum}, "needs inputs"),
        ({"operator": "var", "dtypes": "int8"}, "does not take"),
        ({"operator": "var", "dtypes": "half"}, "such as float32"),
        ({"operator": "var", "dtypes": "bfloat16"}, "device='cpu'"),
        ({"operator": "var", "device": "abacus"}, "PyTorch cannot use"),
        ({"operator": "var", "case": "dtype=float32 k=3"}, "does not have"),
    ],
)
def test_a_bad_check_is_refused(keywords, words):
    with pytest.raises(vs.ArgumentError, match=words):
        check(vs.ops.var, **keywords)
