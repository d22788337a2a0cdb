"""nibabel's images are (x, y, z) in RAS. SimpleITK's arrays are (z, y, x) in LPS, as ours are."""

from typing import Any

import numpy as np

from voxscope.errors import ArgumentError

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0])
MILLIMETRES = {"meter": 1000, "micron": 0.001}


def from_nibabel(image: Any) -> tuple[Any, dict[str, Any]]:
    """The array, and the other keywords of Image."""
    header = image.header
    is_nifti = hasattr(header, "get_xyzt_units")
    if is_nifti and header.get_intent()[0] in ("symmetric matrix", "general matrix"):
        raise ArgumentError(
            "the image holds tensors, which must turn with the anatomy; read its file with voxscope.open"
        )
    affine = header.get_best_affine() if image.affine is None else image.affine
    steps = RAS_TO_LPS @ affine[:3] * (MILLIMETRES.get(header.get_xyzt_units()[0], 1) if is_nifti else 1)
    spacing = np.linalg.norm(steps[:, :3], axis=0)
    array = np.asanyarray(image.dataobj)
    axes = "xyztc"[: array.ndim]
    if array.dtype.names:
        array, axes = np.stack([array[name] for name in array.dtype.names], -1), axes + "c"
    kind = "labels" if is_nifti and header.get_intent()[0] in ("label", "neuroname") else None
    return array, {
        "axes": axes,
        "spacing": spacing,
        "origin": steps[:, 3],
        "direction": steps[:, :3] / spacing,
        "kind": kind,
    }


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
    affine = np.eye(4)
    affine[:3] = RAS_TO_LPS @ np.column_stack(
        [np.reshape(about.direction, (3, 3)) * about.spacing, about.origin]
    )
    image = nibabel.Nifti1Image(array, affine, dtype=array.dtype)
    image.header.set_xyzt_units("mm", "sec")
    if frames > 1 and about.frame_step:
        image.header["pixdim"][4] = about.frame_step
    if about.kind == "labels" or channels > 1:
        image.header.set_intent("label" if channels == 1 else "vector")
    return image


def from_sitk(image: Any) -> tuple[Any, dict[str, Any]]:
    import SimpleITK as sitk

    rank = image.GetDimension()
    axes = "tzyx"[-rank:] + "c" * (image.GetNumberOfComponentsPerPixel() > 1)
    # A view would dangle once SimpleITK changed or dropped the image.
    return sitk.GetArrayFromImage(image), {
        "axes": axes,
        "spacing": image.GetSpacing()[:3],
        "origin": image.GetOrigin()[:3],
        "direction": np.reshape(image.GetDirection(), (rank, rank))[:3, :3],
    }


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
    return image
