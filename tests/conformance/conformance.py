"""Compares `voxscope op` with PyTorch on random calls. Call number i always has seed i."""

import argparse
import random
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import torch

import training
from cases import OPERATORS, coin
from lessons import snippets_agree
from resampling import resampling_agrees
from trials import trials_agree

# Of the largest finite value expected, or of 1 if that is more.
TOLERANCES = {"float16": 2e-3, "bfloat16": 1.6e-2, "float32": 2e-5, "complex64": 2e-5}
DOUBLE_TOLERANCE = 1e-10


def spelt(value):
    if isinstance(value, list):
        return ",".join(map(spelt, value))
    return str(value).removeprefix("torch.").strip("()")


def as_array(tensor):
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


def command_for(name, case, folder):
    command = ["voxscope", "op", name, "--force", "--threads", str(random.randint(1, 3))]
    for number, tensor in enumerate(case.inputs):
        # A column-major file reaches the operator as a strided view.
        np.save(folder / f"in{number}.npy", as_array(tensor).copy(order="F" if coin() else "C"))
        command += ["--in", f"in{number}.npy"]
    if case.inputs and case.inputs[0].dtype == torch.bfloat16:
        command += ["--dtype", "bfloat16"]
    for number in range(len(case.outputs)):
        command += ["--out", f"out{number}.npy"]
    for flag, value in case.flags.items():
        if value is True:
            command.append(flag)
        elif value is not None and value is not False:
            command += [flag, spelt(value)]
    return command


def difference(actual, tensor, exact):
    expected = as_array(tensor)
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"got {actual.dtype} {actual.shape}, expected {expected.dtype} {expected.shape}"
    actual, expected = actual.astype(np.complex128), expected.astype(np.complex128)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    tolerance = 0 if exact else scale * TOLERANCES.get(spelt(tensor.dtype), DOUBLE_TOLERANCE)
    wrong = ~np.isclose(actual, expected, rtol=0, atol=tolerance, equal_nan=True)
    if not wrong.any():
        return None
    return f"{wrong.sum()} of {wrong.size} differ, first {actual[wrong][0]} for {expected[wrong][0]}"


def agrees(name, seed, folder):
    random.seed(seed)
    torch.manual_seed(seed)
    case = OPERATORS[name]()
    command = command_for(name, case, folder)
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    problem = f"exit {finished.returncode}: {finished.stderr}" if finished.returncode else None
    for number, expected in enumerate(case.outputs):
        problem = problem or difference(np.load(folder / f"out{number}.npy"), expected, case.exact)
    if problem:
        inputs = [(spelt(tensor.dtype), tuple(tensor.shape)) for tensor in case.inputs]
        print(f"call {seed}: {' '.join(command)}\n  on {inputs}: {problem}")
    return not problem


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=int, nargs="?", default=4200)
    calls = parser.parse_args().calls
    # PyTorch warns about the degenerate cases that are drawn on purpose.
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    names, made, agreed = list(OPERATORS), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(calls):
            name = names[seed % len(names)]
            made[name] += 1
            agreed[name] += agrees(name, seed, Path(folder))
        others = [snippets_agree(Path(folder)), resampling_agrees(Path(folder))]
    others += [trials_agree(title, check, calls // len(names)) for title, check in training.CHECKS.items()]
    for name in names:
        print(f"{name:32}{agreed[name]:5} of {made[name]}")
    print(f"{agreed.total()} of {calls} calls agree with PyTorch {torch.__version__}")
    return 0 if agreed.total() == calls and all(others) else 1


if __name__ == "__main__":
    sys.exit(main())
