"""Which cells of a table are the best, and which differ clearly from their reference."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from graphllm.analysis.frame import POOLED, as_objects
from graphllm.analysis.measures import MEASURES
from graphllm.analysis.results import Results
from graphllm.analysis.run_settings import without_prompt_labels
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import compare, finding_of


def with_marks(cells: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Add the columns `best`, `verdict` ("better", "worse" or "") and `against`.

    A cell that holds a part of a task, such as one size, is tested on that part alone, and Holm's
    correction is then over all the parts.
    """
    compared, dimensions = compared_dimension(results), results.layout.dimensions
    metrics, keys = list(cells["metric"].unique()), [*dimensions, "metric"]
    found = {
        tuple(one[key] for key in keys): one
        for one in _comparisons(results, compared, metrics)
        if one["p_value"] is not None
    }
    own = [found.get(key) for key in cells[keys].itertuples(index=False, name=None)]
    return cells.assign(
        best=_is_best(cells, [key for key in keys if key not in (compared, "prompt")]),
        verdict=as_objects([finding_of(one) if one else "" for one in own]).to_numpy(),
        against=as_objects([one["against"] if one else "" for one in own]).to_numpy(),
    )


def compared_dimension(results: Results) -> str:
    """A table compares arms, unless its verdicts are about models alone."""
    kinds = {one["of"] for section in results.sections for one in section.comparisons}
    return "model" if kinds == {"model"} else "arm"


def _comparisons(
    results: Results, compared: str, metrics: Sequence[str]
) -> Iterator[dict[str, Any]]:
    layout = results.layout
    for parts in layout.splits(results.settings.totals):
        totals = dict.fromkeys(layout.parts, POOLED)
        for section in results.sections:
            own = [one for one in section.comparisons if one["of"] == compared]
            if parts and own:
                frame = results.binned(pd.concat(section.frames.values()))
                tested = [metric for metric in metrics if any(c["metric"] == metric for c in own)]
                own = list(compare(frame, compared, results.settings.against, tested, parts))
            place = {**totals, "task": section.task, "dataset": section.dataset}
            renamed = _without_prompts(section) if "prompt" in layout.dimensions else {}
            yield from (place | one | renamed.get(one["arm"], {}) for one in own)


def _without_prompts(section: Section) -> dict[str, dict[str, str]]:
    """From an arm's name in the verdicts to its arm and prompt in a table that has both."""
    arms = pd.concat(frame[:1] for frame in section.frames.values())
    labels = without_prompt_labels(arms)[["arm", "prompt"]].to_dict("records")
    return dict(zip(arms["arm"], labels, strict=True))


def _is_best(cells: pd.DataFrame, keys: list[str]) -> pd.Series:
    """As the numbers are printed, so that cells which look equal are treated alike."""
    gains = pd.Series(
        [
            MEASURES[metric].gain(float(MEASURES[metric].text(mean)))
            for metric, mean in zip(cells["metric"], cells["mean"], strict=True)
        ],
        index=cells.index,
    )
    rivals = gains.groupby(cells.groupby(keys, sort=False).ngroup())
    return (gains == rivals.transform("max")) & (gains > rivals.transform("min"))
