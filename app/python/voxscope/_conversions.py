"""nibabel's images are (x, y, z) in RAS. SimpleITK's arrays are (z, y, x) in LPS, as ours are."""

from typing import Any

import numpy as np

from voxscope._sources import ArraySource
from voxscope.errors import ArgumentError

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0])
SECONDS = {"sec": 1, "unknown": 1, "msec": 1e-3, "usec": 1e-6}
MILLIMETRES = {"meter": 1000, "micron": 0.001}


def holds_directions(image: Any) -> bool:
    intents = ("symmetric matrix", "general matrix", "vector", "displacement vector")
    return hasattr(image.header, "get_intent") and image.header.get_intent()[0] in intents


def geometry_of(affine: Any, millimetres: float = 1) -> dict[str, Any]:
    matrix = np.asarray(affine, float)
    if matrix.shape != (4, 4) or not np.linalg.norm(matrix[:3, :3], axis=0).all():
        raise ArgumentError(
            f"affine is {matrix.tolist()}; use a 4 x 4 matrix from (x, y, z) to RAS millimetres"
        )
    steps = RAS_TO_LPS @ matrix[:3] * millimetres
    spacing = np.linalg.norm(steps[:, :3], axis=0)
    return {"spacing": spacing, "origin": steps[:, 3], "direction": steps[:, :3] / spacing}


def affine_of(about: Any) -> np.ndarray:
    affine = np.eye(4)
    affine[:3] = RAS_TO_LPS @ np.column_stack(
        [np.reshape(about.direction, (3, 3)) * about.spacing, about.origin]
    )
    return affine


def from_monai(tensor: Any, kind: str | None) -> ArraySource:
    if tensor.ndim not in (3, 4):
        raise ArgumentError(
            f"the MetaTensor has {tensor.ndim} axes; give channels, x, y and perhaps z, with no batch"
        )
    affine = np.asarray(tensor.affine)
    if tensor.meta.get("space") == "LPS":
        affine = np.diag([-1, -1, 1, 1]) @ affine
    return ArraySource(tensor.as_tensor(), {"axes": "cxyz"[: tensor.ndim], "kind": kind}, geometry_of(affine))


def to_monai(voxels: np.ndarray, about: Any) -> Any:
    import torch
    from monai.data import MetaTensor

    array = voxels.reshape(-1, *voxels.shape[2:]).transpose(0, 3, 2, 1)
    is_picture = about.own_axes == "cxy" or not about.oriented
    array = array[..., 0] if is_picture and array.shape[3] == 1 else array
    return MetaTensor(
        torch.from_numpy(array), affine=torch.from_numpy(affine_of(about)), meta={"space": "RAS"}
    )


def from_nibabel(image: Any, kind: str | None) -> ArraySource:
    header = image.header
    is_nifti = hasattr(header, "get_xyzt_units")
    affine = header.get_best_affine() if image.affine is None else image.affine
    geometry = geometry_of(affine, MILLIMETRES.get(header.get_xyzt_units()[0], 1) if is_nifti else 1)
    array = np.asanyarray(image.dataobj)
    axes = "xyztc"[: array.ndim]
    if array.dtype.names:
        array, axes = np.stack([array[name] for name in array.dtype.names], -1), axes + "c"
    names = dict(image.extra.get("label_names", {}))
    is_labels = names or is_nifti and header.get_intent()[0] in ("label", "neuroname")
    source = ArraySource(array, {"axes": axes, "kind": kind or ("labels" if is_labels else None)}, geometry)
    if is_nifti:
        step = header.get_zooms()[3] * SECONDS.get(header.get_xyzt_units()[1], 0) if "t" in axes else 0
        source.meaning = float(step), [int(header["sform_code"]), int(header["qform_code"])], names
    return source


def read_with_nibabel(path: Any) -> Any:
    import nibabel

    return nibabel.Nifti1Image.from_bytes(path.read_bytes())


def read_with_sitk(path: Any) -> Any:
    import SimpleITK as sitk

    return sitk.ReadImage(str(path))


def storable(voxels: np.ndarray) -> np.ndarray:
    return voxels.astype(
        {"bool": "uint8", "float16": "float32"}.get(voxels.dtype.name, voxels.dtype), copy=False
    )


def to_nibabel(voxels: np.ndarray, about: Any) -> Any:
    import nibabel

    frames, channels = voxels.shape[:2]
    array = storable(voxels).transpose(4, 3, 2, 0, 1)
    if channels == 1:
        array = array[..., 0] if frames > 1 else array[..., 0, 0]
    affine = affine_of(about)
    image = nibabel.Nifti1Image(array, affine, dtype=array.dtype)
    image.header.set_xyzt_units("mm", "sec")
    if any(about.space_codes):
        image.set_sform(affine, about.space_codes[0])
        image.set_qform(affine, about.space_codes[1])
    if frames > 1:
        image.header["pixdim"][4] = about.frame_step
    if about.kind == "labels" and channels == 1:
        image.header.set_intent("label")
    if about.label_names:
        image.extra["label_names"] = {int(label): name for label, name in about.label_names}
    return image


def from_sitk(image: Any, kind: str | None) -> ArraySource:
    import SimpleITK as sitk

    rank = image.GetDimension()
    axes = "tzyx"[-rank:] + "c" * (image.GetNumberOfComponentsPerPixel() > 1)
    # A view would dangle once SimpleITK changed or dropped the image.
    array = sitk.GetArrayFromImage(image)
    geometry = {
        "spacing": image.GetSpacing()[:3],
        "origin": image.GetOrigin()[:3],
        "direction": np.reshape(image.GetDirection(), (rank, rank))[:3, :3],
    }
    # As 3D Slicer stores them.
    said = {key: image.GetMetaData(key) for key in image.GetMetaDataKeys()}
    segments = [key.removesuffix("_LabelValue") for key in said if key.endswith("_LabelValue")]
    names = {
        int(said[f"{each}_LabelValue"]): said.get(f"{each}_Name", "") for each in segments if "c" not in axes
    }
    source = ArraySource(array, {"axes": axes, "kind": kind or ("labels" if names else None)}, geometry)
    codes = [
        int(said[key])
        for key in ("sform_code", "qform_code")
        if "sform_code" in said and "qform_code" in said
    ]
    source.meaning = image.GetSpacing()[3] if rank == 4 else 0, codes, names
    return source


def to_sitk(voxels: np.ndarray, about: Any) -> Any:
    import SimpleITK as sitk

    frames, channels, depth = voxels.shape[:3]
    rank = 4 if frames > 1 else 3 if depth > 1 or about.oriented else 2
    array = np.moveaxis(storable(voxels), 1, -1)[(0,) * (4 - rank)]
    image = sitk.GetImageFromArray(array if channels > 1 else array[..., 0], isVector=channels > 1)
    direction = np.eye(4)
    direction[:3, :3] = np.reshape(about.direction, (3, 3))
    image.SetSpacing([*about.spacing, about.frame_step or 1][:rank])
    image.SetOrigin([*about.origin, 0][:rank])
    image.SetDirection(direction[:rank, :rank].ravel().tolist())
    for key, code in zip(("sform_code", "qform_code"), about.space_codes, strict=True):
        image.SetMetaData(key, str(code))
    for number, (label, name) in enumerate(about.label_names):
        image.SetMetaData(f"Segment{number}_LabelValue", str(int(label)))
        image.SetMetaData(f"Segment{number}_Name", name)
    return image
