"""Computes one call of a module again, on the CPU in float64, and changes nothing of the model."""

import collections
import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _pytree as pytree

from voxscope._recording import on_cpu, tensors_in


class NotRepeatable(Exception):
    pass


@dataclasses.dataclass
class Call:
    name: str
    #: Its place in the order of execution when it began, and when it ended.
    began: int
    given: Any
    twin: Any
    ended: int = 0
    output: Any = None
    #: The modules that it called itself.
    inner: list["Call"] = dataclasses.field(default_factory=list)


def copied(value: Any) -> Any:
    """A tensor that is there twice is copied once, since attention asks whether its query is its key."""
    copies = {id(tensor): on_cpu(tensor) for tensor in tensors_in(value)}
    return pytree.tree_map(lambda leaf: copies.get(id(leaf), leaf), value)


def twin_of(module: Any) -> Any:
    """It shares the parameters, and has its own buffers, attributes and children, as they are now."""
    twin = object.__new__(type(module))
    vars(twin).update(
        {
            key: copy.copy(value) if type(value) in (list, dict) else value
            for key, value in vars(module).items()
        }
    )
    for key in ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks"):
        vars(twin)[key] = collections.OrderedDict()
    twin._buffers = {
        key: buffer if buffer is None else buffer.clone() for key, buffer in module._buffers.items()
    }
    twin._modules = {
        key: child if child is None else twin_of(child) for key, child in module._modules.items()
    }
    twin._original_id = getattr(module, "_original_id", id(module))
    return twin


def widened(tensor: torch.Tensor) -> torch.Tensor:
    # An NPU has no float64, so the move comes first.
    wide = (
        torch.complex128
        if tensor.is_complex()
        else torch.float64
        if tensor.is_floating_point()
        else tensor.dtype
    )
    return tensor.cpu().to(wide)


class Float64(torch.overrides.TorchFunctionMode):  # type: ignore[misc, unused-ignore]
    """Widens whatever an operator gets or gives, so weights need no copy, and casts within a module do no harm."""

    def __init__(self, error: float) -> None:
        super().__init__()
        self.error, self.random = error, torch.Generator().manual_seed(0)

    def nudged(self, tensor: torch.Tensor) -> torch.Tensor:
        wide = widened(tensor)
        if not (self.error and wide.is_floating_point()):
            return wide
        return wide * (1 + self.error * torch.randn(wide.shape, generator=self.random, dtype=wide.dtype))

    def taken(self, value: Any) -> Any:
        """Inputs, with the error."""
        wide = {id(tensor): self.nudged(tensor).clone() for tensor in tensors_in(value)}
        return pytree.tree_map(lambda leaf: wide.get(id(leaf), leaf), value)

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        def argument(leaf: Any) -> Any:
            if isinstance(leaf, torch.device):
                return torch.device("cpu")
            if not isinstance(leaf, torch.Tensor):
                return leaf
            return self.nudged(leaf) if isinstance(leaf, torch.nn.Parameter) else widened(leaf)

        args, kwargs = pytree.tree_map(
            argument, (args, kwargs or {}), is_leaf=lambda one: isinstance(one, torch.Size)
        )
        result = function(*args, **kwargs)
        return widened(result) if isinstance(result, torch.Tensor) else result


def rerun(call: Call, names: dict[int, str], error: float = 0) -> list[Any]:
    """What each inner call gets, and then the output. Inner modules are not run, and give what they really gave.

    Args:
        names: Of the modules, by their ids.
        error: The relative error to add to every input and weight.
    """
    mode, waiting, found = Float64(error), collections.deque(call.inner), []

    def replaying(name: str | None, forward: Callable[..., Any]) -> Callable[..., Any]:
        def replay(*args: Any, **kwargs: Any) -> Any:
            if not waiting or waiting[0].name != name:
                return forward(*args, **kwargs)
            found.append(copied((args, kwargs)))
            return mode.taken(waiting.popleft().output)

        return replay

    twin = twin_of(call.twin)
    for inner in list(twin.modules())[1:]:
        inner.forward = replaying(names.get(inner._original_id), inner.forward)
    with torch.no_grad(), torch.autocast("cpu", enabled=False), torch.random.fork_rng(devices=[]):
        state = torch.get_rng_state()
        args, kwargs = mode.taken(call.given)
        try:
            with mode:
                found.append(twin.forward(*args, **kwargs))
        except Exception as failure:
            raise NotRepeatable(
                f"it cannot run on the CPU in float64: {failure}".splitlines()[0]
            ) from failure
        if not torch.equal(state, torch.get_rng_state()):
            raise NotRepeatable("it draws random numbers")
    if waiting:
        raise NotRepeatable(f"its rerun does not call {waiting[0].name}")
    return found
