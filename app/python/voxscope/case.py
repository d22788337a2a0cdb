from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from voxscope._engine import engine
from voxscope._keywords import FilePath, full_path
from voxscope._records import Record, parsed
from voxscope._sources import Source
from voxscope._steps import Call, Filter, Pipeline, Roles, Steps, make_case
from voxscope.errors import ArgumentError
from voxscope.filters import CaseFilters
from voxscope.image import Image, ImageLike, as_image


class Case(CaseFilters, Mapping[str, Image]):
    """One subject's images, each with a role. Each filter is a method, and `case[role]` is that role's result.

    Every role takes every step, unless the step is given `roles`. The first role decides each grid, and labels
    are never blended or rescaled. A keyword names a role as "@labels".
    """

    _steps: tuple[Steps, ...] = ()

    def __init__(self, **roles: ImageLike) -> None:
        """Each role is an image, or the path of a transform that steps name as "@role"."""
        self._images: dict[str, Image] = {}
        self._transforms: dict[str, str] = {}
        for role, given in roles.items():
            if not re.fullmatch(r"[\w-]+", role) or role.lower() in self._images | self._transforms:
                raise ArgumentError(f"a role is called {role!r}; use letters and digits, and each name once")
            if isinstance(given, str | os.PathLike) and engine.is_transform_file(os.path.expanduser(given)):
                self._transforms[role.lower()] = full_path(given)
            else:
                self._images[role.lower()] = as_image(given)
        if not self._images:
            raise ArgumentError("a case has no image; give one, as in Case(image=scan, labels=labels)")

    def _with(self, steps: Steps, images: dict[str, Image]) -> Case:
        case = Case.__new__(Case)
        case._images, case._transforms, case._steps = images, self._transforms, (*self._steps, steps)
        return case

    def _then(self, call: Call) -> Case:
        roles = call.keywords.pop("roles", ())
        names = [self._known(role) for role in ([roles] if isinstance(roles, str) else roles)]
        return self._with(Filter(call, as_image, names), self._images)

    def _measure(self, call: Call) -> dict[str, list[Record]]:
        measured = self._then(call)
        count = len(measured._steps[-1].opened(measured._roles(), self._transforms))
        case = measured._case()
        return {role: rows for role in self if (rows := list(parsed(case.table(role, count))))}

    def _known(self, role: str, refusal: type[Exception] = ArgumentError) -> str:
        if role.lower() not in self._images:
            raise refusal(f"{role!r} is no role of the case; use one of {', '.join(self)}")
        return role.lower()

    def _roles(self) -> Roles:
        return [(role, image._voxels()) for role, image in self._images.items()]

    def _case(self) -> Any:
        return make_case(self._roles(), self._steps, self._transforms)

    def run(self, pipeline: FilePath) -> Case:
        """Adds the steps of a pipeline file."""
        steps = Pipeline(pipeline)
        images = dict(self._images)
        if not self._steps:
            recipe, first = steps.recipe(), next(iter(self))
            own = {
                role: image._read_as(recipe.reading_of("" if role == first else role))
                for role, image in images.items()
            }
            # A role of another name is matched by its kind, and only then is it known how to read it.
            matches = recipe.match_roles([(role, image._voxels()) for role, image in own.items()])
            others = {role: name for name, role in matches.items() if role not in (name, first)}
            images = own | {
                role: images[role]._read_as(recipe.reading_of(name)) for role, name in others.items()
            }
        return self._with(steps, images)

    def save_pipeline(self, path: FilePath, *, force: bool = False) -> None:
        """Writes the steps as a pipeline file, for `run` and `batch`."""
        roles = self._roles()
        # Each case brings its own transforms, so those stay roles.
        unopened = engine.make_case(roles, [step for steps in self._steps for step in steps._steps(roles)])
        readings = [image._stated() for image in self._images.values()]
        unopened.save_pipeline(os.path.expanduser(path), readings, force)

    def __getitem__(self, role: str) -> Image:
        return RoleImage(self, self._known(role, KeyError))

    def __iter__(self) -> Iterator[str]:
        return iter(self._images)

    def __len__(self) -> int:
        return len(self._images)

    def __repr__(self) -> str:
        steps = "".join(f"; {steps.name}" for steps in self._steps)
        return f"<voxscope.Case: {', '.join(self)}{steps}>"


class RoleSource(Source):
    def __init__(self, case: Case, role: str) -> None:
        self.case, self.role, self.reading = case, role, {}

    def header(self) -> Any:
        return self._once("header", lambda: self.case._case().set_up(self.role))

    def voxels(self) -> Any:
        return self.header()


class RoleImage(Image):
    """Saved and measured as part of its case, so that its report starts from the file."""

    _source: RoleSource

    def __init__(self, case: Case, role: str) -> None:
        self._source = RoleSource(case, role)

    def _case(self) -> Any:
        return self._source.case._case()

    def _role(self) -> str:
        return self._source.role

    def save_pipeline(self, path: FilePath, *, force: bool = False) -> None:
        self._source.case.save_pipeline(path, force=force)
