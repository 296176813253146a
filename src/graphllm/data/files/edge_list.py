"""Edge lists: SNAP, CSV and TSV."""

import re
from array import array
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from graphllm.data.files.content import Content, fault
from graphllm.data.files.table import Row, column_named, find_separator, rows

_SOURCES = {"source", "src", "from", "node1", "id1", "fromnodeid", "sourceid", "sourcenode"}
_TARGETS = {"target", "dst", "to", "node2", "id2", "tonodeid", "targetid", "targetnode"}
_TARGETS |= {"dest", "destination"}
_ROWS_ABOVE = 20
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:e[+-]?\d+)?", re.IGNORECASE)
_SAY_WHICH = "set header (data.header in a run) to true or false."


def read_edge_list(text: str, path: Path, header: bool | None) -> Content:
    """`header` says whether the first row of two cells or more is one. None infers it."""
    separator = find_separator(text)
    every = rows(text, separator, path)
    top = list(islice(every, _ROWS_ABOVE))
    start, columns, titles = _find_start(top, header)
    content = _collect(chain(top[start:], every), columns, titles, separator, path)
    if start:
        content.set_aside.append(f"a heading up to line {top[start - 1][0]}")
    if header is None and titles is None and len(content.ends) > 2:
        _refuse_a_possible_header(content, top[start], path)
    _refuse_twin_spellings(content.names, path)
    return content


def _find_start(
    top: list[Row], header: bool | None
) -> tuple[int, tuple[int, int], list[str] | None]:
    """The first row of data, the columns of the two ends, and the header if there is one."""
    for place, (_, cells) in enumerate(top if header is not False else ()):
        source, target = column_named(cells, _SOURCES), column_named(cells, _TARGETS)
        if source is not None and target is not None:
            return place + 1, (source, target), cells

    filled = [[cell for cell in cells if cell] for _, cells in top]
    is_title = [len(cells) < 2 and not _NUMBER.fullmatch(cells[0]) for cells in filled]
    start = is_title.index(False) if False in is_title else 0
    if header:
        start += 1
    elif header is None:
        # Words above rows of nothing but numbers are a heading.
        numeric = [all(map(_NUMBER.fullmatch, cells[:2])) for cells in filled]
        first = numeric.index(True) if True in numeric else 0
        above = filled[start:first]
        wordy = all(not any(map(_NUMBER.fullmatch, cells[:2])) for cells in above)
        if above and wordy and all(numeric[first:]) and len(above) <= min(3, len(top) - first):
            start = first
    margin = min((next(i for i, c in enumerate(cells) if c) for _, cells in top[start:]), default=0)
    return (
        start,
        (margin, margin + 1),
        top[start - 1][1] if start and top[start - 1][1][1:] else None,
    )


def _collect(
    data: Iterator[Row],
    columns: tuple[int, int],
    titles: list[str] | None,
    separator: str | None,
    path: Path,
) -> Content:
    index: dict[str, int] = {}
    ends, widths = array("q"), set()
    source, target = columns
    for line, cells in data:
        if cells == titles:  # files that were joined repeat their header
            continue
        if len(cells) <= max(columns) or not (cells[source] and cells[target]):
            raise fault(path, line, "an edge needs two nodes; mend the row, or start it with #.")
        if len(cells) > 2:
            widths.add(len(cells) if separator else _width_by_blanks(cells, widths, path, line))
        ends.append(index.setdefault(cells[source], len(index)))
        ends.append(index.setdefault(cells[target], len(index)))
    return Content(list(index), ends, set_aside=["further columns, such as weights"] * bool(widths))


def _width_by_blanks(cells: list[str], widths: set[int], path: Path, line: int) -> int:
    """With blanks for a separator, a third word may be the rest of a name."""
    if cells[2].startswith(("{", "#", "%")):
        return 0
    named = not (_NUMBER.fullmatch(cells[0]) and _NUMBER.fullmatch(cells[1]))
    if widths - {0, len(cells)} or (named and not _NUMBER.fullmatch(cells[2])):
        raise fault(
            path,
            line,
            f"it is unclear which of {len(cells)} words are the nodes; write one edge on a line, "
            "with commas or tabs between the columns.",
        )
    return len(cells)


def _refuse_a_possible_header(content: Content, row: Row, path: Path) -> None:
    """A first row whose two names never come again."""
    names, ends = content.names, content.ends
    if ends[1] != 1 or 1 in ends[2:]:
        return
    counts = [str(len(names) - 2 + (0 in ends[2:])), str(len(ends) // 2 - 1)]
    is_wordy = 0 not in ends[2:] and not any(map(_NUMBER.fullmatch, names[:2]))
    if is_wordy or (names[:2] == counts and len(ends) > 12):
        raise fault(path, row[0], f"{names[0]}, {names[1]} is a header or an edge; {_SAY_WHICH}")


def _refuse_twin_spellings(names: list[str], path: Path) -> None:
    whole = {name[:-2] for name in names if name.endswith(".0") and name[:-2].isdecimal()}
    if twins := whole.intersection(names):
        name = min(twins)
        raise fault(path, None, f"{name} and {name}.0 may be one node or two; spell each one way.")
