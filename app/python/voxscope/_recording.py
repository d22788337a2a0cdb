"""Dumps what each module of a live model gets and gives."""

import collections
import contextlib
import fnmatch
import json
import os
import shutil
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import torch
from torch.utils import _pytree as pytree

from voxscope._keywords import FilePath
from voxscope.errors import ArgumentError, FileError

# msprobe's layout, so one reader serves both. A list that a crash cuts short is still read.
OPENING = '{"task": "tensor", "recorded_by": "voxscope", "data": [\n'


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in pytree.tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def on_cpu(tensor: torch.Tensor) -> torch.Tensor:
    """A copy that nothing overwrites, of its own elements only."""
    dense = tensor.detach() if tensor.layout == torch.strided else tensor.detach().to_dense()
    return dense.to("cpu", memory_format=torch.contiguous_format, copy=True)


def modules_of(model: Any) -> dict[str, torch.nn.Module]:
    if not isinstance(model, torch.nn.Module) or isinstance(model, torch.jit.ScriptModule):
        raise ArgumentError(
            f"the model is a {type(model).__name__}; give a torch.nn.Module that runs eagerly"
        )
    return {name or type(model).__name__: module for name, module in model.named_modules()}


def chosen(modules: dict[str, torch.nn.Module], names: str | Sequence[str]) -> dict[str, torch.nn.Module]:
    patterns = [names] if isinstance(names, str) else names
    found = {
        name: each
        for name, each in modules.items()
        if any(fnmatch.fnmatchcase(name, one) for one in patterns)
    }
    if not found:
        raise ArgumentError(f"no module's name fits {names!r}; the first are {', '.join(list(modules)[:8])}")
    return found


class Recorder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "dump_tensor_data"
        self.folder.mkdir(parents=True)
        self.listing = (folder / "dump.json").open("w", buffering=1)
        self.listing.write(OPENING)
        self.calls: collections.Counter[str] = collections.Counter()
        self.running: dict[str, list[int]] = collections.defaultdict(list)
        self.saved: dict[int, tuple[Any, int, Path]] = {}

    def close(self) -> None:
        self.listing.write("{}]}\n")
        self.listing.close()

    def number(self, name: str) -> int:
        self.calls[name] += 1
        return self.calls[name] - 1

    def save(self, name: str, tensor: torch.Tensor | None) -> None:
        if self.listing.closed or tensor is None:
            return
        path = self.folder / f"{quote(name, safe='')}.pt"
        # One layer's output is the next one's input, and need not take the room twice.
        version = -1 if tensor.is_inference() else tensor._version
        same, its_version, its_path = self.saved.get(id(tensor), (lambda: None, -1, path))
        try:
            if same() is not tensor or version != its_version or version < 0:
                raise OSError
            os.link(its_path, path)
        except OSError:
            torch.save(on_cpu(tensor), path)
            self.saved[id(tensor)] = weakref.ref(tensor), version, path
        self.listing.write(json.dumps({"data_name": path.name}) + ",\n")

    def save_gradient(self, name: str, tensor: torch.Tensor) -> None:
        if not (tensor.requires_grad and torch.is_grad_enabled()):
            return
        # A gradient passes the modules that share its tensor in reverse, and hooks would run in order.
        node = tensor.grad_fn
        names = [] if node is None else node.metadata.setdefault((id(self), tensor.output_nr), [])
        names.insert(0, name)

        def save_all(gradient: torch.Tensor) -> None:
            for each in names:
                self.save(each, gradient)

        if len(names) == 1:
            tensor.register_hook(save_all)

    def before(self, name: str, given: Any, in_place: bool) -> Any:
        call = self.number(name)
        self.running[name].append(call)
        aliases: dict[int, torch.Tensor] = {}
        for place, tensor in enumerate(tensors_in(given)):
            self.save(f"{name}.forward.{call}.input.{place}", tensor)
            # A tensor's own gradient is the sum over all that use it, and a view's is this module's part.
            if tensor.requires_grad and torch.is_grad_enabled() and id(tensor) not in aliases:
                # A view that is overwritten loses its hooks.
                aliases[id(tensor)] = tensor if in_place else tensor.view_as(tensor)
                self.save_gradient(f"{name}.backward.{call}.output.{place}", aliases[id(tensor)])
        return pytree.tree_map(lambda leaf: aliases.get(id(leaf), leaf), given) if aliases else None

    def after(self, name: str, output: Any) -> None:
        call = self.running[name].pop()
        for place, tensor in enumerate(tensors_in(output)):
            self.save(f"{name}.forward.{call}.output.{place}", tensor)
            self.save_gradient(f"{name}.backward.{call}.input.{place}", tensor)

    def hooks_on(self, name: str, module: torch.nn.Module) -> Iterator[Any]:
        in_place = getattr(module, "inplace", False)
        yield module.register_forward_pre_hook(
            lambda _, *given: self.before(name, given, in_place), with_kwargs=True
        )
        yield module.register_forward_hook(lambda _, __, output: self.after(name, output))
        for own, parameter in module.named_parameters(name, recurse=False):
            if parameter.requires_grad:
                yield parameter.register_hook(
                    lambda gradient, own=own: self.save(f"{own}.grad.{self.number(own)}", gradient)
                )


def make_room(folder: Path, force: bool) -> None:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    listing = folder / "dump.json"
    if not (listing.is_file() and listing.read_text(errors="replace").startswith(OPENING)):
        raise FileError(f"{folder} is there already, and is no recording; use another name")
    if not force:
        raise FileError(f"{folder} holds a recording; use another name, or force=True to replace it")
    shutil.rmtree(folder / "dump_tensor_data", ignore_errors=True)


@contextlib.contextmanager
def record(
    model: torch.nn.Module, folder: FilePath, *, names: str | Sequence[str] = "*", force: bool = False
) -> Iterator[None]:
    """Within its `with`, writes each module's inputs, outputs and gradients into a folder that `compare` reads.

    Args:
        names: The modules to record, with the wildcards of a shell: "encoder.*".
        force: Replace an earlier recording.
    """
    modules = chosen(modules_of(model), names)
    folder = Path(folder).expanduser()
    make_room(folder, force)
    with contextlib.closing(Recorder(folder)) as recorder, contextlib.ExitStack() as hooks:
        for name, module in modules.items():
            for hook in recorder.hooks_on(name, module):
                hooks.enter_context(hook)
        yield
