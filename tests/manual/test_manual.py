"""Follows each page as a reader would, in a folder of its own.

A block that names a file after its language is saved as that file. In a `console` block, what follows a command must be
its output, with `...` for any text. A comment above a block says why it is not run here.
"""

import contextlib
import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import python_reference
import samples

import voxscope as vs

ROOT = Path(__file__).parents[2]
BUILD = Path(vs.__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = ROOT / "docs/reference/commands.md"
BLOCK = re.compile(r"(-->\n)?^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)"
# Exit code 1 is a finding and no failure. The emulator stands in for an NPU, and a screenshot for a person.
SHELL = f"""set -e
voxscope() {{ "{BUILD}/bin/voxscope" "${{@/#ascend/emulator}}" || [[ $? == 1 && $1 == compare ]]; }}
voxscope-gui() {{ xvfb-run -a -s '-screen 0 1366x768x24' "{BUILD}/bin/voxscope-gui" "$@" --screenshot "$(mktemp -up .).png"; }}
./dev() {{ "{ROOT}/dev" help | grep -qE "^  $1( |$)"; }}
"""


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    with contextlib.chdir(folder):
        samples.make_all()
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("SLURM_ARRAY_TASK_ID", "1")
    return tmp_path


def shell(script, errors=subprocess.STDOUT):
    ended = subprocess.run(
        ["bash", "-c", SHELL + script], stdout=subprocess.PIPE, stderr=errors, text=True, check=False
    )
    assert ended.returncode == 0, script + ended.stdout + (ended.stderr or "")
    return ended.stdout


def check_output(shown, printed):
    """Processors round differently, so numbers need only be close."""
    parts = re.split(NUMBER, re.sub(" +", " ", shown).strip())
    words = [".*".join(map(re.escape, re.split(r"\s?\.\.\.\s?", part))) for part in parts[::2]]
    found = re.fullmatch(NUMBER.join(words), re.sub(" +", " ", printed).strip(), re.DOTALL)
    assert found, printed
    for expected, got in zip(parts[1::2], found.groups(), strict=True):
        assert math.isclose(float(expected), float(got), rel_tol=2e-3, abs_tol=1e-5), printed


def follow_console(text):
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    outputs = shell("\necho @@@\n".join(command for command, _ in steps)).split("@@@\n")
    for (_, shown), printed in zip(steps, outputs, strict=True):
        check_output(shown, printed)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != COMMANDS], ids=lambda page: str(page.relative_to(ROOT))
)
def test_a_page_can_be_followed(page, here, sample_folder):
    # The tutorial starts from nothing.
    if page.parent.name != "start":
        shutil.copytree(sample_folder, here, dirs_exist_ok=True)
        os.symlink(BUILD, "build")
        os.symlink(ROOT / "ops", "ops")
    names = {"__name__": "manual"}
    for is_skipped, language, file, text in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(text)
        elif language == "sh" and not is_skipped:
            shell(text)
        elif language == "console" and not is_skipped:
            follow_console(text)
        elif language == "python" and not is_skipped:
            exec(compile(text, page.name, "exec"), names)  # noqa: S102


def examples():
    page = COMMANDS.read_text()
    shared = page.split("\n### ")[0]
    for section in page.split("\n### ")[1:]:
        own = section.partition("With `--json`:")[2]
        keys = own + shared * (not own or "the report" in own)
        for line in re.findall(r"^(voxscope .*?)  #", section, re.MULTILINE):
            yield pytest.param(line, set(re.findall(r"`(\w+)`", keys)), id=line)


@pytest.mark.parametrize(("line", "listed"), list(examples()))
def test_an_example_of_the_reference_runs_and_gives_only_listed_keys(line, listed, here, sample_folder):
    shutil.copytree(sample_folder, here, dirs_exist_ok=True)
    has_json = "--json" in shell(f"voxscope {line.split()[1]} --help")
    printed = shell(line + " --json" * (has_json and "--json" not in line), subprocess.PIPE)
    if has_json:
        reply = json.loads(printed)
        keys = {re.sub(r"^p\d+$", "p50", key) for key in (reply[0] if isinstance(reply, list) else reply)}
        assert keys and keys <= listed


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles], path


def test_the_page_on_python_matches_the_module():
    assert python_reference.PAGE.read_text() == python_reference.page(), "run ./dev docs"
