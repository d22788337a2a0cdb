import json
import pickle
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import command, noise

import voxscope as vs

STEPS = [
    ("resample", {"spacing": 1.7, "method": "bspline", "label-method": "vote"}),
    ("crop", {"mask": "@labels"}),
    ("reorient", {}),
    ("pad", {"multiple": 8}),
    ("normalize", {}),
]


@pytest.mark.parametrize("seed", range(6))
def test_a_case_gives_the_bytes_of_the_batch(study, seed):
    chance = random.Random(seed)
    steps = chance.sample(STEPS, chance.randint(1, 4))
    command("reorient", "labels.nii.gz", "turned.nii", "--to", chance.choice(["SPR", "ILA", "PIL"]))
    command("resample", "ct.nii.gz", "pet.nii", "--spacing", chance.choice([0.9, 3]))
    stored = [{"filter": name, "parameters": parameters} for name, parameters in steps]
    Path("p.json").write_text(json.dumps({"format": "voxscope-pipeline", "version": 1, "steps": stored}))
    Path("one.csv").write_text("id,ct,pet,labels\na,ct.nii.gz,pet.nii,turned.nii\n")
    command("batch", "p.json", "--cases", "one.csv", "--out-dir", "out", "--extension", ".nii")

    case = called = vs.Case(ct="ct.nii.gz", pet=vs.open("pet.nii"), labels="turned.nii")
    for name, parameters in steps:
        called = getattr(called, name)(**{key.replace("-", "_"): value for key, value in parameters.items()})
    called.save_pipeline("saved.json")
    for done in case.run("p.json"), pickle.loads(pickle.dumps(called)), case.run("saved.json"):
        for role, image in done.items():
            image.save("python.nii", force=True)
            assert Path("python.nii").read_bytes() == Path(f"out/a/{role}.nii").read_bytes()
            assert np.array_equal(image[3:5], vs.open("python.nii")[3:5])


def test_a_step_names_its_roles_and_measures_each(study):
    case = vs.Case(ct="ct.nii.gz", pet="ct.nii.gz", labels="labels.nii.gz").normalize(roles=["pet"])
    tables = case.stats(labels="@labels")
    assert list(tables) == ["ct", "pet"]
    assert tables["pet"][-1].std < 2 < tables["ct"][-1].std
    with pytest.raises(vs.ArgumentError, match="ct, pet, labels"):
        case.normalize(roles=["mr"])


def test_a_warning_has_its_code(study):
    with pytest.warns(vs.VoxscopeWarning) as caught:
        np.asarray(vs.open("ct.nii.gz").resample(like=vs.Grid(8, center=(900, 0, 0))))
    assert [warning.message.code for warning in caught] == ["no-overlap"]
    with pytest.warns(vs.VoxscopeWarning) as caught:
        vs.open("labels.nii.gz").resample(size=(2, 1, 1)).save("few.nii")
    assert [warning.message.code for warning in caught] == ["lost-labels"]


def test_each_command_returns_its_json(study):
    def printed(*words):
        return json.loads(command(*words, "--json"))

    assert vs.methods(vs.open("ct.nii.gz"), spacing=3) == printed("methods", "ct.nii.gz", "--spacing", 3)
    assert vs.info("ct.nii.gz", kind="image") == printed("info", "ct.nii.gz", "--kind", "image")
    assert vs.members("ct.nii.gz") == printed("info", "ct.nii.gz", "--members")
    assert [tap.weight for tap in vs.explain(from_=(2, 1, 1), to=(4, 1, 1), at=(1, 0, 0)).taps] == [
        0.75,
        0.25,
    ]
    assert vs.adjoint(from_=5, to=9)
    assert "cpu" in [device.name for device in vs.devices() if device.available]
    vs.snapshot("ct.nii.gz", "python.png", labels=vs.open("labels.nii.gz"))
    command("snapshot", "ct.nii.gz", "command.png", "--labels", "labels.nii.gz")
    assert Path("python.png").read_bytes() == Path("command.png").read_bytes()


def test_an_image_saves_a_series_and_its_pipeline(study):
    scan = vs.open("ct.nii.gz")
    scan.save("series", format="dicom", modality="CT")
    assert np.array_equal(vs.open("series"), scan)
    scan.resample(spacing=3).save_pipeline("p.json")
    assert np.array_equal(scan.run("p.json"), scan.resample(spacing=3))
    with pytest.raises(vs.ArgumentError, match="in memory only"):
        scan.resample(like=scan.resample(spacing=3)).save_pipeline("q.json")


def test_a_batch_reads_a_further_role_as_its_pipeline_states(study):
    case = vs.Case(image=vs.open("ct.nii.gz"), labels=vs.open("labels.nii.gz", kind="image")).resample(
        spacing=0.7
    )
    case.save_pipeline("stated.json")
    vs.batch("stated.json", "cases.csv", "ready")
    blended = np.asarray(vs.open("ready/s0/labels.nii.gz", kind="image"))
    np.testing.assert_array_equal(blended, case["labels"])
    assert (blended % 1).any()


def test_a_role_that_is_matched_by_kind_is_read_as_its_pipeline_states(study):
    case = vs.Case(image=vs.open("ct.nii.gz"), dose=vs.open("labels.nii.gz", kind="image"))
    case.resample(spacing=0.7).save_pipeline("stated.json")
    vs.Image(noise(20, 30, 40), like=case["image"]).save("noise.nii")
    recipe = json.loads(Path("stated.json").read_text())
    recipe["roles"][1]["suv"] = True
    Path("stated.json").write_text(json.dumps(recipe))
    with pytest.raises(vs.Error, match="no DICOM PET"):
        np.asarray(vs.Case(image="ct.nii.gz", other="noise.nii").run("stated.json")["other"])
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        command("run", "stated.json", "ct.nii.gz", "out.nii", "--with=other=noise.nii", "--role=other")
    assert "no DICOM PET" in refusal.value.stderr


def test_a_case_measures_a_role_on_another_grid_and_every_label_map(study):
    pet = vs.open("ct.nii.gz").resample(scale=0.5)
    case = vs.Case(ct="ct.nii.gz", pet=pet, labels="labels.nii.gz")
    assert case.stats(roles="pet")["pet"][0].mean == pytest.approx(np.mean(pet), rel=1e-4)
    once, twice = (len(case.stats(labels=["@labels"] * count)["ct"]) for count in (1, 2))
    assert twice == 2 * once


def test_a_batch_notices_reordered_slices_and_takes_a_tilde(study, monkeypatch):
    monkeypatch.setenv("HOME", str(study))
    Path("stack").mkdir()
    for z in range(3):
        vs.Image(np.uint8(abs(noise(3, 16, 16)[z]))).save(f"stack/{z}.png")
    assert vs.batch("~/prepare.json", ["stack"], "~/ready")[0].status == "done"
    Path("stack/0.png").rename("stack/9.png")
    assert vs.batch("prepare.json", ["stack"], "ready")[0].status == "failed"
