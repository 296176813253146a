"""Accuracy against size, distance and prompt length: the data, and its drawing for print."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from graphllm.analysis.measures import MEASURES
from graphllm.analysis.metrics import group_order, group_range
from graphllm.analysis.sections import Section
from graphllm.report import plotting
from graphllm.report.plotting import Estimate, estimate_of, literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    """For each series, points of an x and an estimate. With `ticks`, x is a place among them."""

    name: str
    series: dict[str, list[tuple[float, Estimate]]]
    ticks: list[str] | None = None
    share: str = "accuracy"


def charts_of(section: Section) -> Iterator[Chart]:
    for dimension in ("size", "distance"):
        groups = {name: _estimates(section, name, dimension) for name in section.metrics}
        if ticks := sorted({tick for own in groups.values() for tick in own}, key=group_order):
            series: dict[str, list[tuple[float, Estimate]]] = {
                name: [(x, own[tick]) for x, tick in enumerate(ticks) if own.get(tick, {}).get("n")]
                for name, own in groups.items()
            }
            yield Chart(dimension, series, ticks, section.share)

    # A point for each size, at the mean length of its prompts.
    series = {name: [] for name in section.metrics}
    for name, frame in section.frames.items():
        by_size = _estimates(section, name, "size")
        for size, estimate in by_size.items():
            records = frame["record"][frame["size"].between(*group_range(size))].tolist()
            tokens = [record.prompt_tokens for record in records if record.prompt_tokens]
            if tokens and estimate["n"]:
                series[name].append((fmean(tokens), estimate))
    if any(series.values()):
        yield Chart("prompt tokens", series, share=section.share)


def _estimates(section: Section, label: str, dimension: str) -> dict[str, Estimate]:
    groups = section.metrics[label]["by"].get(dimension, {})
    return {name: estimate_of(own, section.share) for name, own in groups.items()}


def chart_figure(section: Section, chart: Chart) -> Figure:
    figure = plotting.new_figure(6.4, 4.2)
    axes = figure.subplots()
    for index, (name, own) in enumerate(chart.series.items()):
        if own:
            value, reach = plotting.points([estimate for _, estimate in own])
            places = [x + dodge(chart, index) for x, _ in own]
            ink = plotting.color(index)
            axes.errorbar(places, value, reach, fmt="o-", color=ink, label=literal(name), lw=1)
    if chart.ticks:
        axes.set_xticks(range(len(chart.ticks)), chart.ticks)
        axes.set_xlim(-0.5, len(chart.ticks) - 0.5)
    axes.set(
        xlabel="hops" if chart.name == "distance" else chart.name,
        ylabel=f"{MEASURES[chart.share].title} (%)",
        title=literal(section.title),
    )
    plotting.percent_axis(axes)
    plotting.add_legend(figure)
    return figure


def accuracy_figure(section: Section) -> Figure:
    width = 5.2 + plotting.label_width(section.metrics)
    figure = plotting.new_figure(width, 0.32 * len(section.metrics) + 1.2)
    axes = figure.subplots()
    value, reach = plotting.points(
        [estimate_of(own, section.share) for own in section.metrics.values()]
    )
    for index in range(len(value)):
        ink = plotting.color(index)
        axes.errorbar(value[[index]], [index], xerr=reach[:, [index]], fmt="o", color=ink)
    axes.set_yticks(range(len(value)), map(literal, section.metrics))
    axes.set(xlim=(0, 101), ylim=(len(value) - 0.5, -0.5), title=literal(section.title))
    axes.set_xlabel(f"{MEASURES[section.share].title} (%), with its 95% interval")
    axes.grid(axis="x", color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def dodge(chart: Chart, index: int) -> float:
    """A shift that keeps the intervals of several series at one tick apart."""
    return 0.4 * ((index + 0.5) / len(chart.series) - 0.5) if chart.ticks else 0
