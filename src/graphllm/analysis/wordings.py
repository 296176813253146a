"""Each arm's gain over the reference under each wording, for a run that has several."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from graphllm.analysis.failures import Failures
from graphllm.analysis.pairing import Pairs
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import FEWEST_CLUSTERS


def by_wording(section: Section) -> dict[str, Any]:
    """A task's `wordings` in metrics.json, for the arms that were asked in more than one.

    The verdict over all wordings is the section's own, in which they share each instance's weight.
    """
    references = {
        one["label"]: label
        for one in section.comparisons
        for label, frame in section.frames.items()
        if (frame["model"].iloc[0], frame["arm"].iloc[0]) == (one["model"], one["against"])
    }
    found = {}
    for label, frame in section.frames.items():
        if frame["prompt"].nunique() > 1:
            reference = section.frames[references[label]] if label in references else None
            each = dict(_each_wording(frame, reference))
            keys = ("accuracy", "solved", "difference")
            found[label] = {"each": each, "spread": {key: _spread(each, key) for key in keys}}
    return found


def _each_wording(
    frame: pd.DataFrame, reference: pd.DataFrame | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, own in frame.groupby("prompt", sort=False):
        right = own["outcome"] == "correct"
        entry: dict[str, Any] = {
            "accuracy": float(right[own["scored"]].mean()) if own["scored"].any() else None,
            "solved": float(right.mean()),
            "too_long": int((own["outcome"] == "too_long").sum()),
            **dict.fromkeys(["difference", "difference_ci"]),
        }
        if reference is not None:
            # A baseline has no wording, and stands against all of them.
            is_worded = reference["prompt"].nunique() > 1
            entry |= _gain(own, reference[reference["prompt"] == name] if is_worded else reference)
        yield str(name), entry


def _gain(own: pd.DataFrame, reference: pd.DataFrame) -> dict[str, Any]:
    """In the share solved. The interval covers every way that failed requests could have gone."""
    failures = Failures(pd.concat([own, reference]), "solved")
    sides = [failures.frame.loc[side.index] for side in (own, reference)]
    pairs = Pairs(*sides)
    if not pairs.instances:
        return {}
    gaps = [one.difference("solved") for one in (pairs, *failures.extremes(*sides))]
    low, high = min(gap.interval[0] for gap in gaps), max(gap.interval[1] for gap in gaps)
    is_estimable = pairs.num_clusters >= FEWEST_CLUSTERS and high - low > 1e-9
    return {"difference": gaps[0].value, "difference_ci": [low, high] if is_estimable else None}


def _spread(each: dict[str, dict[str, Any]], key: str) -> float | None:
    """The highest value less the lowest."""
    values = [entry[key] for entry in each.values() if entry[key] is not None]
    return max(values) - min(values) if values else None
