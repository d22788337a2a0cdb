"""The files that the manual's examples name, made from the head phantom."""

import json
import shutil
from pathlib import Path

import numpy as np
import SimpleITK as sitk
import torch
from clinic_samples import make_clinic

import voxscope as vs


def save(image, *names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        image.save(name)


def make_scans():
    scan, labels = vs.pattern(size=40), vs.pattern(size=40, type="phantom-labels")
    ct = scan.rescale(from_=(0, 1000), to=(-1000, 1000), dtype="int16")
    save(vs.pattern(), "t1.nii.gz")
    save(ct, "ct.nii.gz")
    save(
        scan, "scan.nii.gz", "mni.nii.gz", "ch2.nii.gz", "angio.nii.gz", "scans/a.nii.gz", "subject/t1.nii.gz"
    )
    save(labels, "labels.nii.gz", "organs.nii.gz", "aal.nii.gz", "masks/ct_labels.nii.gz")
    save(vs.pattern(type="phantom-labels"), "atlas.nii.gz")
    save(vs.pattern().threshold(above=400), "brain_mask.nii.gz")
    save(labels.select(values=[1, 2]), "mask.nii.gz", "mask.npy", "liver_mask.nii.gz", "lesions.nii.gz")
    save(labels, "truth/a.nii.gz", "truth/b.nii.gz", "predicted/a.nii.gz")
    save(labels.align(rotate=(0, 0, 4)).resample(like=labels), "predicted/b.nii.gz", "prediction.nii.gz")
    probability = scan.rescale(to=(0.1, 0.9))
    save(probability, "truth.nii.gz", "predicted.nii.gz", "grad.nii.gz", "p.npy", "q.npy")
    Path("dicom").mkdir()
    ct.save("dicom/ct", format="dicom", modality="CT")
    shutil.copytree("dicom/ct", "dicom_folder")
    shutil.copy(sorted(Path("dicom/ct").iterdir())[20], "slice.dcm")

    several = np.random.default_rng(1).random((4, *scan.shape), np.float32)
    grid = {"spacing": scan.spacing, "origin": scan.origin, "direction": scan.direction}
    save(vs.Image(several, axes="czyx", **grid), "logits.nii.gz")
    save(vs.Image(several, axes="tzyx", **grid), "fmri.nii.gz")
    np.save("logits.npy", several)

    field = sitk.GetImageFromArray(np.full((*scan.shape, 3), 0.5), isVector=True)
    field.CopyInformation(scan.to_sitk())
    for name in ("1Warp.nii.gz", "reg_1Warp.nii.gz", "reg_1InverseWarp.nii.gz"):
        sitk.WriteImage(field, name)
    for name in ("0GenericAffine.mat", "reg_0GenericAffine.mat"):
        sitk.WriteTransform(sitk.Euler3DTransform((0, 0, 0), 0.05, 0, 0.1), name)


def make_arrays():
    picture = vs.pattern(type="zone-plate", size=(96, 64), end=255, dtype="uint8")
    save(picture, "photo.png", "noisy.png")
    save(picture.pool(size=(48, 32), dtype="uint8"), "thumbnail.png")
    np.save("photo.npy", np.stack([np.asarray(picture)] * 3, axis=-1))
    np.save("map.npy", np.asarray(picture, np.float32))

    x = torch.from_numpy(np.asarray(vs.pattern(size=24), np.float32))[None, None]
    right = torch.nn.functional.interpolate(x, scale_factor=2, mode="trilinear")
    theirs = torch.nn.functional.interpolate(x, scale_factor=2, mode="trilinear", align_corners=True)
    wrong = right.clone()
    wrong[:, :, 17] = 0
    for name, tensor in {"input": x, "cpu": right, "npu": wrong, "theirs": theirs.half()}.items():
        np.save(name, tensor[0, 0].numpy())
    np.save("x.npy", torch.cat([x, x + 1, x * 2]).numpy())
    for name, tensor in {"x.pt": x, "cpu.pt": right, "npu.pt": theirs}.items():
        torch.save(tensor, name)
    for folder, output in {"cpu_dump": right, "npu_dump": wrong}.items():
        Path(folder).mkdir()
        torch.save(x, f"{folder}/0_input.pt")
        torch.save(output, f"{folder}/1_up.pt")


def make_documents():
    import zarr

    zarr.save_array("volume.zarr", np.asarray(vs.pattern(size=40)))
    vs.open("ct.nii.gz").resample(spacing=8).save_pipeline("prepare.json")
    Path("cases.csv").write_text(
        "id,image,labels\ns1,ct.nii.gz,labels.nii.gz\ns2,scan.nii.gz,labels.nii.gz\n"
    )
    step = {
        "title": "A",
        "text": "B",
        "state": {"view": "row", "values": [0, 9], "to": 4, "methods": ["linear"]},
    }
    Path("mine.json").write_text(
        json.dumps({"format": "voxscope-lesson", "version": 2, "title": "C", "steps": [step]})
    )


def make_all():
    make_scans()
    make_arrays()
    make_documents()
    make_clinic()
