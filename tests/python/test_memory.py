"""What the command line holds at once. It is here since a sanitizer's allocator would hold more."""

import os

import numpy as np
from conftest import PROGRAM, noise, script


def test_two_dumps_are_compared_a_few_pairs_at_a_time(tmp_path):
    np.save(tmp_path / "one.npy", noise(16, 32, 32, 32))
    for side in ("result", "reference"):
        (tmp_path / side).mkdir()
        for number in range(150):
            os.link(tmp_path / "one.npy", tmp_path / side / f"{number}.npy")
    # From a small process, since a child's peak starts at its parent's size.
    words = [str(PROGRAM), "compare", "result", "reference", "--threads=2"]
    measure = script(
        "import resource, subprocess\n"
        f"subprocess.run({words}, check=True, capture_output=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)",
        cwd=tmp_path,
    )
    assert int(measure.communicate()[0]) < 100, "the dumps take 600 MB"
