import os

from voxscope._engine import engine
from voxscope.errors import Error
from voxscope.image import ImageLike, as_image


def view(*images: ImageLike) -> None:
    """Opens the window with a layer for each image, and returns when it is closed."""
    import shutil
    import subprocess
    import tempfile

    beside_engine = os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(engine.__file__))), "bin")
    program = shutil.which("voxscope-gui", path=os.pathsep.join([beside_engine, *os.get_exec_path()]))
    if program is None:
        raise Error("voxscope-gui is not on PATH; add the bin folder of Voxscope's archive")
    with tempfile.TemporaryDirectory(prefix="voxscope-") as folder:
        paths = []
        for number, image in enumerate(map(as_image, images), 1):
            if image._file():
                paths.append(image._file())
            else:
                paths.append(os.path.join(folder, f"{image.kind} {number}.nii"))
                image.save(paths[-1])
        ended = subprocess.run([program, *paths], capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise Error(f"the window ended with status {ended.returncode}. {ended.stderr}".strip())
