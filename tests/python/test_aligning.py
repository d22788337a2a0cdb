import pickle

import numpy as np
import pytest
import SimpleITK as sitk
from conftest import AFFINE, command, noise
from in_scipy import blobs
from scipy import ndimage
from scipy.spatial.transform import Rotation

import voxscope as vs

MARKS = np.array([(5, 6, 4), (33, 5, 15), (20, 24, 5)])


def marked():
    """A small cube of each label, on an oblique grid."""
    voxels = np.zeros((20, 30, 40), np.uint8)
    for label, (x, y, z) in enumerate(MARKS, 1):
        voxels[z - 1 : z + 2, y - 2 : y + 3, x - 2 : x + 3] = label
    return vs.Image(voxels, affine=AFFINE, kind="labels")


def centres(image):
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(image.to_sitk())
    return np.array([shapes.GetCentroid(label) for label in shapes.GetLabels()])


def soft_scan():
    return vs.Image(ndimage.gaussian_filter(noise(20, 22, 24), 2), affine=AFFINE, kind="image")


def through_itk(scan, result, transform):
    """The two results, away from the edge."""
    theirs = sitk.Resample(scan.to_sitk(), result.to_sitk(), transform, sitk.sitkLinear, np.nan)
    theirs = sitk.GetArrayFromImage(theirs)
    inside = ndimage.binary_erosion(np.isfinite(theirs))
    assert inside.sum() > 100
    return np.asarray(result)[inside], theirs[inside]


@pytest.mark.parametrize("seed", range(6))
def test_anatomy_goes_where_the_angles_say(seed):
    draw = np.random.default_rng(seed)
    angles, about, shift = draw.uniform(-180, 180, 3), draw.uniform(-20, 20, 3), draw.uniform(-9, 9, 3)
    moved = {"rotate": angles, "about": about, "shift": shift}
    expected = (
        Rotation.from_euler("xyz", angles, degrees=True).apply(centres(marked()) - about) + about + shift
    )
    straight = marked().align(spacing=0.5, **moved)
    np.testing.assert_allclose(centres(straight), expected, atol=0.15)
    assert sorted(np.abs(straight.direction).ravel()) == [0] * 6 + [1] * 3
    header = marked().align(header_only=True, **moved)
    np.testing.assert_allclose(centres(header), expected, atol=1e-6)
    np.testing.assert_array_equal(header, marked())


def test_three_points_go_to_the_origin_the_y_axis_and_the_midline():
    ac, pc, above = centres(marked())
    after = centres(marked().align(ac=ac, pc=pc, midline=above, header_only=True))
    np.testing.assert_allclose(after[:2], [(0, 0, 0), (0, np.linalg.norm(pc - ac), 0)], atol=1e-6)
    assert abs(after[2, 0]) < 1e-6 < after[2, 2]


@pytest.mark.parametrize("method", ["linear", "bspline", "lanczos"])
def test_a_quarter_turn_blends_nothing(method):
    voxels = noise(5, 6, 7)
    turned = vs.Image(voxels, spacing=(1, 2, 3), direction=np.eye(3)).align(rotate=(0, 0, 90), method=method)
    np.testing.assert_array_equal(turned, np.rot90(voxels, -1, (1, 2)))
    assert tuple(turned.spacing) == (2, 1, 3)


def test_one_angle_turns_a_picture_clockwise():
    voxels = noise(6, 9)
    np.testing.assert_array_equal(vs.Image(voxels).align(rotate=90), np.rot90(voxels, -1))


def test_itk_and_resample_repeat_the_saved_transform(tmp_path):
    scan, out, file = tmp_path / "in.nrrd", tmp_path / "out.nrrd", tmp_path / "turn.tfm"
    soft_scan().save(scan)
    command("align", scan, out, "--rotate=8,5,-12", "--shift=1,2,3", "--save-transform", file)
    np.testing.assert_allclose(*through_itk(soft_scan(), vs.open(out), sitk.ReadTransform(file)), atol=1e-3)
    again = soft_scan().resample(like=out, transform=file, antialias=False)
    np.testing.assert_allclose(again, vs.open(out), atol=1e-3)
    soft_scan().align(rotate=(8, 5, -12), shift=(1, 2, 3)).save_transform(tmp_path / "same.tfm")
    saved = [sitk.ReadTransform(path).TransformPoint((4, 5, 6)) for path in (file, tmp_path / "same.tfm")]
    np.testing.assert_allclose(*saved)


def test_a_case_turns_as_one_whatever_the_order_of_its_labels():
    labels = vs.Image(blobs((20, 22, 24), 3), affine=AFFINE, kind="labels")
    case = vs.Case(image=soft_scan(), labels=labels.reorient(to="SPL")).align(rotate=(10, 20, 30))
    np.testing.assert_array_equal(case["labels"], labels.align(rotate=(10, 20, 30)))
    np.testing.assert_array_equal(case["image"], soft_scan().align(rotate=(10, 20, 30)))


@pytest.mark.parametrize("header_only", [False, True])
def test_vectors_turn_with_their_scan(header_only, tmp_path):
    sitk.WriteImage(
        sitk.GetImageFromArray(np.tile(np.float32([3, 0, 1]), (9, 9, 9, 1)), True), tmp_path / "in.nii"
    )
    vs.open(tmp_path / "in.nii").align(rotate=(0, 0, 30), header_only=header_only).save(tmp_path / "out.nii")
    turned = sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "out.nii"))
    middle = turned[tuple(extent // 2 for extent in turned.shape[:3])]
    np.testing.assert_allclose(middle, (3 * np.cos(np.pi / 6), 1.5, 1), atol=1e-5)


def test_gradients_turn_with_their_scan(tmp_path):
    vs.Image(noise(2, 9, 9, 9), axes="tzyx", affine=np.diag([-1, 1, 1, 1])).save(tmp_path / "dwi.nii")
    np.savetxt(tmp_path / "dwi.bval", [[1000, 1000]])
    np.savetxt(tmp_path / "dwi.bvec", [[1, 0], [0, 0], [0, 1]])
    vs.open(tmp_path / "dwi.nii").align(rotate=(0, 0, 30)).save(tmp_path / "out.nii")
    # The second axis runs to the front, against LPS.
    expected = [[np.cos(np.pi / 6), 0], [-0.5, 0], [0, 1]]
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out.bvec"), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"rotate": (np.nan, 0, 0)}, "rotate"),
        ({"rotate": 15}, "each of x, y and z"),
        ({"ac": (0, 0, 0), "pc": (0, 1, 1), "midline": (0, 2, 2)}, "line"),
        ({"ac": (0, 0, 0), "pc": (0, 1, 1)}, "midline"),
        ({"ac": (0, 0, 0), "pc": (0, 9, 0), "midline": (0, 0, 9), "shift": (1, 0, 0)}, "one kind"),
    ],
)
def test_a_motion_that_is_not_one_is_refused(keywords, words):
    with pytest.raises(vs.ArgumentError, match=words):
        np.asarray(marked().align(**keywords))


def test_transforms_from_memory_act_as_itks_do():
    scan = soft_scan()
    affine = sitk.Euler3DTransform(scan.origin, 0.05, -0.1, 0.08, (1, -2, 0.5))
    matrix = np.eye(4)
    matrix[:3] = np.c_[np.reshape(affine.GetMatrix(), (3, 3)), affine.TransformPoint((0, 0, 0))]
    moves = ndimage.gaussian_filter(noise(20, 22, 24, 3, dtype=float) / 5, (3, 3, 3, 0))
    field = sitk.GetImageFromArray(moves, isVector=True)
    field.CopyInformation(scan.to_sitk())
    channels = vs.Image(np.moveaxis(moves, -1, 0), axes="czyx", like=scan)
    warp = sitk.DisplacementFieldTransform(field)
    both = sitk.CompositeTransform([affine, warp])
    for ours, theirs in (
        (matrix, affine),
        (affine, affine),
        (channels, warp),
        ([channels, matrix], both),
        (both, both),
    ):
        result = pickle.loads(pickle.dumps(scan.resample(transform=ours, antialias=False)))
        np.testing.assert_allclose(*through_itk(scan, result, theirs), atol=2e-3)


@pytest.mark.parametrize(
    "matrix", [np.eye(3), np.zeros((4, 4)), np.diag([1, 0, 1, 1]), np.diag([np.nan, 1, 1, 1])]
)
def test_a_matrix_that_moves_nothing_properly_is_refused(matrix):
    with pytest.raises(vs.Error, match="matrix|singular|finite"):
        np.asarray(soft_scan().resample(transform=matrix))


def test_a_grid_cuts_a_patch_of_a_whole_case():
    voxels, labels = noise(20, 20, 20), blobs((20, 20, 20), 3)
    scan = vs.Image(voxels, spacing=1, direction=np.eye(3))
    case = vs.Case(image=scan, labels=vs.Image(labels, like=scan, kind="labels"))
    patch = case.resample(like=vs.Grid((5, 3, 7), center=(10, 8, 6)), label_method="vote")
    np.testing.assert_array_equal(patch["image"], voxels[3:10, 7:10, 8:13])
    np.testing.assert_array_equal(patch["labels"], labels[3:10, 7:10, 8:13])
    with pytest.raises(vs.ArgumentError, match="no voxels"):
        scan.stats(labels=vs.Grid(20))
