from __future__ import annotations

import copy
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from voxscope import _conversions
from voxscope._arrays import is_torch, numpy_from
from voxscope._cluster import chunked
from voxscope._engine import engine
from voxscope._keywords import FilePath, typed
from voxscope._records import Record, parsed
from voxscope._slicing import box_for
from voxscope._sources import ArraySource, FileSource, ImageSource, NiftiSource, Remembering, Source
from voxscope._steps import Call, Filter, Pipeline, Steps, make_case
from voxscope.errors import ArgumentError
from voxscope.filters import ImageFilters
from voxscope.grid import Grid

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import ArrayLike, DTypeLike

type ImageLike = Image | Grid | FilePath | ArrayLike
type Kind = Literal["image", "labels"]

ALL_AXES = "tczyx"
VOLUME_FILES = (".nii", ".nii.gz", ".nrrd", ".mha", ".mgz")


class Image(ImageFilters, Remembering):
    """A scan, a label map or a tensor. Each filter is a method, and nothing is computed until it is needed."""

    _source: Source | None
    _steps: tuple[Steps, ...] = ()

    def __init__(
        self,
        array: Any,
        *,
        axes: str | None = None,
        spacing: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        direction: ArrayLike | None = None,
        affine: ArrayLike | None = None,
        like: ImageLike | None = None,
        kind: Kind | None = None,
    ) -> None:
        """Shares the array's memory, so leave the array as it is while the Image is in use.

        Args:
            array: From NumPy or DLPack, or an image of ours, nibabel's or SimpleITK's, which keeps its place.
                One that can only be sliced, such as Zarr's, is read a region at a time.
            axes: A letter from "tczyx" for each axis. By default "yx", "zyx", "tzyx" or "tczyx".
            spacing: Millimetres between voxels, as (x, y, z).
            origin: The centre of the first voxel, in LPS millimetres.
            direction: A matrix whose columns are the directions of x, y and z in LPS, as SimpleITK's.
            affine: In place of those three, the 4 x 4 matrix from (x, y, z) to RAS millimetres, as nibabel's.
            like: In place of those, an image of the same size, whose grid this takes.
            kind: Whether it holds intensities or labels. By default the voxels decide.
        """
        if isinstance(array, str | os.PathLike):
            raise ArgumentError(f"array is the path {os.fspath(array)!r}; use voxscope.open")
        if kind not in (None, "image", "labels"):
            raise ArgumentError(f"kind is {kind!r}; use 'image' or 'labels'")
        geometry = {"spacing": spacing, "origin": origin, "direction": direction}
        if (affine is not None) + (like is not None) + any(
            given is not None for given in geometry.values()
        ) > 1:
            raise ArgumentError(
                "like, affine, and spacing with origin and direction exclude each other; give one"
            )
        if affine is not None:
            geometry = _conversions.geometry_of(affine)
        if like is not None:
            bare = Image(array, axes=axes, kind=kind)
            self._source = ImageSource(bare.convert(geometry=like), {}, {})
        elif (image := converted(array)) is None:
            self._source = ArraySource(array, {"axes": axes, "kind": kind}, geometry)
        elif axes is None:
            self._source = ImageSource(image, {"kind": kind}, geometry)
        else:
            raise ArgumentError("axes is for a bare array, and this image has its own; leave it out")
        self._source.header()

    @staticmethod
    def _made(source: Source | None, steps: tuple[Steps, ...] = ()) -> Image:
        image = Image.__new__(Image)
        image._source, image._steps = source, steps
        return image

    def _then(self, call: Call) -> Image:
        return Image._made(self._source, (*self._steps, Filter(call, as_image)))

    def _measure(self, call: Call) -> list[Record]:
        measured = self._then(call)
        count = len(measured._steps[-1].opened([], {}))
        return list(parsed(measured._case().table(measured._role(), count)))

    def _case(self) -> Any:
        return make_case([(self._role(), self._source and self._source.voxels())], self._steps, {})

    def _role(self) -> str:
        return str(engine.first_role)

    def _voxels(self) -> Any:
        if self._source and not self._steps:
            return self._source.voxels()
        return self._once("voxels", lambda: self._case().set_up(self._role()))

    def _file(self) -> str:
        """The file that holds all there is to it, or else ""."""
        source = self._source
        return (
            source.path if isinstance(source, FileSource) and not self._steps and not source.reading else ""
        )

    def _as_argument(self, grid_only: bool) -> tuple[Any, str]:
        return self._grid() if grid_only else self._voxels(), self._file()

    def _read_as(self, reading: dict[str, str]) -> Image:
        """With a pipeline's choices for reading, where it has none of its own."""
        if not (self._source and reading) or self._steps:
            return self
        source = copy.copy(self._source)
        source.reading = reading | {name: value for name, value in source.reading.items() if value}
        return Image._made(source)

    def _grid(self) -> Any:
        return self._source.header() if self._source and not self._steps else self._voxels()

    def _about_grid(self) -> Any:
        return self._once("about grid", lambda: parsed(engine.description(self._grid())))

    def _about(self) -> Any:
        return self._once("about", lambda: parsed(engine.description(self._voxels())))

    def _about_array(self) -> Any:
        # A file's type and channels are only certain once it is read.
        return self._about() if isinstance(self._source, FileSource) else self._about_grid()

    def _about_shape(self) -> Any:
        # Only pictures and DICOM gain channels as they are read.
        header = self._about_grid()
        is_final = header.oriented and str(getattr(self._source, "path", "")).endswith(VOLUME_FILES)
        return header if is_final else self._about_array()

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `np.asarray(image)`, and of a saved .npy file."""
        return tuple(self._about_shape().shape)

    @property
    def axes(self) -> str:
        """A letter for each axis of `shape`: t for frames, c for channels, and z, y and x."""
        return str(self._about_shape().axes)

    @property
    def ndim(self) -> int:
        """The number of axes in `shape`."""
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """float32 stands for bfloat16, which only DLPack can pass on."""
        return np.dtype(str(self._about_array().dtype).replace("bfloat16", "float32"))

    @property
    def spacing(self) -> tuple[float, ...]:
        """Millimetres between voxels along x, y and z."""
        return tuple(self._about_grid().spacing)

    @property
    def origin(self) -> tuple[float, ...]:
        """The centre of the first voxel, in LPS millimetres."""
        return tuple(self._about_grid().origin)

    @property
    def direction(self) -> tuple[float, ...]:
        """Row by row, the matrix whose columns are the directions of x, y and z in LPS."""
        return tuple(self._about_grid().direction)

    @property
    def kind(self) -> Kind:
        """Whether it holds intensities or labels."""
        return "labels" if self._about().kind == "labels" else "image"

    @property
    def label_names(self) -> dict[int, str]:
        """The name of each label that has one."""
        return {int(label): name for label, name in self._about().label_names}

    @property
    def report(self) -> Record:
        """What the steps did to the anatomy and the values, as `run --json` prints it."""
        return self._once("report", lambda: Record(parsed(self._case().measure(self._role()))))

    def run(self, pipeline: FilePath) -> Image:
        """Adds the steps of a pipeline file."""
        steps = Pipeline(pipeline)
        return Image._made(self._read_as(steps.recipe().reading_of(""))._source, (*self._steps, steps))

    def save(
        self,
        path: FilePath,
        *,
        force: bool = False,
        format: Literal["dicom", "dicom-seg", "rtstruct"] | None = None,
        modality: Literal["CT", "MR", "PT"] | None = None,
        patient_from: FilePath | None = None,
    ) -> None:
        """Writes the format that the extension names, whole or not at all.

        Args:
            force: Replace a file that exists.
            format: "dicom" writes a series into the folder `path`. The others write labels as one file.
            modality: The kind of series. By default the source's, or CT if it has air in HU, or else MR.
            patient_from: Copy the patient and the study from this DICOM file or folder. Labels need it.
        """
        series = {"format": format, "modality": modality, "patient_from": patient_from}
        self._case().save(self._role(), typed({"output": os.path.expanduser(path)} | series), force)

    def save_pipeline(self, path: FilePath, *, force: bool = False) -> None:
        """Writes the steps as a pipeline file, for `run` and `batch`."""
        self._case().save_pipeline(os.path.expanduser(path), [self._stated()], force)

    def save_transform(self, path: FilePath, *, force: bool = False) -> None:
        """Writes how the steps moved the anatomy as a .tfm file, for ITK and for `resample(transform=)`."""
        engine.save_transform(self._case(), self._role(), os.path.expanduser(path), force)

    def _stated(self) -> dict[str, Any]:
        reading = self._source.reading if self._source else {}
        return typed({name: reading.get(name) for name in ("kind", "axes", "suv")})

    def _own_array(self) -> np.ndarray | None:
        """The array that it was made from, if that is all there is to it."""
        source = self._source
        if self._steps or not isinstance(source, ArraySource) or source.is_sliced:
            return None
        own = self._about_grid().own_axes
        array: np.ndarray = source.array.transpose([own.index(axis) for axis in ALL_AXES if axis in own])
        return array.reshape(self.shape)

    def _tensor(self) -> Any:
        if (array := self._own_array()) is not None:
            return engine.tensor_of(array, self._about_grid().dtype == "bfloat16")
        return self._case().compute(self._role())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        array = self._own_array()
        if array is None or array.dtype != self.dtype:
            if copy is False:
                raise ValueError("the voxels must be computed into a new array; leave out copy=False")
            array, copy = numpy_from(self._tensor()), None
        return np.array(array, dtype, copy=copy) if copy is not None else np.asarray(array, dtype)

    def __dlpack__(self, **options: Any) -> Any:
        array = self._own_array()
        # NumPy's own capsule says whether the memory is read-only.
        shared = (
            array if array is not None and array.dtype == self.dtype and min(array.strides) >= 0 else None
        )
        if shared is not None:
            return shared.__dlpack__(**options)
        wants_copy, is_new = options.pop("copy", None), array is None or min(array.strides) < 0
        if wants_copy is False and is_new:
            raise BufferError("the voxels must be computed into a new array; leave out copy=False")
        tensor = self._case().compute(self._role()) if wants_copy and not is_new else self._tensor()
        return tensor.dlpack().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        """Computes only the voxels that are asked for, with the same bits as in the whole."""
        spans, rest = box_for(key, self.shape)
        extents = [stop - start for start, stop in spans]
        if math.prod(extents) == 0:
            return np.empty(extents, self.dtype)[rest]
        by_axis = dict(zip(self.axes, spans, strict=True))
        box = engine.read_region(self._voxels(), [by_axis.get(axis, (0, 1)) for axis in ALL_AXES])
        return numpy_from(box).reshape(extents)[rest]

    def __repr__(self) -> str:
        # The grid that it starts from, since finding the last one could take as long as the steps.
        start = [parsed(engine.description(self._source.header())).summary] if self._source else []
        return f"<voxscope.Image: {'; then '.join(start + [step.name for step in self._steps])}>"

    def _repr_png_(self) -> bytes:
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder, "slices.png")
            engine.run_command("snapshot", {"input": self._as_argument(False), "output": [str(picture)]})
            return picture.read_bytes()

    def to_dask(self, chunks: Any = "auto") -> Any:
        """A Dask array with the same bits as `np.asarray(image)`. `chunks` is as for `dask.array.from_array`."""
        return chunked(self, chunks)

    @staticmethod
    def from_nibabel(image: Any, *, kind: Kind | None = None) -> Image:
        """The same voxels in the same place."""
        if _conversions.holds_directions(image):
            return Image._made(NiftiSource(image.to_bytes(), {"kind": kind}))
        return Image._made(_conversions.from_nibabel(image, kind))

    @staticmethod
    def from_sitk(image: Any, *, kind: Kind | None = None) -> Image:
        """The same voxels in the same place."""
        return Image._made(_conversions.from_sitk(image, kind))

    @staticmethod
    def from_monai(tensor: Any, *, kind: Kind | None = None) -> Image:
        """The voxels of a MetaTensor, whose axes are channels, x, y and z, in the same place."""
        return Image._made(_conversions.from_monai(tensor, kind))

    def to_monai(self) -> Any:
        """A MetaTensor in the same place. Frames become channels, as when MONAI loads a file."""
        return _conversions.to_monai(self._with_all_axes(), self._about())

    def _through_file[T](self, name: str, read: Callable[[Path], T]) -> T:
        """Vectors and tensors take each format's convention, which its writer knows."""
        import tempfile

        with tempfile.TemporaryDirectory(prefix="voxscope-") as folder:
            self.save(Path(folder, name))
            return read(Path(folder, name))

    def _with_all_axes(self) -> np.ndarray:
        extents = dict(zip(self.axes, self.shape, strict=True))
        return np.asarray(self).reshape([extents.get(axis, 1) for axis in ALL_AXES])

    def to_nibabel(self) -> Any:
        """A Nifti1Image, whose axes are (x, y, z) and whose affine is in RAS."""
        if self._about().has_directions:
            return self._through_file("image.nii", _conversions.read_with_nibabel)
        return _conversions.to_nibabel(self._with_all_axes(), self._about())

    def to_sitk(self) -> Any:
        """A SimpleITK image in the same place."""
        if self._about().has_directions:
            return self._through_file("image.nrrd", _conversions.read_with_sitk)
        return _conversions.to_sitk(self._with_all_axes(), self._about())


def open(path: FilePath, **reading: Any) -> Image:
    """Reads the header of a file or a folder of slices. The voxels are read when they are needed.

    Args:
        reading: The flags for reading an image, as keywords: kind, axes, member, suv, raw_shape and the rest.
    """
    source = FileSource(path, reading)
    source.header()
    return Image._made(source)


def generated(call: Call) -> Image:
    return Image._made(None, (Filter(call, as_image),))


def converted(given: Any) -> Image | None:
    """None unless it is an image that knows its place."""
    if isinstance(given, Image):
        return given
    if isinstance(given, Grid):
        return Image._made(given._source)
    if is_torch(given) and hasattr(given, "affine"):
        return Image.from_monai(given)
    if hasattr(given, "affine") and hasattr(given, "dataobj"):
        return Image.from_nibabel(given)
    return Image.from_sitk(given) if hasattr(given, "GetDirection") else None


def as_image(given: Any) -> Image:
    if isinstance(given, str | os.PathLike):
        return open(given)
    return Image(given) if (image := converted(given)) is None else image


def as_compared(given: Any) -> Image:
    """No verdict depends on it, so four axes of PyTorch's are taken as a network's."""
    if not is_torch(given) or hasattr(given, "affine"):
        return as_image(given)
    source = ArraySource(given, {}, dict.fromkeys(("spacing", "origin", "direction")))
    source.is_batch = True
    return Image._made(source)
