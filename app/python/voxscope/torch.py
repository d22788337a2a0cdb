"""For PyTorch: recording and checking a live model, and a stand-in for `torch.nn.functional.interpolate`."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from voxscope import ops
from voxscope._checking import check
from voxscope._recording import record

__all__ = ["check", "interpolate", "record"]

# Fewer axes are resized as three with a depth of 1. For each mode: its ranks, its operator and the transpose.
OPERATORS: dict[str, tuple[tuple[int, ...], Any, Any]] = {
    "nearest": ((1, 2, 3), ops.upsample_nearest3d, ops.upsample_nearest3d_backward),
    "nearest-exact": ((1, 2, 3), ops.upsample_nearest_exact3d, None),
    "linear": ((1,), ops.upsample_trilinear3d, ops.upsample_trilinear3d_backward),
    "bilinear": ((2,), ops.upsample_trilinear3d, ops.upsample_trilinear3d_backward),
    "trilinear": ((3,), ops.upsample_trilinear3d, ops.upsample_trilinear3d_backward),
    "area": ((1, 2, 3), ops.adaptive_avg_pool3d, None),
}


def _is_plain(x: torch.Tensor) -> bool:
    """Whether its values can be read, with nothing that traces or batches the call."""
    return type(x) in (torch.Tensor, torch.nn.Parameter) and not (
        torch.jit.is_tracing()
        or torch.compiler.is_compiling()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._is_torch_function_mode_enabled()
        or torch._C._are_functorch_transforms_active()
        or torch._C._functorch.is_legacy_batchedtensor(x)
    )


@functools.lru_cache(1024)
def _has_one_nearest(mode: str, extent: int, size: int, scale: float | None) -> bool:
    """Whether all of PyTorch's kernels pick the same voxels on an axis, which is when ours does too."""
    step = 1 / scale if scale else extent / size
    # Some of them ignore a scale that keeps or doubles the size.
    if size in (extent, 2 * extent):
        return step == extent / size
    # They round an inexact position in several ways, which matters on the border of two voxels.
    positions = (np.arange(size) + (0.5 if mode == "nearest-exact" else 0)) * step
    is_exact = (step * 256).is_integer() and extent < 2**15
    return is_exact or not (abs(positions - positions.round()) < 1e-6 * positions).any()


def _apply(x: torch.Tensor, operator: Any, keywords: dict[str, Any]) -> Any:
    # Like PyTorch's, the result keeps its channels last.
    if x.is_contiguous() or not x.is_contiguous(memory_format=torch.channels_last_3d):
        return operator(x, **keywords)
    if operator is ops.adaptive_avg_pool3d:
        return operator(x, **keywords).contiguous(memory_format=torch.channels_last_3d)
    return operator(x.movedim(1, -1), layout="NDHWC", **keywords).movedim(-1, 1)


class _Linear(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Any linear map, given with its transpose, so that it has derivatives of every order."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, call: Any, transpose: Any) -> torch.Tensor:
        ctx.calls = call, transpose
        # Autograd would forbid changing a view in place.
        return _apply(x, *call).detach()

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        return _linear(gradient, *reversed(ctx.calls)), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: torch.Tensor, *_: None) -> Any:
        return _linear(tangent, *ctx.calls)


def _linear(x: torch.Tensor, call: Any, transpose: Any) -> Any:
    """A gradient may be batched or traced although the forward call was not."""
    if _is_plain(x):
        return _Linear.apply(x, call, transpose)
    operator, keywords = call
    sizes = [keywords[name] for name in ("output_size", "input_size") if name in keywords]
    corners = [keywords.get("align_corners", False)] * ("linear" in operator.__name__)
    return getattr(torch.ops.aten, operator.__name__).default(
        x, *sizes, *corners, *keywords.get("scales", ())
    )


def _keywords(
    mode: str, extents: Sequence[int], size: Any, scale_factor: Any, uses_scales: bool
) -> dict[str, Any] | None:
    """None for a call that PyTorch refuses, or that only it can answer."""
    if (size is None) == (scale_factor is None):
        return None
    given = scale_factor if size is None else size
    each = list(given) if isinstance(given, list | tuple) else [given] * len(extents)
    if len(each) != len(extents) or not all(
        isinstance(one, int if size is not None else int | float) for one in each
    ):
        return None
    sizes = (
        each if size is not None else [math.floor(n * scale) for n, scale in zip(extents, each, strict=True)]
    )
    if min(sizes) < 1:
        return None
    scales = each if size is None and uses_scales else [None] * len(extents)
    if mode.startswith("nearest") and not all(
        _has_one_nearest(mode, *axis) for axis in zip(extents, sizes, scales, strict=True)
    ):
        return None
    ones = [1] * (3 - len(extents))
    return {"output_size": ones + sizes} | ({"scales": ones + scales} if scales[0] else {})


def interpolate(
    input: torch.Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> torch.Tensor:
    """As PyTorch's, with autograd. A call that no operator of ours covers goes to PyTorch."""
    ranks, operator, transpose = OPERATORS.get(mode, ((), None, None))
    rank, is_linear = input.dim() - 2, mode.endswith("linear")
    tracked = (
        input.requires_grad and torch.is_grad_enabled()
    ) or torch.autograd.forward_ad._current_level >= 0
    covered = (
        rank in ranks
        and _is_plain(input)
        and input.is_cpu
        and input.numel() > 0
        and (input.is_floating_point() or (input.dtype == torch.uint8 and mode.startswith("nearest")))
        and not (antialias or (recompute_scale_factor and size is not None))
        and (is_linear or align_corners is None)
        and (transpose is not None or not tracked)
    )
    uses_scales = not recompute_scale_factor and mode != "area"
    keywords = _keywords(mode, input.shape[2:], size, scale_factor, uses_scales) if covered else None
    if keywords is None:
        return functional.interpolate(
            input, size, scale_factor, mode, align_corners, recompute_scale_factor, antialias
        )
    if align_corners:
        keywords["align_corners"] = True
    x = input if rank == 3 else input[(slice(None), slice(None)) + (None,) * (3 - rank)]
    if tracked:
        y: torch.Tensor = _Linear.apply(
            x, (operator, keywords), (transpose, keywords | {"input_size": x.shape})
        )
    else:
        y = _apply(x, operator, keywords)
    return y if rank == 3 else y[(slice(None), slice(None)) + (0,) * (3 - rank)]
