"""What nnU-Net calls once `install` has been run."""

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from voxscope import nnunet

type Function = Callable[..., Any]


def resampling(theirs: Function) -> Function:
    @functools.wraps(theirs)
    def resample(data: Any, *arguments: Any, **keywords: Any) -> Any:
        # A plan with a threshold or an order of its own stays nnU-Net's job.
        is_usual = (
            keywords.keys() <= {"is_seg", "order", "order_z", "force_separate_z"} and len(arguments) == 3
        )
        if not is_usual or keywords.get("order", 3) not in nnunet.METHODS or keywords.get("order_z", 0) > 1:
            return theirs(data, *arguments, **keywords)
        keywords.setdefault("force_separate_z", False)
        return nnunet.resample(np.asarray(data), *arguments, **keywords)

    return resample


class Standing:
    """An object, with some attributes replaced."""

    def __init__(self, original: Any, **replaced: Any) -> None:
        vars(self).update(replaced, _original=original)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


def export(theirs: Function) -> Function:
    """nnU-Net's own function still undoes its cropping and transposing."""

    @functools.wraps(theirs)
    def convert(
        logits: Any,
        plans_manager: Any,
        configuration_manager: Any,
        label_manager: Any,
        properties_dict: Any,
        return_probabilities: bool = False,
        *arguments: Any,
        **keywords: Any,
    ) -> Any:
        plan = types.SimpleNamespace(**configuration_manager.configuration)
        own = {"order": 3, "order_z": 0, "force_separate_z": False} | plan.resampling_fn_probabilities_kwargs
        force = own.pop("force_separate_z")
        is_usual = (
            plan.resampling_fn_probabilities == "resample_data_or_seg_to_shape"
            and own == {"is_seg": False, "order": 1, "order_z": 0}
            and type(label_manager).__name__ == "LabelManager"
        )
        if is_usual and not return_probabilities:
            regions = label_manager.regions_class_order if label_manager.has_regions else None
            to_labels = functools.partial(
                nnunet.labels_from_logits, regions_class_order=regions, force_separate_z=force
            )
            logits = np.asarray(logits)
            configuration_manager = Standing(configuration_manager, resampling_fn_probabilities=to_labels)
            label_manager = Standing(label_manager, convert_logits_to_segmentation=lambda labels: labels)
            # Older releases make probabilities first.
            vars(label_manager).update(
                apply_inference_nonlin=np.asarray, convert_probabilities_to_segmentation=np.asarray
            )
        managers = plans_manager, configuration_manager, label_manager
        return theirs(logits, *managers, properties_dict, return_probabilities, *arguments, **keywords)

    return convert
