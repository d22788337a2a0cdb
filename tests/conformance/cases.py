"""Random calls of each operator, with PyTorch's answers.

Where PyTorch departs from the contract (docs/reference/operators.md lists how), the case is not drawn.
"""

import math
import random
from dataclasses import dataclass
from functools import partial

import torch
from torch.nn import functional

FLOATS = [torch.float32, torch.float32, torch.float64, torch.float16, torch.bfloat16]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
LENGTHS = [1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 70]


@dataclass
class Case:
    inputs: list[torch.Tensor]
    flags: dict[str, object]
    outputs: list[torch.Tensor]
    exact: bool = False


def coin():
    return random.random() < 0.5


def noise(shape, dtype):
    if dtype.is_floating_point:
        return (10 * torch.randn(shape, dtype=torch.float64)).to(dtype)
    return torch.randint(-100 if dtype.is_signed else 0, 100, shape).to(dtype)


def tied(shape, dtype):
    values = torch.randint(0, 9, shape).to(dtype)
    if dtype.is_floating_point and coin():
        for special in (math.nan, math.inf, -math.inf):
            values[torch.rand(shape) < 0.05] = special
    return values


def widened(tensor):
    """The contract computes 16-bit floats in float32 and rounds once."""
    return tensor.float() if tensor.is_floating_point() and tensor.element_size() == 2 else tensor


def any_shape():
    shape = [random.randint(1, 3) for _ in range(random.randint(0, 8))]
    if shape:
        shape[random.randrange(len(shape))] = random.choice(LENGTHS)
    return shape


def extents(axes):
    return [random.randint(1, 9) for _ in range(axes - 1)] + [random.choice(LENGTHS)]


def leading():
    return [random.randint(1, 2), random.randint(1, 3)]


def departs(mode, before, after, scale):
    if mode == "nearest-exact":
        step = 1 / scale if scale else before / after
        positions = [(o + 0.5) * step for o in range(after)]
        return any(abs(position - round(position)) < 1e-4 for position in positions)
    return scale is not None and after in (before, 2 * before)


def grid(mode, axes, may_scale):
    """The forward call's input and output extents, and its scales or None."""
    while True:
        before, after = extents(axes), extents(axes)
        scales = [(o + random.uniform(0.1, 0.9)) / i for i, o in zip(before, after, strict=True)]
        if not (may_scale and coin()):
            scales = [None] * axes
        if not any(departs(mode, *axis) for axis in zip(before, after, scales, strict=True)):
            return before, after, scales if scales[0] else None


def in_any_layout(case, axes):
    if coin():
        case.flags["--layout"] = "NHWC" if axes == 2 else "NDHWC"
        case.inputs = [tensor.movedim(1, -1) for tensor in case.inputs]
        case.outputs = [tensor.movedim(1, -1) for tensor in case.outputs]
    return case


def upsample(mode, axes, backward=False):
    linear = mode.endswith("linear")
    before, after, scales = grid(mode, axes, backward or (mode, axes) != ("nearest", 2))
    align = coin() if linear else None
    # PyTorch finds the nearest voxel of float64 data in float64.
    dtype = random.choice(FLOATS if linear else [torch.float32, torch.float16, torch.bfloat16])
    data = noise(leading() + before, dtype)
    source = widened(data).clone().requires_grad_()
    result = functional.interpolate(source, None if scales else after, scales, mode, align)
    flags = {"--output-size": after, "--scales": scales, "--align-corners": align}
    if not backward:
        return in_any_layout(Case([data], flags, [result.detach().to(dtype)], not linear), axes)
    gradient = noise(result.shape, dtype)
    result.backward(widened(gradient))
    flags["--input-size"] = list(data.shape)
    return in_any_layout(Case([gradient], flags, [source.grad.to(dtype)]), axes)


def pool(kind, axes):
    shape, size = leading()[random.randint(0, 1) :] + extents(axes), extents(axes)
    operator = getattr(functional, f"adaptive_{kind}_pool{axes}d")
    if kind == "avg":
        data = noise(shape, random.choice(FLOATS))
        return Case([data], {"--output-size": size}, [operator(data.double(), size).to(data.dtype)])
    data = random.choice([noise, tied])(shape, random.choice(FLOATS))
    values, indices = operator(widened(data), size, return_indices=True)
    case = Case([data], {"--output-size": size}, [values.to(data.dtype), indices], exact=True)
    return in_any_layout(case, axes) if (axes, data.dim()) == (2, 4) else case


def grid_sampler():
    dtype, (batch, channels) = random.choice(FLOATS), leading()
    mode, padding = random.choice(["linear", "nearest"]), random.choice(["zeros", "border", "reflection"])
    data, shape, align = noise([batch, channels, *extents(3)], dtype), [batch, *extents(3), 3], coin()
    # Exact positions have exact ties. Near a border, float32 and float64 may find different voxels.
    places = (
        torch.randint(-48, 49, shape) / 16 if mode == "nearest" or coin() else 5 * torch.rand(shape) - 2.5
    )
    places = places.to(dtype)
    result = functional.grid_sample(
        data.double(), places.double(), mode.replace("linear", "bilinear"), padding, align
    )
    flags = {"--mode": mode, "--padding": padding, "--align-corners": align}
    case = in_any_layout(Case([data], flags, [result.to(dtype)], mode == "nearest"), 3)
    case.inputs.append(places)
    return case


def var():
    data = noise(any_shape(), random.choice(FLOATS))
    dims = [axis - data.dim() * coin() for axis in range(data.dim()) if coin()] or None
    correction, keepdim = random.randint(-1, 3), coin()
    result = torch.var(data.double(), dims, correction=correction, keepdim=keepdim)
    flags = {"--dim": dims, "--correction": correction, "--keepdim": keepdim}
    return Case([data], flags, [result.to(data.dtype)])


def kthvalue():
    shape = any_shape() if random.random() < 0.9 else [random.randint(16_000, 40_000), 2]
    data = random.choice([noise, tied])(shape, random.choice(FLOATS + INTEGERS))
    rank, keepdim = max(1, data.dim()), coin()
    dim = random.randrange(-rank, rank)
    k = random.randint(1, shape[dim] if shape else 1)
    values, indices = torch.kthvalue(data, k, dim, keepdim)
    if shape:
        # Among equal values kthvalue's own index is arbitrary.
        indices = torch.sort(data, dim=dim, stable=True).indices.narrow(dim, k - 1, 1).reshape(values.shape)
    return Case([data], {"-k": k, "--dim": dim, "--keepdim": keepdim}, [values, indices], exact=True)


def isin(each):
    data = tied(any_shape(), random.choice(FLOATS + INTEGERS))
    value, invert = random.choice([0, 1, 4, 8, 9, 2.5, 3.0, math.nan, math.inf]), coin()
    result = torch.isin(data, value, invert=invert) if each else torch.isin(value, data, invert=invert)
    return Case([data], {"--value": value, "--invert": invert}, [result], exact=True)


def kl_div(backward):
    shape, dtype, log_target = any_shape(), random.choice(FLOATS), coin()
    # PyTorch's batchmean divides by the first extent of self, so that one is never broadcast.
    own = shape[:1] + [random.choice([1, extent]) for extent in shape[1:]]
    source, target = torch.rand(own).add(0.01).log().to(dtype), torch.rand(shape).to(dtype)
    if log_target:
        target = target - 1
    else:
        target[torch.rand(shape) < 0.1] = 0
    reduction = random.choice(["none", "mean", "sum", "batchmean"])
    leaf = source.double().clone().requires_grad_()
    loss = functional.kl_div(leaf, target.double(), reduction=reduction, log_target=log_target)
    flags = {"--reduction": reduction, "--log-target": log_target}
    if not backward:
        result = loss.detach().to(dtype)
        return Case([source, target], flags, [result if reduction == "none" else result.reshape(1)])
    gradient = noise(loss.shape, dtype)
    loss.backward(gradient.double())
    return Case([gradient, source, target], flags, [leaf.grad.to(dtype)])


def linspace():
    dtype = random.choice(FLOATS + INTEGERS + [torch.complex64, torch.complex128])
    start, end = (random.uniform(-100 if dtype.is_signed else 0, 100) for _ in range(2))
    if dtype.is_complex:
        start, end = complex(start, end), complex(end, random.uniform(-1, 1))
    steps = random.choice([0, 1000, 5001, *LENGTHS])
    flags = {"--start": start, "--end": end, "--steps": steps, "--dtype": dtype}
    exact = dtype == torch.float32 or dtype in INTEGERS
    return Case([], flags, [torch.linspace(start, end, steps, dtype=dtype)], exact)


OPERATORS = {
    "upsample_nearest2d": partial(upsample, "nearest", 2),
    "upsample_nearest3d": partial(upsample, "nearest", 3),
    "upsample_nearest_exact2d": partial(upsample, "nearest-exact", 2),
    "upsample_nearest_exact3d": partial(upsample, "nearest-exact", 3),
    "upsample_bilinear2d": partial(upsample, "bilinear", 2),
    "upsample_trilinear3d": partial(upsample, "trilinear", 3),
    "upsample_nearest2d_backward": partial(upsample, "nearest", 2, backward=True),
    "upsample_nearest3d_backward": partial(upsample, "nearest", 3, backward=True),
    "upsample_trilinear3d_backward": partial(upsample, "trilinear", 3, backward=True),
    "adaptive_avg_pool2d": partial(pool, "avg", 2),
    "adaptive_avg_pool3d": partial(pool, "avg", 3),
    "adaptive_max_pool2d": partial(pool, "max", 2),
    "adaptive_max_pool3d": partial(pool, "max", 3),
    "grid_sampler3d": grid_sampler,
    "var": var,
    "kthvalue": kthvalue,
    "isin_tensor_scalar": partial(isin, each=True),
    "isin_scalar_tensor": partial(isin, each=False),
    "kl_div": partial(kl_div, backward=False),
    "kl_div_backward": partial(kl_div, backward=True),
    "linspace": linspace,
}
