"""What is done to an Image or a Case, kept as Python values so that it pickles."""

import functools
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from voxscope import _transforms
from voxscope._engine import engine
from voxscope._keywords import FilePath, device_name, full_path, typed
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
            # np.mean(image) calls the method of that name, and always with `out`.
            if is_method and "out" in keywords and hasattr(np.ndarray, name):
                return getattr(np.asarray(arguments[0]), name)(**keywords)
            signature(*arguments, **keywords)
            given = dict(zip(positional, arguments[is_method:], strict=False)) | keywords
            call = Call(name, {key: value for key, value in given.items() if value is not None}, images)
            return then(*arguments[:is_method], call)

        return function

    return decorate


class Steps(Remembering):
    name: str

    def opened(self, roles: Roles, files: Mapping[str, str]) -> list[Any]:
        return self._once("opened", lambda: list(engine.opened_steps(self._steps(roles), files)))

    def _steps(self, roles: Roles) -> list[Any]:
        raise NotImplementedError


def is_role(image: Any) -> bool:
    return isinstance(image, str) and image.startswith("@")


def listed(given: Any) -> Sequence[Any]:
    """Lists of numbers are one array."""
    is_several = (
        isinstance(given, list | tuple) and given and not isinstance(given[0], list | tuple | int | float)
    )
    return given if is_several else [given]


class Filter(Steps):
    def __init__(
        self, call: Call, as_image: Callable[[Any], Any], roles: Sequence[str] | None = None
    ) -> None:
        """`roles` is None outside a case, where a filter does what it is asked whatever the kind."""
        keywords = dict(call.keywords)
        self.name, self.roles, self.folder = call.name, roles, os.getcwd()
        self.device, self.output = device_name(keywords.pop("device", "auto")), keywords.pop("output", "")
        self.links = _transforms.links_of(keywords.pop("transform", []), as_image)
        # A list of images is one step for each.
        self.images = [
            {key: (image if is_role(image) else as_image(image), call.images[key]) for key, image in images}
            for images in itertools.product(
                *([(key, one) for one in listed(keywords.pop(key))] for key in call.images if key in keywords)
            )
        ]
        self.keywords = typed(keywords)
        self._step(dict.fromkeys(self.images[0], SOME_IMAGE), ["transform"] * len(self.links))

    def _step(self, images: dict[str, Any], transforms: list[Any]) -> Any:
        keywords = self.keywords | images | ({"transform": transforms} if transforms else {})
        return engine.make_step(self.name, keywords, self.device, self.output, self.folder)

    def _steps(self, roles: Roles) -> list[Any]:
        transforms = [_transforms.for_engine(link) for link in self.links]
        steps = [
            self._step(
                {
                    key: [one] if is_role(one) else one._as_argument(grid)
                    for key, (one, grid) in images.items()
                },
                transforms,
            )
            for images in self.images
        ]
        return steps if self.roles is None else [step.in_case(self.roles) for step in steps]


class Pipeline(Steps):
    name = "a pipeline"

    def __init__(self, path: FilePath) -> None:
        self.path = full_path(path)
        self.recipe()

    def recipe(self) -> Any:
        return self._once("recipe", lambda: engine.load_recipe(self.path))

    def _steps(self, roles: Roles) -> list[Any]:
        return list(self.recipe().steps_for(roles))


def make_case(roles: Roles, steps: Sequence[Steps], files: Mapping[str, str]) -> Any:
    return engine.make_case(roles, [step for some in steps for step in some.opened(roles, files)])
