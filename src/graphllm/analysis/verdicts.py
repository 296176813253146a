"""Each arm or model against a reference, in numbers and in plain words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphllm.analysis import paired
from graphllm.analysis.metrics import CLASS_TYPES
from graphllm.analysis.rows import Row

Comparison = dict[str, Any]
# The rows of each arm or model, and the name of the reference among them.
Contest = tuple[Mapping[str, Sequence[Row]], str]
# The rows of each paired instance.
Units = dict[tuple[str, ...], list[Row]]


def compare(contests: Sequence[Contest]) -> Iterator[tuple[Row, Comparison]]:
    """Every contender against its reference, with one of its rows.

    Holm's correction is over all these comparisons on one metric.
    """
    pairs = [
        (rows[0], against, *_pair_up(_units(rows), _units(contenders[against])))
        for contenders, against in contests
        for name, rows in contenders.items()
        if name != against
    ]
    every = [row for contenders, against in contests for row in contenders[against]]
    has_classes = (
        len({row.instance.task for row in every}) == 1 and every[0].answer_type in CLASS_TYPES
    )
    for metric in ["accuracy", "macro_f1"] if has_classes else ["accuracy"]:
        found = {i: _difference(pair[2], metric) for i, pair in enumerate(pairs) if pair[2]}
        adjusted = dict(zip(found, paired.holm([d.p_value for d in found.values()]), strict=True))
        for i, (row, against, shared, left_out) in enumerate(pairs):
            # Where arms or models are pooled, one instance is paired several times.
            n = len({own[0].instance.id for own, _ in shared})
            result = _result(found[i], adjusted[i], n, len(found)) if shared else _NO_RESULT
            names = {"metric": metric, "arm": row.arm, "model": row.model, "against": against}
            yield row, {**names, "n": n, "left_out": left_out, **result}


_NO_RESULT = {
    **dict.fromkeys(["difference", "difference_ci", "p_value", "p_adjusted", "instances_needed"]),
    "verdict": "not compared: no instance in common",
}


def _result(
    difference: paired.Difference, p_adjusted: float, n: int, comparisons: int
) -> dict[str, Any]:
    needed = paired.instances_needed(difference, n, comparisons)
    if p_adjusted < paired.ALPHA:
        verdict = "better" if difference.value > 0 else "worse"
    else:
        verdict = (
            f"no clear difference; about {needed:,} instances would be needed to see "
            f"{100 * paired.SMALLEST_GAP:g} points"
        )
        if needed <= n:
            verdict += f", and there are {n:,}"
    return {
        "difference": difference.value,
        "difference_ci": list(difference.interval),
        "p_value": difference.p_value,
        "p_adjusted": p_adjusted,
        "instances_needed": needed,
        "verdict": verdict,
    }


def _units(rows: Sequence[Row]) -> Units:
    units = defaultdict(list)
    for row in rows:
        units[row.unit].append(row)
    return units


def _pair_up(own: Units, reference: Units) -> tuple[list[tuple[list[Row], list[Row]]], dict]:
    """The instances that both have scored, in a fixed order, and why the others are left out."""
    shared, left_out = [], defaultdict(set)
    for unit in sorted({*own, *reference}, key=str):
        if unit not in own or unit not in reference:
            left_out["missing"].add(unit[0])
        elif failed := [row for row in own[unit] + reference[unit] if not row.record.scored]:
            left_out[failed[0].record.outcome].add(unit[0])
        else:
            shared.append((own[unit], reference[unit]))
    return shared, {why: len(instances) for why, instances in left_out.items()}


def _difference(shared: list[tuple[list[Row], list[Row]]], metric: str) -> paired.Difference:
    """Each instance weighs 1, which its repeats and seeds share."""
    instances = [rows[0].instance for rows, _ in shared]
    clusters = _codes([(instance.dataset, instance.cluster) for instance in instances])
    classes = _codes([instance.gold for instance in instances]) if metric == "macro_f1" else {}
    width = len(classes)
    counts = np.zeros((2, len(clusters), 3 * width or 2))
    for instance, sides in zip(instances, shared, strict=True):
        cells = counts[:, clusters[instance.dataset, instance.cluster]]
        for cell, rows in zip(cells, sides, strict=True):
            right = sum(row.record.outcome == "correct" for row in rows) / len(rows)
            if metric == "accuracy":
                cell += right, 1
                continue
            cell[classes[instance.gold]] += right
            cell[2 * width + classes[instance.gold]] += 1
            for row in rows:
                if row.record.prediction in classes:
                    cell[width + classes[row.record.prediction]] += 1 / len(rows)
    return paired.paired_difference(counts[0], counts[1], getattr(paired, metric))


def _codes(values: Sequence[Any]) -> dict[Any, int]:
    return {value: code for code, value in enumerate(dict.fromkeys(values))}
