"""A report's main table, typeset for a paper."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from graphllm.analysis.frame import ABSENT, POOLED
from graphllm.analysis.measures import MEASURES
from graphllm.report import latex
from graphllm.report.names import display_name

if TYPE_CHECKING:
    from graphllm.report.summary_table import SummaryTable

_TITLES = {"arm": "Method", "dataset": "Data set", "accuracy": "Acc.", "scaled_error": "Error"}
_NUMBERED = ("size", "seed", "distance")
_NO_RESULT = "--"


class PaperTable:
    """Each column of numbers is set to the right, and what follows them has a column of its own.

    Marks take no width, so the decimal points of a column stand one below the other.
    """

    def __init__(self, summary: SummaryTable) -> None:
        self._summary, self._names = summary, summary.settings.names or {}
        self._after = {place: self._after_number(cell) for place, cell in summary.found.items()}
        with_more = {column for (_, column), text in self._after.items() if text}
        self._widths = [2 if column in with_more else 1 for column in range(len(summary.columns))]
        self._given = list(dict.fromkeys(name for own in summary.given for name in own))

    def text(self) -> str:
        """A `tabular` with the notes as comments, or with `report.caption` a whole `table`."""
        styles = "l" * self._num_labels
        styles += "".join("r" if width == 1 else r"r@{\hspace{0.7em}}l" for width in self._widths)
        styles += "l" * len(self._given)
        table = latex.tabular(styles, list(self._heading()), list(self._body()))
        # Computer Modern's usual bold is wider, and would move the decimal point.
        table = f"\\begingroup\\renewcommand{{\\bfdefault}}{{b}}%\n{table[:-1]}%\n\\endgroup\n"
        notes, caption = list(self.notes()), self._summary.settings.caption
        if caption is None:
            return latex.comments(notes) + table
        if caption and not caption.rstrip().endswith((".", "!", "?", ":")):
            caption += "."
        caption = latex.escape(" ".join([caption, *notes]))
        start = f"\\begin{{table}}\n\\centering\\small\n\\caption{{{caption}}}\n\\smallskip\n"
        return f"{start}{table}\\end{{table}}\n"

    def screen_rows(self) -> list[list[tuple[str, bool]]]:
        """The heading and the rows of `text`, as each cell's plain text and whether it is bold."""
        summary = self._summary
        keys = summary.columns if summary.across else [(summary.metrics[0],)]
        heading = [*map(self._title, summary.down)] or [""]
        heading += [
            ", ".join(map(self._column_name, summary.across or ["metric"], key)) for key in keys
        ]
        rows = [[(text, False) for text in (*heading, *map(str.capitalize, self._given))]]
        for row, key in enumerate(summary.rows):
            cells = [(self._name(value), False) for value in key] or [("", False)]
            for column in range(len(keys)):
                if (cell := summary.found.get((row, column))) is None:
                    cells.append((summary.why_empty(row, column) or "-", False))
                    continue
                figure = MEASURES[cell["metric"]].text(cell["mean"]) + summary.mark(cell)
                cells.append((figure + summary.after_number(cell, "[{}, {}]"), cell["best"]))
            rows.append(cells + [(summary.given[row].get(name, ""), False) for name in self._given])
        return rows

    def _column_name(self, dimension: str, value: object) -> str:
        if dimension == "metric":
            measure = MEASURES[str(value)]
            return self._title(str(value), measure.title) + " (%)" * measure.in_percent
        return f"{self._title(dimension)} " * (dimension in _NUMBERED) + self._name(value)

    @property
    def _num_labels(self) -> int:
        return max(1, len(self._summary.down))

    def notes(self) -> Iterator[str]:
        summary = self._summary
        yield from summary.notes(missing="A dash", titled=True)
        if len(summary.across) > 1:
            numbers = [name for name in summary.across if name in _NUMBERED]
            yield from (f"The numbers above the columns are {name}s." for name in numbers)
        if any(cell["best"] for cell in summary.found.values()):
            yield f"Bold marks the best {self._title(summary.compared).lower()}."
        yield from summary.mark_notes(self._name)

    def _heading(self) -> Iterator[str]:
        """A line for each dimension that goes across, in which equal neighbours share a cell."""
        summary, first = self._summary, self._num_labels + 1
        levels = summary.across or ["metric"]
        keys = summary.columns if summary.across else [(summary.metrics[0],)]
        for depth, dimension in enumerate(levels, start=1):
            cells, rules, start = [], [], first
            columns = zip((key[:depth] for key in keys), self._widths, strict=True)
            for key, group in groupby(columns, key=lambda column: column[0]):
                width = sum(width for _, width in group)
                text = self._column_label(dimension, key[-1])
                is_plain = width == 1 and depth == len(levels)
                cells.append(text if is_plain else f"\\multicolumn{{{width}}}{{c}}{{{text}}}")
                rules.append(f"\\cmidrule(lr){{{start}-{start + width - 1}}}")
                start += width
            if depth < len(levels):
                yield latex.line([""] * self._num_labels + cells + [""] * len(self._given))
                yield " ".join(rules)
            else:
                before = [latex.escape(self._title(name)) for name in summary.down] or [""]
                yield latex.line([*before, *cells, *map(str.capitalize, self._given)])

    def _body(self) -> Iterator[str]:
        """Rules divide the groups of rows, or else the prompts from the arms with no model."""
        summary, previous = self._summary, None
        for row, key in enumerate(summary.rows):
            labels = [self._label(*pair) for pair in zip(summary.down, key, strict=True)] or [""]
            if previous is not None:
                repeated = next(depth for depth, own in enumerate(key) if own != previous[depth])
                labels[:repeated] = [""] * repeated
                if len(key) > 1:
                    starts_group = repeated == 0
                else:
                    starts_group = summary.asks_model[row] != summary.asks_model[row - 1]
                if starts_group:
                    yield r"\midrule"
            numbers = [
                text for column in range(len(self._widths)) for text in self._cell(row, column)
            ]
            given = [latex.escape(summary.given[row].get(name, "")) for name in self._given]
            yield latex.line([*labels, *numbers, *given])
            previous = key

    def _cell(self, row: int, column: int) -> list[str]:
        cell = self._summary.found.get((row, column))
        if cell is None:
            why = self._summary.why_empty(row, column)
            return [f"{{\\scriptsize {why}}}" if why else _NO_RESULT, ""][: self._widths[column]]
        number = MEASURES[cell["metric"]].text(cell["mean"])
        if cell["best"]:
            number = f"\\textbf{{{number}}}"
        if mark := self._summary.mark(cell):
            number += f"\\rlap{{$^{{{mark}}}$}}"
        return [number, self._after[row, column]][: self._widths[column]]

    def _after_number(self, cell: dict[str, Any]) -> str:
        text = latex.escape(self._summary.after_number(cell, interval="[{}, {}]"))
        return f"{{\\scriptsize {text}}}" if text else ""

    def _column_label(self, dimension: str, value: object) -> str:
        if dimension == "metric":
            measure = MEASURES[str(value)]
            title = latex.escape(self._title(str(value), measure.title))
            unit = r" (\%)" if measure.in_percent else ""
            return title + unit + (r" $\downarrow$" if measure.lower_is_better else "")
        label = self._label(dimension, value)
        is_number = dimension in _NUMBERED and value not in (POOLED, ABSENT)
        return (
            f"{latex.escape(self._title(dimension))} {label}"
            if is_number and len(self._summary.across) == 1
            else label
        )

    def _label(self, dimension: str, value: object) -> str:
        if value == ABSENT:
            return _NO_RESULT
        text = latex.escape(self._name(value))
        return text.replace("-", "--") if dimension == "distance" else text

    def _title(self, key: str, words: str = "") -> str:
        """Of a dimension or a metric."""
        words = words or key
        return self._names.get(key) or _TITLES.get(key) or words[0].upper() + words[1:]

    def _name(self, value: object) -> str:
        return display_name(value, self._names)
