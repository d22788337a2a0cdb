"""Commands at one size and at ten times that. The smaller is the contender "usual"."""

import io
from collections.abc import Callable
from pathlib import Path

import nibabel
import numpy as np

from commands import Job
from inputs import Inputs, body
from peers import Work


def tenfold(work_for: Callable[[Inputs, int], Work], usual: int) -> Callable[[Inputs], Job]:
    return lambda files: Job({"voxscope": work_for(files, 10 * usual), "usual": work_for(files, usual)})


def voxels(files: Inputs, slices: int) -> Work:
    scan = files.save(f"{slices}.nii", body((slices, 512, 512)), (0.75, 0.75, 1.5))
    return files.voxscope("resample", scan, "out.nii", "--spacing=1.5", "--force")


def frames(files: Inputs, count: int) -> Work:
    film = files.dicom(f"film{count}.dcm", body((count, 128, 128)), "1.2.3.5", deflated=True)
    return files.voxscope("convert", film, "out.nii", "--force")


def cells(count: int) -> np.ndarray:
    """So many labels, in runs along x, on a grid of the head's size."""
    size = 181 * 217 * 181
    return (np.arange(size) * count // size + 1).astype(np.int32).reshape(181, 217, 181)


def labels(files: Inputs, count: int) -> Work:
    scan = files.save("values.nii", body((181, 217, 181)))
    return files.voxscope("stats", scan, "--labels", files.save(f"labels{count}.nii", cells(count)))


def many_labels(files: Inputs) -> Job:
    def with_numpy() -> None:
        x, owners = (
            np.asarray(nibabel.Nifti1Image.from_filename(files.folder / name).dataobj).ravel("F")
            for name in ("values.nii", "labels90000.nii")
        )
        ordered = x[np.lexsort((x, owners))]
        counts = np.bincount(owners)[1:]
        starts = np.cumsum(counts) - counts
        shares = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
        ranks = [ordered[starts + (share * (counts - 1)).astype(int)] for share in shares]
        means = np.bincount(owners, x)[1:] / counts
        variances = np.bincount(owners, x.astype(float) ** 2)[1:] / counts - means**2
        np.savetxt(io.StringIO(), np.column_stack([counts, means, variances, *ranks]), "%.6g")

    return Job({"voxscope": labels(files, 90_000), "usual": labels(files, 9000), "NumPy": with_numpy})


def rotations(files: Inputs, count: int) -> Work:
    grids = [str(files.turned_grid(degrees)) for degrees in (12, -7)]
    steps = files.pipeline(f"turns{count}.json", [("resample", {"like": grids[i % 2]}) for i in range(count)])
    return files.voxscope("run", steps, files.head, "out.nii", "--force")


def normalizations(files: Inputs, count: int) -> Work:
    steps = files.pipeline(f"scores{count}.json", [("normalize", {})] * count)
    return files.voxscope("run", steps, files.save("small.nii", body((48, 64, 64))), "out.nii", "--force")


def series(files: Inputs, count: int) -> Work:
    """All in one folder, and each named by its first slice."""
    for number in range(count):
        for z, pixels in enumerate(body((4, 32, 32), number)):
            files.dicom(f"all{count}/{number}-{z}.dcm", pixels, f"1.2.4.{number + 1}", z)
    steps = files.pipeline("copy.json", [("convert", {})])
    firsts = [f"all{count}/{number}-0.dcm" for number in range(count)]
    return files.voxscope("batch", steps, *firsts, f"--out-dir=out{count}", "--force")


def four_steps(files: Inputs) -> Job:
    """The contender "usual" runs them one by one."""
    steps: list[tuple[str, dict[str, object]]] = [
        ("kth", {"radius": 1, "percentile": 50}),
        ("resample", {"like": str(files.turned_grid(12))}),
        ("resample", {"like": str(files.turned_grid(-7))}),
        ("normalize", {}),
    ]
    names = [files.head, *(f"step{i}.nii" for i in range(4))]
    alone = [
        files.voxscope("run", files.pipeline(f"step{i}.json", [step]), names[i], names[i + 1], "--force")
        for i, step in enumerate(steps)
    ]
    together = files.voxscope("run", files.pipeline("four.json", steps), files.head, "out.nii", "--force")
    return Job({"voxscope": together, "usual": lambda: [work() for work in alone]})


def atlases(files: Inputs, count: int, shift: int = 0) -> Path:
    """AAL's every fifth slice, so many times over with new labels."""
    one = np.asarray(nibabel.Nifti1Image.from_filename(files.atlas).dataobj, np.int16).T[2::5]
    voxels = np.concatenate([one + 116 * copy * (one > 0) for copy in range(count)], dtype=np.int16)
    return files.save(f"atlases{count}-{shift}.nii", np.roll(voxels, shift, 2), (1, 1, 5))


def scores(files: Inputs, count: int) -> Work:
    return files.voxscope("score", atlases(files, count, 2), atlases(files, count))


def shapes(files: Inputs, count: int) -> Work:
    return files.voxscope(
        "resample", atlases(files, count), "out.nii", "--spacing=1", "--method=shape", "--force"
    )


def little_memory(files: Inputs) -> Job:
    steps: list[tuple[str, dict[str, object]]] = [
        ("resample", {"spacing": 1.2}),
        ("align", {"rotate": [9, -6, 12], "method": "bspline"}),
        ("variance", {"radius": 2}),
    ]
    scan = files.save("41MB.nii", body((200, 320, 320)))
    words = "run", files.pipeline("three.json", steps), scan, "out.nii", "--force"
    return Job({"voxscope": files.voxscope(*words, "--memory=128M"), "usual": files.voxscope(*words)})


JOBS: dict[str, Callable[[Inputs], Job]] = {
    "growth/voxels": tenfold(voxels, 60),
    "growth/frames": tenfold(frames, 200),
    "growth/labels": many_labels,
    "growth/rotations": tenfold(rotations, 1),
    "growth/normalize": tenfold(normalizations, 10),
    "growth/series": tenfold(series, 40),
    "growth/score": tenfold(scores, 1),
    "growth/shape": tenfold(shapes, 1),
    "growth/memory": little_memory,
    "growth/pipeline": four_steps,
}
