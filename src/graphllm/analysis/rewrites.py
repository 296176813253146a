"""How often a model rewrites a graph, into what, and how well."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from graphllm.encoders.formats.similarity import NO_REWRITE, UNREADABLE, Rewrite
from graphllm.encoders.formats.text import REWRITE_FORMATS
from graphllm.store.records import Record


def rewrite_metrics(records: Sequence[Record]) -> dict[str, Any]:
    """Shares of all the replies. A copy in the prompt's own format is no rewrite.

    `reward` is the mean of ReGraph's reward: the score times the answer's value.
    """
    every = [_rewrite_of(record) for record in records]
    values = [rewrite_values(record) for record in records]
    new = [rewrite for rewrite in every if rewrite.readable and not rewrite.copied]
    formats: Counter[str] = Counter(dict.fromkeys(REWRITE_FORMATS, 0))
    formats.update(rewrite.format for rewrite in new)
    return {
        "rate": fmean(own["rate"] for own in values),
        "into": {format: count / len(every) for format, count in formats.items()},
        "copied": fmean(rewrite.copied for rewrite in every),
        "unreadable": fmean(rewrite.format == UNREADABLE for rewrite in every),
        "exact": fmean(own["exact"] for own in values),
        "score": fmean(rewrite.score for rewrite in every),
        "reward": fmean(own["reward"] for own in values),
    }


def rewrite_values(record: Record) -> dict[str, float]:
    """What one reply adds to the rate, the exact share and the reward."""
    rewrite = _rewrite_of(record)
    is_new = rewrite.readable and not rewrite.copied
    value = record.correct if record.value is None else record.value
    return {"rate": is_new, "exact": is_new and rewrite.exact, "reward": rewrite.score * value}


def _rewrite_of(record: Record) -> Rewrite:
    return Rewrite(**record.rewrite or {"format": NO_REWRITE})
