import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import noise

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(study, page):
    """Those whose libraries this environment lacks are run by the other one."""
    if importlib.util.find_spec("zarr"):
        importlib.import_module("zarr").save_array("volume.zarr", noise(30, 40, 50, dtype=np.int16))
    blocks = re.findall(r"(?<!not run -->\n)```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    missing = [name for name in ("torch", "zarr", "nibabel") if not importlib.util.find_spec(name)]
    usable = [block for block in blocks if not any(name in block for name in missing)]
    assert usable
    subprocess.run([sys.executable, "-c", "\n".join(usable)], check=True, timeout=300)
