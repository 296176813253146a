"""How often an answer changes when nothing that matters does."""

from collections.abc import Sequence
from typing import Any

from graphllm.analysis.intervals import accuracy_interval
from graphllm.analysis.rows import Row


def flip_rates(rows: Sequence[Row]) -> dict[str, dict[str, Any]]:
    """The share of variants, and of plain repeats, whose answer is not the original's first."""
    scored = [row for row in rows if row.record.scored]

    def origin(row: Row) -> tuple:
        return row.instance.variant_of or row.instance.id, row.seed, *row.unit[1:]

    def is_first(row: Row) -> bool:
        return row.instance.variant_of is None and row.record.repeat == 0

    first = {origin(row): row.record.prediction for row in scored if is_first(row)}
    later = [row for row in scored if not is_first(row) and origin(row) in first]
    rates = {}
    for kind, wanted in [("variants", True), ("repeats", False)]:
        own = [row for row in later if (row.instance.variant_of is not None) == wanted]
        if flipped := [_in_original_numbers(row) != first[origin(row)] for row in own]:
            clusters = [(row.instance.dataset, row.instance.cluster) for row in own]
            interval = accuracy_interval(flipped, clusters)
            rates[kind] = {"n": len(own), "rate": sum(flipped) / len(own), "ci": list(interval)}
    return rates


def _in_original_numbers(row: Row) -> Any:
    prediction, original = row.record.prediction, row.instance.original_nodes
    if not isinstance(prediction, list) or original is None:
        return prediction
    return [original[node] if 0 <= node < len(original) else node for node in prediction]
