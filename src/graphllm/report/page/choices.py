"""The options of the filters over the list of instances."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from graphllm.report.page.series import Series

OUTCOME_WORDS = {
    "correct": "right",
    "wrong": "wrong",
    "unparsed": "no answer found",
    "truncated": "cut off",
    "too_long": "too long",
    "error": "failed",
}
_FAILURE_WORDS = {
    "no_such_node": "names a node that does not exist",
    "no_such_edge": "uses an edge that does not exist",
    "broken_rule": "breaks a rule of the task",
    "not_best": "valid, but not the best",
    "wrong": "another wrong answer",
    "unparsed": "no answer found in the reply",
    "truncated": "cut off before the answer",
    "too_long": "prompt too long",
    "error": "request failed",
}


def choices(
    instances: Sequence[Mapping[str, Any]],
    sections: Sequence[Mapping[str, Any]],
    series: Mapping[str, Series],
) -> dict[str, dict[str, str]]:
    """For each filter, the text of each value. Only outcomes and reasons that occur are offered."""
    replies = [reply for item in instances for reply in item["replies"]]
    return {
        "tasks": {section["key"]: section["title"] for section in sections},
        "series": {label: one.name for label, one in series.items()},
        "outcomes": _occurring((reply["outcome"] for reply in replies), OUTCOME_WORDS),
        "reasons": _occurring((reply["failure"] for reply in replies), _FAILURE_WORDS),
    }


def _occurring(values: Iterable[str | None], words: Mapping[str, str]) -> dict[str, str]:
    """A user's task may have kinds of mistake of its own, which come last."""
    found = dict.fromkeys(filter(None, values))
    return {
        key: words.get(key, key.replace("_", " ")) for key in {**words, **found} if key in found
    }
