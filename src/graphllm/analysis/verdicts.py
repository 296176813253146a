"""Each arm or model against a reference: the figures, the verdict and its caveats."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum, auto
from functools import partial
from typing import Any

import pandas as pd

from graphllm.analysis import paired
from graphllm.analysis.failures import Failures
from graphllm.analysis.looks import Look, equivalence_level, instances_to_decide, safe_interval
from graphllm.analysis.measures import MEASURES, Measure
from graphllm.analysis.pairing import Pairs
from graphllm.config.report import DEFAULT_MARGIN

# One entry of `comparisons` in metrics.json. A figure that the data cannot bear is None.
Comparison = dict[str, Any]

# The outcomes of a reply in which no answer was found.
UNREAD = ("unparsed", "truncated")
# With k clusters the permutation test's p is at least 2 / 2^k, so fewer can show nothing.
FEWEST_CLUSTERS = math.floor(math.log2(2 / paired.ALPHA)) + 1

_FIGURES = ("difference", "difference_ci", "p_value", "p_adjusted", "instances_needed")
_FIGURES_OF_MORE = ("more_instances", "more_cost")


class Verdict(StrEnum):
    """How an arm or a model stands to its reference."""

    BETTER = auto()
    WORSE = auto()
    EQUIVALENT = auto()
    UNCLEAR = auto()


class Caveat(StrEnum):
    """What a reader must know beside a verdict. A comparison's `caveats` maps each to its details.

    Those of `DEPENDS_ON_FAILURES`, `NO_ANSWERS` and `MOSTLY_UNREAD` are counts by side and cause.
    """

    NO_COMMON_INSTANCES = auto()
    DEPENDS_ON_FAILURES = auto()
    NO_ANSWERS = auto()
    TOO_FEW_CLUSTERS = auto()
    CONSTANT_GAP = auto()
    MOSTLY_UNREAD = auto()


Caveats = dict[Caveat, dict[str, Any]]


def differs(comparison: Mapping[str, Any]) -> bool:
    return comparison["verdict"] in (Verdict.BETTER, Verdict.WORSE)


def is_compared(comparison: Mapping[str, Any]) -> bool:
    """If not, it has no figures, its verdict is `unclear`, and a caveat says why."""
    return comparison["difference"] is not None


def compare(
    frame: pd.DataFrame,
    dimension: str,
    against: str | None,
    metrics: Sequence[str],
    parts: Sequence[str] = (),
    margin: float = DEFAULT_MARGIN,
) -> Iterator[Comparison]:
    """The arms of each model, or the models in each arm, against the one named or the first.

    `dimension` is "arm" or "model". With `parts`, such as size, each of their values is compared
    by itself. Holm's correction is over all comparisons on one metric. A verdict that depends on
    the failures of either side is `unclear`. `margin` is in points.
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
        sure = paired.holm([test.p_of_look for test in tested])
        possible = paired.holm([test.least_p_value for test in tested])
        adjusted = dict(zip(tested, zip(sure, possible, strict=True), strict=True))
        for test in tests:
            yield {
                "metric": metric,
                **{key: test.names[key] for key in ("arm", "model", *parts, "against")},
                "n": test.pairs.num_instances,
                "left_out": test.pairs.left_out,
                "look": test.pairs.look.number,
                **test.result(dimension, *adjusted.get(test, (1, 0)), len(tested), margin / 100),
            }


class _Test:
    """One comparison on the instances that both sides did, and with their failures counted.

    Attributes:
        difference: on the former, or None if there are none.
        p_value: the largest, however the failures are counted. It is 1 if they can turn the gap.
        p_of_look: that, once it allows for earlier looks.
        least_p_value: the smallest, likewise.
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
            self._cases = cases = [
                self.difference,
                *(pairs.difference(metric) for pairs in extremes),
            ]
            turns = len({case.value > 0 for case in cases}) > 1
            self.p_value = 1.0 if turns else max(case.p_value for case in cases)
            of_look = list(map(self.pairs.look.p_value, cases))
            self.p_of_look, self.least_p_value = 1.0 if turns else max(of_look), min(of_look)
        # For one more instance: of both sides, with their repeats.
        self._cost = sum(side["cost"].sum() / side["id"].nunique() for side in (own, reference))

    def result(
        self,
        dimension: str,
        p_adjusted: float,
        least_p_adjusted: float,
        comparisons: int,
        margin: float,
    ) -> dict[str, Any]:
        names = self.names[dimension], self.names["against"]
        if self._failed and least_p_adjusted < paired.ALPHA <= p_adjusted:
            sides = zip(names, self._failed, strict=True)
            failed = {name: dict(sorted(own.items())) for name, own in sides if own}
            return _not_compared({Caveat.DEPENDS_ON_FAILURES: failed})
        if self.difference is None:
            return _not_compared({Caveat.NO_COMMON_INSTANCES: {}})
        difference = replace(self.difference, p_value=self.p_value)
        gain = self._measure.gain(difference.value)
        verdict = Verdict.UNCLEAR
        if p_adjusted < paired.ALPHA:
            verdict = Verdict.BETTER if gain > 0 else Verdict.WORSE
        caveats = _caveats(difference, self.pairs, names, self._measure)
        if Caveat.NO_ANSWERS in caveats and verdict == Verdict.UNCLEAR:
            return _not_compared(caveats)
        is_estimable = caveats.keys() <= {Caveat.MOSTLY_UNREAD}
        has_margin = is_estimable and self._measure.in_percent
        if has_margin and self._is_within(margin, equivalence_level(comparisons)):
            verdict = Verdict.EQUIVALENT
        needed, more, n = None, None, self.pairs.num_instances
        if has_margin:
            to_decide = partial(instances_to_decide, difference, n, comparisons)
            needed = _rounded(to_decide(margin, Look()))
            if verdict == Verdict.UNCLEAR:
                # A large gap shows sooner, though the true one is often smaller than it looks.
                gap = max(margin, abs(difference.value) - difference.standard_error)
                more = _rounded(max(n / 2, to_decide(gap, Look(self.pairs.look.number + 1)) - n))
        return {
            "difference": difference.value,
            "difference_ci": list(self._interval(difference)) if is_estimable else None,
            "p_value": difference.p_value,
            "p_adjusted": p_adjusted,
            "instances_needed": needed,
            "more_instances": more,
            "more_cost": float(f"{more * self._cost:.2g}") if more and self._cost else None,
            "verdict": verdict,
            "caveats": caveats,
        }

    def _interval(
        self, case: paired.Difference, level: float = paired.ALPHA
    ) -> tuple[float, float]:
        clusters = self.pairs.effective_clusters if self._measure.is_bounded else None
        return safe_interval(case, self.pairs.look, level, clusters)

    def _is_within(self, margin: float, level: float) -> bool:
        """However the failures are counted."""
        return all(abs(end) < margin for case in self._cases for end in self._interval(case, level))


def _rounded(count: float) -> int:
    return math.ceil(float(f"{count:.2g}"))


def _not_compared(caveats: Caveats) -> dict[str, Any]:
    figures = dict.fromkeys([*_FIGURES, *_FIGURES_OF_MORE])
    return {**figures, "verdict": Verdict.UNCLEAR, "caveats": caveats}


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


def _caveats(
    difference: paired.Difference, pairs: Pairs, names: tuple[str, str], measure: Measure
) -> Caveats:
    counts = {outcome: pairs.count(outcome) for outcome in UNREAD}

    def unread(*sides: int) -> dict[str, dict[str, int]]:
        return {
            names[side]: {outcome: own[side] for outcome, own in counts.items() if own[side]}
            for side in sides
        }

    unanswered = [side for side in (0, 1) if (pairs.shares(*UNREAD)[side] == 1).all()]
    if unanswered and measure.about != "text":
        return {Caveat.NO_ANSWERS: unread(*unanswered)}
    caveats: Caveats = {}
    low, high = difference.interval
    if pairs.num_clusters < FEWEST_CLUSTERS:
        caveats[Caveat.TOO_FEW_CLUSTERS] = {"clusters": pairs.num_clusters}
    elif high - low < 1e-9 and not measure.is_bounded:
        caveats[Caveat.CONSTANT_GAP] = {}
    gain = measure.gain(difference.value)
    if measure.about == "correctness" and _is_mostly_unread(pairs, gain):
        behind = int(gain > 0)
        caveats[Caveat.MOSTLY_UNREAD] = unread(behind)
    return caveats


def _is_mostly_unread(pairs: Pairs, gain: float) -> bool:
    """Whether over half of the gap in accuracy, if it goes the way of `gain`, is unread.

    The gap is the pairs that only one side gets right, less those that only the other does. Its
    unread part counts the same pairs, but only where the side that misses gave no answer.
    """
    right, unread = pairs.shares("correct"), pairs.shares(*UNREAD)
    gap = (right[0] - right[1]).mean()
    unread_part = (right[0] * unread[1] - right[1] * unread[0]).mean()
    return bool(gap * gain > 1e-18 and unread_part / gap > 0.5)
