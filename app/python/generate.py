"""Writes a function and a type stub for each filter and operator into the package folder that is given."""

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
    "integer": "int",
    "scalar": "complex",
    "numbers": "Numbers",
    "text": "str",
    "image": "ImageLike",
    "transforms": "FilePath | Sequence[FilePath]",
}
DEVICE = {
    "name": "device",
    "type": "choice",
    "choices": ["auto", "cpu", "ascend", "emulator"],
    "default": "auto",
    "help": "Where it runs. The Ascend back end is tested on the emulator, not on hardware.",
}
HEAD = '''"""{}"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

{}

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import DTypeLike

    from voxscope.image import Image, ImageLike
    from voxscope.keywords import FilePath, Numbers
    from voxscope.records import Record
'''


def declaration(parameter: Spec, optional: bool) -> str:
    types = [TYPES[parameter["type"]]] if parameter["type"] != "choice" else []
    if parameter["choices"]:
        types.append(f"Literal{parameter['choices']}")
    if parameter["name"] == "dtype":
        types.append("DTypeLike")
    default = parameter["default"]
    if default is None and not optional:
        return f"{parameter['name']}: {' | '.join(types)}"
    if isinstance(default, list):
        default = tuple(default)
    return f"{parameter['name']}: {' | '.join(types + ['None'] * (default is None))} = {default!r}"


def function(
    name: str, arguments: list[str], returns: str, about: list[str], parameters: list[Spec], body: str
) -> str:
    listed = [
        textwrap.fill(
            f"{each['name']}: {each['help']}", 100, initial_indent="    ", subsequent_indent=" " * 8
        )
        for each in parameters
    ]
    paragraphs = [textwrap.fill(words, 100) for words in about if words] + ["\n".join(["Args:", *listed])]
    doc = "\n\n".join(paragraphs).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    lines = textwrap.indent(f'"""{doc}\n"""\n{body}\n', "    ")
    return f"\n\ndef {name}({', '.join(arguments)}) -> {returns}:\n{lines}"


def keywords_of(parameters: list[Spec]) -> str:
    return "{" + ", ".join(f"{each['name']!r}: {each['name']}" for each in parameters) + "}"


def filter_function(spec: Spec, stub: bool) -> str:
    own = spec["parameters"]
    further: list[Spec] = [DEVICE]
    if spec["outputs"]:
        words = " ".join(f"{name}: {words}" for name, words in spec["outputs"].items())
        further.append(
            {
                "name": "output",
                "type": "choice",
                "choices": list(spec["outputs"]),
                "default": None,
                "help": f"Another result to give in place of the main one. {words}",
            }
        )
    arguments = [declaration(each, False) for each in own if each["positional"]]
    arguments += ["*"] + [declaration(each, True) for each in own + further if not each.get("positional")]
    images = {each["name"]: each["grid_only"] for each in own if each["type"] == "image"}
    step = f"Filter({spec['name']!r}, {keywords_of(own)}, {images}, {', '.join(each['name'] for each in further)})"
    returns, body = {
        "transform": ("Image", f"return self._then({step})"),
        "measure": ("list[Record]", f"return self._measure({step})"),
        "generate": ("Image", f"from voxscope.image import Image\n\nreturn Image._made(None, ({step},))"),
    }[spec["role"]]
    is_method = spec["role"] != "generate"
    text = function(
        spec["name"].replace("-", "_"),
        ["self"] * is_method + arguments,
        returns,
        [spec["summary"] + ".", spec["description"]],
        own + further,
        "..." if stub else body,
    )
    return textwrap.indent(text, "    " * is_method)


def operator_function(spec: Spec, stub: bool) -> str:
    own = spec["parameters"]
    arguments = [f"{name}: Any" for name in spec["inputs"]]
    arguments += ["*"] + [declaration(each, False) for each in [*own, DEVICE]]
    returns = "Any" if len(spec["outputs"]) == 1 else f"tuple[{', '.join('Any' for _ in spec['outputs'])}]"
    body = f"return run_operator({spec['name']!r}, [{', '.join(spec['inputs'])}], {keywords_of(own)}, device)"
    about = [spec["summary"] + ".", f"Returns {' and '.join(spec['outputs'])}."]
    return function(spec["name"], arguments, returns, about, [*own, DEVICE], "..." if stub else body)


def filters_module(specs: list[Spec], stub: bool) -> str:
    generators = [spec for spec in specs if spec["role"] == "generate"]
    return "".join(
        [
            HEAD.format(
                "Every filter. Generated from the engine's specs.", "from voxscope.steps import Filter"
            ),
            f"\n__all__ = {[spec['name'].replace('-', '_') for spec in generators]}\n",
            *(filter_function(spec, stub) for spec in generators),
            "\n\nclass Filters:\n",
            "    def _then(self, step: Filter) -> Image:\n        raise NotImplementedError\n\n",
            "    def _measure(self, step: Filter) -> list[Record]:\n        raise NotImplementedError\n",
            *(filter_function(spec, stub) for spec in specs if spec not in generators),
        ]
    )


def operators_module(specs: list[Spec], stub: bool) -> str:
    about = "Every operator, on NumPy or DLPack arrays. Generated from the engine's specs."
    head = HEAD.format(about, "from voxscope.arrays import run_operator")
    names = f"\n__all__ = {[spec['name'] for spec in specs]}\n"
    return head + names + "".join(operator_function(spec, stub) for spec in specs)


def main(package: Path) -> None:
    sys.path.insert(0, str(package / "lib"))
    specs = json.loads(importlib.import_module("voxscope_engine").specs())
    for spec in specs["filters"] + specs["operators"]:
        for parameter in spec["parameters"]:
            parameter["name"] += "_" * keyword.iskeyword(parameter["name"])
    for suffix, stub in (("py", False), ("pyi", True)):
        (package / f"filters.{suffix}").write_text(filters_module(specs["filters"], stub), "utf-8")
        (package / f"ops.{suffix}").write_text(operators_module(specs["operators"], stub), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
