"""Metrics in the rows and columns that the user picks."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from graphllm.analysis.failures import Failures
from graphllm.analysis.frame import POOLED, grouped, pool
from graphllm.analysis.layout import Layout, keep_only, places
from graphllm.analysis.measures import OF_RECORDS, measured, stored_value
from graphllm.analysis.run_settings import without_prompt_labels
from graphllm.analysis.sections import metrics_of
from graphllm.config.report import ReportSettings
from graphllm.core.errors import UserError

# metrics.json does not say which records its feasible share is over.
_FROM_RECORDS = (*OF_RECORDS, "feasible")
# For each of those metrics, what each record adds to it, by the record's index in the frame.
Measures = dict[str, dict[int, float]]


def cells_of(frame: pd.DataFrame, layout: Layout, settings: ReportSettings) -> pd.DataFrame:
    """A row for each metric of each cell that has records, with its place in the table.

    Its columns are the layout's dimensions, and:
        metric: one of `report.metric`. Several stand side by side, where the task has them.
        row, column: the cell's place.
        mean, deviation: over the seeds, each weighed by its instances. NaN where there is none.
        low, high: with one seed, the interval of the accuracy or of the share solved.
        n, seeds, instances: the scored records, the seeds, and a list of each seed's instances.
        decoding, given: the decoding mode or "mixed", and what the cell's first arm was given.
        answered, too_long, error: whether any record is scored, and the counts of the others.
        bounds: the mean with the failures counted, or None if no record lacks a result.
        asks_model: false for a control or baseline that needs no language model.
    """
    frame, dimensions = pool(frame, layout.pooled), layout.dimensions
    if "prompt" in dimensions:
        frame = without_prompt_labels(frame)
    measures: Measures = {
        metric: measured(frame, metric)["measure"].dropna().to_dict()
        for metric in settings.metric
        if metric in _FROM_RECORDS
    }
    failures: dict[str, Failures] = {metric: Failures(frame, metric) for metric in settings.metric}
    records, rows = list(frame.itertuples()), []
    for parts in layout.splits(settings.totals):
        split = [name for name in dimensions if name in parts or name not in layout.parts]
        for key, part in grouped(records, split).items():
            labels = dict.fromkeys(dimensions, POOLED) | dict(zip(split, key, strict=True))
            rows += [labels | cell for cell in _cells(part, frame, failures, measures)]
    cells = keep_only(pd.DataFrame(rows), dimensions, settings.only)
    if cells.empty:
        raise UserError("No result has all that report.only names; name more, or other values.")
    across = column_dimensions(layout, settings)
    if "metric" in across and cells["mean"].notna().any():
        cells = cells[cells.groupby(across, sort=False)["mean"].transform("count") > 0]
    return cells.assign(
        row=places(cells, layout.down, settings.order),
        column=places(cells, across, [*settings.order, *settings.metric]),
    )


def check_metrics(cells: pd.DataFrame, metrics: Sequence[str]) -> None:
    found = set(cells["metric"][cells["mean"].notna()])
    if found:
        found.add("accuracy")  # the default, which may have given way to another metric
    for metric in metrics:
        if metric not in found:
            fix = "choose another metric, such as accuracy"
            if metric == "macro_f1" and "task" not in cells:
                fix += ", or if a task has classes, put task in the rows or columns"
            raise UserError(f"These runs have no {metric}; {fix}.")


def column_dimensions(layout: Layout, settings: ReportSettings) -> list[str]:
    return [*layout.across, "metric"] if len(settings.metric) > 1 else layout.across


def pivot(frame: pd.DataFrame, layout: Layout, settings: ReportSettings) -> pd.DataFrame:
    """The mean in each cell, or NaN."""
    cells, name = cells_of(frame, layout, settings), ", ".join(settings.metric)
    check_metrics(cells, settings.metric)
    table = cells.pivot(index="row", columns="column", values="mean")
    table.index = _axis(labels_of(cells, "row", layout.down), name)
    table.columns = _axis(labels_of(cells, "column", column_dimensions(layout, settings)), name)
    return table


def labels_of(cells: pd.DataFrame, axis: str, dimensions: list[str]) -> pd.DataFrame:
    """The values of `dimensions` at each place along "row" or "column"."""
    return cells.drop_duplicates(axis).set_index(axis).sort_index()[dimensions]


def _axis(labels: pd.DataFrame, metric: str) -> pd.Index:
    names = list(labels.columns)
    return labels.set_index(names).index if names else pd.Index([metric])


def _cells(
    rows: list[Any], frame: pd.DataFrame, failures: dict[str, Failures], measures: Measures
) -> Iterator[dict[str, Any]]:
    seeds = list(grouped(rows, ["seed"]).values())
    summaries = [metrics_of(own, frame, breakdowns=False) for own in seeds]
    modes = {row.decoding for row in rows} - {None}
    shared = {
        "decoding": "mixed" if len(modes) > 1 else next(iter(modes), ""),
        "given": rows[0].given,
        "asks_model": any(row.asks_model for row in rows),
        "answered": any(row.scored for row in rows),
        **{why: sum(row.outcome == why for row in rows) for why in ("too_long", "error")},
    }
    index = [row.Index for row in rows]
    for metric, failed in failures.items():
        found = (_of_seed(*own, metric, measures) for own in zip(seeds, summaries, strict=True))
        by_seed = [(value, scored) for value, scored in found if value is not None]
        instances = [len({(row.id, row.pool) for row in scored}) for _, scored in by_seed]
        mean, deviation = _weighted_spread([value for value, _ in by_seed], instances)
        intervals = [own[f"{metric}_ci"] for own in summaries if own.get(f"{metric}_ci")]
        low, high = intervals[0] if len(intervals) == 1 else (np.nan, np.nan)
        yield shared | {
            "metric": metric,
            "mean": mean,
            "deviation": deviation,
            "n": sum(len(scored) for _, scored in by_seed),
            "seeds": len(by_seed),
            "low": low,
            "high": high,
            "instances": instances,
            "bounds": failed.bounds(index, mean) if failed.among(index) else None,
        }


def _of_seed(
    rows: list[Any], summary: dict[str, Any], metric: str, measures: Measures
) -> tuple[float | None, list[Any]]:
    """The metric, and the scored records that it is over."""
    if metric == "solved":
        return summary[metric], rows
    if metric not in measures:
        return stored_value(metric, summary), [row for row in rows if row.scored]
    counted = [row for row in rows if row.Index in measures[metric]]
    return fmean(measures[metric][row.Index] for row in counted) if counted else None, counted


def _weighted_spread(values: list[float], instances: list[int]) -> tuple[float, float]:
    """The mean and the deviation. Where the seeds are of one size, these are the usual ones."""
    if len(values) < 2:
        return (values[0] if values else np.nan), np.nan
    # Prompts that were too long have a length, though none of them is scored.
    weights = instances if any(instances) else None
    mean = np.average(values, weights=weights)
    variance = np.average((np.array(values) - mean) ** 2, weights=weights)
    return float(mean), float(np.sqrt(variance * len(values) / (len(values) - 1)))
