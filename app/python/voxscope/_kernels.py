"""Calls someone's kernel for the engine, which makes the cases and judges them."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from voxscope import ops
from voxscope._arrays import array_like, is_torch, tensor_of
from voxscope.errors import ArgumentError


def name_of(function: object, otherwise: str = "kernel") -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else otherwise


def engine_tensor(array: Any) -> Any:
    """A copy, since a kernel may fill the same buffer again."""
    if is_torch(array):
        return tensor_of(array.detach().to("cpu", copy=True))
    return tensor_of(array.copy() if isinstance(array, np.ndarray) else array)


class Caller:
    """Gives a function the arrays of a case, and the engine what it returns or raises."""

    def __init__(
        self, function: Callable[..., Any], operator: str, fixed: dict[str, Any], device: Any
    ) -> None:
        if not callable(function):
            raise ArgumentError(f"{function!r} cannot be called; give a function")
        self.function, self.operator, self.fixed, self.device = function, operator, fixed, device
        # The latest, with the case that caused it.
        self.raised: dict[str, Exception] = {}
        if device is not None:
            self.torch = importlib.import_module("torch")
            try:
                self.model = self.torch.empty(0, device=device)
            except (RuntimeError, AssertionError, ImportError) as error:
                raise ArgumentError(f"device is {device!r}, which PyTorch cannot use: {error}") from error
        try:
            self.signature: inspect.Signature | None = inspect.signature(function)
        except ValueError:
            self.signature = None
        if self.signature and operator in ops.__all__:
            # A case leaves the defaults out, and the kernel may have none of its own.
            for name, theirs in inspect.signature(getattr(ops, operator)).parameters.items():
                own = self.signature.parameters.get(name)
                if (
                    own
                    and own.default is own.empty
                    and theirs.default is not theirs.empty
                    and name != "device"
                ):
                    self.fixed = self.fixed | {name: theirs.default}

    def array(self, storage: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        """A copy, since a kernel may write to it."""
        if self.device is not None:
            return (
                array_like(storage, self.model).to(self.device, copy=True).as_strided(shape, strides, offset)
            )
        row = storage.bits().copy()
        return np.ndarray(shape, row.dtype, row, offset * row.itemsize, [n * row.itemsize for n in strides])

    def arguments(self, case: Any) -> tuple[list[Any], dict[str, Any]]:
        return [self.array(*view) for view in case.views()], self.fixed | case.keywords(self.operator)

    def __call__(self, case: Any) -> tuple[list[Any], str, bool]:
        """The outputs, or else the problem and whether that only skips the case."""
        inputs, keywords = self.arguments(case)
        try:
            if self.signature:
                self.signature.bind(*inputs, **keywords)
        except TypeError as error:
            return [], f"does not take the call: {error}", True
        try:
            result = self.function(*inputs, **keywords)
        except Exception as error:  # noqa: BLE001
            self.raised = {case.choices: error}
            return [], f"raised {error!r}", isinstance(error, NotImplementedError)
        outputs = result if isinstance(result, tuple | list) else [result]
        for output in outputs:
            if not (hasattr(output, "__array__") or hasattr(output, "__dlpack__")):
                return [], f"returned the wrong type: {type(output).__name__} in place of an array", False
        try:
            return [engine_tensor(output) for output in outputs], "", False
        except ArgumentError as error:
            return [], f"returned the wrong type: {error}", False
