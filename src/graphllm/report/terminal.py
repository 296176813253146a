"""Text and tables that keep within a terminal's width, whatever the names in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from graphllm.report.tables import MISSING, columns_of, one_line

WIDTH = 100
_GAP = "  "
_WIDEST_COLUMN = 34
_WIDEST_LABELS = 48


@dataclass(frozen=True)
class Column:
    """A column of a table.

    Attributes:
        priority: where a table is too wide, the columns that have one go, the lowest first.
        group: a heading above this one, which equal neighbours share.
    """

    heading: str
    cells: Sequence[str]
    is_text: bool = False
    priority: int | None = None
    group: str = ""


class _Wrapped:
    """A column as lines of one width, with the heading as its first entry."""

    def __init__(self, column: Column, widest: int = _WIDEST_COLUMN) -> None:
        self.is_text, self.priority, self.group = column.is_text, column.priority, column.group
        self.entries = [_wrap(text, widest) for text in (column.heading, *column.cells)]
        if column.group:
            needed = max(map(cell_len, [*column.cells, *column.heading.split()]))
            self.entries[0] = _wrap(column.heading, min(needed, widest))
        self.width = max(cell_len(line) for entry in self.entries for line in entry)

    def pad(self, line: str) -> str:
        padding = " " * (self.width - cell_len(line))
        return line + padding if self.is_text else padding + line


def paragraph(text: str) -> str:
    return "\n".join(_wrap(one_line(text), WIDTH))


def fits(labels: Sequence[Column], columns: Sequence[Column]) -> bool:
    return _width([*_wrapped_labels(labels), *_wrapped(columns)]) <= WIDTH


def fitted_table(
    labels: Sequence[Column], columns: Sequence[Column], more: Sequence[Column] = ()
) -> str:
    """One table, if giving up columns can make it fit. Otherwise it continues below itself.

    Args:
        labels: the columns that name the rows, which each continuation repeats.
        more: columns that move to a continuation together, sooner than be divided.
    """
    left = _wrapped_labels(labels)
    room = WIDTH - _width(left) - len(_GAP)
    main, further = _wrapped(columns), _wrapped(more)
    panels = [_within(main + further, room)]
    if _width(panels[0]) > room:
        panels = [*_panels(_within(main, room), room), *_panels(further, room)]
    return "\n\n".join("\n".join(_lines(left + panel)) for panel in panels)


def rows_table(rows: Sequence[Mapping[str, object]]) -> str:
    """Rows under their keys, of which the first names the rows."""
    keys = columns_of(rows)
    label, *columns = (
        Column(key, [str(row.get(key, MISSING)) for row in rows], key in (keys[0], "verdict"))
        for key in keys
    )
    return fitted_table([label], columns)


def _wrap(text: str, widest: int) -> list[str]:
    """Spaces that align a number stay, unless the text has to be broken."""
    if not text.isprintable():
        text = one_line(text)
    if cell_len(text) <= widest:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(Console(), widest, overflow="fold")]


def _wrapped(columns: Sequence[Column]) -> list[_Wrapped]:
    """The first column of a group grows, so that the group's heading need not be broken."""
    wrapped = [_Wrapped(column) for column in columns]
    for group in _groups(wrapped):
        needed = min(cell_len(one_line(group[0].group)), _WIDEST_COLUMN)
        group[0].width += max(0, needed - _width(group))
    return wrapped


def _wrapped_labels(labels: Sequence[Column]) -> list[_Wrapped]:
    widest = _WIDEST_COLUMN
    while _width(wrapped := [_Wrapped(one, widest) for one in labels]) > _WIDEST_LABELS:
        widest -= 1
    return wrapped


def _width(columns: Sequence[_Wrapped]) -> int:
    return sum(column.width for column in columns) + len(_GAP) * (len(columns) - 1)


def _within(columns: list[_Wrapped], room: int) -> list[_Wrapped]:
    """Without as few of the dispensable columns as it takes."""
    dispensable = [column for column in columns if column.priority is not None]
    for column in sorted(dispensable, key=lambda column: column.priority or 0):
        if _width(columns) > room:
            columns = [other for other in columns if other is not column]
    return columns


def _panels(columns: Sequence[_Wrapped], room: int) -> list[list[_Wrapped]]:
    panels: list[list[_Wrapped]] = []
    for group in _groups(columns):
        stays_whole = group[0].group and _width(group) <= room
        for unit in [group] if stays_whole else [[column] for column in group]:
            if panels and _width(panels[-1] + unit) <= room:
                panels[-1] += unit
            else:
                panels.append(unit)
    return panels


def _groups(columns: Sequence[_Wrapped]) -> list[list[_Wrapped]]:
    return [list(group) for _, group in groupby(columns, key=lambda column: column.group)]


def _lines(columns: Sequence[_Wrapped]) -> Iterator[str]:
    if any(column.group for column in columns):
        spans = [(group[0].group, _width(group)) for group in _groups(columns)]
        for parts in zip_longest(*(_wrap(*span) for span in spans), fillvalue=""):
            padded = (
                part + " " * (width - cell_len(part))
                for part, (_, width) in zip(parts, spans, strict=True)
            )
            yield _GAP.join(padded).rstrip()
        yield _GAP.join(("-" if name else " ") * width for name, width in spans).rstrip()
    for number, entries in enumerate(zip(*(column.entries for column in columns), strict=True)):
        for line in zip_longest(*entries, fillvalue=""):
            yield _GAP.join(map(_Wrapped.pad, columns, line)).rstrip()
        if number == 0:
            yield _GAP.join("-" * column.width for column in columns)
