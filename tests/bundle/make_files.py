"""Writes one image in every format into the current folder, without Voxscope, and what each holds in expected.npz."""

import bz2
import json
import struct
from pathlib import Path

import cv2
import gdcm
import numpy as np
import SimpleITK as sitk
import torch

z, y, x = np.indices((12, 32, 48))
volume = (1000 + 500 * np.sin(x / 5) * np.cos(y / 7) + 20 * z).astype(np.int16)
picture = (volume[0] // 8).astype(np.uint8)
scan = sitk.GetImageFromArray(volume)
expected = {}


def holds(voxels, name):
    expected[name] = voxels
    return name


for extension in ("nii", "nii.gz", "hdr", "nrrd", "mha", "mhd", "tif"):
    sitk.WriteImage(scan, holds(volume, f"scan.{extension}"), useCompression=extension != "hdr")
header = b"NRRD0004\ntype: short\ndimension: 3\nsizes: 48 32 12\nendian: little\nencoding: bzip2\n\n"
Path(holds(volume, "bzip2.nrrd")).write_bytes(header + bz2.compress(volume.tobytes()))
header = struct.pack(">7i", 1, 48, 32, 12, 1, 4, 0).ljust(284, b"\0")
Path(holds(volume, "scan.mgh")).write_bytes(header + volume.astype(">i2").tobytes())

np.save(holds(volume, "scan.npy"), volume)
np.savez_compressed(holds(volume, "scan.npz"), volume)
torch.save(torch.from_numpy(volume), holds(volume, "scan.pt"))
header = json.dumps(
    {"x": {"dtype": "I16", "shape": volume.shape, "data_offsets": [0, volume.nbytes]}}
).encode()
Path(holds(volume, "scan.safetensors")).write_bytes(
    struct.pack("<Q", len(header)) + header + volume.tobytes()
)

for name in ("picture.png", "picture.bmp", "picture.jpg", "picture.tif"):
    cv2.imwrite(name, picture)
    holds(cv2.imread(name, cv2.IMREAD_UNCHANGED), name)

Path("plain").mkdir()
sitk.WriteImage(scan[:, :, :1], holds(volume[0], "plain/slice.dcm"))
for syntax in ("JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless", "RLELossless"):
    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName("plain/slice.dcm")
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
    change.SetInput(reader.GetImage())
    assert change.Change()
    Path(syntax).mkdir()
    writer.SetFileName(holds(volume[0], f"{syntax}/slice.dcm"))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()

for extension in ("tfm", "mat", "h5"):
    sitk.WriteTransform(sitk.TranslationTransform(3, (2, 0, 0)), f"shift.{extension}")
np.savez("expected.npz", **expected)
