"""A report's main table, for the terminal."""

from collections.abc import Iterator

from graphllm.report.summary_table import SummaryTable
from graphllm.report.tables import MISSING, columns_of
from graphllm.report.terminal import Column, fits, fitted_table, paragraph


def summary_text(summary: SummaryTable) -> str:
    """To fit, it gives up its intervals, and then turns over if the user chose no layout."""
    labels, columns = _columns(summary)
    if not fits(labels, columns):
        summary = summary.without_intervals()
        labels, columns = _columns(summary)
    is_free = summary.settings.rows is None and summary.settings.columns is None
    if is_free and not fits(labels, columns) and len(summary.columns) > len(summary.rows):
        labels, columns = _turned_over(summary, labels, columns[: len(summary.columns)])
    notes = " ".join([*summary.notes(titled=True), *summary.mark_notes()])
    return f"{fitted_table(labels, columns)}\n\n{paragraph(notes)}"


def _columns(summary: SummaryTable) -> tuple[list[Column], list[Column]]:
    rows = summary.as_text(marks=True)
    first, last = len(summary.down), len(summary.down) + len(summary.columns)
    columns = []
    for place, name in enumerate(columns_of(rows)):
        cells = [row.get(name, MISSING) for row in rows]
        is_number = first <= place < last
        columns.append(Column(name, list(_aligned(cells)) if is_number else cells, not is_number))
    return columns[:first], columns[first:]


def _turned_over(
    summary: SummaryTable, labels: list[Column], columns: list[Column]
) -> tuple[list[Column], list[Column]]:
    headings = map(" / ".join, zip(*(label.cells for label in labels), strict=True))
    rows = zip(*(column.cells for column in columns), strict=True)
    names = Column(", ".join(summary.across), [column.heading for column in columns], is_text=True)
    return [names], [
        Column(heading, list(_aligned([cell.strip() for cell in cells])))
        for heading, cells in zip(headings, rows, strict=True)
    ]


def _aligned(cells: list[str]) -> Iterator[str]:
    """With what follows each number padded, so that set to the right the numbers line up."""
    numbers = [cell.split(" ")[0].rstrip("+-†‡") for cell in cells]
    rests = [cell.removeprefix(number) for cell, number in zip(cells, numbers, strict=True)]
    width = max(map(len, rests))
    return (number + rest.ljust(width) for number, rest in zip(numbers, rests, strict=True))
