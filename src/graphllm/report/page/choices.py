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
    "no_program": "no program in the reply",
    "program_error": "the program failed",
    "no_answer": "the program set no answer",
    "bad_answer": "the program's answer is of another kind",
    "no_fuel": "the program ran out of fuel",
    "no_memory": "the program ran out of memory",
    "max_turns": "still calling tools at the last turn",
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
    listed = {own.label for section in sections for own, *_ in section["results"]}
    return {
        "tasks": {section["key"]: section["title"] for section in sections},
        "series": {label: one.name for label, one in series.items() if label in listed},
        "outcomes": _occurring((reply["outcome"] for reply in replies), OUTCOME_WORDS),
        "reasons": _occurring((reply["failure"] for reply in replies), _FAILURE_WORDS),
    }


def _occurring(values: Iterable[str | None], words: Mapping[str, str]) -> dict[str, str]:
    """A user's task may have kinds of mistake of its own, which come last."""
    found = dict.fromkeys(filter(None, values))
    return {
        key: words.get(key, key.replace("_", " ")) for key in {**words, **found} if key in found
    }
