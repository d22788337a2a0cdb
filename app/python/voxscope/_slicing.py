import operator
from typing import Any

import numpy as np


def box_for(key: Any, shape: tuple[int, ...]) -> tuple[list[tuple[int, int]], Any]:
    """The start and stop on each axis of a box that holds `array[key]`, and the key that takes it from that box."""
    parts = list(key) if isinstance(key, tuple) else [key]
    plain = all(
        part is None
        or part is ...
        or (isinstance(part, int | np.integer | slice) and not isinstance(part, bool))
        for part in parts
    )
    spans = [(0, extent) for extent in shape]
    if not plain:
        return spans, key
    # NumPy words the errors.
    np.broadcast_to(False, shape)[key]
    named = sum(part is not None and part is not ... for part in parts)
    axis = 0
    for place, part in enumerate(parts):
        if part is ...:
            axis += len(shape) - named
        elif part is not None:
            is_slice = isinstance(part, slice)
            taken = range(shape[axis])[part if is_slice else slice(operator.index(part), part + 1 or None)]
            spans[axis] = (min(taken[0], taken[-1]), max(taken[0], taken[-1]) + 1) if taken else (0, 0)
            parts[place] = slice(None, None, taken.step) if is_slice else 0
            axis += 1
    return spans, tuple(parts)
