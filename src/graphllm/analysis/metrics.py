"""The content of metrics.json."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from statistics import fmean
from typing import Any

from graphllm.analysis.intervals import accuracy_interval
from graphllm.analysis.rewrites import rewrite_metrics
from graphllm.store.records import OUTCOMES, Record
from graphllm.tasks.base import AnswerType
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import as_kind
from graphllm.tasks.kinds.base import verifier_metrics

Pair = tuple[Instance, Record]
# For "size" and "distance", the first value of each range.
Bins = Mapping[str, Sequence[int] | None]


def arm_metrics(
    pairs: Sequence[Pair],
    answer_type: AnswerType,
    bins: Bins | None = None,
    breakdowns: bool = True,
) -> dict[str, Any]:
    """One arm's metrics on one task, overall and for each family, size, distance and target."""
    prompted = [record for _, record in pairs if record.decoding or record.prompt]
    modes = {record.decoding for record in prompted}
    overall = _summary(pairs, answer_type)
    metrics: dict[str, Any] = overall | {
        "decoding": "mixed" if len(modes) > 1 else next(iter(modes), None),
        "prompt_tokens": _mean(record.prompt_tokens for record in prompted if record.has_prompt),
        "completion_tokens": _mean(one.completion_tokens for one in prompted if one.scored),
        "by": {},
    }
    for dimension in ("family", "size", "distance", "target") if breakdowns else ():
        groups = defaultdict(list)
        for pair in sorted(pairs, key=lambda pair: _order(getattr(pair[0], dimension))):
            value = getattr(pair[0], dimension)
            if value is not None:
                groups[group_name(value, (bins or {}).get(dimension))].append(pair)
        if groups:
            metrics["by"][dimension] = {
                name: deepcopy(overall) if len(own) == len(pairs) else _summary(own, answer_type)
                for name, own in groups.items()
            }
    return metrics


def _summary(pairs: Sequence[Pair], answer_type: AnswerType) -> dict[str, Any]:
    outcomes = Counter(record.outcome for _, record in pairs)
    scored = [(instance, record) for instance, record in pairs if record.scored]
    records = [record for _, record in scored]
    own = as_kind(answer_type).metrics([instance.gold for instance, _ in scored], records)
    if "feasible" in own:
        # Of pooled tasks, only those with a verifier can tell a feasible answer from another.
        verified = {instance.task for instance, record in scored if record.feasible is not None}
        checked = verifier_metrics([record for one, record in scored if one.task in verified])
        own |= {key: checked[key] for key in ("feasible", "optimal") if key in checked}
    if any(record.rewrite for _, record in scored):
        own["rewrites"] = rewrite_metrics(records)
    if known := [record for record in records if record.covered is not None]:
        wrong = Counter(record.covered for record in known if not record.correct)
        own["retrieval"] = {
            "covered": fmean(bool(record.covered) for record in known),
            "not_retrieved": wrong[False],
            "retrieved_but_wrong": wrong[True],
        }
    details = [record.details for record in records if record.details]
    if programs := {one.get("program") for one in details if "program_status" in one}:
        own["programs"] = len(programs - {None})
    if calling := [one for one in details if "reached_max_turns" in one]:
        keys = ("tool_calls", "bad_calls", "reached_max_turns")
        own["tools"] = {key: fmean(one.get(key, 0) for one in calling) for key in keys}
    if any(record.turns > 1 for _, record in scored):
        own["turns"] = fmean(record.turns for _, record in scored)
    return {
        "n": len(scored),
        **_share_right("accuracy", scored),
        **_share_right("solved", pairs),
        **own,
        "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES},
    }


def _share_right(name: str, pairs: Sequence[Pair]) -> dict[str, Any]:
    correct = [record.correct for _, record in pairs]
    clusters = [(instance.dataset, instance.cluster) for instance, _ in pairs]
    interval = list(accuracy_interval(correct, clusters)) if pairs else None
    return {name: _mean(correct), f"{name}_ci": interval}


def group_order(name: str) -> tuple[float, str]:
    """For sorting names such as "8", "10-15" and "inf": by the number that they begin with."""
    number = re.match(r"\d{1,18}(\.\d+)?", name)
    return (float(number[0]) if number else math.inf), name


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _order(value: int | str | None) -> tuple[bool, int | str]:
    """Numbers first, so that "inf" follows every distance."""
    return (False, value) if isinstance(value, int) else (True, str(value))


def group_name(value: int | str, bins: Sequence[int] | None) -> str:
    """The value itself, or its range where `bins` gives the ranges' first values."""
    if not bins or isinstance(value, str):
        return str(value)
    low = max((start for start in bins if start <= value), default=1)
    high = min((start - 1 for start in bins if start > value), default=None)
    if high is None:
        return f"{low}+"
    return str(low) if low == high else f"{low}-{high}"


def group_range(name: str) -> tuple[float, float]:
    """The first and last value of a group of whole numbers that `group_name` has named."""
    ends = name.replace("+", "-inf").split("-")
    return float(ends[0]), float(ends[-1])
