"""Each arm or model against a reference, in numbers and in plain words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from graphllm.analysis import paired
from graphllm.analysis.failures import Failures, describe_failures
from graphllm.analysis.measures import MEASURES, Measure
from graphllm.analysis.pairing import Pairs

# One entry of `comparisons` in metrics.json.
Comparison = dict[str, Any]

# The outcomes of a reply in which no answer was found.
UNREAD = ("unparsed", "truncated")
# With k clusters the permutation test's p is at least 2 / 2^k, so fewer can show nothing.
FEWEST_CLUSTERS = math.floor(math.log2(2 / paired.ALPHA)) + 1

_DEPENDS = "the verdict depends on the failures of"
_FIXES = {
    "error": "rerun to retry the failed requests",
    "too_long": "compare by report.metric=solved",
    "no_number": "compare by report.metric=relative_error",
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
    by itself. Holm's correction is over all comparisons on one metric. A verdict that depends on
    the failures of either side is withheld.
    """
    if dimension == "model":
        frame = frame[frame["asks_model"]]
    if frame[dimension].nunique() < 2:
        return
    for metric in metrics:
        failures = Failures(frame, metric)
        tests = [
            _Test(names, own, reference, failures, metric)
            for names, own, reference in _paired(failures.frame, dimension, against, parts)
        ]
        tested = [test for test in tests if test.difference]
        sure = paired.holm([test.p_value for test in tested])
        possible = paired.holm([test.least_p_value for test in tested])
        adjusted = dict(zip(tested, zip(sure, possible, strict=True), strict=True))
        for test in tests:
            yield {
                "metric": metric,
                **{key: test.names[key] for key in ("arm", "model", *parts, "against")},
                "n": test.pairs.num_instances,
                "left_out": test.pairs.left_out,
                **test.result(dimension, *adjusted.get(test, (1, 0)), len(tested)),
            }


class _Test:
    """One comparison on the instances that both sides did, and with their failures counted.

    Attributes:
        difference: on the former, or None if there are none.
        p_value: the largest, however the failures are counted. It is 1 if they can turn the gap.
        least_p_value: the smallest.
    """

    def __init__(
        self,
        names: dict[str, Any],
        own: pd.DataFrame,
        reference: pd.DataFrame,
        failures: Failures,
        metric: str,
    ) -> None:
        self.names, self.pairs, self._measure = names, Pairs(own, reference), MEASURES[metric]
        self.difference = self.pairs.difference(metric) if self.pairs.instances else None
        extremes = failures.extremes(own, reference)
        self._failed = [failures.among(side.index) for side in (own, reference) if extremes]
        if self.difference:
            cases = [self.difference, *(pairs.difference(metric) for pairs in extremes)]
            turns = len({case.value > 0 for case in cases}) > 1
            self.p_value = 1.0 if turns else max(case.p_value for case in cases)
            self.least_p_value = min(case.p_value for case in cases)

    def result(
        self, dimension: str, p_adjusted: float, least_p_adjusted: float, comparisons: int
    ) -> dict[str, Any]:
        names = self.names[dimension], self.names["against"]
        if self._failed and least_p_adjusted < paired.ALPHA <= p_adjusted:
            return _not_compared(self._dependence(names))
        if self.difference is None:
            return _not_compared("no instance in common")
        difference = replace(self.difference, p_value=self.p_value)
        result = _test_result(difference, p_adjusted, self.pairs, comparisons, self._measure)
        return result | _conclusion(result, self.pairs, names, self._measure)

    def _dependence(self, names: tuple[str, str]) -> str:
        sides = zip(names, self._failed, strict=True)
        whose = " and ".join(f"{name} ({describe_failures(own)})" for name, own in sides if own)
        fixes = [fix for cause, fix in _FIXES.items() if any(own[cause] for own in self._failed)]
        return f"{_DEPENDS} {whose}, so {' and '.join(fixes)}"


def _not_compared(reason: str) -> dict[str, Any]:
    figures = ["difference", "difference_ci", "p_value", "p_adjusted", "instances_needed"]
    verdict = f"not compared: {reason}"
    return {**dict.fromkeys(figures), "verdict": verdict, "estimable": False, "conclusion": verdict}


def _paired(
    frame: pd.DataFrame, dimension: str, against: str | None, parts: Sequence[str]
) -> Iterator[tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]]:
    fixed = ["model" if dimension == "arm" else "arm", *parts]
    for key, group in frame.groupby(fixed, sort=False):
        sides = dict(iter(group.groupby(dimension, sort=False)))
        reference = against or next(iter(sides))
        names = dict(zip(fixed, key, strict=True), against=reference)
        for name, own in sides.items():
            if reference in sides and name != reference:
                yield names | {dimension: name}, own, sides[reference]


def finding_of(comparison: Mapping[str, Any]) -> str:
    """One of "better" and "worse", or "" where no difference is shown."""
    finding = comparison["verdict"].partition(";")[0]
    return finding if finding in ("better", "worse") else ""


def is_withheld(comparison: Mapping[str, Any]) -> bool:
    """Whether it has no verdict because that would depend on failures."""
    return comparison["verdict"].startswith(f"not compared: {_DEPENDS}")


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
