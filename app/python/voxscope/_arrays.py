"""Arrays of any library into the engine and out of it, sharing their memory."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from voxscope._engine import engine
from voxscope._keywords import device_name, typed
from voxscope.errors import ArgumentError


def is_torch(array: object) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def as_numpy(array: Any) -> tuple[np.ndarray, bool]:
    """With it, whether it is bfloat16, which NumPy lacks: it then has the bits."""
    if is_torch(array):
        torch = sys.modules["torch"]
        if not array.is_cpu:
            raise ArgumentError(f"the tensor is on {array.device}; move it with .cpu()")
        is_bfloat16 = array.dtype == torch.bfloat16
        return (array.detach().view(torch.int16) if is_bfloat16 else array).numpy(force=True), is_bfloat16
    if hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        array = np.from_dlpack(array)
    if hasattr(array, "mask") and np.ma.is_masked(array):
        raise ArgumentError(
            "the array has masked values; give array.filled(np.nan), which marks them as no data"
        )
    array = np.asarray(array)
    if array.dtype.kind not in "biufc":
        if array.dtype.name != "bfloat16":
            raise ArgumentError(f"the array's dtype is {array.dtype}; use numbers")
        return array.view(np.uint16), True
    # The engine counts strides in elements of this machine's byte order.
    if not (array.dtype.isnative and array.flags.aligned) or any(
        step % array.itemsize for step in array.strides
    ):
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    return array, False


def tensor_of(array: Any) -> Any:
    return engine.tensor_of(*as_numpy(array))


def numpy_from(tensor: Any) -> np.ndarray:
    """bfloat16 becomes float32, which holds every such value."""
    bits: np.ndarray = tensor.bits()
    return (bits.astype(np.uint32) << 16).view(np.float32) if tensor.is_bfloat16 else bits


def array_like(tensor: Any, model: Any) -> Any:
    """An array of the library that `model` is from."""
    if is_torch(model):
        torch = sys.modules["torch"]
        bits = tensor.bits()
        # NumPy has two types of uint64, and PyTorch takes only the one of that name.
        result = torch.from_numpy(bits.view(bits.dtype.name))
        return result.view(torch.bfloat16) if tensor.is_bfloat16 else result
    if isinstance(model, np.ndarray):
        return tensor.bits().view(model.dtype) if tensor.is_bfloat16 else tensor.bits()
    if hasattr(model, "__array_namespace__") and not isinstance(model, np.generic):
        return model.__array_namespace__().from_dlpack(tensor.dlpack())
    return numpy_from(tensor)


def run_operator(name: str, inputs: Sequence[Any], keywords: Mapping[str, Any], device: Any) -> Any:
    if (
        any(is_torch(array) and array.requires_grad for array in inputs)
        and sys.modules["torch"].is_grad_enabled()
    ):
        raise ArgumentError(
            f"{name} would cut the tensor's gradient; give tensor.detach(), or use voxscope.torch.interpolate"
        )
    outputs = engine.run_operator(
        name, [tensor_of(array) for array in inputs], typed(keywords), device_name(device)
    )
    arrays = [array_like(output, inputs[0] if inputs else None) for output in outputs]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)
