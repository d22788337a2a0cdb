"""The benchmark's tables and chart, and their places in the manual."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cases import CASES, Case

ROOT = Path(__file__).resolve().parent.parent
CHART = ROOT / "docs" / "images" / "speed.png"
# Those that the chart shows.
GROUPS = {"command": "Whole commands", "op": "Operators", "resample": "Resampling"}
USUAL = ("command/ct_packed", "command/head", "command/atlas", "command/batch", "command/png")
BLUE, RED, GREY, INK = "#1f6fd0", "#c2410c", "#8a9099", "#22262b"


@dataclass
class Result:
    name: str
    case: Case
    ms: dict[str, float] = field(default_factory=dict)
    peak_mb: dict[str, float] = field(default_factory=dict)
    other_vectors: dict[str, float] = field(default_factory=dict)

    @property
    def ours(self) -> float:
        return self.ms["voxscope"]

    @property
    def peers(self) -> list[tuple[str, float]]:
        """The fastest first."""
        others = [item for item in self.ms.items() if item[0] not in ("voxscope", "limit", "usual", "floor")]
        return sorted(others, key=lambda item: item[1])

    @property
    def times_faster(self) -> float:
        return self.peers[0][1] / self.ours


def rounded(value: float) -> str:
    return f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f}"


def grouped(results: list[Result]) -> dict[str, list[Result]]:
    places = {name: place for place, name in enumerate(CASES)}
    groups: dict[str, list[Result]] = {}
    for result in sorted(results, key=lambda result: places.get(result.name, len(places))):
        groups.setdefault(result.name.split("/")[0], []).append(result)
    return groups


def cells(result: Result) -> dict[str, str]:
    row = {"Case": result.case.title, "Voxscope": rounded(result.ours)}
    row |= {f"With {name}": rounded(ms) for name, ms in result.other_vectors.items()}
    if usual := result.ms.get("usual"):
        row |= {"Against": rounded(usual), "Times as long": f"{result.ours / usual:.1f}"}
        row |= {"Peak MB": rounded(result.peak_mb["voxscope"])} if result.peak_mb else {}
    if limit := result.ms.get("limit"):
        row["Times the floor"] = f"{result.ours / limit:.1f}"
    if floor := result.ms.get("floor"):
        row["Start and safe write"] = rounded(floor)
    if result.peers:
        row["Peers"] = ", ".join(f"{name} {rounded(ms)}" for name, ms in result.peers)
        row["Times faster"] = rounded(result.times_faster)
        if result.name.startswith("training/"):
            names = ["voxscope", *dict(result.peers)]
            row["Extra MB, ours first"] = ", ".join(f"{result.peak_mb[name]:.0f}" for name in names)
    if target := result.case.target:
        row["Target"] = f"{target:g}"
    return row


def table(results: list[Result], aligned: bool = False) -> str:
    rows = [cells(result) for result in results]
    widths = {name: max(len(name), *(len(row.get(name, "")) for row in rows)) for row in rows for name in row}
    if not aligned:
        widths = dict.fromkeys(widths, 0)
    rows[:0] = [
        {name: name for name in widths},
        {name: "-" * max(3, width) for name, width in widths.items()},
    ]
    lines = (" | ".join(row.get(name, "").ljust(width) for name, width in widths.items()) for row in rows)
    return "\n".join(f"| {line} |" for line in lines)


def machine(context: dict[str, str]) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    vectors = context["instruction_sets"].split()[0]
    return f"{context['threads']} threads of {model[1] if model else 'an unnamed processor'}, with {vectors}"


def show(results: list[Result], context: dict[str, str]) -> None:
    print("\nMilliseconds" + (f" on {machine(context)}" if context else ""))
    for group in grouped(results).values():
        print(f"\n{table(group, aligned=True)}")


def draw_row(axes: Axes, y: float, result: Result) -> None:
    colour = BLUE if result.times_faster >= 1 else RED
    times = [ms for _, ms in result.peers]
    axes.plot([result.ours, times[0]], [y, y], color=colour, alpha=0.25, linewidth=5, solid_capstyle="butt")
    axes.plot(times[1:], [y] * len(times[1:]), "o", color=GREY, markerfacecolor="white", markersize=4.5)
    axes.plot(times[0], y, "o", color=GREY, markersize=6.5)
    axes.plot(result.ours, y, "o", color=BLUE, markersize=6.5)
    if limit := result.ms.get("limit"):
        axes.plot(limit, y, "|", color=INK, markersize=9)
    margin = axes.get_yaxis_transform()
    axes.text(
        -0.015, y, result.case.title.replace("`", ""), transform=margin, ha="right", va="center", color=INK
    )
    ratio = f"{rounded(result.times_faster)}×"
    axes.text(1.085, y, ratio, transform=margin, ha="right", va="center", color=colour, weight="bold")
    axes.text(1.1, y, result.peers[0][0], transform=margin, va="center", color=INK)


def draw_chart(results: list[Result], path: Path) -> None:
    groups = grouped([result for result in results if result.peers and result.name.split("/")[0] in GROUPS])
    if not groups:
        return
    rows = sum(len(group) + 1.5 for group in groups.values())
    figure = Figure(figsize=(6.4, 0.24 * rows))
    axes = figure.add_axes((0, 0, 1, 1), xscale="log", ylim=(rows - 0.5, -0.6), yticks=[])
    margin = axes.get_yaxis_transform()
    y = 0.0
    for name, group in groups.items():
        axes.text(-0.015, y, GROUPS[name], transform=margin, ha="right", va="center", weight="bold")
        for y_offset, result in enumerate(group, 1):
            draw_row(axes, y + y_offset, result)
        y += len(group) + 1.5
    axes.text(1.02, 0, "Times faster than", transform=margin, va="center", weight="bold")
    axes.xaxis.set_major_formatter(lambda ms, _: f"{ms / 1000:g} s" if ms >= 1000 else f"{ms:g} ms")
    axes.tick_params(which="both", length=0, labeltop=True, colors=INK)
    axes.grid(axis="x", color="#e3e6ea")
    axes.spines[:].set_visible(False)
    key = [
        Line2D([], [], linestyle="", marker="|", markersize=9, color=INK, label="Memory limit"),
        Line2D([], [], linestyle="", marker="o", color=BLUE, label="Voxscope"),
        Line2D([], [], linestyle="", marker="o", color=GREY, label="Fastest peer"),
        Line2D([], [], linestyle="", marker="o", color=GREY, markerfacecolor="white", label="Other peers"),
    ]
    axes.legend(
        handles=key, ncols=4, frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=2
    )
    figure.savefig(path, dpi=110, bbox_inches="tight", pad_inches=0.2)
    print(f"\nThe chart is in {path}")


def summary(results: list[Result], context: dict[str, str]) -> str:
    """The best and the worst of the whole commands, with those that most people run between them."""
    commands = sorted(
        (result for result in grouped(results)["command"] if result.peers),
        key=lambda result: -result.times_faster,
    )
    usual = [result for result in commands[1:-1] if result.name in USUAL]
    rows = [
        f"| {result.case.title} | {rounded(result.ours)} | {result.peers[0][0]} {rounded(result.peers[0][1])} "
        f"| {rounded(result.times_faster)}{remark} |"
        for result, remark in [
            (commands[0], ", the best"),
            *((r, "") for r in usual),
            (commands[-1], ", the worst"),
        ]
    ]
    lead = (
        f"Whole commands, in milliseconds on {machine(context)}. Ours include starting the program and a safe\n"
        "write, and the peer's Python has already started.\n"
    )
    return "\n".join(
        [lead, "| Job | Voxscope | Fastest peer | Times faster |", "| --- | --- | --- | --- |", *rows]
    )


def adding_table(results: list[Result]) -> str:
    """A row for each size of scan, and a column for each filter."""
    times = {result.name.removeprefix("adding/"): rounded(result.ours) for result in results}
    filters = [name.removeprefix("small_") for name in times if name.startswith("small_")]
    rows = [["Scan", *filters], ["---"] * (len(filters) + 1)]
    rows += [[size, *(times[f"{size}_{name}"] for name in filters)] for size in ("small", "large")]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def write_docs(results: list[Result], context: dict[str, str]) -> None:
    """Replaces what lies between <!-- bench: NAME --> and <!-- end -->. A group's name gives its table."""
    groups = grouped(results)
    timed = {result.name for result in results}
    for name in CASES.keys() - timed:
        groups.pop(name.split("/")[0], None)
    parts = {name: (adding_table if name == "adding" else table)(group) for name, group in groups.items()}
    if context:
        parts["machine"] = f"The figures are milliseconds on {machine(context)}."
    if context and "command" in groups:
        parts["headline"] = summary(results, context)
    for page in (
        ROOT / "docs/developing/performance.md",
        ROOT / "docs/how-to/training.md",
        ROOT / "README.md",
    ):
        block = re.compile(r"(<!-- bench: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
        page.write_text(
            block.sub(
                lambda at: f"{at[1]}{parts[at[2]]}\n\n{at[3]}" if at[2] in parts else at[0], page.read_text()
            )
        )
