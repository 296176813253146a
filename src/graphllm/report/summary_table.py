"""A report's main table: as text, as LaTeX, and as plain numbers for its CSV file."""

import math
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import Any, Self

from graphllm.analysis.frame import ABSENT
from graphllm.analysis.layout import MAIN_DIMENSIONS, is_named
from graphllm.analysis.marks import compared_dimension, with_marks
from graphllm.analysis.measures import MEASURES
from graphllm.analysis.paired import ALPHA
from graphllm.analysis.pivot import cells_of, column_dimensions
from graphllm.analysis.results import Results
from graphllm.core.errors import suggest
from graphllm.report.sentences.caveats import why_no_figure
from graphllm.report.sentences.closing import Namer, listed
from graphllm.report.table_files import rows_as_csv
from graphllm.report.tables import differ_in_kind, given_columns

MISSING = "missing"
_DECODING_MARKS = {"generate": "†", "mixed": "‡"}
_VERDICT_MARKS = {"better": "+", "worse": "-"}
_NUMBERS = ("mean", "deviation", "n", "seeds", "decoding", "low", "high")

# A row of `SummaryTable.cells`.
Cell = dict[str, Any]


class SummaryTable:
    """The results in the layout, and on the metrics, that their `report` settings ask for.

    Attributes:
        cells: a DataFrame, as `cells_of` and `with_marks` describe it.
        down, across: the dimensions of the two axes. With several metrics, "metric" is the last.
        rows, columns: for each place on an axis, the values of its dimensions.
        found: the cells that have a result, by (row, column).
        unanswered: likewise, the cells with none since every prompt was too long or failed.
        compared: "arm" or "model", whichever the best cells and the verdicts are about.
    """

    def __init__(self, results: Results) -> None:
        self.metrics, self._layout = results.shown_metrics, results.layout
        self.settings = results.settings.model_copy(update={"metric": tuple(self.metrics)})
        cells = cells_of(results.binned(results.frame), self._layout, self.settings)
        self.cells, self.compared = with_marks(cells, results), compared_dimension(results)
        self.down, self.across = self._layout.down, column_dimensions(self._layout, self.settings)

        self._every: list[Cell] = self.cells.to_dict("records")
        self.rows, self.columns = self._axis("row", self.down), self._axis("column", self.across)
        self.found = {(c["row"], c["column"]): c for c in self._every if not math.isnan(c["mean"])}
        self.unanswered = {
            (cell["row"], cell["column"]): cell
            for cell in self._every
            if math.isnan(cell["mean"]) and not cell["answered"]
        }
        self._seeds = max(cell["seeds"] for cell in self._every)
        modes = {cell["decoding"] for cell in self.found.values()} - {""}
        self._has_mixed_modes = len(modes) > 1 or "mixed" in modes
        self._shows_given = "arm" not in self._layout.pooled and differ_in_kind(
            results.frame["given"].dropna()
        )

    @property
    def text_rows(self) -> list[dict[str, str]]:
        """For each row, a dict from heading to text."""
        headings = [", ".join(self.headings(column)) for column in range(len(self.columns))]
        return [
            dict(zip(self.down, map(str, key), strict=True))
            | {name: self.text(row, column) for column, name in enumerate(headings)}
            | self.given[row]
            for row, key in enumerate(self.rows)
        ]

    def headings(self, column: int) -> list[str]:
        """One for each dimension that goes across, or else the metric."""
        plain = (*MAIN_DIMENSIONS, "metric")
        labels = zip(self.across, self.columns[column], strict=True)
        return [
            str(own) if name in plain else f"{name} {own}" for name, own in labels
        ] or self.metrics

    def text(self, row: int, column: int, marks: bool = False) -> str:
        """`marks` adds the signs that `mark_notes` explains."""
        cell = self.found.get((row, column))
        if cell is None:
            return self.why_empty(row, column) or MISSING
        mark = (self.mark(cell) or " ") if marks else ""
        return MEASURES[cell["metric"]].text(cell["mean"]) + mark + self.after_number(cell)

    def why_empty(self, row: int, column: int) -> str:
        """For a cell with records but no result, "too long" or "failed", and else ""."""
        cell = self.unanswered.get((row, column))
        return why_no_figure(cell) if cell else ""

    def without_intervals(self) -> Self:
        brief = copy(self)
        brief.settings = self.settings.model_copy(update={"intervals": False})
        return brief

    def csv(self) -> str:
        return rows_as_csv(self.number_rows())

    def number_rows(self) -> list[dict[str, Any]]:
        """A row for each cell, also for the missing ones."""
        given_names = {name: None for own in self.found.values() for name in self._given(own)}
        failures = [why for why in ("too_long", "error") if self.cells[why].any()]
        lines = []
        for row, down in enumerate(self.rows):
            for column, across in enumerate(self.columns):
                cell = self.found.get((row, column), {"n": 0, "given": None})
                line = dict(zip([*self.down, *self.across], [*down, *across], strict=True))
                line.setdefault("metric", self.metrics[0])
                line |= {key: cell.get(key) for key in _NUMBERS} | given_names | self._given(cell)
                line |= {key: cell.get(key) for key in ("best", "verdict", "against")}
                counted = self.unanswered.get((row, column), cell)
                line |= {why: counted.get(why) for why in failures}
                lines.append({key: None if _is_blank(own) else own for key, own in line.items()})
        return lines

    def notes(self, missing: str = MISSING, titled: bool = False) -> Iterator[str]:
        """What the numbers are. `titled` is for readers who do not know the settings' names."""
        yield self._description(titled)
        if pooled := self._layout.pooled:
            without = ", without the arms that ask no model" if "arm" in pooled else ""
            yield f"Pooled over every {' and '.join(pooled)}{without}."
            if "task" in pooled and "feasible" in self.metrics:
                yield "The feasible share is over the tasks that have a verifier."
        if len(self.found) + len(self.unanswered) < len(self.rows) * len(self.columns):
            yield f"{missing}: no run has that result."
        if self.cells["too_long"].any() and self.metrics != ["prompt_tokens"]:
            yield (
                "A prompt that was too long counts as wrong in the share solved, and other figures "
                "on the replies leave it out."
            )
        if self._has_mixed_modes:
            yield "Decoding modes differ: † generated, ‡ both modes, unmarked scored or no model."

    def mark_notes(self, name: Namer = str) -> Iterator[str]:
        """What the marks mean, if any difference was tested."""
        if count := sum(cell["withheld"] for cell in self.found.values()):
            which = "One result has" if count == 1 else f"{count:,} results have"
            yield f"{which} no verdict, since it would depend on instances that were left out."
        references = dict.fromkeys(c["against"] for c in self.found.values() if c["against"])
        if not references:
            return
        reference = " or ".join(map(name, references))
        test = f"paired permutation test, Holm-adjusted p < {ALPHA}"
        if any(cell["verdict"] for cell in self.found.values()):
            yield f"+ and - mark results that are better and worse than {reference} ({test})."
        else:
            yield f"No {'other ' if count else ''}result differs clearly from {reference} ({test})."

    def unknown_names(self) -> Iterator[str]:
        """A note for each name in `report.order` and `report.only` that the table lacks."""
        dimensions = [*self.down, *self.across]
        labels = {str(cell[dimension]) for cell in self._every for dimension in dimensions}
        for key in ("order", "only"):
            for name in getattr(self.settings, key):
                if not any(is_named(label, name) for label in labels):
                    fix = suggest(name, labels)
                    yield f"report.{key} has {name}, which is no row or column; {fix}"

    @cached_property
    def given(self) -> list[dict[str, str]]:
        """For each row, what its arm was given, where the arms differ in that."""
        seen: list[dict[str, dict[str, None]]] = [defaultdict(dict) for _ in self.rows]
        for (row, _), cell in sorted(self.found.items()) if "arm" in self.down else ():
            for name, text in self._given(cell).items():
                seen[row][name][text] = None
        return [{name: "; ".join(texts) for name, texts in own.items()} for own in seen]

    @cached_property
    def asks_model(self) -> list[bool]:
        """For each row, whether any of its results is a language model's."""
        rows = {cell["row"] for cell in self._every if cell["asks_model"]}
        return [row in rows for row in range(len(self.rows))]

    def mark(self, cell: Cell) -> str:
        return _VERDICT_MARKS.get(cell["verdict"], "")

    def after_number(self, cell: Cell, interval: str = "({} to {})") -> str:
        """The spread of a cell's mean, and whatever sets the cell apart from its neighbours."""
        number, text = MEASURES[cell["metric"]].text, ""
        if cell["seeds"] > 1 and self.settings.intervals:
            text += f" ± {number(cell['deviation'])}"
        if cell["seeds"] < self._seeds:
            text += f" ({cell['seeds']} of {self._seeds} seeds)"
        elif self.settings.intervals and not math.isnan(cell["low"]):
            text += " " + interval.format(number(cell["low"]), number(cell["high"]))
        if len(self._sizes[self._rivals(cell)]) > 1:
            text += f" n={'/'.join(map(str, dict.fromkeys(cell['instances'])))}"
        if self._has_mixed_modes:
            text += _DECODING_MARKS.get(cell["decoding"], "")
        return text

    @cached_property
    def _sizes(self) -> dict[tuple, set[int]]:
        sizes = defaultdict(set)
        for cell in self.found.values():
            sizes[self._rivals(cell)].update(cell["instances"])
        return sizes

    def _rivals(self, cell: Cell) -> tuple:
        """Equal for the cells that should be over the same instances."""
        shared = [
            name for name in self._layout.dimensions if name not in ("model", "arm", "prompt")
        ]
        return (cell["metric"], *(cell[name] for name in shared))

    def _description(self, titled: bool) -> str:
        names = {m: MEASURES[m].title if titled else m for m in self.metrics}
        text = listed(
            [name + (" in percent" if MEASURES[m].in_percent else "") for m, name in names.items()]
        )
        if self._seeds > 1:
            spread = "mean ± deviation" if self.settings.intervals else "mean"
            text += f", {spread} over {self._seeds} seeds"
        elif "solved" in names and self.settings.intervals:
            text += ", with its 95% interval" if len(names) == 1 else ", with 95% intervals"
        elif "accuracy" in names and self.settings.intervals:
            text += (
                ", with its 95% interval" if len(names) == 1 else ", with accuracy's 95% interval"
            )
        if any(len(set(cell["instances"])) > 1 for cell in self.found.values()):
            text += ", each weighed by its instances"
        return f"{text[0].upper()}{text[1:]}." if titled else f"{text}."

    def _axis(self, place: str, dimensions: list[str]) -> list[tuple]:
        keys = {cell[place]: tuple(cell[name] for name in dimensions) for cell in self._every}
        return [keys[number] for number in sorted(keys)]

    def _given(self, cell: Cell) -> dict[str, str]:
        return given_columns(cell["given"]) if self._shows_given and cell["given"] else {}


def _is_blank(value: object) -> bool:
    return value == ABSENT or (isinstance(value, float) and math.isnan(value))
