"""What is done to an Image or a Case, kept as Python values so that it pickles."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from voxscope._engine import engine
from voxscope._keywords import FilePath, typed
from voxscope._sources import Remembering

type Roles = Sequence[tuple[str, Any]]

# Stands for an image while the other keywords are checked.
SOME_IMAGE = ["image"]


class Call(NamedTuple):
    """A function that the engine's specs define, with only the keywords that it was given."""

    name: str
    keywords: dict[str, Any]
    # For each keyword that takes an image, whether only its grid is used.
    images: Mapping[str, bool]


def calls(
    then: Callable[..., Any],
    name: str,
    positional: Sequence[str],
    images: Mapping[str, bool],
    is_method: bool,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Gives a generated function its body. A default that was not typed is no request, so it is left out."""

    def decorate(signature: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(signature)
        def function(*arguments: Any, **keywords: Any) -> Any:
            signature(*arguments, **keywords)
            given = dict(zip(positional, arguments[is_method:], strict=False)) | keywords
            call = Call(name, {key: value for key, value in given.items() if value is not None}, images)
            return then(*arguments[:is_method], call)

        return function

    return decorate


class HasVoxels(Protocol):
    def _as_argument(self, grid_only: bool) -> tuple[Any, str]: ...


class Steps(Remembering):
    name: str

    def opened(self, roles: Roles, files: Mapping[str, str]) -> list[Any]:
        return self._once("opened", lambda: list(engine.opened_steps(self._steps(roles), files)))

    def _steps(self, roles: Roles) -> list[Any]:
        raise NotImplementedError


class Filter(Steps):
    def __init__(
        self, call: Call, as_image: Callable[[Any], HasVoxels], roles: Sequence[str] | None = None
    ) -> None:
        """`roles` is None outside a case, where a filter does what it is asked whatever the kind."""
        keywords = dict(call.keywords)
        self.name, self.roles, self.folder = call.name, roles, os.getcwd()
        self.device, self.output = keywords.pop("device", "auto"), keywords.pop("output", "")
        self.images = {
            key: (as_image(keywords.pop(key)), grid_only)
            for key, grid_only in call.images.items()
            if key in keywords and not (isinstance(keywords[key], str) and keywords[key].startswith("@"))
        }
        self.keywords = typed(keywords)
        self._step(dict.fromkeys(self.images, SOME_IMAGE))

    def _step(self, images: dict[str, Any]) -> Any:
        return engine.make_step(self.name, self.keywords | images, self.device, self.output, self.folder)

    def _steps(self, roles: Roles) -> list[Any]:
        step = self._step({key: image._as_argument(grid) for key, (image, grid) in self.images.items()})
        return [step if self.roles is None else step.in_case(self.roles)]


class Pipeline(Steps):
    name = "a pipeline"

    def __init__(self, path: FilePath) -> None:
        self.path = os.path.abspath(path)
        self.recipe()

    def recipe(self) -> Any:
        return self._once("recipe", lambda: engine.load_recipe(self.path))

    def _steps(self, roles: Roles) -> list[Any]:
        return list(self.recipe().steps_for(roles))


def make_case(roles: Roles, steps: Sequence[Steps], files: Mapping[str, str]) -> Any:
    return engine.make_case(roles, [step for some in steps for step in some.opened(roles, files)])
