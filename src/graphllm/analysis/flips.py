"""How often an answer changes when nothing that matters does."""

import math
from typing import Any

import pandas as pd

from graphllm.analysis.intervals import accuracy_interval
from graphllm.store.records import Record
from graphllm.tasks.instance import Instance


def flip_rates(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """The share of variants, and of plain repeats, whose answer is not the original's first."""
    rates = {}
    for kind in ("variants", "repeats"):
        flips = flip_records(frame, kind).dropna(subset="measure")
        if flipped := flips["measure"].astype(bool).tolist():
            clusters = [(one.dataset, one.cluster) for one in flips["instance"]]
            interval = list(accuracy_interval(flipped, clusters))
            rates[kind] = {"n": len(flipped), "rate": sum(flipped) / len(flipped), "ci": interval}
    return rates


def flip_records(frame: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The "variants" or the "repeats", with the column `measure`: 1 for a flip, and else 0.

    Where the record or its original is not scored, that is NaN, and `outcome` tells why.
    """
    first, later = {}, []
    columns = ["instance", "record", "model", "arm", "prompt", "seed", "pool"]
    for index, instance, record, *setting in frame[columns].itertuples():
        origin = instance.variant_of or instance.id, *setting
        if instance.variant_of is None and record.repeat == 0:
            first[origin] = record
        elif (instance.variant_of is None) == (kind == "repeats"):
            later.append((index, origin, instance, record))

    flips, outcomes = {}, []
    for index, origin, instance, record in later:
        if (original := first.get(origin)) is not None:
            failed = next((one for one in (record, original) if not one.scored), None)
            flipped = _in_original_numbers(instance, record) != original.prediction
            flips[index] = math.nan if failed else float(flipped)
            outcomes.append((failed or record).outcome)
    measure = pd.Series(flips, dtype=float)
    return frame.loc[list(flips)].assign(measure=measure, scored=measure.notna(), outcome=outcomes)


def _in_original_numbers(instance: Instance, record: Record) -> Any:
    prediction, original = record.prediction, instance.original_nodes
    if not isinstance(prediction, list) or original is None:
        return prediction
    return [original[node] if 0 <= node < len(original) else node for node in prediction]
