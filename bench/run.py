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

import commands
import growth
import in_python
import networks
import peers
import report
from cases import CASES, Case
from inputs import Inputs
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
JOBS = commands.JOBS | growth.JOBS
PYTHON_JOBS = in_python.JOBS | networks.JOBS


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


def floor_ms(files: Inputs, output: Path) -> float:
    """Starting the program, and putting as many bytes safely on the disk as it wrote."""
    zeros = bytes(output.stat().st_size)

    def write() -> None:
        with tempfile.TemporaryFile(dir=files.folder) as file:
            file.write(zeros)
            file.flush()
            os.fsync(file.fileno())

    return best_ms(files.voxscope("--version")) + best_ms(write)


def command_job(name: str, files: Inputs) -> Result:
    result = Result(name, CASES[name])
    job = JOBS[name](files)
    result.ms = {contender: best_ms(work) for contender, work in job.contenders.items()}
    print(name, {contender: report.rounded(ms) for contender, ms in result.ms.items()}, file=sys.stderr)
    if not job.extension:
        return result
    if job.extension.startswith("."):
        result.ms["floor"] = floor_ms(files, files.folder / f"voxscope{job.extension}")
    if job.as_the_peers:
        job.as_the_peers()
    inner = (slice(job.margin, -job.margin or None),) * 3
    results = {
        contender: peers.as_array(sitk.ReadImage(files.folder / f"{contender}{job.extension}"))[inner]
        for contender in job.contenders
    }
    for file in files.folder.glob(f"*{job.extension}"):
        if file.name.split(".")[0] in results:
            file.unlink()
    ours = results.pop("voxscope")
    for peer, theirs in results.items():
        check_agreement(result, peer, ours, theirs)
    return result


def first_run(work: peers.Work) -> tuple[np.ndarray, float, float]:
    """Its result, its milliseconds, and the most megabytes that it held beside its input and its result."""

    def megabytes(field: str) -> float:
        return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) / 1024

    Path("/proc/self/clear_refs").write_text("5")
    before, start = megabytes("VmRSS:"), timeit.default_timer()
    made = work()
    ms, peak = 1000 * (timeit.default_timer() - start), megabytes("VmHWM:") - before
    return (array := peers.as_array(made)), ms, max(0, peak - array.nbytes / 2**20)


def python_job(name: str) -> Result:
    result, arrays = Result(name, CASES[name]), {}
    for contender, work in PYTHON_JOBS[name]().items():
        arrays[contender], ms, peak = first_run(work)
        result.ms[contender] = ms if ms > 5000 else best_ms(work)
        if name.startswith("training/"):
            result.peak_mb[contender] = peak
    for peer, _ in result.peers:
        check_agreement(result, peer, arrays["voxscope"], arrays[peer])
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="picks cases, such as 'pool|local/' or 'window'"
    )
    parser.add_argument(
        "--docs",
        action="store_true",
        help="write the figures into the manual and the README, for each group that is whole",
    )
    parser.add_argument(
        "--also", default="AVX2", metavar="SET", help="an instruction set to time besides the best"
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    pattern = arguments.pattern
    if arguments.docs and not Inputs.head.exists():
        sys.exit(f"--docs needs {Inputs.head}: install Debian's mricron-data")
    peers.use_threads(len(os.sched_getaffinity(0)))
    results: list[Result] = []
    context: dict[str, str] = {}
    for name in case_names(KERNELS, pattern):
        print(name, file=sys.stderr)
        result, context = run_case(name, arguments.also)
        results.append(result)
    with tempfile.TemporaryDirectory() as folder:
        files = Inputs(Path(folder), PROGRAMS / "voxscope")
        for name in filter(re.compile(pattern).search, JOBS):
            if not Inputs.head.exists():
                print(f"Leaving out whole commands: install mricron-data for {Inputs.head}", file=sys.stderr)
                break
            results.append(command_job(name, files))
    results += [python_job(name) for name in PYTHON_JOBS if re.search(pattern, name)]
    if not pattern or "window" in pattern:
        output = benchmark(WINDOW, ".")
        results += [result_in(output, name) for name in case_names(WINDOW, ".")]
    if not results:
        sys.exit(f"No case matches '{pattern}'. There are: {', '.join(CASES)}")
    report.show(results, context)
    report.draw_chart(
        results, report.CHART if arguments.docs and not pattern else PROGRAMS.parent / report.CHART.name
    )
    if arguments.docs:
        report.write_docs(results, context)


if __name__ == "__main__":
    main()
