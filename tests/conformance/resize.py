"""Compares `onnx_resize` and `identify` with ONNX's reference."""

import sys
import warnings
from unittest import mock

import numpy as np
from onnx import helper
from onnx.backend.test.case import node as node_cases
from onnx.reference import ReferenceEvaluator
from onnx.reference.ops import op_resize

import voxscope as vs
from trials import trials_agree

COORDINATES = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]


def reference(x, target, attributes):
    ((name, numbers),) = target.items()
    inputs = ["x", "", "numbers"] if name == "scales" else ["x", "", "", "numbers"]
    node = helper.make_node("Resize", inputs, ["y"], **attributes)
    numbers = np.array(numbers, np.float32 if name == "scales" else np.int64)
    neighbours = op_resize._get_neighbor

    # A rounding error above a whole position, the reference weighs one cell and reads the one before it.
    # Only ceil is right by that, so the others are given the cell that was weighed.
    def in_the_weighed_cell(position, *rest):
        return neighbours(
            position if attributes.get("nearest_mode") == "ceil" else np.ceil(position) - 0.5, *rest
        )

    with mock.patch.object(op_resize, "_get_neighbor", in_the_weighed_cell):
        return ReferenceEvaluator(node).run(None, {"x": x, "numbers": numbers, "": None})[0]


def random_call(draw, axes, least):
    x = draw.normal(size=(1, 1, *draw.integers(least, least + 6, axes))).astype(np.float32)
    target = {"sizes": [1, 1, *draw.integers(least, least + 8, axes)]}
    attributes = {"mode": draw.choice(["nearest", "linear", "cubic"])}
    attributes["coordinate_transformation_mode"] = draw.choice(COORDINATES)
    if draw.random() < 0.5:
        target = {
            "scales": [1, 1, *draw.choice([0.6, 1, 1.5, 1.7, 2, 3] if least > 1 else [1, 1.1, 2, 2.5], axes)]
        }
    if attributes["mode"] == "nearest":
        attributes["nearest_mode"] = draw.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
    else:
        attributes["antialias"] = draw.integers(2)
        # The reference raises for plain linear weights.
        attributes["exclude_outside"] = draw.integers(2) * (
            attributes["antialias"] or attributes["mode"] == "cubic"
        )
        attributes["cubic_coeff_a"] = draw.choice([-0.5, -0.75])
    return x, target, {name: value.item() for name, value in attributes.items()}


def resized_as_onnx(draw):
    x, target, attributes = random_call(draw, 3, draw.choice([1, 2]))
    ours = vs.ops.onnx_resize(x, **target, **attributes)
    np.testing.assert_allclose(
        ours, reference(x, target, attributes), atol=2e-5, err_msg=f"{x.shape} {target} {attributes}"
    )


def identified(draw):
    x, target, attributes = random_call(draw, 2, 9)
    if "scales" in target:
        # Sizes say too little of two scales that differ.
        target["scales"][2] = target["scales"][3] = draw.choice([0.6, 1.5, 1.7, 2, 3])
    y = reference(x, target, attributes)
    found = vs.identify(x, y)
    if y.shape == x.shape:
        assert found.convention
        return
    assert found.onnx, (x.shape, target, attributes)
    again = {"scales": [1, 1, *found.scale[1::-1]]} if found.scale else {"sizes": y.shape}
    np.testing.assert_allclose(
        reference(x, again, dict(found.onnx)), y, atol=1e-4, err_msg=f"{target} {attributes} {found.onnx}"
    )


def node_case_agrees(case):
    (node,), ((inputs, (expected,)),) = case.model.graph.node, case.data_sets
    given = dict(zip(filter(None, node.input), inputs, strict=True))
    attributes = {one.name: helper.get_attribute_value(one) for one in node.attribute}
    attributes = {
        name: value.decode() if isinstance(value, bytes) else value for name, value in attributes.items()
    }
    target = {name: given[name].tolist() for name in ("sizes", "scales") if name in given}
    return np.allclose(vs.ops.onnx_resize(given["X"], **target, **attributes), expected, atol=1e-5)


def node_cases_agree():
    cases = [case for case in node_cases.collect_testcases("Resize") if "tf_crop_and_resize" not in case.name]
    wrong = [case.name for case in cases if not node_case_agrees(case)]
    print(f"{len(cases) - len(wrong)} of {len(cases)} node cases of ONNX agree", *wrong)
    return not wrong


if __name__ == "__main__":
    # ONNX makes the cases of all its operators, and some overflow on purpose.
    warnings.simplefilter("ignore")
    verdicts = [
        node_cases_agree(),
        trials_agree("random calls of ONNX's Resize", resized_as_onnx, 200),
        trials_agree("outputs of Resize, identified,", identified, 200),
    ]
    sys.exit(0 if all(verdicts) else 1)
