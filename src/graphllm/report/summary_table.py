"""A report's main table as text, and as plain numbers for its CSV file."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from graphllm.analysis.frame import ABSENT
from graphllm.analysis.pivot import MAIN_DIMENSIONS, cells_of, labels_of
from graphllm.analysis.results import Results
from graphllm.report.tables import differ_in_kind, given_columns

MISSING = "missing"
_DIGITS = {"mae": 2, "rmse": 2, "relative_error": 3, "prompt_tokens": 0, "completion_tokens": 0}
_MARKS = {"generate": "†", "mixed": "‡"}


class SummaryTable:
    """One metric in the results' layout. `cells_of` describes the cells."""

    def __init__(self, results: Results, metric: str) -> None:
        self._metric, self._layout = metric, results.layout
        cells = cells_of(results.frame, self._layout, metric)
        self._rows = labels_of(cells, "row", self._layout.down)
        self._columns = labels_of(cells, "column", self._layout.across)
        cells = cells[cells["mean"].notna()]

        shows_given = "arm" not in self._layout.pooled and differ_in_kind(
            results.frame["given"].dropna()
        )
        given = [given_columns(own) if shows_given and own else {} for own in cells["given"]]
        self._cells = cells.assign(given=given)
        self._seeds = cells["seeds"].max()
        modes = set(cells["decoding"]) - {""}
        self._has_mixed_modes = len(modes) > 1 or "mixed" in modes

    @cached_property
    def text_rows(self) -> list[dict[str, str]]:
        cells = self._cells
        sizes = cells.explode("instances").groupby("column")["instances"].nunique()
        texts = [self._text(cell, sizes[cell.column] > 1) for cell in cells.itertuples()]
        table = cells.assign(text=texts).pivot(index="row", columns="column", values="text")
        table = table.reindex(index=self._rows.index, columns=self._columns.index).fillna(MISSING)
        table.columns = [self._heading(place) for place in self._columns.index]
        return [
            self._rows.loc[place].map(str).to_dict() | own | self._given(place)
            for place, own in table.to_dict("index").items()
        ]

    def notes(self) -> Iterator[str]:
        unit = "" if self._metric in _DIGITS else " in percent"
        spread = ", with its 95% interval" if self._metric == "accuracy" else ""
        if self._seeds > 1:
            spread = f", mean ± deviation over {self._seeds} seeds"
        if any(len(set(sizes)) > 1 for sizes in self._cells["instances"]):
            spread += ", each weighed by its instances"
        yield f"{self._metric}{unit}{spread}."
        if pooled := self._layout.pooled:
            without = ", less the arms that ask no model" if "arm" in pooled else ""
            yield f"Pooled over every {' and '.join(pooled)}{without}."
        if len(self._cells) < len(self._rows) * len(self._columns):
            yield f"{MISSING}: no run has that result."
        if self._has_mixed_modes:
            yield "Decoding modes differ: † generated, ‡ both modes, unmarked scored or no model."

    def number_rows(self) -> list[dict[str, Any]]:
        """A row for each cell, also for the missing ones."""
        cells = self._cells.set_index(["row", "column"])
        given = pd.DataFrame(cells["given"].tolist(), index=cells.index)
        numbers = cells[["mean", "deviation", "n", "seeds", "decoding", "low", "high"]]
        numbers = numbers.astype(object).join(given)
        grid = self._rows.reset_index().merge(self._columns.reset_index(), how="cross")
        table = grid.assign(metric=self._metric).join(numbers, on=["row", "column"])
        table = table.drop(columns=["row", "column"]).fillna({"n": 0}).astype(object)
        return table.where(table.notna() & (table != ABSENT), None).to_dict("records")

    def _given(self, row: int) -> dict[str, str]:
        if "arm" not in self._layout.down:
            return {}
        cells = self._cells[self._cells["row"] == row].sort_values("column")
        given = pd.DataFrame([own for own in cells["given"] if own])
        return {name: "; ".join(given[name].unique()) for name in given}

    def _heading(self, column: int) -> str:
        labels = self._columns.loc[column].items()
        named = (str(value) if d in MAIN_DIMENSIONS else f"{d} {value}" for d, value in labels)
        return ", ".join(named) or self._metric

    def _text(self, cell: Any, shows_size: bool) -> str:
        text = self._number(cell.mean)
        if cell.seeds > 1:
            text += f" ± {self._number(cell.deviation)}"
        if cell.seeds < self._seeds:
            text += f" ({cell.seeds} of {self._seeds} seeds)"
        elif pd.notna(cell.low):
            text += f" ({self._number(cell.low)} to {self._number(cell.high)})"
        if shows_size:
            text += f" n={'/'.join(map(str, dict.fromkeys(cell.instances)))}"
        if self._has_mixed_modes:
            text += _MARKS.get(cell.decoding, "")
        return text

    def _number(self, value: float) -> str:
        if self._metric in _DIGITS:
            return f"{value:.{_DIGITS[self._metric]}f}"
        return f"{100 * value:.1f}"
