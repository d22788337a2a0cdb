import inspect
import json
import pickle
import re
from pathlib import Path

import ml_dtypes
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from conftest import AFFINE, command, noise

import voxscope as vs


@pytest.mark.parametrize(
    ("file", "name", "keywords", "flags"),
    [
        ("ct", "resample", {"spacing": 1.1, "method": "bspline"}, "--spacing 1.1 --method bspline"),
        (
            "ct",
            "resample",
            {"spacing": (3, 3, "keep"), "antialias": False},
            "--spacing 3,3,keep --no-antialias",
        ),
        ("ct", "upsample", {"size": np.array([9, 8, 7]), "dtype": np.int16}, "--size 9,8,7 --dtype int16"),
        ("ct", "normalize", {"mask": Path("labels.nii.gz")}, "--mask labels.nii.gz"),
        ("ct", "rescale", {"from_": (-50, 80)}, "--from=-50,80"),
        ("labels", "resample", {"spacing": 1, "method": "vote"}, "--spacing 1 --method vote"),
    ],
)
def test_results_have_the_commands_bytes(study, file, name, keywords, flags):
    image = getattr(vs.open(f"{file}.nii.gz"), name)(**keywords)
    for extension in (".nii", ".npy"):
        command(name, f"{file}.nii.gz", "theirs" + extension, *flags.split())
        image.save("ours" + extension)
        assert Path("ours" + extension).read_bytes() == Path("theirs" + extension).read_bytes()
    np.testing.assert_array_equal(np.asarray(image), np.load("theirs.npy"), strict=True)
    assert (image.shape, image.dtype) == (np.load("theirs.npy").shape, np.load("theirs.npy").dtype)


def test_pipelines_reports_and_tables_are_the_commands(study):
    printed = json.loads(command("run", "prepare.json", "labels.nii.gz", "out.npy", "--json"))
    image = vs.open("labels.nii.gz").run("prepare.json")
    np.testing.assert_array_equal(np.asarray(image), np.load("out.npy"))
    assert image.report.steps == printed["steps"]
    assert vs.open("ct.nii.gz").stats() == json.loads(command("stats", "ct.nii.gz", "--json"))


def test_labels_take_names_from_a_table_but_outputs_stay_the_commands(study):
    Path("labels.txt").write_text("1 liver\n2 spleen\n3 aorta\n")
    labels = vs.open("labels.nii.gz")
    assert labels.label_names == {1: "liver", 2: "spleen", 3: "aorta"}
    assert vs.open("ct.nii.gz").stats(labels=labels)[2].name == "spleen"
    labels.save("ours.nrrd")
    command("convert", "labels.nii.gz", "theirs.nrrd")
    assert Path("ours.nrrd").read_bytes() == Path("theirs.nrrd").read_bytes()


def test_every_filter_and_operator_has_a_documented_function():
    manual = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text()
    sections = re.findall(r"^### ([a-z-]+)\n(.*?)(?=^##|\Z)", manual, re.MULTILINE | re.DOTALL)
    sections = [
        (name, words) for name, words in sections if hasattr(vs.filters.ImageFilters, name.replace("-", "_"))
    ]
    assert len(sections) > 15
    for name, words in sections:
        function = getattr(vs.Image, name.replace("-", "_"))
        for keyword in inspect.signature(function).parameters.keys() - {"self", "device", "output"}:
            assert keyword.strip("_").replace("_", "-") in words.lower()
            assert f"{keyword}: " in function.__doc__
    listed = command("op", "--help-all")
    assert all(name in listed for name in vs.ops.__all__)


KEYS = [
    3,
    -1,
    np.s_[2:9],
    np.s_[::-3, 4, 1::2],
    np.s_[..., -2],
    np.s_[None, 1, :, None],
    np.s_[5:2],
    (1, 2, 3),
    [3, 1],
]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_a_slice_has_the_bits_of_the_whole(study, key):
    image = vs.open("ct.nii.gz").resample(spacing=1.3, method="bspline").normalize()
    np.testing.assert_array_equal(image[key], np.asarray(image)[key], strict=True)
    with pytest.raises(IndexError):
        image[1000]


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        read_only,
        lambda a: a[::-1, :, ::-2],
        lambda a: a[:, ::2],
        lambda a: a.astype(np.float16),
    ],
)
def test_arrays_are_shared_whatever_their_strides(arrange):
    array = arrange(noise(6, 8, 10))
    image = vs.Image(array)
    assert np.shares_memory(np.asarray(image), array)
    assert np.asarray(image).flags.writeable == array.flags.writeable
    doubled = image.upsample(scale=2, mode="nearest", dtype="same")
    np.testing.assert_array_equal(
        np.from_dlpack(doubled), array.repeat(2, 0).repeat(2, 1).repeat(2, 2), strict=True
    )
    np.testing.assert_array_equal(vs.ops.kthvalue(array, k=1, dim=1)[0], array.min(1), strict=True)


def test_other_byte_orders_fields_and_bfloat16_are_right():
    array = noise(4, 5, 6)
    record = np.zeros(array.shape, [("flag", "u1"), ("value", "f4")])
    record["value"] = array
    for awkward in (array.astype(">f4"), record["value"]):
        np.testing.assert_array_equal(vs.Image(awkward)[:], array, strict=True)
    coarse = array.astype(ml_dtypes.bfloat16)
    np.testing.assert_array_equal(np.asarray(vs.Image(coarse)), coarse.astype(np.float32), strict=True)
    least = vs.ops.kthvalue(coarse, k=1)[0]
    assert least.dtype == coarse.dtype and (least == coarse.min(-1)).all()


def test_writing_to_a_result_changes_no_image(study):
    scan = vs.open("ct.nii.gz")
    np.asarray(scan)[:] = scan[:5][:] = 0
    np.testing.assert_array_equal(np.asarray(scan), noise(20, 30, 40, dtype=np.int16))


def test_a_file_pickles_as_its_recipe(study, monkeypatch):
    image = vs.open("labels.nii.gz").resample(like=vs.open("ct.nii.gz").resample(spacing=1))
    voxels = np.asarray(image)
    pickled = pickle.dumps(image)
    assert len(pickled) < 2000
    monkeypatch.chdir("/")
    np.testing.assert_array_equal(np.asarray(pickle.loads(pickled)), voxels)


def test_nibabel_and_simple_itk_agree_on_every_voxels_place(study):
    theirs, itk = nibabel.load("ct.nii.gz"), sitk.ReadImage("ct.nii.gz")
    for image in (vs.open("ct.nii.gz"), vs.Image.from_nibabel(theirs), vs.Image.from_sitk(itk)):
        np.testing.assert_allclose(image.to_nibabel().affine, AFFINE, atol=1e-5)
        np.testing.assert_array_equal(image.to_nibabel().dataobj, np.asarray(theirs.dataobj), strict=True)
        corner = (39, 29, 19)
        np.testing.assert_allclose(
            image.to_sitk().TransformIndexToPhysicalPoint(corner),
            itk.TransformIndexToPhysicalPoint(corner),
            atol=1e-4,
        )
        assert image.to_sitk()[3, 2, 1] == itk[3, 2, 1]


@pytest.mark.parametrize("axes", ["yx", "yxc", "zyxc", "tzyx"])
def test_other_shapes_come_back_from_both(axes):
    image = vs.Image(noise(*(6, 5, 7, 3)[-len(axes) :]), axes=axes, spacing=(2, 3, 1))
    for back in (vs.Image.from_nibabel(image.to_nibabel()), vs.Image.from_sitk(image.to_sitk())):
        np.testing.assert_array_equal(np.asarray(back), np.asarray(image), strict=True)
        assert back.spacing == (2, 3, 1)


def test_argmax_after_resampling_is_numpys():
    enlarged = vs.Image(noise(5, 6, 7, 8), axes="czyx").resample(spacing=0.5)
    np.testing.assert_array_equal(np.asarray(enlarged.argmax()), np.asarray(enlarged).argmax(0))


def test_a_notebook_gets_a_picture(study):
    assert vs.open("ct.nii.gz")._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
@pytest.mark.parametrize(("above", "below"), [(5, None), (None, 100), (-20, 20), (1e6, None)])
def test_a_large_threshold_is_numpys(dtype, above, below):
    limits = np.iinfo(dtype)
    voxels = np.random.default_rng(0).integers(limits.min, limits.max, (70, 128, 128), dtype, endpoint=True)
    mask = vs.Image(voxels, kind="image").threshold(above=above, below=below)
    wide = voxels.astype(float)
    np.testing.assert_array_equal(mask, (wide > (above or -np.inf)) & (wide < (below or np.inf)))


def test_the_shape_of_a_packed_scan_needs_only_its_header(study):
    whole = Path("ct.nii.gz").read_bytes()
    Path("cut.nii.gz").write_bytes(whole[: len(whole) // 2])
    assert vs.open("cut.nii.gz").shape == (20, 30, 40)


def test_an_array_in_the_opposite_order_gives_the_same_bits():
    voxels = noise(20, 30, 40)
    voxels[3, 4, 5] = np.nan
    results = [vs.Image(np.array(voxels, order=order)).resample(scale=0.7) for order in "CF"]
    np.testing.assert_array_equal(*results)
