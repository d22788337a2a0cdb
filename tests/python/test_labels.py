import csv
import json
import subprocess

import in_scipy
import numpy as np
import pytest
from conftest import command, noise
from in_scipy import blobs

import voxscope as vs


def placed(voxels, spacing=1, origin=(0, 0, 0), kind="labels"):
    return vs.Image(voxels, spacing=spacing, origin=origin, direction=np.eye(3), kind=kind)


def ball(radius, size=40):
    return np.uint8(np.linalg.norm(np.indices([size] * 3) - size // 2, axis=0) <= radius)


def dice(a, b):
    return 2 * (np.asarray(a) & b).sum() / (np.sum(a) + b.sum())


def test_shapes_make_thick_slices_round_again():
    thick, fine = placed(ball(15)[2::5], (1, 1, 5), (0, 0, 2)), placed(ball(15))
    by_shape, by_nearest = (
        dice(thick.resample(like=fine, method=name), ball(15)) for name in ("shape", "nearest")
    )
    assert 1 - by_shape < 0.6 * (1 - by_nearest)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.int64])
def test_shapes_keep_the_labels_at_the_old_centres_and_invent_none(dtype):
    labels = blobs((7, 16, 18), 4, dtype=dtype) * 30
    result = np.asarray(
        placed(labels, (1, 1, 3)).resample(size=(54, 16, 21), anchor="extent", method="shape")
    )
    np.testing.assert_array_equal(result[1::3, :, 1::3], labels)
    assert set(np.unique(result)) == set(np.unique(labels))
    assert result.dtype == dtype


TURNED = vs.Grid((30, 28, 26), 0.7, center=(9, 8, 14), direction=[[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    "step",
    [
        lambda image: image.resample(spacing=0.7, method="shape"),
        lambda image: image.resample(like=TURNED, method="shape"),
        lambda image: image.fill_slices(axis="z"),
    ],
)
def test_shapes_have_the_same_bits_in_any_tiling(step):
    labels = blobs((12, 16, 18), 4)
    labels[[3, 4, 8]] = 0
    result = step(placed(labels, (1, 1, 3)))
    np.testing.assert_array_equal(result.to_dask(chunks=(5, 7, 11)).compute(scheduler="sync"), result)


def test_shapes_do_not_depend_on_the_order_of_storage_or_on_other_frames():
    first, second = blobs((8, 16, 18), 4), blobs((8, 16, 18), 4, 1)
    fine = placed(first, (1, 1, 3)).resample(spacing=1, method="shape")
    other = placed(first, (1, 1, 3)).reorient(to="IAR").resample(like=fine, method="shape")
    np.testing.assert_array_equal(other, fine)
    series = vs.Image(
        np.stack([second, first]), axes="tzyx", spacing=(1, 1, 3), direction=np.eye(3), kind="labels"
    )
    np.testing.assert_array_equal(np.asarray(series.resample(spacing=1, method="shape"))[1], fine)


@pytest.mark.parametrize("axis", range(3))
def test_slices_are_filled_between_those_drawn_and_over_no_other_label(axis):
    drawn = ball(14) * (np.arange(40) % 4 == 0)[:, None, None].astype(np.uint8)
    drawn[18, 20, 20] = 2
    filled = np.moveaxis(np.asarray(placed(np.moveaxis(drawn, 0, axis)).fill_slices()), axis, 0)
    np.testing.assert_array_equal(filled[::4], drawn[::4])
    assert dice(filled[8:33] == 1, ball(14)[8:33]) > 0.96
    assert (filled[18, 20, 20], filled[:8].any(), filled[33:].any()) == (2, False, False)


@pytest.mark.parametrize("order, axis", [("SRA", "x"), ("ASR", "y")])
def test_filling_depends_on_neither_the_order_of_storage_nor_the_tiling(order, axis):
    drawn = blobs((12, 16, 18), 4)
    drawn[[3, 4, 8, 9]] = 0
    image = placed(drawn, (0.5, 2, 3))
    expected = image.fill_slices(axis="z").reorient(to=order)
    filled = image.reorient(to=order).fill_slices(axis=axis)
    assert np.count_nonzero(filled) > np.count_nonzero(drawn)
    np.testing.assert_array_equal(filled.to_dask(chunks=(5, 7, 11)).compute(scheduler="sync"), expected)


def test_a_gap_wider_than_the_largest_stays_empty():
    drawn = np.zeros((12, 5, 5), np.uint8)
    drawn[[0, 2, 9], 1:4, 1:4] = 1
    assert list(np.flatnonzero(np.asarray(placed(drawn).fill_slices(largest_gap=3))[:, 2, 2])) == [0, 1, 2, 9]


def test_relabel_swaps_merges_widens_and_drops():
    labels = blobs((8, 9, 10), 4)
    np.testing.assert_array_equal(
        placed(labels).relabel(map={1: 2, 2: 1, 3: 700}), np.take([0, 2, 1, 700, 4], labels)
    )
    np.testing.assert_array_equal(placed(labels).relabel(map="3=1, 4=1", drop_rest=True), labels >= 3)
    with pytest.raises(vs.ArgumentError, match="two new numbers"):
        np.asarray(placed(labels).relabel(map="3=1,3=2"))


@pytest.mark.parametrize(
    "table",
    [
        "old,new\nLiver,2\n3,0\n",
        "\ufeffliver;2\r\n3;0\r\n",
        "1\t2\n3\t0",
        "to,from\n2,1\n0,3",
        "note,new,old\nx,2,1\n,0,3",
    ],
)
def test_relabel_takes_names_and_a_table(tmp_path, table):
    labels = blobs((8, 9, 10), 3)
    placed(labels).save(tmp_path / "in.nii")
    (tmp_path / "in.nii.txt").write_text("1 Liver\n2 Spleen\n3 Aorta\n")
    (tmp_path / "map.csv").write_text(table)
    command("relabel", tmp_path / "in.nii", tmp_path / "out.nii", "--map", tmp_path / "map.csv")
    np.testing.assert_array_equal(vs.open(tmp_path / "out.nii"), np.take([0, 2, 2, 0], labels))
    assert vs.open(tmp_path / "out.nii").stats()[-1].name == "Liver + Spleen"


@pytest.mark.parametrize("finer", ["image", "labels"])
def test_statistics_count_each_voxel_of_the_finer_grid_once(finer):
    def both(coarse):
        return coarse, coarse.repeat(3, 0).repeat(3, 1).repeat(3, 2)

    if finer == "image":
        values, (coarse, labels) = noise(12, 15, 18), both(blobs((4, 5, 6), 2))
        rows = placed(values, kind="image").stats(labels=placed(coarse, 3, (1, 1, 1)).reorient(to="SAR"))
    else:
        labels, (coarse, values) = blobs((12, 15, 18), 2), both(noise(4, 5, 6))
        rows = placed(coarse, 3, (1, 1, 1), "image").stats(labels=placed(labels).reorient(to="SAR"))
    assert [row.label for row in rows] == list(np.unique(labels))
    for row in rows:
        inside = values[labels == row.label]
        assert (row.volume_mm3, row.max, row.outside_percent) == (inside.size, inside.max(), 0)
        assert row.mean == pytest.approx(inside.mean(dtype=float))


def test_the_part_outside_the_image_is_counted_and_left_out():
    dose = placed(noise(3, 12, 12), kind="image")
    with pytest.warns(vs.VoxscopeWarning, match="outside"):
        (row,) = dose.stats(labels=placed(np.ones((12, 12, 12), np.uint8)))
    assert (row.volume_mm3, row.outside_percent, row.min) == (12**3, 75, np.min(dose))


def test_labels_may_be_given_twice_and_measured_alone():
    values, small, large = noise(40, 40, 40), ball(5), ball(9)
    rows = placed(values, kind="image").stats(labels=[placed(small), placed(large)])
    expected = [values[mask > 0].mean(dtype=float) for mask in (small, large)]
    assert [row.mean for row in rows if row.label == 1] == pytest.approx(expected)
    assert placed(small, 2).stats()[-1].volume_mm3 == 8 * small.sum()


@pytest.mark.parametrize("seed", range(8))
def test_scores_are_those_of_scipys_distances(seed):
    draw = np.random.default_rng(seed)
    shape, spacing = draw.integers(8, 40, 3), draw.uniform(0.4, 3, 3)
    truth = blobs(shape, 3, seed)
    prediction = np.roll(truth, draw.integers(-2, 3, 3), (0, 1, 2)) if seed % 2 else blobs(shape, 3, seed + 1)
    reply = vs.score(
        placed(prediction, spacing).reorient(to="IRA"),
        placed(truth, spacing),
        tolerance=2,
        group=["both=1,3"],
    )
    assert len(reply.scores) == 4
    for row, labels in zip(reply.scores, (1, 2, 3, (1, 3)), strict=True):
        expected = in_scipy.scores(np.isin(prediction, labels), np.isin(truth, labels), spacing[::-1], 2)
        assert {name: getattr(row, name) for name in expected} == pytest.approx(expected, rel=1e-5)


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, radii in {"found": (6, -1), "truth": (6, 6)}.items():
        (tmp_path / folder).mkdir()
        for name, radius in zip("ab", radii, strict=True):
            placed(ball(radius)).save(f"{folder}/{name}.nii.gz")
    return tmp_path


def test_a_missed_structure_stays_in_the_mean(cohort):
    means = json.loads(command("score", "found", "truth", "--csv=all.csv", "--json"))["means"][-1]
    assert (means["dice"], means["missed"], means["hausdorff_mm"]) == (0.5, 1, 0)
    rows = list(csv.DictReader((cohort / "all.csv").read_text().splitlines()))
    assert [(row["id"], row["dice"], row["hd95_mm"]) for row in rows] == [("a", "1", "0"), ("b", "0", "")]


def test_what_cannot_be_scored_is_refused(cohort):
    (cohort / "found/b.nii.gz").unlink()
    with pytest.raises(subprocess.CalledProcessError) as failure:
        command("score", "found", "truth")
    assert "truth/b.nii.gz has no partner" in failure.value.stderr
    with pytest.raises(vs.ArgumentError, match="must be a label map"):
        vs.score(vs.Image(noise(40, 40, 40), like=placed(ball(3))), placed(ball(3)))
    with pytest.raises(vs.ArgumentError, match="overlap"):
        vs.score(placed(ball(3), origin=(500, 0, 0)), placed(ball(3)))


def test_a_slice_scores_alike_whichever_axis_is_thin():
    pair = ball(9)[20], np.roll(ball(8)[20], 3, 0)
    scores = [vs.score(*(placed(np.expand_dims(side, axis)) for side in pair)).scores for axis in range(3)]
    assert scores[0] == scores[1] == scores[2]


def test_a_folder_of_dicom_slices_is_one_case(tmp_path):
    placed(np.int16(ball(4, 12)), kind="image").save(tmp_path / "series", format="dicom", modality="MR")
    (row,) = json.loads(
        command("score", tmp_path / "series", tmp_path / "series", "--kind=labels", "--json")
    )["scores"]
    assert row["dice"] == 1


def test_a_table_of_relabel_is_an_input_beside_its_pipeline(cohort):
    table = cohort / "found/map.csv"
    table.write_text("1,5\n")
    with pytest.raises(subprocess.CalledProcessError):
        command("relabel", "truth/a.nii.gz", "out.nii", "--map", table, "--save-pipeline", table, "--force")
    steps = [{"filter": "relabel", "parameters": {"map": "map.csv"}}]
    (cohort / "found/p.json").write_text(
        json.dumps({"format": "voxscope-pipeline", "version": 1, "steps": steps})
    )
    np.testing.assert_array_equal(vs.open("truth/a.nii.gz").run("found/p.json"), 5 * ball(6))
