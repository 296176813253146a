"""Which cells of a table are the best, and which differ clearly from their reference."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from graphllm.analysis.failures import Bounds
from graphllm.analysis.frame import POOLED, as_objects
from graphllm.analysis.measures import MEASURES
from graphllm.analysis.results import Results
from graphllm.analysis.run_settings import without_prompt_labels
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Caveat, compare, differs, is_compared


def with_marks(cells: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Add the columns `best`, `verdict` ("better", "worse" or ""), `against` and `withheld`.

    A cell that holds a part of a task, such as one size, is tested on that part alone, and Holm's
    correction is then over all the parts.
    """
    compared, dimensions = compared_dimension(results), results.layout.dimensions
    metrics, keys = list(cells["metric"].unique()), [*dimensions, "metric"]
    found = {
        tuple(one[key] for key in keys): one for one in _comparisons(results, compared, metrics)
    }
    every = [found.get(key) for key in cells[keys].itertuples(index=False, name=None)]
    own = [one if one and is_compared(one) else None for one in every]
    rivals = [compared]
    if "prompt" in cells and "arm" in cells and cells["arm"][cells["asks_model"]].nunique() == 1:
        rivals.append("prompt")
    return cells.assign(
        best=_is_best(cells, [key for key in keys if key not in rivals]),
        verdict=as_objects(
            [one["verdict"] if one and differs(one) else "" for one in own]
        ).to_numpy(),
        against=as_objects([one["against"] if one else "" for one in own]).to_numpy(),
        withheld=[bool(one and Caveat.DEPENDS_ON_FAILURES in one["caveats"]) for one in every],
    )


def compared_dimension(results: Results) -> str:
    """A table compares arms, unless its verdicts are about models alone."""
    kinds = {one["of"] for section in results.sections for one in section.comparisons}
    return "model" if kinds == {"model"} else "arm"


def _comparisons(
    results: Results, compared: str, metrics: Sequence[str]
) -> Iterator[dict[str, Any]]:
    layout, settings = results.layout, results.settings
    for section in results.sections:
        whole = [one for one in section.comparisons if one["of"] == compared]
        tested = [metric for metric in metrics if any(one["metric"] == metric for one in whole)]
        place = dict.fromkeys(layout.parts, POOLED) | {
            "task": section.task,
            "dataset": section.dataset,
        }
        renamed, wordings = _prompts(section) if "prompt" in layout.dimensions else ({}, [])
        for parts in layout.splits(settings.totals):
            own = whole
            if tested and (parts or wordings):
                frame = results.binned(pd.concat(section.frames.values()))
                own = list(
                    compare(
                        frame, compared, settings.against, tested, parts + wordings, settings.margin
                    )
                )
            yield from (place | one | renamed.get(one["arm"], {}) for one in own)


def _prompts(section: Section) -> tuple[dict[str, dict[str, str]], list[str]]:
    """How verdicts map to a table that has the prompt as a dimension.

    Arms of several runs have their prompt in their name, so the first value maps each name to
    an arm and a prompt. Arms that were asked in several wordings are instead divided by
    prompt, as the second value then says.
    """
    frames = section.frames.values()
    if any(frame["prompt"].nunique() > 1 for frame in frames):
        return {}, ["prompt"]
    arms = pd.concat(frame[:1] for frame in frames)
    labels = without_prompt_labels(arms)[["arm", "prompt"]].to_dict("records")
    return dict(zip(arms["arm"], labels, strict=True)), []


def _is_best(cells: pd.DataFrame, keys: list[str]) -> pd.Series:
    """As the numbers are printed, so that cells which look equal are treated alike."""
    gains = pd.Series(
        [
            MEASURES[metric].gain(float(MEASURES[metric].text(mean)))
            for metric, mean in zip(cells["metric"], cells["mean"], strict=True)
        ],
        index=cells.index,
    )
    groups = cells.groupby(keys, sort=False).ngroup()
    rivals = gains.groupby(groups)
    best = (gains == rivals.transform("max")) & (gains > rivals.transform("min"))
    for group in set(groups[cells["bounds"].notna()]):
        own = cells[groups == group]
        for index in own.index[best[own.index]]:
            best[index] = all(
                _holds(own.loc[index], other) for _, other in own.drop(index).iterrows()
            )
    return best


def _holds(cell: pd.Series, other: pd.Series) -> bool:
    """Whether the cell stays at least as good as the other once their failures are counted."""
    if cell["bounds"] is None and other["bounds"] is None:
        return True
    gain = MEASURES[cell["metric"]].gain
    own, theirs = (one["bounds"] or Bounds(*[gain(one["mean"])] * 2) for one in (cell, other))
    return math.isnan(theirs.best) or own.is_at_least(theirs)
