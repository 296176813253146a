"""How often an answer changes when nothing that matters does."""

from typing import Any

import pandas as pd

from graphllm.analysis.intervals import accuracy_interval
from graphllm.runs.records import Record
from graphllm.tasks.instance import Instance


def flip_rates(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """The share of variants, and of plain repeats, whose answer is not the original's first."""
    first, later = {}, []
    scored = frame.loc[frame["scored"], ["instance", "record", "seed", "pool", "prompt"]]
    for instance, record, *setting in scored.itertuples(index=False):
        origin = instance.variant_of or instance.id, *setting
        if instance.variant_of is None and record.repeat == 0:
            first[origin] = record.prediction
        else:
            later.append((origin, instance, record))

    flips: dict[str, list[tuple[bool, tuple]]] = {"variants": [], "repeats": []}
    for origin, instance, record in later:
        if origin in first:
            flipped = _in_original_numbers(instance, record) != first[origin]
            kind = "repeats" if instance.variant_of is None else "variants"
            flips[kind].append((flipped, (instance.dataset, instance.cluster)))
    return {kind: _rate(*zip(*own, strict=True)) for kind, own in flips.items() if own}


def _rate(flipped: tuple[bool, ...], clusters: tuple[tuple, ...]) -> dict[str, Any]:
    interval = accuracy_interval(flipped, clusters)
    return {"n": len(flipped), "rate": sum(flipped) / len(flipped), "ci": list(interval)}


def _in_original_numbers(instance: Instance, record: Record) -> Any:
    prediction, original = record.prediction, instance.original_nodes
    if not isinstance(prediction, list) or original is None:
        return prediction
    return [original[node] if 0 <= node < len(original) else node for node in prediction]
