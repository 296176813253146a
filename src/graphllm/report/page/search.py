"""The values of search.html and wordings.html. Places in a chart are shares of its axis."""

from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.ticker import MaxNLocator

from graphllm.analysis.results import Results
from graphllm.report import search_tables
from graphllm.report.search_tables import Search
from graphllm.store.search_file import read_search

# The chart draws the front, and so many of the highest-ranked other candidates.
_MOST_POINTS = 600


def searches(results: Results) -> Iterator[tuple[str, dict[str, Any]]]:
    """A title and the values, for each run that is a search."""
    for run in results.runs:
        if run.config.get("search") and (search := read_search(run.path)):
            title = "Search" if len(results.runs) == 1 else f"Search in {run.path.name}"
            yield title, _search(search)


def wordings(results: Results) -> Iterator[tuple[str, dict[str, Any]]]:
    """A title and the values, for each task that was asked in several wordings."""
    for section, found in zip(results.sections, results.by_wording, strict=True):
        if found:
            yield f"Wordings: {section.title}", {"rows": search_tables.wording_rows(found)}


def _search(search: Search) -> dict[str, Any]:
    return {
        "winner": search_tables.describe_winner(search),
        "effort": search_tables.describe_effort(search),
        "verdict": search_tables.verdict_rows(search),
        "prompt": search["prompt"],
        "preset": search["preset"],
        "front": search_tables.front_rows(search),
        "effects": _effects(search) if search["effects"] else None,
        "scatter": _scatter(search) if search["ranking"] else None,
    }


class _Axis:
    def __init__(self, values: Sequence[float], least_width: float) -> None:
        margin = max(0, least_width - (max(values) - min(values))) / 2
        self._ticks = MaxNLocator(5).tick_values(min(values) - margin, max(values) + margin)

    def __call__(self, value: float) -> float:
        return round(float((value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])), 4)

    def ticks(self, scale: float = 1) -> list[tuple[float, str]]:
        return [(self(tick), f"{round(tick * scale, 6):z,g}") for tick in self._ticks]


def _effects(search: Search) -> dict[str, Any]:
    effects = search["effects"]
    axis = _Axis([0, *(end for one in effects for end in one["effect_ci"])], 0.04)
    rows = [
        {
            "factor": one["factor"],
            "text": text,
            "won": search["best_levels"][one["factor"]] == one["level"],
            "value": axis(one["effect"]),
            "ends": [axis(end) for end in one["effect_ci"]],
        }
        for one, text in zip(effects, search_tables.effect_rows(search), strict=True)
    ]
    return {"rows": rows, "zero": axis(0), "ticks": axis.ticks(100)}


def _scatter(search: Search) -> dict[str, Any]:
    ranked = enumerate(search["ranking"])
    drawn = [one for rank, one in ranked if rank < _MOST_POINTS or one["on_front"]]
    x = _Axis([one["prompt_tokens"] for one in drawn], 10)
    y = _Axis([one["estimate"] for one in drawn], 0.04)
    points = [one | {"x": x(one["prompt_tokens"]), "y": y(one["estimate"])} for one in drawn]
    front = sorted((one for one in points if one["on_front"]), key=lambda one: one["x"])
    return {"points": points, "front": front, "x_ticks": x.ticks(), "y_ticks": y.ticks(100)}
