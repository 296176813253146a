"""A report's main table, for the terminal."""

from collections.abc import Iterator

from graphllm.analysis.measures import MEASURES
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
        labels, columns = _transposed(summary)
    notes = " ".join([*summary.notes(titled=True), *summary.mark_notes()])
    return f"{fitted_table(labels, columns)}\n\n{paragraph(notes)}"


def _columns(summary: SummaryTable) -> tuple[list[Column], list[Column]]:
    """Those that name the rows, and the others."""
    labels = [
        Column(name, [str(key[place]) for key in summary.rows], is_text=True)
        for place, name in enumerate(summary.down)
    ]
    columns = []
    for column in range(len(summary.columns)):
        *outer, heading = summary.headings(column)
        cells = [summary.text(row, column, marks=True) for row in range(len(summary.rows))]
        heading = MEASURES[heading].title if summary.across[-1:] in ([], ["metric"]) else heading
        columns.append(Column(heading, list(_aligned(cells)), group=", ".join(outer)))
    for name in columns_of(summary.given):
        cells = [own.get(name, MISSING) for own in summary.given]
        columns.append(Column(name, cells, is_text=True))
    return labels, columns


def _transposed(summary: SummaryTable) -> tuple[list[Column], list[Column]]:
    places = range(len(summary.columns))
    labels = [
        Column(name, [str(key[place]) for key in summary.columns], is_text=True)
        for place, name in enumerate(summary.across)
    ]
    columns = []
    for row, (*outer, heading) in enumerate(summary.rows):
        cells = [summary.text(row, column, marks=True) for column in places]
        columns.append(Column(heading, list(_aligned(cells)), group=", ".join(outer)))
    return labels, columns


def _aligned(cells: list[str]) -> Iterator[str]:
    """With what follows each number padded, so that set to the right the numbers line up."""
    numbers = [cell.split(" ")[0].rstrip("+-†‡") for cell in cells]
    rests = [cell.removeprefix(number) for cell, number in zip(cells, numbers, strict=True)]
    width = max(map(len, rests))
    for number, rest in zip(numbers, rests, strict=True):
        yield number + rest.ljust(width) if number[:1].isdigit() else number + rest
