"""oneDNN's resampling, through its C interface. As in a network, every run writes into the same output."""

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

LIBRARY = ctypes.CDLL(str(Path(sys.prefix, "lib", "libdnnl.so")))

# From dnnl_types.h.
CPU = IN_ORDER = 1
TRAINING = 64
ALGORITHMS = {"nearest": 0x2FFF0, "linear": 0x2FFF1}
DTYPES = {"float16": 1, "float32": 3}
SOURCE, DESTINATION, SOURCE_GRADIENT, DESTINATION_GRADIENT = 1, 17, 129, 145
Dims = ctypes.c_int64 * 12


class Argument(ctypes.Structure):
    _fields_ = [("role", ctypes.c_int), ("memory", ctypes.c_void_p)]


def call(name: str, *arguments: Any) -> None:
    if status := getattr(LIBRARY, f"dnnl_{name}")(*arguments):
        raise RuntimeError(f"dnnl_{name} gave status {status}")


def create(name: str, *arguments: Any) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def describe(array: np.ndarray) -> ctypes.c_void_p:
    strides = Dims(*(stride // array.itemsize for stride in array.strides))
    dtype = DTYPES[array.dtype.name]
    return create("memory_desc_create_with_strides", array.ndim, Dims(*array.shape), dtype, strides)


def resampler(mode: str, given: np.ndarray, result: np.ndarray, backward: bool) -> Callable[[], np.ndarray]:
    """Returns a function that fills `result`. Both are (N, C, D, H, W), and must outlive it."""
    engine = create("engine_create", CPU, ctypes.c_size_t(0))
    stream = create("stream_create", engine, IN_ORDER)
    ends = [describe(array) for array in ((result, given) if backward else (given, result))]
    algorithm = ALGORITHMS[mode]
    plan = create("resampling_forward_primitive_desc_create", engine, TRAINING, algorithm, None, *ends, None)
    if backward:
        plan = create("resampling_backward_primitive_desc_create", engine, algorithm, None, *ends, plan, None)
    primitive = create("primitive_create", plan)

    def bind(role: int, array: np.ndarray) -> Argument:
        return Argument(
            role, create("memory_create", describe(array), engine, array.ctypes.data_as(ctypes.c_void_p))
        )

    def run() -> np.ndarray:
        call("primitive_execute", primitive, stream, len(arguments), arguments)
        call("stream_wait", stream)
        return result

    roles = (DESTINATION_GRADIENT, SOURCE_GRADIENT) if backward else (SOURCE, DESTINATION)
    arguments = (Argument * 2)(*map(bind, roles, (given, result)))
    return run
