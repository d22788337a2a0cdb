import typing

import numpy as np
from conftest import noise

import voxscope as vs
from voxscope import results


def test_results_have_the_keys_and_types_that_editors_are_told(study):
    (study / "labels.nii.txt").write_text("1 Liver\n2 Spleen\n3 Aorta\n")
    x, scored = noise(6, 8), vs.score("labels.nii.gz", "labels.nii.gz")
    examples = {
        results.Statistics: vs.open("ct.nii.gz").stats(labels="labels.nii.gz")[-1],
        results.Score: scored.scores[0],
        results.Scores: scored,
        results.Comparison: vs.compare(x + 1, x),
        results.Identification: vs.identify(x, np.repeat(x, 2, 0)),
    }
    for told, example in examples.items():
        for key, hint in told.__annotations__.items():
            kind = typing.get_origin(hint) if typing.get_origin(hint) is list else hint
            # JSON writes a whole float as an integer.
            assert isinstance(example[key], kind | int if isinstance(0.5, kind) else kind), key
