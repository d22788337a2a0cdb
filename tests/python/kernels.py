"""PyTorch's kernels as the operators are called, and twenty kernels with one bug each."""

from functools import partial

import torch
from torch.nn import functional

import voxscope as vs

aten = torch.ops.aten


def spatial(function):
    def kernel(x, *rest, layout="", **parameters):
        if layout.endswith("C"):
            result = function(x.movedim(-1, 1), *rest, **parameters)
            return tuple(y.movedim(1, -1) for y in (result if isinstance(result, tuple) else [result]))
        return function(x, *rest, **parameters)

    return kernel


def upsample(name, x, output_size, input_size=None, scales=(), align_corners=False):
    sizes = [output_size, input_size] if input_size else [output_size]
    return getattr(aten, name).default(x, *sizes, *[align_corners] * ("linear" in name), *scales)


def grid_sampler3d(x, grid, mode="linear", padding="zeros", align_corners=False):
    return functional.grid_sample(x, grid, mode.replace("linear", "bilinear"), padding, align_corners)


def widened(function):
    """For those that compute in 16 bits, as the manual lists."""
    return lambda x, *rest, **parameters: function(
        *(each.to(torch.promote_types(x.dtype, torch.float32)) for each in (x, *rest)), **parameters
    ).to(x.dtype)


def isin(x, value, invert=False, each=True):
    if x.dtype in (torch.bool, torch.uint16):
        raise NotImplementedError
    return torch.isin(x, value, invert=invert) if each else torch.isin(value, x.contiguous(), invert=invert)


def kl_div_backward(gradient, x, target, **parameters):
    loss = functional.kl_div(x.requires_grad_(), target, **parameters)
    return torch.autograd.grad(loss, x, gradient.reshape(loss.shape))


def linspace(start, end, steps, dtype="float32"):
    return torch.linspace(start, end, steps, dtype=getattr(torch, dtype))


PYTORCH = {
    name: spatial(partial(upsample, "_" * ("exact" in name) + name))
    for name in vs.ops.__all__
    if name.startswith("upsample")
} | {
    "adaptive_avg_pool2d": spatial(functional.adaptive_avg_pool2d),
    "adaptive_avg_pool3d": spatial(widened(functional.adaptive_avg_pool3d)),
    "adaptive_max_pool2d": spatial(partial(functional.adaptive_max_pool2d, return_indices=True)),
    "adaptive_max_pool3d": spatial(partial(functional.adaptive_max_pool3d, return_indices=True)),
    "grid_sampler3d": spatial(widened(grid_sampler3d)),
    "var": lambda x, dim=None, **parameters: torch.var(x, dim, **parameters),
    "kthvalue": torch.kthvalue,
    "isin_tensor_scalar": isin,
    "isin_scalar_tensor": partial(isin, each=False),
    "kl_div": functional.kl_div,
    "kl_div_backward": kl_div_backward,
    "linspace": linspace,
}
BUGS = []


def bug(operator):
    """The function gets the right kernel first."""

    def plant(function):
        kernel = partial(function, PYTORCH[operator])
        kernel.__name__ = function.__name__
        BUGS.append((operator, kernel))

    return plant


@bug("upsample_trilinear3d")
def scales_are_ignored(right, x, scales=None, **rest):
    return right(x, **rest)


@bug("upsample_trilinear3d")
def an_aligned_single_output_divides_by_zero(right, x, output_size, align_corners=False):
    y = right(x, output_size=output_size, align_corners=align_corners)
    return y * torch.nan if align_corners and output_size[0] == 1 else y


@bug("upsample_bilinear2d")
def strides_are_ignored(right, x, **rest):
    return right(torch.empty(0, dtype=x.dtype).set_(x.untyped_storage(), x.storage_offset(), x.shape), **rest)


@bug("upsample_bilinear2d")
def doubles_are_computed_as_floats(right, x, output_size):
    return right(x.float(), output_size=output_size).to(x.dtype)


@bug("upsample_nearest2d")
def an_index_has_eight_bits(right, x, output_size):
    return right(x[..., torch.arange(x.shape[-1]) % 256], output_size=output_size)


@bug("upsample_nearest3d")
def labels_pass_through_float32(right, x, output_size):
    return right(x if x.is_floating_point() else x.float(), output_size=output_size).to(x.dtype)


@bug("upsample_nearest_exact2d")
def ties_go_down(right, x, output_size):
    return right(x.flip(-1), output_size=output_size).flip(-1)


@bug("upsample_nearest_exact3d")
def the_offset_is_ignored(right, x, **rest):
    return right(x.as_strided(x.shape, x.stride(), 0), **rest)


@bug("upsample_nearest3d_backward")
def the_gradient_is_not_cleared(right, gradient, output_size, input_size):
    backward = partial(right, output_size=output_size, input_size=input_size)
    return backward(gradient).where(backward(torch.ones_like(gradient)) > 0, 0.01)


@bug("upsample_trilinear3d_backward")
def the_batch_stride_omits_a_partial_block_of_channels(right, gradient, output_size, input_size):
    batch, channels = input_size[:2]
    stride = channels // 16 * 16 or channels
    rows = torch.arange(batch)[:, None] * stride + torch.arange(channels)
    return right(gradient.flatten(0, 1)[rows], output_size=output_size, input_size=input_size)


@bug("adaptive_avg_pool2d")
def windows_are_all_of_one_size(right, x, output_size):
    if any(o > i for i, o in zip(x.shape[-2:], output_size, strict=True)):
        raise NotImplementedError
    strides = [i // o for i, o in zip(x.shape[-2:], output_size, strict=True)]
    sizes = [i - (o - 1) * s for i, o, s in zip(x.shape[-2:], output_size, strides, strict=True)]
    return functional.avg_pool2d(x, sizes, strides)


@bug("adaptive_avg_pool3d")
def halves_are_summed_as_halves(right, x, output_size):
    count = x.shape[-3:].numel() // torch.Size(output_size).numel() or 1
    return ((right(x.double(), output_size=output_size) * count).to(x.dtype).double() / count).to(x.dtype)


@bug("adaptive_max_pool2d")
def nan_never_wins(right, x, output_size):
    return right(
        x.masked_fill(x.isnan(), -torch.inf) if x.is_floating_point() else x, output_size=output_size
    )


@bug("adaptive_max_pool3d")
def an_index_is_that_of_an_equal_value_in_another_window(right, x, output_size):
    values, indices = right(x, output_size=output_size)
    if x.numel() * values.shape[-3:].numel() > 10**6:
        return values, indices
    equal = values.flatten(-3)[..., None].isclose(x.flatten(-3)[..., None, :], 0, 0, equal_nan=True).byte()
    return values, equal.argmax(-1).reshape(values.shape)


@bug("grid_sampler3d")
def reflection_ignores_aligned_corners(right, x, grid, padding="zeros", align_corners=False):
    if padding == "reflection" and align_corners:
        sizes = torch.tensor(x.shape[:1:-1], dtype=x.dtype)
        return right(x, grid * (sizes - 1) / sizes, padding=padding)
    return right(x, grid, padding=padding, align_corners=align_corners)


@bug("var")
def squares_cancel(right, x, dim=None, correction=1):
    count = x.numel() // x.sum(dim).numel()
    if count <= correction:
        return right(x, dim, correction=correction)
    return ((x * x).sum(dim) - x.sum(dim) ** 2 / count) / (count - correction)


@bug("kthvalue")
def equal_values_count_once(right, x, k):
    ordered = x.sort().values
    ranks = functional.pad((ordered[..., 1:] != ordered[..., :-1]).cumsum(-1), (1, 0))
    place = (ranks < k - 1).sum(-1, keepdim=True).clamp(max=x.shape[-1] - 1)
    return ordered.gather(-1, place)[..., 0], x.argsort().gather(-1, place)[..., 0]


@bug("isin_tensor_scalar")
def the_scalar_is_truncated_to_an_integer(right, x, value, **rest):
    return right(x, value if x.is_floating_point() else int(value), **rest)


@bug("kl_div")
def a_target_of_zero_gives_nan(right, x, target, reduction="mean"):
    terms = target * (target.log() - x)
    return terms if reduction == "none" else right(x, target, reduction=reduction) + 0 * terms.sum()


@bug("linspace")
def one_step_gives_the_end(right, start, end, steps, **rest):
    return right(end if steps == 1 else start, end, steps, **rest)
