"""The usual keys of rows and results, for editors and type checkers. At run time each is a plain Record."""

from voxscope._calls import Finding
from voxscope._records import Record


class Statistics(Record):
    """A row of `stats`. Percentiles are `p5`, `p50` and so on. A number that is undefined is None."""

    label: int
    name: str
    count: int
    volume_mm3: float
    mean: float | None
    std: float | None
    min: float | None
    max: float | None
    outside_percent: float


class Score(Record):
    """A structure on one side only has no distances."""

    id: str
    label: int | None
    name: str
    dice: float
    predicted_mm3: float
    true_mm3: float
    hausdorff_mm: float | None
    hd95_mm: float | None
    hd95_pooled_mm: float | None
    assd_mm: float | None
    surface_dice: float | None


class Scores(Finding):
    scores: list[Score]
    means: list[Record]


class Comparison(Finding):
    """Of one pair. That of two dumps has `first_mismatch` and `tensors` in place of the errors."""

    match: bool
    verdict: str
    causes: list[str]
    mismatches: int
    max_abs: float | None
    rmse: float | None


class Identification(Finding):
    convention: str | None
    verdict: str
    libraries: list[str]
    ties: list[str]
    onnx: Record | None
    """The attributes of a Resize that repeats the output."""
