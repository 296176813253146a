"""Each arm's gain over the reference under each wording, for a run that has several."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from graphllm.analysis.pairing import Pairs
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import FEWEST_CLUSTERS


def by_wording(section: Section) -> dict[str, Any]:
    """A task's `wordings` in metrics.json, for the arms that were asked in more than one.

    The verdict over all wordings is the section's own, in which they share each instance's weight.
    """
    references = {
        one["series"]: label
        for one in section.comparisons
        for label, frame in section.frames.items()
        if (frame["model"].iloc[0], frame["arm"].iloc[0]) == (one["model"], one["against"])
    }
    found = {}
    for label, frame in section.frames.items():
        if frame["prompt"].nunique() > 1:
            reference = section.frames[references[label]] if label in references else None
            each = dict(_each_wording(frame, reference))
            spreads = {key: _spread(each, key) for key in ("accuracy", "difference")}
            found[label] = {"each": each, "spread": spreads}
    return found


def _each_wording(
    frame: pd.DataFrame, reference: pd.DataFrame | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, own in frame.groupby("prompt", sort=False):
        right = own["outcome"][own["scored"]] == "correct"
        entry: dict[str, Any] = dict.fromkeys(["accuracy", "difference", "difference_ci"])
        entry["accuracy"] = float(right.mean()) if len(right) else None
        if reference is not None:
            # A baseline has no wording, and stands against all of them.
            is_worded = reference["prompt"].nunique() > 1
            pairs = Pairs(own, reference[reference["prompt"] == name] if is_worded else reference)
            if pairs.instances:
                gap = pairs.difference("accuracy")
                low, high = gap.interval
                is_estimable = pairs.num_clusters >= FEWEST_CLUSTERS and high - low > 1e-9
                entry["difference"] = gap.value
                entry["difference_ci"] = [low, high] if is_estimable else None
        yield str(name), entry


def _spread(each: dict[str, dict[str, Any]], key: str) -> float | None:
    """The highest value less the lowest."""
    values = [entry[key] for entry in each.values() if entry[key] is not None]
    return max(values) - min(values) if values else None
