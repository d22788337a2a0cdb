"""Makes the installed nnU-Net resample with Voxscope, or undoes that."""

import argparse
import importlib.util
from pathlib import Path

# Plans and trained models stay as they are, so they still work where Voxscope is missing.
HOOKS = {
    "preprocessing/resampling/default_resampling.py": ("resample_data_or_seg_to_shape", "resampling"),
    "inference/export_prediction.py": (
        "convert_predicted_logits_to_segmentation_with_correct_shape",
        "export",
    ),
}
MARK = b"\n# Added by Voxscope. To undo it: python -m voxscope.nnunet uninstall\n"
ENDING = """import importlib.util as _imports
if _imports.find_spec("voxscope"):
    from voxscope.nnunet import _hooks
    {0} = _hooks.{1}({0})
"""


def change(package: Path, action: str) -> None:
    texts = {package / file: (package / file).read_bytes().partition(MARK)[0] for file in HOOKS}
    for (path, text), (function, hook) in zip(dict(texts).items(), HOOKS.values(), strict=True):
        if action == "install" and f"def {function}(".encode() not in text:
            raise OSError(f"{path} has no {function}; use nnU-Net 2.8")
        texts[path] += (MARK + ENDING.format(function, hook).encode()) * (action == "install")
    for path, text in texts.items():
        # A new file, since conda's and uv's are links that other environments share.
        draft = path.with_suffix(".voxscope")
        draft.write_bytes(text)
        draft.replace(path)
        print(f"{path}: {'uses Voxscope' if action == 'install' else 'as it was'}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m voxscope.nnunet", description=__doc__)
    parser.add_argument(
        "action", choices=["install", "uninstall"], help="add a few lines to two of its files, or remove them"
    )
    action = parser.parse_args().action
    found = importlib.util.find_spec("nnunetv2")
    if found is None or found.origin is None:
        parser.error("this Python has no nnunetv2; install it first")
    try:
        change(Path(found.origin).parent, action)
    except OSError as failure:
        parser.error(str(failure))


if __name__ == "__main__":
    main()
