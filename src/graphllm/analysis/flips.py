"""How often an answer changes when nothing that matters does."""

from typing import Any

import pandas as pd

from graphllm.analysis.intervals import accuracy_interval
from graphllm.runs.records import Record
from graphllm.tasks.instance import Instance


def flip_rates(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """The share of variants, and of plain repeats, whose answer is not the original's first."""
    rates = {}
    for kind, flips in flips_of(frame).items():
        if flipped := list(flips.values()):
            clusters = [(one.dataset, one.cluster) for one in frame["instance"].loc[list(flips)]]
            interval = list(accuracy_interval(flipped, clusters))
            rates[kind] = {"n": len(flipped), "rate": sum(flipped) / len(flipped), "ci": interval}
    return rates


def flips_of(frame: pd.DataFrame) -> dict[str, dict[int, bool]]:
    """For "variants" and "repeats", whether each record flipped, by its index in the frame."""
    first, later = {}, []
    columns = ["instance", "record", "model", "arm", "prompt", "seed", "pool"]
    for index, instance, record, *setting in frame.loc[frame["scored"], columns].itertuples():
        origin = instance.variant_of or instance.id, *setting
        if instance.variant_of is None and record.repeat == 0:
            first[origin] = record.prediction
        else:
            later.append((index, origin, instance, record))

    flips: dict[str, dict[int, bool]] = {"variants": {}, "repeats": {}}
    for index, origin, instance, record in later:
        if origin in first:
            kind = "repeats" if instance.variant_of is None else "variants"
            flips[kind][index] = _in_original_numbers(instance, record) != first[origin]
    return flips


def _in_original_numbers(instance: Instance, record: Record) -> Any:
    prediction, original = record.prediction, instance.original_nodes
    if not isinstance(prediction, list) or original is None:
        return prediction
    return [original[node] if 0 <= node < len(original) else node for node in prediction]
