"""Checks each module of a live model against its rerun."""

import collections
import contextlib
import functools
import itertools
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from voxscope._arrays import tensor_of
from voxscope._calls import Finding, finding_of
from voxscope._engine import engine
from voxscope._keywords import FilePath
from voxscope._recording import modules_of, tensors_in
from voxscope._rerun import Call, NotRepeatable, copied, rerun, twin_of
from voxscope.errors import ArgumentError, FileError

SCRIPT = '''"""Repeats the call that voxscope.torch.check found at fault. Give `repeat` the layer, or run this file."""

from pathlib import Path

import torch
import voxscope.torch

HERE = Path(__file__).parent


def repeat(layer, reference=None):
    device = next(layer.parameters(), torch.empty(0, device={device!r})).device
    args, kwargs = torch.load(HERE / "inputs.pt", map_location=device, weights_only=False)
    with torch.autocast(device.type, {autocast}, enabled={enabled}):
        return voxscope.torch.check(layer, *args, reference=reference, **kwargs)


if __name__ == "__main__":
    print(repeat(*torch.load(HERE / "layer.pt", weights_only=False)))
'''


def for_engine(tensor: torch.Tensor) -> Any:
    real = torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor
    real = real.float() if real.is_floating_point() and real.element_size() == 1 else real
    return tensor_of(real.flatten(0, -5) if real.dim() > 5 else real)


def narrowest(tensors: list[torch.Tensor], autocast: torch.dtype | None) -> str:
    dtypes = {tensor.dtype for tensor in tensors} | {autocast}
    return next(
        (name for name in ("bfloat16", "float16", "float32") if getattr(torch, name) in dtypes), "float64"
    )


class Checker:
    def __init__(self, model: torch.nn.Module, reference: torch.nn.Module) -> None:
        self.modules = modules_of(model)
        theirs = {next(iter(self.modules)): reference} | modules_of(reference)
        if missing := self.modules.keys() - theirs.keys():
            raise ArgumentError(
                f"the reference has no module {min(missing)}; give a model with the same modules"
            )
        self.references = {name: theirs[name] for name in self.modules}
        self.names = {id(module): name for name, module in self.references.items()}
        self.clock = itertools.count()
        self.stack: list[Call] = []
        self.counts: collections.Counter[str] = collections.Counter()
        self.is_rerunning = False
        self.findings: list[tuple[int, Any]] = []
        self.skipped: list[tuple[str, str]] = []
        #: The earliest: its place, its call, the device and the type of autocast.
        self.fault: tuple[int, Call, str, torch.dtype | None] | None = None

    def before(self, name: str, _: Any, *given: Any) -> None:
        if not self.is_rerunning:
            self.stack.append(Call(name, next(self.clock), copied(given), twin_of(self.references[name])))

    def after(self, _: Any, __: Any, output: Any) -> None:
        if self.is_rerunning:
            return
        call = self.stack.pop()
        call.ended, call.output = next(self.clock), copied(output)
        self.counts[call.name] += 1
        title = call.name if self.counts[call.name] == 1 else f"{call.name}, call {self.counts[call.name]}"
        self.is_rerunning = True
        try:
            self.judge(call, title, next((tensor.device.type for tensor in tensors_in(output)), "cpu"))
        except NotRepeatable as reason:
            self.skipped.append((title, str(reason)))
        finally:
            self.is_rerunning = False
        call.inner, call.twin = [], None
        if self.stack:
            self.stack[-1].inner.append(call)

    def judge(self, call: Call, title: str, device: str) -> None:
        autocast = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else None
        inputs = tensors_in(call.given)
        precision = narrowest(
            inputs + tensors_in([call.output, *(one.output for one in call.inner)]), autocast
        )
        again: Callable[[float], list[Any]] = functools.cache(functools.partial(rerun, call, self.names))
        parts = [(inner.began, f"{title}, on the way to {inner.name}", inner.given) for inner in call.inner]
        for part, (place, name, real) in enumerate([*parts, (call.ended, title, call.output)]):
            results, expected = tensors_in(real), tensors_in(again(0)[part])
            if len(results) != len(expected):
                raise NotRepeatable(f"it gave {len(results)} tensors, and its rerun {len(expected)}")
            for index, (result, reference) in enumerate(zip(results, expected, strict=True)):
                # What is only handed on was checked where it was made.
                if not result.numel() or (call.inner and torch.equal(result.to(reference.dtype), reference)):
                    continue
                finding = engine.judge_layer(
                    name if len(results) == 1 else f"{name} [{index}]",
                    for_engine(result),
                    for_engine(reference),
                    precision,
                    lambda error, part=part, index=index: for_engine(tensors_in(again(error)[part])[index]),
                    lambda: [
                        for_engine(tensor) for tensor in inputs[:2] if tensor.numel() and not call.inner
                    ],
                )
                self.findings.append((place, finding))
                if not finding.match and (self.fault is None or place < self.fault[0]):
                    self.fault = place, call, device, autocast

    def save_fault(self, folder: Path) -> None:
        if self.fault is None:
            return
        _, call, device, autocast = self.fault
        folder.mkdir(parents=True, exist_ok=True)
        torch.save(call.given, folder / "inputs.pt")
        (folder / "repeat.py").write_text(
            SCRIPT.format(device=device, autocast=autocast, enabled=bool(autocast))
        )
        try:
            torch.save((self.modules[call.name], self.references[call.name]), folder / "layer.pt")
        except (pickle.PicklingError, AttributeError, TypeError):
            # Such as a layer with a lambda. The script's function still takes the live one.
            (folder / "layer.pt").unlink(missing_ok=True)


def check(
    model: torch.nn.Module,
    *args: Any,
    reference: torch.nn.Module | None = None,
    save: FilePath | None = None,
    **kwargs: Any,
) -> Finding:
    """Calls the model once, and reruns each module on the CPU in float64, on the inputs that it really got.

    It returns what `compare` does for two dumps. The other arguments go to the model.

    Args:
        reference: A model with the same modules, to rerun in place of this one's.
        save: A new folder for the first faulty layer, its inputs, and a script that repeats it.
    """
    folder = None if save is None else Path(save).expanduser()
    if folder and folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise FileError(f"{folder} is there already; use another name")
    checker = Checker(model, model if reference is None else reference)
    with contextlib.ExitStack() as hooks, torch.no_grad():
        for name, module in checker.modules.items():
            before = functools.partial(checker.before, name)
            hooks.enter_context(module.register_forward_pre_hook(before, with_kwargs=True))
            hooks.enter_context(module.register_forward_hook(checker.after))
        model(*args, **kwargs)
    if folder:
        checker.save_fault(folder)
    in_order = [finding for _, finding in sorted(checker.findings, key=lambda pair: pair[0])]
    found: Finding = finding_of(*engine.sum_up_layers(in_order, checker.skipped))
    return found
