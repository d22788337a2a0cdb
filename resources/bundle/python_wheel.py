"""Turns a gathered folder into a wheel."""

import shutil
import sys
from pathlib import Path

import elf
from gather import GLIBC

TAG = f"cp312-abi3-manylinux_{GLIBC[0]}_{GLIBC[1]}_x86_64"
HERE = Path(__file__).parent


def isolate(folder: Path) -> None:
    """Another package may have loaded another version of any library, and may load one later.

    So each of ours gets a name of its own. So does each symbol of the C++ runtime, because the loader merges
    some of those across a whole process, whichever libraries they are in.
    """
    binaries = elf.binaries_in(folder)
    runtime = elf.symbols_of(folder / "lib/libstdc++.so.6", defined=True)
    # Its symbols also name its versions, which the loader looks up by their hashes.
    symbols = {name: f"voxscope.{name}" for name in runtime if not name.startswith(("GLIBCXX_", "CXXABI_"))}
    needed = {name for binary in binaries for name in elf.needed_by(binary)}
    names = {name: name.replace(".so", "-voxscope.so") for name in needed if (folder / "lib" / name).exists()}
    for binary in binaries:
        if binary.name == "libstdc++.so.6" or "libstdc++.so.6" in elf.needed_by(binary):
            elf.rename_symbols(binary, symbols)
        elf.run("patchelf", *(word for pair in names.items() for word in ("--replace-needed", *pair)), binary)
        if binary.name in names:
            elf.run("patchelf", "--set-soname", names[binary.name], binary)
            binary.rename(binary.with_name(names[binary.name]))


def pack(folder: Path, version: str, destination: Path) -> Path:
    """The package is the whole installation, with the module's scripts at its top."""
    root = folder.with_name("wheel")
    info = root / f"voxscope-{version}.dist-info"
    info.mkdir(parents=True)
    (python,) = folder.glob("lib/python*")
    for script in (python / "site-packages/voxscope").iterdir():
        if not script.is_symlink():
            script.rename(folder / script.name)
    shutil.rmtree(python)
    licences = (folder / "share/licenses").rename(info / "licenses")
    (folder / "share").rmdir()
    for name in ("LICENSE", "THIRD_PARTY.md"):
        shutil.copy(HERE.parents[1] / name, licences)
    isolate(folder)
    folder.rename(root / "voxscope")

    shutil.copy(HERE / "voxscope_command.py", root)
    (info / "entry_points.txt").write_text("[console_scripts]\nvoxscope = voxscope_command:main\n")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: voxscope\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    )
    (info / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: voxscope\nVersion: {version}\n"
        "Summary: Resample scans without moving anatomy or blending labels\n"
        "License: MIT\nRequires-Python: >=3.12\nRequires-Dist: numpy\n"
    )
    elf.run(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", destination)
    return destination / f"voxscope-{version}-{TAG}.whl"
