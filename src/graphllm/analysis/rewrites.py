"""How often a model rewrites a graph, into what, and how well."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from graphllm.encoders.formats.similarity import NO_REWRITE, UNREADABLE, Rewrite
from graphllm.encoders.formats.text import REWRITE_FORMATS
from graphllm.runs.records import Record


def rewrite_metrics(records: Sequence[Record]) -> dict[str, Any]:
    """Shares of all the replies. A copy in the prompt's own format is no rewrite.

    `reward` is the mean of ReGraph's reward: the score times the answer's value.
    """
    every = [Rewrite(**record.rewrite or {"format": NO_REWRITE}) for record in records]
    new = [rewrite for rewrite in every if rewrite.readable and not rewrite.copied]
    formats: Counter[str] = Counter(dict.fromkeys(REWRITE_FORMATS, 0))
    formats.update(rewrite.format for rewrite in new)
    return {
        "rate": len(new) / len(every),
        "into": {format: count / len(every) for format, count in formats.items()},
        "copied": fmean(rewrite.copied for rewrite in every),
        "unreadable": fmean(rewrite.format == UNREADABLE for rewrite in every),
        "exact": sum(rewrite.exact for rewrite in new) / len(every),
        "score": fmean(rewrite.score for rewrite in every),
        "reward": fmean(
            rewrite.score * (record.correct if record.value is None else record.value)
            for rewrite, record in zip(every, records, strict=True)
        ),
    }
