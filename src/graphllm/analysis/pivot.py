"""One metric, with the rows and columns that the user picks."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from graphllm.analysis.frame import pool
from graphllm.analysis.run_settings import without_prompt_labels
from graphllm.analysis.sections import metrics_of
from graphllm.errors import UserError
from graphllm.nested import flatten

# What a verdict is about. A table that leaves one of them out pools it.
MAIN_DIMENSIONS = ("model", "arm", "dataset", "task")


class Layout:
    """By default models and arms go down, and data sets and tasks across.

    Attributes:
        pooled: the main dimensions that vary, but go neither down nor across.
    """

    def __init__(
        self, frame: pd.DataFrame, rows: Sequence[str] | None, columns: Sequence[str] | None
    ) -> None:
        varying = [name for name in MAIN_DIMENSIONS if frame[name].nunique() > 1]
        chosen = [*(rows or ()), *(columns or ())]
        free = [d for d in MAIN_DIMENSIONS if d in (*varying, "arm") and d not in chosen]
        self.down = [d for d in free if d in ("model", "arm")] if rows is None else list(rows)
        self.across = [d for d in free if d not in self.down] if columns is None else list(columns)
        self.pooled = [name for name in varying if name not in self.down + self.across]


def cells_of(frame: pd.DataFrame, layout: Layout, metric: str) -> pd.DataFrame:
    """A row for each cell that has records, with the cell's place in the table.

    Its columns are the layout's dimensions, and:
        row, column: the cell's place. Numbers ascend, and names keep the order of the records.
        mean, deviation: over the seeds, each weighed by its instances. NaN where there is none.
        low, high: with one seed, accuracy's interval.
        n, seeds, instances: the scored records, the seeds, and a list of each seed's instances.
        decoding, given: the decoding mode or "mixed", and what the cell's first arm was given.
    """
    frame, dimensions = pool(frame, layout.pooled), layout.down + layout.across
    if "prompt" in dimensions:
        frame = without_prompt_labels(frame)
    groups = frame.groupby(dimensions, sort=False) if dimensions else [((), frame)]
    cells = pd.DataFrame(
        [dict(zip(dimensions, key, strict=True)) | _cell(part, metric) for key, part in groups]
    )
    if cells["mean"].isna().all():
        raise UserError(f"These runs have no {metric}; choose another metric, such as accuracy.")
    return cells.assign(row=_places(cells, layout.down), column=_places(cells, layout.across))


def pivot(frame: pd.DataFrame, layout: Layout, metric: str) -> pd.DataFrame:
    """The metric's mean in each cell, or NaN."""
    cells = cells_of(frame, layout, metric)
    table = cells.pivot(index="row", columns="column", values="mean")
    table.index = _axis(labels_of(cells, "row", layout.down), metric)
    table.columns = _axis(labels_of(cells, "column", layout.across), metric)
    return table


def labels_of(cells: pd.DataFrame, axis: str, dimensions: list[str]) -> pd.DataFrame:
    """The values of `dimensions` at each place along "row" or "column"."""
    return cells.drop_duplicates(axis).set_index(axis).sort_index()[dimensions]


def _axis(labels: pd.DataFrame, metric: str) -> pd.Index:
    names = list(labels.columns)
    return labels.set_index(names).index if names else pd.Index([metric])


def _cell(frame: pd.DataFrame, metric: str) -> dict[str, Any]:
    several = len(set(frame["seed"].tolist())) > 1
    parts = [part for _, part in frame.groupby("seed", sort=False)] if several else [frame]
    by_seed = [
        (metrics, _num_scored_instances(part))
        for part in parts
        if (metrics := flatten(metrics_of(part))).get(metric) is not None
    ]
    values, instances = [metrics[metric] for metrics, _ in by_seed], [n for _, n in by_seed]
    interval = by_seed[0][0].get(f"{metric}_ci") if len(by_seed) == 1 else None
    low, high = interval or (np.nan, np.nan)
    modes = set(frame["decoding"].tolist()) - {None}
    mean, deviation = _weighted_spread(values, instances)
    return {
        "mean": mean,
        "deviation": deviation,
        "n": sum(metrics["n"] for metrics, _ in by_seed),
        "seeds": len(by_seed),
        "decoding": "mixed" if len(modes) > 1 else next(iter(modes), ""),
        "low": low,
        "high": high,
        "instances": instances,
        "given": frame["given"].iloc[0],
    }


def _num_scored_instances(frame: pd.DataFrame) -> int:
    instances = zip(frame["id"].tolist(), frame["pool"].tolist(), strict=True)
    return len(set(compress(instances, frame["scored"].tolist())))


def _weighted_spread(values: list[float], instances: list[int]) -> tuple[float, float]:
    """The mean and the deviation. Where the seeds are of one size, these are the usual ones."""
    if len(values) < 2:
        return (values[0] if values else np.nan), np.nan
    # Prompts that were too long have a length, though none of them is scored.
    weights = instances if any(instances) else None
    mean = np.average(values, weights=weights)
    variance = np.average((np.array(values) - mean) ** 2, weights=weights)
    return float(mean), float(np.sqrt(variance * len(values) / (len(values) - 1)))


def _places(cells: pd.DataFrame, dimensions: list[str]) -> pd.Series | int:
    def rank(values: pd.Series) -> pd.Series:
        distinct = values.unique().tolist()
        numbers = sorted(value for value in distinct if isinstance(value, int))
        order = numbers + [value for value in distinct if not isinstance(value, int)]
        return values.map({value: place for place, value in enumerate(order)})

    return cells[dimensions].apply(rank).groupby(dimensions).ngroup() if dimensions else 0
