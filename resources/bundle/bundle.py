"""Makes the archive and the wheel of a build, in its folder `dist`. Use it through `./dev bundle` and `./dev install`."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import elf
import python_wheel
from gather import gather

PROGRAMS = ["command", "window", "page", "emulator", "manual", "development"]


def install(build: Path, folder: Path) -> None:
    """An earlier installation is replaced only once the new one is whole."""
    if folder.exists() and not (folder / "bin/voxscope").exists():
        sys.exit(f"{folder} is there already, and is not Voxscope; move it away")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        gather(build, PROGRAMS, Path(scratch, "new"))
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(folder)


def make_archive(build: Path, version: str, scratch: Path) -> Path:
    name = f"voxscope-{version}"
    gather(build, PROGRAMS, scratch / name)
    archive = build / f"dist/{name}-linux-x86_64.tar.xz"
    anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--sort=name"]
    elf.run("tar", "--create", *anonymous, "-I", "xz -3 --threads=0", "-f", archive, "-C", scratch, name)
    return archive


def make_wheel(build: Path, version: str, scratch: Path) -> Path:
    gather(build, ["command", "python"], scratch / "package")
    return python_wheel.pack(scratch / "package", version, build / "dist")


def make_both(build: Path) -> None:
    version = elf.run(build / "bin/voxscope", "--version").split()[1]
    shutil.rmtree(build / "dist", ignore_errors=True)
    (build / "dist").mkdir()
    for make, most_megabytes in ((make_wheel, 25), (make_archive, 150)):
        with tempfile.TemporaryDirectory(dir=build) as scratch:
            file = make(build, version, Path(scratch))
        megabytes = file.stat().st_size / 1e6
        print(f"{file}: {megabytes:.1f} MB")
        if megabytes > most_megabytes:
            sys.exit(f"that is over {most_megabytes} MB; look for a library that is linked without need")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--folder", type=Path, help="put what the archive would hold here instead")
    given = parser.parse_args()
    install(given.build, given.folder) if given.folder else make_both(given.build)
