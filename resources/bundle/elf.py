"""Reads and edits programs and shared libraries, with binutils and patchelf."""

import re
import subprocess
import tempfile
from pathlib import Path


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def binaries_in(folder: Path) -> list[Path]:
    def is_binary(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return sorted(
        path for path in folder.rglob("*") if path.is_file() and not path.is_symlink() and is_binary(path)
    )


def needed_by(binary: Path) -> list[str]:
    return run("patchelf", "--print-needed", binary).split()


def symbols_of(binary: Path, *, defined: bool) -> set[str]:
    which = "--defined-only" if defined else "--undefined-only"
    return set(run("nm", "--dynamic", which, "--just-symbols", "--without-symbol-versions", binary).split())


def newest_glibc_of(binary: Path) -> tuple[int, int]:
    versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", run("readelf", "--version-info", binary))
    return max(((int(major), int(minor)) for major, minor in versions), default=(0, 0))


def rename_symbols(binary: Path, names: dict[str, str]) -> None:
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{old} {new}\n" for old, new in names.items())
        table.flush()
        run("patchelf", "--rename-dynamic-symbols", table.name, binary)


def unlink_library(binary: Path, library: Path) -> None:
    """A call into the library then ends the program."""
    called = symbols_of(binary, defined=False) & symbols_of(library, defined=True)
    rename_symbols(binary, dict.fromkeys(called, "abort"))
    run("patchelf", "--remove-needed", library.name, binary)


def move_prefix(binary: Path, prefix: Path) -> None:
    """conda writes its folder into libraries that read fonts, keyboard layouts and the like. They get the system's."""

    def moved(found: re.Match[bytes]) -> bytes:
        in_root = re.sub(old + rb"(?=/(etc|var)\b)", b"", found[0])
        return re.sub(old, b"/usr", in_root).ljust(len(found[0]), b"\0")

    old = re.escape(bytes(prefix))
    binary.write_bytes(re.sub(old + rb"[^\0]*", moved, binary.read_bytes()))
