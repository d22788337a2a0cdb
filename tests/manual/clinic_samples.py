"""A radiotherapy case as a clinic exports it: a CT, its structures and a dose."""

import struct
from pathlib import Path

import numpy as np
import SimpleITK as sitk

import voxscope as vs

FRAME_OF_REFERENCE = "0020|0052"


def distances(size, step, centre):
    """Of each voxel of a cube whose first is at the origin, in millimetres."""
    z, y, x = np.indices((size,) * 3) * step
    return np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2)


def save_structures(masks, path):
    header = [
        "NRRD0004\ntype: uchar\ndimension: 4\nspace: left-posterior-superior\nencoding: raw",
        f"sizes: {len(masks)} 48 48 48\nkinds: list domain domain domain",
        "space directions: none (2,0,0) (0,2,0) (0,0,2)\nspace origin: (0,0,0)",
    ]
    for i, (name, (colour, _)) in enumerate(masks.items()):
        fields = {"ID": name, "Name": name, "Color": colour, "Layer": i, "LabelValue": 1}
        header += [f"Segment{i}_{key}:={value}" for key, value in fields.items()]
    layers = np.stack([mask for _, mask in masks.values()], -1).astype(np.uint8)
    drawn = Path("drawn.seg.nrrd")
    drawn.write_bytes("\n".join([*header, "\n"]).encode() + layers.tobytes())
    vs.open(drawn).save(path, format="rtstruct", patient_from="case/ct")
    drawn.unlink()


def save_dose(gray, step, frame, path):
    """In implicit VR, which needs no more than each element's tag."""
    size = len(gray)
    elements = {
        0x00080016: "1.2.840.10008.5.1.4.1.1.481.2",
        0x00080060: "RTDOSE",
        0x0020000E: "2.25.7",
        0x00200032: "0\\0\\0",
        0x00200037: "1\\0\\0\\0\\1\\0",
        0x00200052: frame,
        0x00280008: str(size),
        0x00280010: struct.pack("<H", size),
        0x00280011: struct.pack("<H", size),
        0x00280030: f"{step}\\{step}",
        0x00280100: struct.pack("<H", 16),
        0x30040002: "GY",
        0x3004000C: "\\".join(str(step * z) for z in range(size)),
        0x3004000E: "0.001",
        0x7FE00010: np.round(1000 * gray).astype("<u2").tobytes(),
    }
    with open(path, "wb") as file:
        for tag, given in elements.items():
            value = given.encode() + b"\0" * (len(given) % 2) if isinstance(given, str) else given
            file.write(struct.pack("<HHI", tag >> 16, tag & 0xFFFF, len(value)) + value)


def make_clinic():
    tumour = (56, 44, 48)
    masks = {
        "Body": ("0.2 0.8 0.2", distances(48, 2, (47, 47, 47)) < 42),
        "PTV": ("1 0 0", distances(48, 2, tumour) < 12),
        "Brainstem": ("1 0.8 0", distances(48, 2, (34, 58, 40)) < 8),
    }
    ct = (1040 * masks["Body"][1] + 30 * masks["PTV"][1] - 1000).astype(np.int16)
    Path("case").mkdir()
    vs.Image(ct, spacing=2, direction=np.eye(3), kind="image").save("case/ct", format="dicom")
    save_structures(masks, "case/rs.dcm")
    frame = sitk.ReadImage("case/ct/000001.dcm").GetMetaData(FRAME_OF_REFERENCE).strip("\0 ")
    save_dose(60 / (1 + (distances(32, 3, tumour) / 18) ** 6), 3, frame, "case/dose.dcm")
