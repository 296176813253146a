"""Each arm or model against a reference, in numbers and in plain words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from graphllm.analysis import paired
from graphllm.analysis.measures import MEASURES, Measure, measured
from graphllm.analysis.pairing import Pairs

# One entry of `comparisons` in metrics.json.
Comparison = dict[str, Any]

# The outcomes of a reply in which no answer was found.
UNREAD = ("unparsed", "truncated")
# With k clusters the permutation test's p is at least 2 / 2^k, so fewer can show nothing.
FEWEST_CLUSTERS = math.floor(math.log2(2 / paired.ALPHA)) + 1

_NO_RESULT = {
    **dict.fromkeys(["difference", "difference_ci", "p_value", "p_adjusted", "instances_needed"]),
    "verdict": "not compared: no instance in common",
    "estimable": False,
    "conclusion": "not compared: no instance in common",
}


def compare(
    frame: pd.DataFrame,
    dimension: str,
    against: str | None,
    metrics: Sequence[str],
    parts: Sequence[str] = (),
) -> Iterator[Comparison]:
    """The arms of each model, or the models in each arm, against the one named or the first.

    `dimension` is "arm" or "model". With `parts`, such as size, each of their values is compared
    by itself. Holm's correction is over all comparisons on one metric.
    """
    if dimension == "model":
        frame = frame[frame["asks_model"]]
    if frame[dimension].nunique() < 2:
        return
    on_outcomes = list(_paired(frame, dimension, against, parts))
    for metric in metrics:
        compared = on_outcomes
        if metric not in ("accuracy", "macro_f1"):
            compared = list(_paired(measured(frame, metric), dimension, against, parts))
        found = {pairs: pairs.difference(metric) for _, pairs in compared if pairs.instances}
        adjusted = dict(zip(found, paired.holm([d.p_value for d in found.values()]), strict=True))
        for names, pairs in compared:
            result, measure = _NO_RESULT, MEASURES[metric]
            if pairs in found:
                result = _test_result(found[pairs], adjusted[pairs], pairs, len(found), measure)
                result |= _conclusion(result, pairs, (names[dimension], names["against"]), measure)
            yield {
                "metric": metric,
                **{key: names[key] for key in ("arm", "model", *parts, "against")},
                "n": pairs.num_instances,
                "left_out": pairs.left_out,
                **result,
            }


def _paired(
    frame: pd.DataFrame, dimension: str, against: str | None, parts: Sequence[str]
) -> Iterator[tuple[dict[str, Any], Pairs]]:
    fixed = ["model" if dimension == "arm" else "arm", *parts]
    for key, group in frame.groupby(fixed, sort=False):
        sides = dict(iter(group.groupby(dimension, sort=False)))
        reference = against or next(iter(sides))
        names = dict(zip(fixed, key, strict=True), against=reference)
        for name, own in sides.items():
            if reference in sides and name != reference:
                yield names | {dimension: name}, Pairs(own, sides[reference])


def finding_of(comparison: Mapping[str, Any]) -> str:
    """One of "better" and "worse", or "" where no difference is shown."""
    finding = comparison["verdict"].partition(";")[0]
    return finding if finding in ("better", "worse") else ""


def as_shown(comparison: Mapping[str, Any]) -> Comparison:
    """A comparison as people get it: the conclusion is the verdict, and no figure is groundless."""
    shown = {**comparison, "verdict": comparison["conclusion"]}
    del shown["conclusion"]
    if not shown.pop("estimable"):
        shown |= dict.fromkeys(["difference_ci", "instances_needed"])
    if shown["verdict"].startswith("not compared"):
        shown |= dict.fromkeys(["difference", "p_value", "p_adjusted"])
    return shown


def describe_unread(counts: Mapping[str, int]) -> str:
    """As in "3 unparsed, 2 truncated", from the count of each outcome."""
    return ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in UNREAD if counts[outcome])


def _test_result(
    difference: paired.Difference,
    p_adjusted: float,
    pairs: Pairs,
    comparisons: int,
    measure: Measure,
) -> dict[str, Any]:
    """What the formulas give, whether or not the data can bear it."""
    n = pairs.num_instances
    needed = paired.instances_needed(difference, n, comparisons) if measure.in_percent else None
    if p_adjusted < paired.ALPHA:
        verdict = "better" if measure.gain(difference.value) > 0 else "worse"
    elif needed is None:
        verdict = "no clear difference"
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


def _conclusion(
    result: Mapping[str, Any], pairs: Pairs, names: tuple[str, str], measure: Measure
) -> dict[str, Any]:
    """The verdict with what a reader must know of it, and whether its estimates mean anything."""
    finding = result["verdict"].partition(";")[0]
    counts = {outcome: pairs.count(outcome) for outcome in UNREAD}
    unread = [describe_unread({k: own[side] for k, own in counts.items()}) for side in (0, 1)]
    unanswered = [side for side in (0, 1) if (pairs.shares(*UNREAD)[side] == 1).all()]
    if measure.about == "text":
        unanswered = []
    low, high = result["difference_ci"]

    parts, estimable = [finding], False
    if unanswered:
        whose = " or ".join(f"{names[side]} ({unread[side]})" for side in unanswered)
        parts.append(f"no answers were read from {whose}")
        if finding not in ("better", "worse"):
            parts = [f"not compared: {parts[1]}"]
    elif pairs.num_clusters < FEWEST_CLUSTERS:
        parts.append(
            f"too few independent instances to tell ({pairs.num_clusters}, and a test needs "
            f"{FEWEST_CLUSTERS})"
        )
    elif high - low < 1e-9:
        parts.append("the gap never varies between instances, so there is no interval")
    else:
        parts, estimable = [result["verdict"]], True

    gain = measure.gain(result["difference"])
    behind = int(gain > 0)
    if not unanswered and measure.about == "correctness" and _is_mostly_unread(pairs, gain):
        parts.append(
            f"most of the gap is replies with no answer ({names[behind]}: {unread[behind]})"
        )
    return {"estimable": estimable, "conclusion": "; ".join(parts)}


def _is_mostly_unread(pairs: Pairs, gain: float) -> bool:
    """Whether over half of the gap in accuracy, if it goes the way of `gain`, is unread.

    The gap is the pairs that only one side gets right, less those that only the other does. Its
    unread part counts the same pairs, but only where the side that misses gave no answer.
    """
    right, unread = pairs.shares("correct"), pairs.shares(*UNREAD)
    gap = (right[0] - right[1]).mean()
    unread_part = (right[0] * unread[1] - right[1] * unread[0]).mean()
    return bool(gap * gain > 1e-18 and unread_part / gap > 0.5)
