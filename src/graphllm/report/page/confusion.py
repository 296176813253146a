"""Counts of the gold against the answer, for each arm of a task."""

from collections import Counter
from typing import Any

import pandas as pd

from graphllm.analysis.metrics import group_order
from graphllm.analysis.sections import Section

_MOST_ANSWERS = 12
_FEWEST_TO_NOTICE = 10
_OTHER, _NO_ANSWER = "other", "no answer"


def confusion(section: Section) -> dict[str, Any] | None:
    """The rarer answers count as "other". None where answers name nodes, or tasks are pooled."""
    frames = list(section.frames.values())
    first = frames[0].iloc[0]
    tasks = {task for frame in frames for task in frame["base_task"].unique()}
    if len(tasks) > 1 or first["instance"].gold is None or first["answer_type"].names_nodes:
        return None
    counts = {label: _counts(frame[frame["scored"]]) for label, frame in section.frames.items()}
    golds: Counter[str] = Counter()
    for (gold, _), count in (item for own in counts.values() for item in own.items()):
        golds[gold] += count
    if not golds:
        return None
    constant = _constant_answers(counts) if len(golds) > 1 else {}
    frequent = [gold for gold, _ in golds.most_common(_MOST_ANSWERS)]
    if len(options := first["instance"].options or ()) <= _MOST_ANSWERS:
        frequent += [option for option in options if option not in golds]
    order = [*sorted(frequent, key=group_order), _OTHER, _NO_ANSWER]

    for label, own in counts.items():
        counts[label] = Counter()
        for texts, count in own.items():
            counts[label][tuple(text if text in order else _OTHER for text in texts)] += count
    seen = {key for own in counts.values() for key in own}
    return {
        "golds": [name for name in dict.fromkeys(order) if any(gold == name for gold, _ in seen)],
        "answers": [name for name in dict.fromkeys(order) if any(name in key for key in seen)],
        "counts": counts,
        "constant": constant,
    }


def _constant_answers(counts: dict[str, Counter[tuple[str, ...]]]) -> dict[str, str]:
    """The arms that give one answer throughout, whose accuracy is only the share of that answer."""
    found = {}
    for label, own in counts.items():
        answers = {answer for _, answer in own}
        if len(answers) == 1 and own.total() >= _FEWEST_TO_NOTICE and _NO_ANSWER not in answers:
            found[label] = answers.pop()
    return found


def _counts(frame: pd.DataFrame) -> Counter[tuple[str, ...]]:
    """Each distinct pair of answers is put into words once, as these name no nodes."""
    instances = frame["instance"].tolist()
    pairs = [(one.gold, r.prediction) for one, r in zip(instances, frame["record"], strict=True)]
    keys = list(map(repr, pairs))
    examples = dict(zip(keys, zip(instances, pairs, strict=True), strict=True))
    counts: Counter[tuple[str, ...]] = Counter()
    for key, count in Counter(keys).items():
        instance, pair = examples[key]
        counts[tuple(map(instance.describe, pair))] += count
    return counts
