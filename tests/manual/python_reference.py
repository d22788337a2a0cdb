"""Makes the manual's page on Python from the module itself. `./dev docs` runs this to rewrite it."""

import importlib.util
import inspect
import re
import sys
from pathlib import Path
from unittest.mock import MagicMock

import voxscope as vs
import voxscope.nnunet

PAGE = Path(__file__).parents[2] / "docs/reference/python.md"
HEAD = """# Python

`./dev docs` writes this page from the module. [Working in Python](../how-to/python.md) has examples, and `help()` gives every argument.
"""


def entry(name, thing):
    summary = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())
    if isinstance(thing, property) or (inspect.isclass(thing) and issubclass(thing, Exception | dict)):
        return f"- `{name}`: {summary}\n"
    names = [
        {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "") + each.name
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]
    return f"- `{name}({', '.join(names)})`: {summary}\n"


def named(names):
    return ", ".join(f"`{name}`" for name in names)


def page():
    if not importlib.util.find_spec("torch"):
        # Only the signatures are wanted.
        torch = MagicMock(**{"autograd.Function": object, "overrides.TorchFunctionMode": object})
        sys.modules.update({"torch": torch, "torch.nn": torch.nn, "torch.utils": torch.utils})
    filters = [name for name in vars(vs.filters.ImageFilters) if name[0] != "_"]
    text = HEAD + "\n## voxscope\n\n"
    by_hand = [name for name in vs.__all__ if name not in vs.commands.__all__]
    text += "".join(entry(name, getattr(vs, name)) for name in by_hand if callable(getattr(vs, name)))
    text += f"\n{named(vs.commands.__all__)} take their [command's](commands.md) arguments and flags, and return what it\n"
    text += "prints with `--json`. `ops` has every [operator](operators.md).\n"
    text += f"\nAn Image and a Case have a method for each filter: {named(filters)}.\n"
    for owner in (vs.Image, vs.Case):
        text += f"\n## {owner.__name__}\n\n"
        text += "".join(entry(name, getattr(owner, name)) for name in vars(owner) if name[0] != "_")
    for module in (vs.testing, vs.torch, vs.nnunet):
        text += f"\n## {module.__name__}\n\n" + "".join(
            entry(name, getattr(module, name)) for name in module.__all__
        )
    assert not re.search(r": $", text, re.MULTILINE), re.findall(r".*: $", text, re.MULTILINE)
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
