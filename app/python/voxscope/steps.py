"""What an Image does to its source, kept as Python values so that it pickles."""

import os
from typing import Any

from voxscope.engine import engine
from voxscope.keywords import FilePath, typed
from voxscope.sources import Remembering

# Stands for an image while the other keywords are checked.
SOME_IMAGE = ["image"]


class Steps(Remembering):
    def opened(self) -> list[Any]:
        return self._once("opened", lambda: list(engine.opened_steps(self._steps())))

    def _steps(self) -> list[Any]:
        raise NotImplementedError


class Filter(Steps):
    def __init__(
        self,
        name: str,
        keywords: dict[str, Any],
        images: dict[str, bool],
        device: str,
        output: str | None = None,
    ) -> None:
        """`images` names the keywords that take one, and says of each whether only its grid is used."""
        from voxscope.image import as_image

        self.name, self.device, self.output, self.folder = name, device, output or "", os.getcwd()
        self.images = {
            key: (as_image(keywords[key]), grid) for key, grid in images.items() if keywords[key] is not None
        }
        self.keywords = typed({key: value for key, value in keywords.items() if key not in images})
        self._step(dict.fromkeys(self.images, SOME_IMAGE))

    def _step(self, images: dict[str, Any]) -> Any:
        return engine.make_step(self.name, self.keywords | images, self.device, self.output, self.folder)

    def _steps(self) -> list[Any]:
        given = self.images.items()
        return [self._step({key: image._grid() if grid else image._named() for key, (image, grid) in given})]


class Pipeline(Steps):
    def __init__(self, path: FilePath) -> None:
        self.path = os.path.abspath(path)
        kind, axes = engine.load_pipeline(self.path)[1]
        self.reading = {name: value for name, value in {"kind": kind, "axes": axes}.items() if value}

    def _steps(self) -> list[Any]:
        return list(engine.load_pipeline(self.path)[0])
