"""Times Voxscope beside its peers and the memory limit, and checks that their results agree."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
import torch

import in_python
import peers
import registration
import report
from cases import CASES, Case
from report import Result

PROGRAMS = report.ROOT / "build" / "bin"
KERNELS = [str(PROGRAMS / "voxscope-bench")]
DISPLAY = [
    "env",
    "QT_QPA_PLATFORM=xcb",
    "xvfb-run",
    "--auto-servernum",
    "--server-args=-screen 0 1600x1000x24",
]
WINDOW = [*DISPLAY, str(PROGRAMS / "voxscope-bench-window")]
HEAD = Path("/usr/share/mricron/templates/ch2.nii.gz")


def best_ms(work: peers.Work) -> float:
    """The rule is that of `best_seconds` in cases.cpp."""
    seconds: list[float] = []
    while len(seconds) < 2 or (len(seconds) < 30 and sum(seconds) < 0.7):
        seconds.append(timeit.timeit(work, number=1))
    return 1000 * min(seconds)


def output_of(command: list[str], **settings: str) -> str:
    return subprocess.run(
        command, env=os.environ | settings, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def benchmark(program: list[str], pattern: str, **settings: str) -> Any:
    return json.loads(
        output_of([*program, f"--benchmark_filter={pattern}", "--benchmark_format=json"], **settings)
    )


def case_names(program: list[str], pattern: str) -> list[str]:
    listed = output_of([*program, "--benchmark_list_tests"])
    return [
        name
        for name in re.findall(r"^(.*)/voxscope(?:/|$)", listed, re.MULTILINE)
        if re.search(pattern, name)
    ]


def result_in(output: Any, name: str) -> Result:
    result = Result(name, CASES.get(name, Case(name)))
    for run in output["benchmarks"]:
        if not run["name"].startswith(f"{name}/"):
            continue
        if failure := run.get("error_message") or run.get("skip_message"):
            sys.exit(f"{run['name']}: {failure}")
        contender = run["name"].removeprefix(f"{name}/").split("/")[0]
        result.ms[contender] = run["real_time"]
        result.peak_mb[contender] = run.get("peak_mb", 0)
    return result


def check_agreement(result: Result, peer: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    case = result.case
    rounding = 1 if ours.dtype.kind in "iu" else 0
    allowed = 0 if case.exact else max(rounding, case.tolerance * float(np.abs(ours).max()))
    gaps = np.abs(np.subtract(ours, theirs.reshape(ours.shape), dtype=np.float32))
    if (share := 1 - np.count_nonzero(gaps <= allowed) / ours.size) > case.ties:
        sys.exit(f"{result.name}: {peer} differs in {share:.2e} of the values, by up to {gaps.max():g}")


def run_case(name: str, also: str) -> tuple[Result, dict[str, str]]:
    """Our program leaves the input and its results in a folder, so that every peer gets the same values."""
    with tempfile.TemporaryDirectory() as folder:
        output = benchmark(KERNELS, f"^{name}/", VOXSCOPE_BENCH_RESULTS=folder)
        result = result_in(output, name)
        arrays = {file.stem: np.load(file) for file in Path(folder).iterdir()}
    if arrays:
        given, ours = arrays.pop("input"), arrays.pop("voxscope")
        for peer, theirs in arrays.items():
            check_agreement(result, peer, ours, theirs)
        for peer, set_up in result.case.peers.items():
            work = set_up(given, ours)
            check_agreement(result, peer, ours, peers.as_array(work()))
            result.ms[peer] = best_ms(work)
    if also in output["context"]["instruction_sets"].split()[1:]:
        again = benchmark(KERNELS, f"^{name}/voxscope", VOXSCOPE_BENCH_VECTORS=also)
        result.other_vectors[also] = result_in(again, name).ours
    return result, output["context"]


def file_to_file() -> Result:
    """Our time includes starting the program. SimpleITK's does not include starting Python."""
    result = Result("file/resample", CASES["file/resample"])
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.nii.gz"), Path(folder, "theirs.nii.gz")
        command = [
            str(PROGRAMS / "voxscope"),
            "resample",
            str(HEAD),
            str(ours),
            "--spacing=0.5",
            "--dtype=same",
        ]

        def with_voxscope() -> None:
            ours.unlink(missing_ok=True)
            subprocess.run(command, check=True, capture_output=True)

        def with_simple_itk() -> None:
            image = sitk.ReadImage(HEAD)
            doubled = tuple(2 * extent for extent in image.GetSize())
            sitk.WriteImage(peers.resized(image, doubled, sitk.sitkLinear), theirs)

        result.ms = {"voxscope": best_ms(with_voxscope), "SimpleITK": best_ms(with_simple_itk)}
        check_agreement(
            result, "SimpleITK", *(peers.as_array(sitk.ReadImage(file)) for file in (ours, theirs))
        )
        result.remark = f"{ours.stat().st_size / 1e6:.1f} MB against {theirs.stat().st_size / 1e6:.1f}"
    return result


def file_job(name: str) -> Result:
    """As for `file_to_file`. The results agree away from the edges, which ITK's spline mirrors."""
    result = Result(name, CASES[name])
    with tempfile.TemporaryDirectory() as folder:
        contenders = registration.JOBS[name](Path(folder), PROGRAMS / "voxscope", HEAD)
        result.ms = {contender: best_ms(work) for contender, work in contenders.items()}
        results = {
            contender: peers.as_array(sitk.ReadImage(Path(folder, f"{contender}.nii")))[(slice(30, -30),) * 3]
            for contender in contenders
        }
    ours = results.pop("voxscope")
    for peer, theirs in results.items():
        check_agreement(result, peer, ours, theirs)
    return result


def small_scans() -> Result:
    """As for `file_to_file`."""
    result = Result("file/batch", CASES["file/batch"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        head = sitk.Cast(peers.resized(sitk.ReadImage(HEAD), (96, 96, 64), sitk.sitkLinear), sitk.sitkInt16)
        head.SetSpacing((1.5, 1.5, 3))
        scans = [folder / f"{number}.nii.gz" for number in range(100)]
        for number, scan in enumerate(scans):
            sitk.WriteImage(head * 7 + number, scan)
        steps = [{"filter": "resample", "parameters": {"spacing": 1.5, "dtype": "same"}}]
        (folder / "p.json").write_text(
            json.dumps({"format": "voxscope-pipeline", "version": 1, "steps": steps})
        )
        (folder / "theirs").mkdir()

        def with_simple_itk() -> None:
            for scan in scans:
                image = peers.resized(sitk.ReadImage(scan), (96, 96, 128), sitk.sitkLinear)
                sitk.WriteImage(image, folder / "theirs" / scan.name)

        ours = registration.command(
            folder, PROGRAMS / "voxscope", "batch", "p.json", *scans, "--out-dir=ours", "--force"
        )
        result.ms = {"voxscope": best_ms(ours), "SimpleITK": best_ms(with_simple_itk)}
        last = (peers.as_array(sitk.ReadImage(folder / side / scans[-1].name)) for side in ("ours", "theirs"))
        check_agreement(result, "SimpleITK", *last)
    return result


def dumps() -> Result:
    """As for `file_to_file`. Both sides fail unless every pair matches."""
    result = Result("file/dumps", CASES["file/dumps"])
    with tempfile.TemporaryDirectory() as name:
        ours, theirs = Path(name, "result"), Path(name, "reference")
        ours.mkdir()
        theirs.mkdir()
        generator = torch.Generator().manual_seed(0)
        for number in range(500):
            tensor = torch.randn(1, 16, 32, 32, 32, generator=generator)
            torch.save(tensor, theirs / f"{number}.pt")
            torch.save(tensor * (1 + 2e-7 * torch.randn(32, generator=generator)), ours / f"{number}.pt")

        def with_pytorch() -> None:
            for file in ours.iterdir():
                torch.testing.assert_close(torch.load(file), torch.load(theirs / file.name))

        command = registration.command(Path(name), PROGRAMS / "voxscope", "compare", ours, theirs)
        result.ms = {"voxscope": best_ms(command), "PyTorch": best_ms(with_pytorch)}
    return result


def python_job(name: str) -> Result:
    result = Result(name, CASES[name])
    contenders = in_python.JOBS[name]()
    result.ms = {contender: best_ms(work) for contender, work in contenders.items()}
    ours = peers.as_array(contenders.pop("voxscope")())
    for peer, work in contenders.items():
        check_agreement(result, peer, ours, peers.as_array(work()))
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "pattern", nargs="?", default="", help="picks cases, such as 'pool|local/' or 'window'"
    )
    choice.add_argument(
        "--docs", action="store_true", help="write the figures into the manual and the README"
    )
    parser.add_argument(
        "--also", default="AVX2", metavar="SET", help="an instruction set to time besides the best"
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    pattern = arguments.pattern
    if arguments.docs and not HEAD.exists():
        sys.exit(f"--docs needs every case, and so {HEAD}: install Debian's mricron-data")
    peers.use_threads(len(os.sched_getaffinity(0)))
    results: list[Result] = []
    context: dict[str, str] = {}
    for name in case_names(KERNELS, pattern):
        print(name, file=sys.stderr)
        result, context = run_case(name, arguments.also)
        results.append(result)
    if re.search(pattern, "file/resample"):
        if HEAD.exists():
            results.append(file_to_file())
        else:
            print(f"Leaving out the cases on {HEAD.parent}: install Debian's mricron-data", file=sys.stderr)
    if HEAD.exists():
        results += [file_job(name) for name in registration.JOBS if re.search(pattern, name)]
    if HEAD.exists() and re.search(pattern, "file/batch"):
        results.append(small_scans())
    if re.search(pattern, "file/dumps"):
        results.append(dumps())
    results += [python_job(name) for name in in_python.JOBS if re.search(pattern, name)]
    if not pattern or "window" in pattern:
        output = benchmark(WINDOW, ".")
        results += [result_in(output, name) for name in case_names(WINDOW, pattern)]
    if not results:
        sys.exit(f"No case matches '{pattern}'. There are: {', '.join(CASES)}")
    report.show(results, context)
    report.draw_chart(results, report.CHART if arguments.docs else PROGRAMS.parent / report.CHART.name)
    if arguments.docs:
        report.write_docs(results, context)


if __name__ == "__main__":
    main()
