"""Runs a check on seeded random draws."""

import numpy as np


def trials_agree(title, check, trials):
    agreed = 0
    for seed in range(trials):
        try:
            check(np.random.default_rng(seed))
            agreed += 1
        except AssertionError as failure:
            print(f"{title} trial {seed}: {failure}")
    print(f"{agreed} of {trials} {title} agree")
    return agreed == trials
