"""Puts parts of a build in one folder with every library that they need, so that it runs wherever it is moved."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import elf

ENVIRONMENT = Path(sys.prefix)
GLIBC = (2, 28)
# glibc, and what belongs to the graphics driver.
FROM_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|util|resolv|GL|GLX|EGL))\.so\.\d")
# Large libraries that are linked only for features which Voxscope never reaches.
LEFT_OUT = {
    "libhdf5.": ("libcurl.",),  # reading from a URL
    "libopencv_core.": ("liblapack.", "libcblas."),  # factorising and multiplying matrices
}
QT_PLUGINS = [
    "platforms/libqxcb.so",
    "platforms/libqwayland.so",
    "platforms/libqoffscreen.so",
    "xcbglintegrations/*.so",
    "wayland-shell-integration/libxdg-shell.so",
    "wayland-decoration-client/*.so",
    "wayland-graphics-integration-client/libqt-plugin-wayland-egl.so",
    "platforminputcontexts/*.so",
    "platformthemes/libqxdgdesktopportal.so",
    "imageformats/libqsvg.so",
]
# Their code is compiled into ours.
HEADERS_ONLY = {"cli11", "eigen", "indicators", "nlohmann_json", "nanobind"}


class Gathering:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.taken: set[str] = set()

    def take(self, name: str, place: str = "") -> Path:
        """Copies a file of the environment."""
        copy = self.folder / (place or name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ENVIRONMENT / name, copy)
        self.taken.add(str((ENVIRONMENT / name).resolve().relative_to(ENVIRONMENT)))
        return copy

    def take_qt_files(self) -> None:
        for pattern in QT_PLUGINS:
            for plugin in ENVIRONMENT.glob(f"lib/qt6/plugins/{pattern}"):
                self.take(str(plugin.relative_to(ENVIRONMENT)))
        self.take("fonts/DejaVuSans.ttf", "share/fonts/DejaVuSans.ttf")
        (self.folder / "bin/qt.conf").write_text("[Paths]\nPlugins = ../lib/qt6/plugins\n")

    def prepare(self, binary: Path) -> set[str]:
        """Returns the libraries that must come with it."""
        # Editing first would give a layout that strip spoils.
        elf.run("strip", "--strip-unneeded", binary)
        unused = next((names for user, names in LEFT_OUT.items() if binary.name.startswith(user)), ())
        for name in elf.needed_by(binary):
            if name.startswith(unused):
                elf.unlink_library(binary, ENVIRONMENT / "lib" / name)
        # Desktops often lack the first, and the second has all its functions.
        edits = ["--replace-needed", "libOpenGL.so.0", "libGL.so.1"]
        edits += [
            "--force-rpath",
            "--set-rpath",
            "$ORIGIN/" + os.path.relpath(self.folder / "lib", binary.parent),
        ]
        elf.run("patchelf", *edits, binary)
        elf.move_prefix(binary, ENVIRONMENT)
        if (glibc := elf.newest_glibc_of(binary)) > GLIBC:
            sys.exit(
                f"{binary.name} needs glibc {glibc[0]}.{glibc[1]}; choose an older build in environment.yml"
            )
        return {name for name in elf.needed_by(binary) if not FROM_SYSTEM.fullmatch(name)}

    def take_libraries(self) -> None:
        waiting = elf.binaries_in(self.folder)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            while waiting:
                needed = set().union(*pool.map(self.prepare, waiting))
                waiting = [
                    self.take(f"lib/{name}") for name in needed if not (self.folder / "lib" / name).exists()
                ]

    def write_notices(self) -> None:
        """A row and a folder of licences for each package that gave a file."""
        folder = self.folder / "share/licenses"
        rows = []
        for record in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
            package = json.loads(record.read_text())
            files = sorted(Path(name).name for name in self.taken.intersection(package["files"]))
            if not files and package["name"] not in HEADERS_ONLY:
                continue
            about = Path(package["extracted_package_dir"]) / "info"
            if not about.exists():
                sys.exit(
                    f"conda's cache no longer has the licence of {package['name']}; delete {ENVIRONMENT}"
                )
            if (about / "licenses").exists():
                shutil.copytree(about / "licenses", folder / package["name"])
            home = json.loads((about / "about.json").read_text()).get("home", "")
            cells = [
                package["name"],
                package["version"],
                package["license"],
                home,
                " ".join(files) or "headers",
            ]
            rows.append(f"| {' | '.join(cells)} |\n")
        (folder / "README.md").write_text(
            "# What is shipped with Voxscope\n\n"
            "These are conda-forge's builds, stripped and relinked. Each package's licence is in the folder of its name, and\n"
            "its recipe at github.com/conda-forge names its source. A library can be replaced with another build.\n\n"
            "| Package | Version | Licence | Home | Files |\n|---|---|---|---|---|\n" + "".join(rows)
        )


def gather(build: Path, components: list[str], folder: Path) -> None:
    """The components are those of cmake/Install.cmake."""
    for component in components:
        elf.run("cmake", "--install", build, "--prefix", folder, "--component", component)
    gathering = Gathering(folder)
    if "window" in components:
        gathering.take_qt_files()
    gathering.take_libraries()
    gathering.write_notices()
