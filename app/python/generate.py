"""Writes a function and a type stub for each filter, command and operator into the package folder that is given."""

import importlib
import json
import keyword
import sys
import textwrap
from pathlib import Path
from typing import Any

Spec = dict[str, Any]

TYPES = {
    "flag": "bool",
    "number": "float",
    "scalar": "complex | str",
    "numbers": "Numbers",
    "text": "FilePath",
    "words": "Sequence[str]",
    "image": "ImageLike",
    "transforms": "TransformLike | Sequence[TransformLike]",
}
ROLES: Spec = {
    "name": "roles",
    "type": "words",
    "choices": [],
    "default": None,
    "help": "The roles that take this step. By default, all.",
}
# The other commands are methods of Image, or have a function that is written by hand.
COMMANDS = {
    "info": "Finding",
    "snapshot": "None",
    "compare": "results.Comparison",
    "score": "results.Scores",
    "identify": "results.Identification",
    "adjoint": "Finding",
    "explain": "Finding",
    "methods": "list[Record]",
    "devices": "list[Record]",
    "selftest": "Finding",
}
HEAD = '''"""{}"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

{}

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    import torch
    from numpy.typing import DTypeLike

    from voxscope import results
    from voxscope._calls import Finding
    from voxscope.case import Case
    from voxscope.image import Image, ImageLike
    from voxscope._keywords import FilePath, Numbers
    from voxscope._records import Record
    from voxscope._transforms import TransformLike
'''


def declaration(parameter: Spec, optional: bool) -> str:
    types = [TYPES[parameter["type"]]] if parameter["type"] != "choice" else []
    if parameter["type"] == "number" and parameter["whole"]:
        types = ["int"]
    if parameter.get("repeats"):
        types.append("Sequence[ImageLike]")
    if parameter.get("takes_table"):
        types.append("Mapping[int | str, int]")
    if parameter["name"] == "device":
        types.append("torch.device")
    if parameter["choices"]:
        types.append(f"Literal{parameter['choices']}")
    if parameter["name"] in ("dtype", "precision"):
        types.append("DTypeLike")
    default = parameter["default"]
    if default is None and not optional:
        return f"{parameter['name']}: {' | '.join(types)}"
    if "int" in types and isinstance(default, float):
        default = int(default)
    if isinstance(default, list):
        default = tuple(default)
    return f"{parameter['name']}: {' | '.join(types + ['None'] * (default is None))} = {default!r}"


def help_of(parameter: Spec) -> str:
    axes = " One number, or (x, y, z)." if parameter.get("per_axis") else ""
    unit = f" In {parameter['unit']}." if parameter.get("unit") else ""
    return f"{parameter['help']}{axes}{unit}"


def function(
    name: str, arguments: list[str], returns: str, about: list[str], parameters: list[Spec], body: str
) -> str:
    listed = [
        textwrap.fill(
            f"{each['name']}: {help_of(each)}", 100, initial_indent="    ", subsequent_indent=" " * 8
        )
        for each in parameters
    ]
    paragraphs = [textwrap.fill(words, 100) for words in about if words] + ["\n".join(["Args:", *listed])]
    doc = "\n\n".join(paragraphs).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    lines = textwrap.indent(f'"""{doc}\n"""\n{body}\n', "    ")
    return f"\n\ndef {name}({', '.join(arguments)}) -> {returns}:\n{lines}"


def keywords_of(parameters: list[Spec]) -> str:
    return "{" + ", ".join(f"{each['name']!r}: {each['name']}" for each in parameters) + "}"


def calling(spec: Spec, parameters: list[Spec], then: str, returns: str, stub: bool, rest: str = "") -> str:
    """A function that hands its arguments to `then`. It is a method if that starts with a dot."""
    is_method = then.startswith(".")
    positional = [each for each in parameters if each.get("positional")]
    named = [declaration(each, not each.get("required")) for each in parameters if each not in positional]
    arguments = ["self"] * is_method + [declaration(each, False) for each in positional]
    arguments += ["*"] * bool(named) + named + [rest] * bool(rest)
    about = [spec["summary"] + ".", spec.get("description", "")]
    text = function(spec["name"].replace("-", "_"), arguments, returns, about, parameters, "...")
    if not stub:
        images = {each["name"]: each["grid_only"] for each in parameters if each["type"] == "image"}
        target = f"lambda self, call: self{then}(call)" if is_method else then
        names = [each["name"] for each in positional]
        text = f"\n\n@calls({target}, {spec['name']!r}, {names}, {images}, {is_method})\n{text.lstrip()}"
    return textwrap.indent(text, "    " * is_method)


def filter_parameters(spec: Spec, device: Spec) -> list[Spec]:
    words = " ".join(f"{name}: {words}" for name, words in spec["outputs"].items())
    output = {
        "name": "output",
        "type": "choice",
        "choices": list(spec["outputs"]),
        "default": None,
        "help": f"Another result to give in place of the main one. {words}",
    }
    return [*spec["parameters"], device, *[output] * bool(spec["outputs"])]


def operator_function(spec: Spec, device: Spec, stub: bool) -> str:
    # A scalar reaches the engine as text, so that no digit of it is lost.
    own = [each | {"type": "scalar"} if each["type"] == "text" else each for each in spec["parameters"]]
    arguments = [f"{name}: Any" for name in spec["inputs"]]
    arguments += ["*"] + [declaration(each, not each["required"]) for each in [*own, device]]
    returns = "Any" if len(spec["outputs"]) == 1 else f"tuple[{', '.join('Any' for _ in spec['outputs'])}]"
    body = f"return run_operator({spec['name']!r}, [{', '.join(spec['inputs'])}], {keywords_of(own)}, device)"
    about = [spec["summary"] + ".", f"Returns {' and '.join(spec['outputs'])}."]
    return function(spec["name"], arguments, returns, about, [*own, device], "..." if stub else body)


def filters_module(specs: Spec, stub: bool) -> str:
    text = HEAD.format(
        "Every filter. Generated from the engine's specs.", "from voxscope._steps import calls"
    )
    for owner, table, further in (
        ("Image", "list[Record]", []),
        ("Case", "dict[str, list[Record]]", [ROLES]),
    ):
        text += f"\n\nclass {owner}Filters:"
        for spec in specs["filters"]:
            if spec["role"] != "generate":
                rows = table.replace("Record", "results.Statistics") if spec["name"] == "stats" else table
                then, returns = ("._measure", rows) if spec["role"] == "measure" else ("._then", owner)
                text += calling(spec, filter_parameters(spec, specs["device"]) + further, then, returns, stub)
    return text


def commands_module(specs: Spec, stub: bool) -> str:
    generators = [spec for spec in specs["filters"] if spec["role"] == "generate"]
    imports = "from voxscope._calls import run_command\nfrom voxscope._steps import calls\nfrom voxscope.image import generated"
    text = HEAD.format("The commands that are functions. Generated from the engine's specs.", imports)
    text += f"\n__all__ = {[spec['name'].replace('-', '_') for spec in generators] + list(COMMANDS)}\n"
    for spec in generators:
        text += calling(spec, filter_parameters(spec, specs["device"]), "generated", "Image", stub)
    for spec in specs["commands"]:
        if spec["name"] in COMMANDS:
            # The flags for reading are the only ones with a heading.
            own = [
                each
                for each in spec["parameters"]
                if each["name"] not in ("json", "members") and not each["heading"]
            ]
            rest = "**reading: Any" if any(each["heading"] for each in spec["parameters"]) else ""
            text += calling(spec, own, "run_command", COMMANDS[spec["name"]], stub, rest)
    return text


def operators_module(specs: Spec, stub: bool) -> str:
    about = "Every operator, on NumPy or DLPack arrays. Generated from the engine's specs."
    head = HEAD.format(about, "from voxscope._arrays import run_operator")
    names = f"\n__all__ = {[spec['name'] for spec in specs['operators']]}\n"
    return (
        head + names + "".join(operator_function(spec, specs["device"], stub) for spec in specs["operators"])
    )


def main(package: Path) -> None:
    sys.path.insert(0, str(package / "lib"))
    specs = json.loads(importlib.import_module("voxscope_engine").specs())
    for spec in specs["filters"] + specs["commands"] + specs["operators"]:
        for parameter in spec["parameters"]:
            parameter["name"] += "_" * keyword.iskeyword(parameter["name"])
    for name, module in (
        ("filters", filters_module),
        ("commands", commands_module),
        ("ops", operators_module),
    ):
        for suffix, stub in (("py", False), ("pyi", True)):
            (package / f"{name}.{suffix}").write_text(module(specs, stub), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
