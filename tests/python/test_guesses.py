import nibabel
import numpy as np
import pytest
from conftest import AFFINE, noise

import voxscope as vs


def test_four_axes_are_volumes_once_anything_says_so():
    array = noise(2, 4, 16, 16)
    with pytest.raises(vs.ArgumentError, match="axes='tcyx'"):
        np.asarray(vs.Image(array).resample(scale=0.5))
    assert vs.Image(array, spacing=1).resample(scale=0.5).shape == (2, 2, 8, 8)
    assert vs.Image(array).resample(size=(8, 8, 3)).shape == (2, 3, 8, 8)
    assert vs.Image(array[:, :1]).resample(scale=0.5).shape == (2, 1, 8, 8)


def test_an_image_of_an_image_keeps_its_place(study):
    scan = vs.open("ct.nii.gz")
    for given in scan, scan.to_nibabel(), scan.to_sitk():
        assert vs.compare(vs.Image(given), scan)
    moved = vs.Image(scan, origin=(1, 2, 3), kind="labels")
    assert (moved.origin, moved.kind) == ((1, 2, 3), "labels")
    assert np.allclose([*moved.spacing, *moved.direction], [*scan.spacing, *scan.direction])


def test_conversions_keep_what_the_header_means(study):
    series = nibabel.Nifti1Image(noise(6, 7, 8, 3), AFFINE)
    series.header.set_xyzt_units("mm", "msec")
    series.header["pixdim"][4] = 2500
    series.set_sform(AFFINE, "mni")
    back = vs.Image.from_sitk(vs.Image.from_nibabel(series).to_sitk()).to_nibabel().header
    assert (back.get_zooms()[3], back["sform_code"]) == (2.5, 4)

    (study / "labels.txt").write_text("1 liver\n2 spleen\n")
    named = vs.Image.from_sitk(vs.Image.from_nibabel(vs.open("labels.nii.gz").to_nibabel()).to_sitk())
    assert named.label_names == {1: "liver", 2: "spleen"}


def test_a_field_converts_as_its_file_does(study):
    field = nibabel.Nifti1Image(noise(6, 7, 8, 1, 3), AFFINE)
    field.header.set_intent("displacement vector")
    field.to_filename("field.nii")
    vs.open("field.nii").save("field.nrrd")
    converted = vs.Image.from_nibabel(field)
    assert np.array_equal(vs.Image.from_sitk(converted.to_sitk()), vs.open("field.nrrd"))
    assert np.array_equal(converted.to_nibabel().dataobj, field.dataobj)


def test_copy_follows_the_protocols():
    array = noise(4, 5, 6)
    image = vs.Image(array)
    for convert in np.asarray, np.from_dlpack:
        assert np.shares_memory(convert(image, copy=False), array)
        assert not np.shares_memory(convert(image, copy=True), array)
        with pytest.raises((ValueError, BufferError), match="copy"):
            convert(image.resample(scale=2), copy=False)
