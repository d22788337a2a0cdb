"""Runs what "Copy as PyTorch" gives, for every step of every lesson and for random exercises."""

import json
import random
import runpy
import subprocess
from pathlib import Path

import numpy as np

LESSONS = Path(__file__).parents[2] / "resources" / "lessons"
CONVENTIONS = [
    "nearest",
    "nearest-exact",
    "linear",
    "linear-align-corners",
    "linear-antialias",
    "avg-pool",
    "max-pool",
]
KERNELS = ["cubic", "bspline", "bspline-basis", "lanczos"]
# Of the largest value. PyTorch rounds its weights to the narrow types, and Voxscope rounds only the result.
TOLERANCES = {"torch.float16": 2e-3, "torch.bfloat16": 1.6e-2, "torch.float32": 2e-5}


def random_state(draw):
    axes = draw.randint(1, 3)
    source = [2, 2, 2] if axes == 3 else [draw.randint(2, 9) for _ in range(axes)]
    scale = draw.choice([None, None, 0.5, 0.7, 1.5, 2.3])
    target = [int(size * scale) if scale else draw.randint(1, 8) for size in source]
    backward = axes < 3 and draw.random() < 0.3
    left_out = {"max-pool"} if backward else {"linear-antialias"} if axes == 3 else set()
    # The two cases that docs/how-to/teach.md names.
    if axes == 2 and target[0] == 1:
        left_out.add("linear-antialias")
    if scale and any(after in (before, 2 * before) for before, after in zip(source, target, strict=True)):
        left_out.add("nearest")
    methods = [
        {
            "convention": draw.choice([name for name in CONVENTIONS if name not in left_out]),
            "by_scale": bool(scale) and draw.random() < 0.5,
        }
        for _ in range(2)
    ]
    shape = (target if backward else source)[::-1]
    values = np.reshape([draw.randint(-50, 50) for _ in range(np.prod(shape))], shape).tolist()
    sizes = {"from": source} if backward else {} if scale else {"to": target}
    return {
        "view": ["row", "grid", "cell"][axes - 1],
        "values": values,
        "backward": backward,
        "methods": methods,
        **sizes,
        **({"scale": scale} if scale else {}),
    }


def random_kernel_state(draw):
    """What version 2 added: kernels in arrays, votes, the kernel view and pictures."""
    view = draw.choice(["array", "array", "vote", "kernel", "kernel", "picture", "turn"])
    at_points = ["nearest-exact", "linear", *KERNELS]
    if view == "kernel":
        size = draw.randint(1, 9)
        signal = (
            {"frequency": draw.uniform(0, 1.5), "from": size}
            if draw.random() < 0.3
            else {"values": [draw.randint(-50, 50) for _ in range(size)]}
        )
        methods = [
            {
                "convention": name,
                "edge": draw.choice(["repeat", "mirror", "wrap", "zero"]),
                "width": 1 if name == "nearest-exact" else draw.choice([1, 1, 1.5, 4]),
            }
            for name in draw.sample(at_points, 5)
        ]
        return {"view": view, **signal, "point": draw.uniform(-0.5, size - 0.5), "methods": methods}
    if view in ("picture", "turn"):
        picture = draw.choice(["house", "star", "head"])
        names = (
            [*at_points, "push"] if view == "turn" else ["linear-antialias", "avg-pool", "max-pool", *KERNELS]
        )
        methods = [
            {
                "convention": name,
                "light": draw.random() < 0.3,
                "slices": draw.randint(1, 12 if picture == "head" else 1),
                "antialias": view == "picture" and name in KERNELS and draw.random() < 0.5,
            }
            for name in draw.sample(names, 3)
        ]
        sizes = [[draw.randint(2, 40), draw.randint(2, 40)] for _ in range(2)]
        change = (
            {"degrees": draw.uniform(-180, 180), "turns": draw.randint(1, 3)}
            if view == "turn"
            else {"to": sizes[1]}
        )
        return {"view": "picture", "picture": picture, "from": sizes[0], **change, "methods": methods}
    state = random_state(draw)
    flat = state["view"] != "cell"
    if view == "vote" and not state["backward"]:
        labels = (np.array(state["values"]) % 3).tolist()
        return {**state, "values": labels, "labels": True, "methods": ["vote"]}
    for method in state["methods"]:
        method.update(convention=draw.choice(KERNELS), antialias=flat and draw.random() < 0.5)
    return state


def random_lesson(seed, folder, make_state):
    draw = random.Random(seed)
    steps = [
        {"title": f"exercise {number}", "text": "Random.", "state": make_state(draw)} for number in range(100)
    ]
    path = folder / f"{make_state.__name__}-{seed}.json"
    path.write_text(
        json.dumps({"format": "voxscope-lesson", "version": 2, "title": "Random", "steps": steps})
    )
    return path


def same_numbers(tensor, numbers, largest_input):
    printed = tensor.double().flatten().numpy()
    # JSON has no infinity.
    expected = np.array([np.inf if number is None else number for number in numbers], dtype=float)
    printed = np.where(np.isfinite(printed), printed, np.inf)
    tolerance = TOLERANCES[str(tensor.dtype)] * np.abs(expected[np.isfinite(expected)]).max(
        initial=largest_input
    )
    return printed.shape == expected.shape and np.allclose(printed, expected, rtol=0, atol=tolerance)


def step_agrees(path, step, folder):
    printed = []
    (folder / "snippet.py").write_text(step["pytorch"])
    names = runpy.run_path(folder / "snippet.py", {"print": printed.append})
    # The kernel view prints one number, which may be near 0, so its row gives the scale.
    largest_input = np.abs(names.get("row", 0)).max()
    agrees = len(printed) == len(step["results"]) and all(
        same_numbers(tensor, numbers, largest_input)
        for tensor, numbers in zip(printed, step["results"], strict=True)
    )
    if not agrees:
        shown = [numbers[:64] for numbers in step["results"]]
        print(f"{path.stem}, {step['title']}:\n{step['pytorch'][-2000:]}prints {printed}\nfor {shown}")
    return agrees


def snippets_agree(folder):
    verdicts = []
    made_up = [
        random_lesson(seed, folder, make) for make in (random_state, random_kernel_state) for seed in range(5)
    ]
    for path in [*sorted(LESSONS.glob("*.json")), *made_up]:
        listing = subprocess.run(["voxscope", "lesson", path, "--json"], stdout=subprocess.PIPE, check=True)
        verdicts += [step_agrees(path, step, folder) for step in json.loads(listing.stdout)["steps"]]
    print(f"{sum(verdicts)} of {len(verdicts)} lesson snippets print the lesson's numbers")
    return all(verdicts)
