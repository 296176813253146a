"""Edge lists: SNAP, CSV and TSV."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from graphllm.data.files.content import Content, fault
from graphllm.data.files.table import Row, column_named, find_separator, rows

_SOURCES = {"source", "src", "from", "node1", "id1", "fromnodeid", "sourceid", "sourcenode"}
_TARGETS = {"target", "dst", "to", "node2", "id2", "tonodeid", "targetid", "targetnode"}
_TARGETS |= {"dest", "destination"}
_BLANK = ("", "-")
_ROWS_ABOVE = 20
_CHUNK = 256
_RUN_TOGETHER = re.compile(r"\d+(?:[,;]| +#.*|\s+\d+)")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:e[+-]?\d+)?", re.IGNORECASE)
# numpy and R write exact ids with a small e.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
# Marks between thousands, and decimals that are zero.
_NUMBER_FORMAT = re.compile(r"[,'\u2019\s](?=\d{3}\b)|[.,]0{1,2}$")
_SAY_WHICH = "set header (data.header in a run) to true or false."


def read_edge_list(text: str, path: Path, header: bool | None) -> Content:
    """`header` says whether the first row of two cells or more is one. None infers it."""
    separator = find_separator(text)
    every = rows(text, separator, path)
    top = list(islice(every, _ROWS_ABOVE))
    _refuse_a_matrix(top, path)
    top = _commented_header(text, separator, top) + top
    start, columns, titles = _find_start(top, header)
    content = _collect(chain(top[start:], every), columns, titles, separator, path)
    if start:
        content.set_aside.append(f"a heading up to line {top[start - 1][0]}")
    if header is None and titles is None and len(content.ends) > 2:
        _refuse_a_possible_header(content, top[start], path)
    if odd := _odd_name(content.names):
        lines = (line for line, cells in rows(text, separator, path) if odd[0] in cells)
        raise fault(path, next(lines, None), odd[1])
    return content


def _refuse_a_matrix(top: list[Row], path: Path) -> None:
    body = [cells for _, cells in top[1:]]
    if len(body) > 1 and all(len(cells) > 2 and {*cells[1:]} <= {"0", "1"} for cells in body):
        raise fault(path, top[0][0], "this is a matrix of 0 and 1; save it as Matrix Market.")


def _commented_header(text: str, separator: str | None, top: list[Row]) -> list[Row]:
    """A comment just above the data that names as many columns as the data has."""
    if not top or not 1 < top[0][0] <= _ROWS_ABOVE:
        return []
    line = top[0][0] - 1
    cells = text.split("\n", line)[line - 1].lstrip("#% ").split(separator)
    named = None not in (column_named(cells, _SOURCES), column_named(cells, _TARGETS))
    return [(line, cells)] if named and len(cells) == len(top[0][1]) > 2 else []


def _find_start(
    top: list[Row], header: bool | None
) -> tuple[int, tuple[int, int], list[str] | None]:
    """The first row of data, the columns of the two ends, and the header if there is one."""
    for place, (_, cells) in enumerate(top if header is not False else ()):
        source, target = column_named(cells, _SOURCES), column_named(cells, _TARGETS)
        if source is not None and target is not None:
            return place + 1, (source, target), cells

    # pandas and R write a first column of row numbers.
    first_row = top[0][1] if top and header is not False else []
    is_index = first_row[2:] and first_row[0].lower() in ("", "id", "index")
    if is_index and all(cells[0].isdecimal() for _, cells in top[1:]) and top[1:]:
        return 1, (1, 2), first_row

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
    pieces, widths = [], set[int]()
    source, target = columns
    while chunk := list(islice(data, _CHUNK)):
        names: list[str] = []
        for line, cells in chunk:
            if cells == titles:  # files that were joined repeat their header
                continue
            if len(cells) <= max(columns) or cells[source] in _BLANK or cells[target] in _BLANK:
                raise fault(
                    path, line, "an edge needs two nodes; mend the row, or start it with #."
                )
            if len(cells) > 2:
                widths.add(len(cells) if separator else _width_by_blanks(cells, widths, path, line))
            names += cells[source], cells[target]
        pieces.append(pa.array(names, pa.string()))
        if titles is None and len({len(cells) for _, cells in chunk}) > 1:
            _refuse_lists_of_neighbors(chunk, set(names), path)
    # Numbers by first appearance. A dict of so many strings would miss the cache on every lookup.
    coded = pa.chunked_array(pieces, pa.string()).dictionary_encode().combine_chunks()
    aside = ["further columns, such as weights"] * bool(widths)
    return Content(coded.dictionary.to_pylist(), coded.indices.to_numpy(), set_aside=aside)


def _refuse_lists_of_neighbors(chunk: list[Row], names: set[str], path: Path) -> None:
    for line, cells in chunk:
        if cells[2:] and cells[2] in names and not _NUMBER.fullmatch(cells[2]):
            raise fault(path, line, f"{cells[2]} is a third node; write one edge on a line.")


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
    is_words = not any(map(_NUMBER.fullmatch, names[:2])) or names[0].count(" ") > 1
    is_wordy = is_words and 0 not in ends[2:]
    if is_wordy or (names[:2] == counts and len(ends) > 12):
        raise fault(path, row[0], f"{names[0]}, {names[1]} is a header or an edge; {_SAY_WHICH}")


def _odd_name(names: list[str]) -> tuple[str, str] | None:
    """A name that is more likely an accident, and why."""
    if name := next(filter(_RUN_TOGETHER.fullmatch, names), None):
        return name, f"a node would be called {name!r}; use one separator throughout."
    numbers = {name for name in names if name.isdecimal()}
    for name in (name for name in names if name[0].isdecimal() and name not in numbers):
        if _ROUNDED.fullmatch(name):
            return name, f"{name} looks like an id that a spreadsheet rounded; save ids as text."
        if (plain := _NUMBER_FORMAT.sub("", name)) in numbers:
            return name, f"{plain} and {name} may be one node or two; spell each one way."
    return None
