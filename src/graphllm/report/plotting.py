"""The look that all plots share. It avoids pyplot, whose state belongs to the user."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from graphllm.report.tables import count_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under colour blindness, then some of Paul Tol's.
COLORS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777"),
    *("#332288", "#999933", "#882255", "#44AA99", "#000000"),
)

# Metrics with `accuracy` and `accuracy_ci`.
Estimate = Mapping[str, Any]


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure  # most runs draw nothing

    return Figure(figsize=(width, height), layout="constrained")


def literal(text: object) -> str:
    """A label that matplotlib neither reads as a formula nor leaves out of a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def color(index: int) -> str:
    return COLORS[index % len(COLORS)]


def percent_axis(axes: Axes) -> None:
    axes.set_ylim(0, 102)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)


def estimate_of(metrics: Estimate, share: str) -> Estimate:
    """The accuracy or the share solved, under the keys that the plots read."""
    n = count_for(share, metrics)
    return {"accuracy": metrics[share], "accuracy_ci": metrics[f"{share}_ci"], "n": n}


def points(estimates: Sequence[Estimate | None]) -> tuple[np.ndarray, np.ndarray]:
    """Accuracy in percent, and [2, K] how far its interval reaches down and up. Gaps are NaN."""
    rows = [
        [one["accuracy"], *one["accuracy_ci"]] if one and one["accuracy_ci"] else [np.nan] * 3
        for one in estimates
    ]
    value, low, high = 100 * np.array(rows, dtype=float).reshape(-1, 3).T
    return value, np.stack([value - low, high - value]).clip(min=0)


def grouped_bars(
    axes: Axes, groups: Sequence[str], series: Mapping[str, Sequence[Estimate | None]]
) -> None:
    """A bar with its interval for each series in each group."""
    width = 0.8 / len(series)
    for index, (name, estimates) in enumerate(series.items()):
        value, reach = points(estimates)
        places = np.arange(len(groups)) + (index + 0.5) * width - 0.4
        style = {"ecolor": "#333333", "elinewidth": 0.8}
        axes.bar(
            places,
            value,
            width,
            yerr=reach,
            color=color(index),
            label=literal(name),
            error_kw=style,
        )
    axes.set_xticks(range(len(groups)), map(literal, groups))
    percent_axis(axes)


def label_width(labels: Iterable[str]) -> float:
    """About the inches that the longest takes."""
    return 0.08 * max(map(len, labels), default=0)


def add_legend(figure: Figure) -> None:
    """Below the axes. The figure grows to hold it, since names can be long and many."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    entry = label_width(labels) + 0.7
    width = max(figure.get_figwidth(), entry)
    columns = min(4, int(width // entry))
    figure.set_size_inches(width, figure.get_figheight() + 0.22 * (len(labels) // columns))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `stem`.png and `stem`.pdf."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    for suffix in ("png", "pdf"):
        figure.savefig(f"{stem}.{suffix}", dpi=160)
        # Laying out is most of the work, and the second file can keep that of the first.
        figure.set_layout_engine(None)
