"""The ReGraph paper's Figures 2 to 4, for one model or several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from graphllm.analysis.measures import MEASURES
from graphllm.report.plotting import (
    Estimate,
    add_legend,
    estimate_of,
    grouped_bars,
    literal,
    new_figure,
)
from graphllm.report.tables import any_too_long

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# By model, the `tasks` of its metrics.json.
TasksByModel = Mapping[str, Mapping[str, Any]]
# By task and arm, then by model, the arm's metrics.
Cells = dict[tuple[str, str], dict[str, Any]]


def regraph_figures(results: TasksByModel) -> Iterator[tuple[str, Figure]]:
    """Yield each figure that the results have data for, with its name."""
    kinds: dict[str, Cells] = {name: {} for name in _DRAW}
    for model, tasks in results.items():
        for task, part in tasks.items():
            for arm, metrics in part["arms"].items():
                if kind := _figure_for(metrics):
                    kinds[kind].setdefault((task, arm), {})[model] = metrics
    for name, cells in kinds.items():
        if cells:
            models = list(dict.fromkeys(model for cell in cells.values() for model in cell))
            yield name, _DRAW[name](cells, models)


def _figure_for(metrics: Mapping[str, Any]) -> str | None:
    if "preference" in metrics:
        return "preference"
    if "target" in metrics["by"]:
        return "reformulation"
    return "question_answering" if "rewrites" in metrics else None


def _share(cells: Cells) -> str:
    """Where a prompt was too long, the bars' accuracies would be over different instances."""
    return "solved" if any(map(any_too_long, cells.values())) else "accuracy"


def _reformulation(cells: Cells, models: list[str]) -> Figure:
    """Figure 2: exact rewrites for each ordered pair of formats."""
    share = _share(cells)
    pairs: dict[str, dict[str, Any]] = {}
    for (_, arm), by_model in cells.items():
        for model, metrics in by_model.items():
            for target, own in metrics["by"]["target"].items():
                pairs.setdefault(f"{arm}\n→ {target}", {})[model] = estimate_of(own, share)
    figure = new_figure(max(5, 1.5 * len(pairs)), 3.8)
    axes = figure.subplots()
    grouped_bars(axes, list(pairs), {m: [pair.get(m) for pair in pairs.values()] for m in models})
    axes.set_ylabel("exact rewrites (%)")
    add_legend(figure)
    return figure


def _question_answering(cells: Cells, models: list[str]) -> Figure:
    """Figure 3: a panel for each task and size, with the encodings side by side."""
    share = _share(cells)
    tasks, arms = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    every = (metrics for by_model in cells.values() for metrics in by_model.values())
    sizes = sorted({size for metrics in every for size in metrics["by"]["size"]}, key=int)
    figure = new_figure(max(4, 0.75 * len(arms) * len(tasks)), 2 * len(sizes) + 1.4)
    grid = figure.subplots(len(sizes), len(tasks), sharex=True, sharey=True, squeeze=False)
    for size, row in zip(sizes, grid, strict=True):
        for task, axes in zip(tasks, row, strict=True):
            found = {m: [cells.get((task, arm), {}).get(m) for arm in arms] for m in models}
            series = {
                model: [_at_size(metrics, size, share) for metrics in own]
                for model, own in found.items()
            }
            grouped_bars(axes, arms, series)
            axes.tick_params(axis="x", labelrotation=30)
        row[0].set_ylabel(f"size {size}\n{MEASURES[share].title} (%)")
    for task, axes in zip(tasks, grid[0], strict=True):
        axes.set_title(literal(task))
    add_legend(figure)
    return figure


def _at_size(metrics: Mapping[str, Any] | None, size: str, share: str) -> Estimate | None:
    own = metrics["by"]["size"].get(size) if metrics else None
    return estimate_of(own, share) if own else None


def _preference(cells: Cells, models: list[str]) -> Figure:
    """Figure 4: the share of each format, a model to a row."""
    rows = {
        model if len(cells) == 1 else f"{model}, from {arm}": by_model[model]["preference"]
        for model in models
        for (_, arm), by_model in cells.items()
        if model in by_model
    }
    formats = list(next(iter(rows.values())))
    shares = [[row[format] for format in formats] for row in rows.values()]
    figure = new_figure(7.5, 0.5 * len(rows) + 0.8)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for y, row in enumerate(shares):
        for x, share in enumerate(row):
            ink = "white" if share > 0.6 else "black"
            axes.text(x, y, f"{share:.2f}", ha="center", va="center", color=ink)
    axes.set_xticks(range(len(formats)), formats)
    axes.set_yticks(range(len(rows)), map(literal, rows))
    return figure


_DRAW = {
    "reformulation": _reformulation,
    "question_answering": _question_answering,
    "preference": _preference,
}
