import subprocess
import sys

import in_scipy
import numpy as np
import pytest
import torch
from conftest import AFFINE, noise
from in_scipy import blobs
from scipy import ndimage

import voxscope as vs
import voxscope.nnunet


def random_grids(seed):
    """The old shape, and then what nnU-Net passes. Half have thick slices."""
    draw = np.random.default_rng(seed)
    shape, old, new = draw.integers(1, 20, 3), draw.uniform(0.8, 2, 3), draw.uniform(0.8, 2, 3)
    if seed % 2:
        old[seed % 3] = 7
    return shape, np.maximum(1, np.round(shape * old / new)).astype(int), old, new


@pytest.mark.parametrize("seed", range(12))
def test_nnunets_images_and_labels(seed):
    shape, *grids = random_grids(seed)
    images, labels = noise(2, *shape), blobs(shape, 4, seed, np.int8)[None] - 1
    np.testing.assert_allclose(
        voxscope.nnunet.resample(images, *grids), in_scipy.nnunet(images, *grids), atol=1e-3
    )
    ours = voxscope.nnunet.resample(labels, *grids, is_seg=True, order=1)
    np.testing.assert_array_equal(ours, in_scipy.nnunet(labels, *grids, True, 1), strict=True)


@pytest.mark.parametrize("seed", range(4))
def test_ties_beyond_the_edge_fall_as_nnunets(seed):
    labels, grids = blobs((5, 12, 15), 5, seed)[None], ((17, 43, 50), (1, 1, 1), (1, 1, 1))
    ours = voxscope.nnunet.resample(labels, *grids, is_seg=True, order=1)
    np.testing.assert_array_equal(ours, in_scipy.nnunet(labels, *grids, True, 1))


@pytest.mark.parametrize(
    ("count", "old", "new", "origin", "monais"),
    [(16, 1.25, 1.5, 0, 13), (16, 1.5, 1, 0, 24), (16, 1.5, 1, 10.3, 23), (2000, 0.9995, 1, 0, 2000)],
)
def test_sizes_are_those_that_monai_gave(count, old, new, origin, monais):
    scan = vs.Image(
        noise(count, 3, 3), affine=np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, old, origin], [0, 0, 0, 1]])
    )
    assert scan.resample(spacing=(1, 1, new), recipe="monai").shape[0] == monais


def test_the_highest_label_wins_a_tie_and_no_majority_is_0():
    labels = np.uint8([[[[3, 5, 1, 2], [3, 5, 3, 4]]]])
    halved = voxscope.nnunet.resample(labels, (1, 1, 2), (1, 1, 1), (1, 2, 2), is_seg=True, order=1)
    assert halved.ravel().tolist() == [5, 0]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize("seed", range(4))
def test_the_export_is_the_argmax_or_the_regions_of_linear_scores(seed, dtype):
    shape, *grids = random_grids(seed)
    logits = torch.from_numpy(noise(*shape[::-1], 5)).to(dtype).permute(3, 2, 1, 0)
    fine = in_scipy.nnunet(logits.numpy(), *grids, order=1)
    regions = np.select(fine[::-1] > 0, [9, 8, 5, 2, 7])
    for order, expected in (None, fine.argmax(0)), ((7, 2, 5, 8, 9), regions):
        ours = voxscope.nnunet.labels_from_logits(logits, *grids, order)
        assert isinstance(ours, torch.Tensor)
        assert (ours.numpy() != expected).sum() <= 1


def test_a_wrong_rank_or_order_is_refused():
    grids = (4, 4, 4), (1, 1, 1), (1, 1, 1)
    with pytest.raises(vs.ArgumentError, match="3 axes; give four"):
        voxscope.nnunet.resample(noise(5, 5, 5), *grids)
    with pytest.raises(vs.ArgumentError, match="order is 2"):
        voxscope.nnunet.resample(noise(1, 5, 5, 5), *grids, order=2)


def test_installing_into_nnunet_can_be_repeated_and_undone(tmp_path):
    files = {
        "__init__.py": "",
        "preprocessing/resampling/default_resampling.py": "def resample_data_or_seg_to_shape(*_): return 'slow'\n",
        "inference/export_prediction.py": "def convert_predicted_logits_to_segmentation_with_correct_shape(): pass\n",
    }
    for name, text in files.items():
        (tmp_path / "nnunetv2" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "nnunetv2" / name).write_text(text)

    def python(*words):
        return subprocess.check_output([sys.executable, "-B", *words], cwd=tmp_path, text=True)

    for _ in range(2):
        python("-m", "voxscope.nnunet", "install")
    call = """from nnunetv2.preprocessing.resampling.default_resampling import *
print(resample_data_or_seg_to_shape([[[[0., 4.]]]], (1, 1, 4), (1, 1, 1), (1, 1, 0.5), order=1).ravel())"""
    assert python("-c", call) == "[0. 1. 3. 4.]\n"
    python("-m", "voxscope.nnunet", "uninstall")
    assert {name: (tmp_path / "nnunetv2" / name).read_text() for name in files} == files


def test_monais_recipe_keeps_the_first_voxel_and_ibsis_the_centre():
    voxels = noise(9, 10, 11)
    scan = vs.Image(voxels, spacing=(1, 1, 2), direction=np.eye(3))
    for recipe, shape, first in ("monai", (10, 6, 7), [0] * 3), ("ibsi", (11, 6, 7), (-0.5, 0.25, -0.1)):
        result = scan.resample(spacing=1.7, recipe=recipe)
        assert (result.shape, result.origin[::-1]) == (shape, pytest.approx(first))
        places = (np.moveaxis(np.indices(shape), 0, -1) * 1.7 + first) / (2, 1, 1)
        expected = ndimage.map_coordinates(voxels, np.moveaxis(places, -1, 0), order=1, mode="nearest")
        np.testing.assert_allclose(result, expected, atol=1e-3)


@pytest.mark.parametrize("channels", [1, 3])
def test_channels_first_come_back_so_on_a_scans_grid(channels):
    scan = vs.Image(noise(4, 5, 6), affine=AFFINE)
    np.testing.assert_allclose(scan.to_nibabel().affine, AFFINE, atol=1e-6)
    scores = vs.Image(noise(channels, 4, 5, 6), axes="czyx", like=scan)
    assert (scores.origin, scores.spacing) == (scan.origin, scan.spacing)
    assert np.shape(np.asarray(scores.resample(scale=2))) == (channels, 8, 10, 12)


def test_smoothing_is_in_millimetres_and_leaves_out_missing_data():
    voxels = noise(2, 12, 14, 16)
    scan = vs.Image(voxels, axes="tzyx", spacing=(1, 1, 2))
    expected = ndimage.gaussian_filter(voxels, (0, 1, 2, 2), mode="nearest")
    np.testing.assert_allclose(scan.smooth(sigma=2), expected, atol=1e-3)
    np.testing.assert_allclose(scan.smooth(fwhm=4.70964), expected, atol=1e-3)
    holed = np.where(voxels[0] > 150, np.nan, voxels[0])
    sums, weights = (
        ndimage.gaussian_filter(x, 1, mode="nearest") for x in (np.nan_to_num(holed), 1.0 - np.isnan(holed))
    )
    np.testing.assert_allclose(vs.Image(holed).smooth(sigma=1), sums / weights + 0 * holed, atol=1e-3)


def test_frames_are_picked_stacked_and_averaged_with_their_gradients(tmp_path):
    voxels = noise(3, 5, 6, 7)
    voxels[1, 2, 3, 4] = np.nan
    vs.Image(voxels, axes="tzyx", affine=np.diag([-1, 1, 1, 1])).save(tmp_path / "dwi.nii")
    np.savetxt(tmp_path / "dwi.bval", [[500, 1000, 2000]])
    np.savetxt(tmp_path / "dwi.bvec", np.eye(3))
    scan = vs.open(tmp_path / "dwi.nii")
    scan.pick(frames=[2, 0]).stack(with_=[scan, scan.pick(frames=1)]).save(tmp_path / "out.nii")
    order = [2, 0, 0, 1, 2, 1]
    np.testing.assert_array_equal(vs.open(tmp_path / "out.nii"), voxels[order])
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "out.bval"), np.take([500, 1000, 2000], order))
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out.bvec"), np.eye(3)[:, order], atol=1e-6)
    for axis, place in ("frames", 0), ("y", 2):
        np.testing.assert_allclose(np.squeeze(scan.mean(axis=axis)), np.nanmean(voxels, place), atol=1e-4)


@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", "divide"])
def test_images_are_combined_by_position(operation):
    series, other = noise(2, 5, 6, 7), noise(5, 6, 7)
    stored = vs.Image(other, affine=AFFINE).reorient(to="IPL")
    result = vs.Image(series, axes="tzyx", affine=AFFINE).combine(with_=stored, operation=operation)
    np.testing.assert_allclose(result, getattr(np, operation)(series, other), rtol=1e-6)


@pytest.mark.parametrize(
    "step",
    [lambda x: x.smooth(sigma=1), lambda x: x.mean(axis="z"), lambda x: x.combine(with_=x, operation="add")],
)
def test_steps_that_would_blend_labels_refuse_them(step):
    with pytest.raises(vs.ArgumentError, match="label"):
        np.asarray(step(vs.Image(blobs((6, 7, 8), 3), kind="labels")))


@pytest.mark.parametrize("mode", ["edge", "reflect"])
def test_padding_is_numpys_however_wide(mode):
    voxels = noise(3, 4, 6)
    padded = vs.Image(voxels).pad(size=(8, 20, 5), mode=mode)
    np.testing.assert_array_equal(padded, np.pad(voxels, [(1, 1), (8, 8), (1, 1)], mode))


def test_each_channel_has_its_own_mean():
    voxels = noise(2, 4, 5, 6)
    result = vs.Image(voxels, axes="czyx").normalize(mean=(1, 20), std=(2, 4), low=0, high=100)
    np.testing.assert_allclose(result, [(voxels[0] - 1) / 2, (voxels[1] - 20) / 4], atol=1e-4)


def test_a_vote_that_is_asked_for_is_the_recipes_own():
    labels = vs.Image(np.random.default_rng(0).integers(0, 9, (9, 10, 11), np.uint8), kind="labels")
    usual, asked = (
        labels.resample(spacing=0.7, recipe="nnunet", **more) for more in ({}, {"label_method": "vote"})
    )
    np.testing.assert_array_equal(asked, usual)


def test_a_tensor_that_knows_its_place_is_compared_there():
    class MetaTensor(torch.Tensor):
        """What is read of MONAI's."""

        affine, meta = torch.from_numpy(AFFINE), {}

        def as_tensor(self):
            return self.as_subclass(torch.Tensor)

    voxels = noise(5, 6, 7)
    tensor = torch.from_numpy(voxels.T[None]).as_subclass(MetaTensor)
    assert vs.compare(tensor, vs.Image(voxels, affine=AFFINE)).match
    assert not vs.compare(tensor, vs.Image(voxels[::-1], affine=AFFINE)).match
