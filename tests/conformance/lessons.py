"""Runs what "Copy as PyTorch" gives, for every step of every lesson and for random exercises."""

import json
import random
import runpy
import subprocess
from pathlib import Path

import numpy as np

LESSONS = Path(__file__).parents[2] / "resources" / "lessons"
CONVENTIONS = ["nearest", "nearest-exact", "linear", "linear-align-corners", "linear-antialias", "avg-pool", "max-pool"]
# Of the largest value. PyTorch rounds its weights to the narrow types, and Voxscope rounds only the result.
TOLERANCES = {"torch.float16": 2e-3, "torch.bfloat16": 1.6e-2, "torch.float32": 2e-5}


def random_state(draw):
    axes = draw.randint(1, 3)
    source = [2, 2, 2] if axes == 3 else [draw.randint(2, 9) for _ in range(axes)]
    scale = draw.choice([None, None, 0.5, 0.7, 1.5, 2.3])
    target = [int(size * scale) if scale else draw.randint(1, 8) for size in source]
    backward = axes < 3 and draw.random() < 0.3
    left_out = {"max-pool"} if backward else {"linear-antialias"} if axes == 3 else set()
    # The two cases that docs/lessons.md names.
    if axes == 2 and target[0] == 1:
        left_out.add("linear-antialias")
    if scale and any(after in (before, 2 * before) for before, after in zip(source, target, strict=True)):
        left_out.add("nearest")
    methods = [
        {"convention": draw.choice([name for name in CONVENTIONS if name not in left_out]),
         "by_scale": bool(scale) and draw.random() < 0.5}
        for _ in range(2)
    ]
    shape = (target if backward else source)[::-1]
    values = np.reshape([draw.randint(-50, 50) for _ in range(np.prod(shape))], shape).tolist()
    sizes = {"from": source} if backward else {} if scale else {"to": target}
    return {"view": ["row", "grid", "cell"][axes - 1], "values": values, "backward": backward, "methods": methods,
            **sizes, **({"scale": scale} if scale else {})}


def random_lesson(seed, folder):
    draw = random.Random(seed)
    steps = [{"title": f"exercise {number}", "text": "Random.", "state": random_state(draw)} for number in range(100)]
    path = folder / f"random-{seed}.json"
    path.write_text(json.dumps({"format": "voxscope-lesson", "version": 1, "title": "Random", "steps": steps}))
    return path


def same_numbers(tensor, numbers):
    printed = tensor.double().flatten().numpy()
    # JSON has no infinity.
    expected = np.array([np.inf if number is None else number for number in numbers], dtype=float)
    printed = np.where(np.isfinite(printed), printed, np.inf)
    tolerance = TOLERANCES[str(tensor.dtype)] * np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return printed.shape == expected.shape and np.allclose(printed, expected, rtol=0, atol=tolerance)


def step_agrees(path, step, folder):
    printed = []
    (folder / "snippet.py").write_text(step["pytorch"])
    runpy.run_path(folder / "snippet.py", {"print": printed.append})
    agrees = len(printed) == len(step["results"]) and all(map(same_numbers, printed, step["results"]))
    if not agrees:
        print(f"{path.stem}, {step['title']}:\n{step['pytorch']}prints {printed}\nfor {step['results']}")
    return agrees


def snippets_agree(folder):
    verdicts = []
    for path in [*sorted(LESSONS.glob("*.json")), *(random_lesson(seed, folder) for seed in range(5))]:
        listing = subprocess.run(["voxscope", "lesson", path, "--json"], stdout=subprocess.PIPE, check=True)
        verdicts += [step_agrees(path, step, folder) for step in json.loads(listing.stdout)["steps"]]
    print(f"{sum(verdicts)} of {len(verdicts)} lesson snippets print the lesson's numbers")
    return all(verdicts)
