from collections.abc import Callable, Mapping, Sequence
from typing import Any

from voxscope._arrays import is_torch
from voxscope._calls import Finding
from voxscope._engine import engine
from voxscope._kernels import Caller, engine_tensor, name_of
from voxscope._keywords import word_for
from voxscope.commands import compare
from voxscope.errors import ArgumentError
from voxscope.image import ImageLike

__all__ = ["KernelFailure", "assert_close", "check"]


class KernelFailure(AssertionError):
    """What `check` raises. `kernel(*inputs, **parameters)` is the smallest call that fails, and `case` its name."""

    def __init__(
        self,
        message: str,
        inputs: Sequence[Any] = (),
        parameters: Mapping[str, Any] | None = None,
        case: str = "",
    ) -> None:
        super().__init__(message)
        self.inputs, self.parameters, self.case = list(inputs), dict(parameters or {}), case


def assert_close(result: ImageLike, reference: ImageLike, **keywords: Any) -> None:
    """Raises an AssertionError that names the cause, unless they match. Takes the keywords of `compare`."""
    __tracebackhide__ = True
    if not (found := compare(result, reference, **keywords)):
        raise AssertionError(str(found))


def check(
    kernel: Callable[..., Any],
    operator: str | None = None,
    *,
    reference: Callable[..., Any] | None = None,
    inputs: Sequence[Any] = (),
    parameters: Mapping[str, Any] | None = None,
    dtypes: Any = None,
    seed: int = 0,
    device: Any = None,
    case: str = "",
) -> Finding:
    """Tries a kernel on hard cases, and raises a KernelFailure for the smallest call that it gets wrong.

    Args:
        kernel: Called as the operator of `voxscope.ops` is. It skips a case by raising NotImplementedError.
        operator: The name of that operator.
        reference: Any function, in place of an operator.
        inputs: Example arrays for `reference`, whose extents, strides and values are varied.
        parameters: Keywords for `reference` and the kernel, which stay as they are.
        dtypes: One or several. By default, all that the operator takes, or the examples' own.
        seed: Another gives other cases.
        device: A device of PyTorch's, such as "cpu" or "npu:0", for its tensors in place of NumPy's.
        case: The only case to try, as a failure names it.

    Returns:
        The numbers of cases `passed` and `skipped`.
    """
    __tracebackhide__ = True
    if (reference is None) != isinstance(operator, str) or (reference is not None and operator is not None):
        raise ArgumentError("give either an operator's name, such as 'var', or reference= with inputs=")
    if (
        not isinstance(inputs, list | tuple)
        or bool(inputs) != (reference is not None)
        or (operator and parameters)
    ):
        raise ArgumentError(
            "reference= needs inputs=, a list of example arrays; an operator takes no inputs= or parameters="
        )
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise ArgumentError(f"seed is {seed!r}; use a whole number from 0 to 2**32 - 1")
    if device is None and inputs and is_torch(inputs[0]):
        device = inputs[0].device
    listed = [] if dtypes is None else dtypes if isinstance(dtypes, list | tuple | set) else [dtypes]
    ours = Caller(kernel, operator or "", dict(parameters or {}), device)
    passed, skipped, failure, text = engine.check_kernel(
        operator or name_of(kernel),
        ours,
        None if reference is None else Caller(reference, "", ours.fixed, device),
        [engine_tensor(example) for example in inputs],
        [word_for(dtype) for dtype in listed],
        device is not None,
        seed,
        case,
    )
    if failure:
        subject = (
            repr(operator) if operator else f"reference={name_of(reference, 'reference')}, inputs=inputs"
        )
        rest = f", parameters={parameters!r}" * bool(parameters) + f", device='{device}'" * (
            device is not None
        )
        text += f"again  voxscope.testing.check({name_of(kernel)}, {subject}{rest}, case={failure.choices!r})"
        inputs, parameters = ours.arguments(failure)
        raise KernelFailure(text, inputs, parameters, failure.choices) from ours.raised.get(failure.choices)
    if not passed:
        raise KernelFailure(f"Nothing was tested. {text}")
    found = Finding(passed=passed, skipped=skipped)
    found.text = text
    return found
