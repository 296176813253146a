"""Where an edge list's data starts, and which of its columns hold the ends and the weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from graphllm.data.files.cells import all_differ, counts_up, is_number
from graphllm.data.files.content import ReadOptions, fault
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.table import ROWS_ABOVE_DATA, Row, column_named, lines, plain_title

# The arrows that may stand between two nodes, and whether each is directed.
ARROWS = dict.fromkeys(("->", "-->", "=>", "→", "<-", "<--", "←"), True)
ARROWS |= dict.fromkeys(("--", "-", "\u2013", "—", "<->", "↔"), False)

# Neo4j exports a row for each node, and then one for each edge.
NEO4J_TITLES = frozenset({"_start", "_end", "_type"})

_SOURCES = {"source", "src", "from", "node1", "id1", "fromnodeid", "sourceid", "sourcenode"}
_TARGETS = {"target", "dst", "to", "node2", "id2", "tonodeid", "targetid", "targetnode"}
_SOURCES |= {"startid", "startnode"}
_TARGETS |= {"dest", "destination", "endid", "endnode"}
# These may be nodes or dates too, so they count only at the start of the first row.
_LOOSE_TITLES = ({"head", "tail"}, {"subject", "object"}, {"start", "end"})
RELATION_TITLES = {"relation", "relationship", "predicate", "rel", "interaction"}


@dataclass
class Layout:
    """`start` is the place of the first row of data in `table.top`, and `titles` is the header."""

    start: int
    ends: tuple[int, int]
    titles: list[str] | None = None
    are_ends_named: bool = False
    arrow: str | None = None


def find_layout(table: GraphTable, options: ReadOptions) -> Layout:
    top = table.top[:ROWS_ABOVE_DATA]
    columns = options.columns
    if columns is not None and (layout := _layout_by_titles(table, columns)):
        return layout
    given = None if columns is None else (int(columns[0]), int(columns[1]))
    layout = _named_layout(table) if options.header is not False else None
    layout = layout or _unnamed_layout(top, options, given)
    if given is not None:
        if table.top and all(len(cells) <= max(given) for _, cells in table.top):
            cause = f"it has no column {max(given)}; count data.columns from 0."
            raise fault(table.path, None, cause)
        layout.ends, layout.are_ends_named = given, True
    middles = {cells[1] if cells[2:] else "" for _, cells in table.top[layout.start :]}
    if layout.ends in ((0, 1), (0, 2)) and len(middles) == 1 and middles <= ARROWS.keys():
        [layout.arrow] = middles
        layout.ends = (2, 0) if layout.arrow in ("<-", "<--", "←") and not given else (0, 2)
    return layout


def column_of(titles: list[str], name: str | int) -> int | None:
    """The column that the user means by this title: the exact one, or else one spelled alike."""
    if isinstance(name, int):
        return None
    return (
        titles.index(name) if name in titles else column_named(titles, {plain_title(name)} - {""})
    )


def _layout_by_titles(table: GraphTable, columns: Sequence[str | int]) -> Layout | None:
    """The layout under the user's titles, or None if the user gave two numbers."""
    for start, titles in _possible_headers(table):
        source, target = (c if isinstance(c, int) else column_of(titles, c) for c in columns)
        is_named = any(isinstance(column, str) for column in columns)
        if is_named and source is not None and target is not None and source != target:
            return Layout(start, (source, target), titles, are_ends_named=True)
    if all(str(column).isdecimal() for column in columns):
        return None
    first = next((cells for _, cells in table.top if cells[1:]), [])
    raise fault(
        table.path,
        None,
        f"no header names the columns {columns[0]} and {columns[1]}; the first row is "
        f"{', '.join(first[:8])!r}. Give data.columns two titles, or two numbers from 0.",
    )


def _named_layout(table: GraphTable) -> Layout | None:
    """The layout under a header whose titles say which columns are the ends."""
    for start, titles in _possible_headers(table):
        # Neo4j may add an id space, as in :START_ID(Person).
        bare = [re.sub(r"(?<=_ID)\(.*", "", title) for title in titles]
        source, target = column_named(bare, _SOURCES), column_named(bare, _TARGETS)
        if NEO4J_TITLES.issubset(titles):
            source, target = titles.index("_start"), titles.index("_end")
        if source is not None and target is not None:
            return Layout(start, (source, target), titles, are_ends_named=True)

    place = next((place for place, (_, cells) in enumerate(table.top) if any(cells[1:])), None)
    if place is None:
        return None
    titles = table.top[place][1]
    plain = list(map(plain_title, titles))
    first = int(plain[0] in ("", "id", "index") and len(plain) > 2)
    below = {cell for _, cells in table.top[place + 1 :] for cell in cells}
    for last in range(first + 1, min(first + 3, len(plain))):
        is_triple = last == first + 2 and plain[first + 1] in RELATION_TITLES
        is_named = is_triple or {plain[first], plain[last]} in _LOOSE_TITLES
        if is_named and below.isdisjoint(titles[first : last + 1]):
            return Layout(place + 1, (first, last), titles, are_ends_named=True)
    return None


def _possible_headers(table: GraphTable) -> list[tuple[int, list[str]]]:
    """Each row that may be the header, with the place of the row after it."""
    top, headers = table.top, []
    # A comment just above the data counts if it has as many cells.
    if top and 1 < top[0][0] <= ROWS_ABOVE_DATA:
        [comment] = islice(lines(table.text), top[0][0] - 2, top[0][0] - 1)
        titles = [cell.strip() for cell in comment.lstrip("#% ").split(table.separator)]
        if len(titles) == len(top[0][1]) > 2:
            headers.append((0, titles))
    for place, (line, titles) in enumerate(top[:ROWS_ABOVE_DATA], start=1):
        below = top[place : place + ROWS_ABOVE_DATA]
        if below and all(len(cells) == len(titles) + 1 for _, cells in below):
            titles = [""] * _has_untitled_row_names(table, line, below) + titles
        headers.append((place, titles))
    return headers


def _has_untitled_row_names(table: GraphTable, header_line: int, below: list[Row]) -> bool:
    """R, and pandas between blanks, write a first column of row numbers with no title."""
    header, first_row = islice(
        lines(table.text), header_line - 1, below[0][0], below[0][0] - header_line
    )
    firsts = [cells[0] for _, cells in below]
    if header.startswith(" ") and not first_row.startswith(" "):
        return all_differ(firsts) and all(map(str.isdecimal, firsts))
    return first_row.startswith('"1"') and counts_up(firsts, 1)


def _unnamed_layout(top: list[Row], options: ReadOptions, given: tuple[int, int] | None) -> Layout:
    # pandas and R write a first column of row numbers.
    first_row = top[0][1] if top and options.header is not False else []
    is_index = first_row[2:] and first_row[0].lower() in ("", "id", "index")
    if is_index and top[1:] and all(cells[0].isdecimal() for _, cells in top[1:]):
        return Layout(1, (1, 2), first_row)

    filled = [[cell for cell in cells if cell] for _, cells in top]
    is_title = [len(cells) < 2 and not is_number(cells[0]) for cells in filled]
    start = is_title.index(False) if False in is_title else 0
    if options.header:
        start += 1
    elif options.header is None and top:
        pairs = [cells[:2] for cells in filled]
        if given is not None:
            pairs = [[cells[c] for c in given if c < len(cells)] for _, cells in top]
        is_header = _has_weight_title(top[start:], options.weight)
        start = start + 1 if is_header else _after_heading(pairs, start)
    margin = min((next(i for i, c in enumerate(cells) if c) for _, cells in top[start:]), default=0)
    titles = top[start - 1][1] if 0 < start <= len(top) and any(top[start - 1][1][1:]) else None
    return Layout(start, (margin, margin + 1), titles)


def _has_weight_title(top: list[Row], weight: str | int | None) -> bool:
    """Whether the first row has the title of the weights, with numbers under it."""
    title = weight if isinstance(weight, str) and not is_number(weight) else "weight"
    column = column_of([cell for cell in top[0][1] if not cell.startswith("{")], title)
    return column is not None and any(
        is_number(cell) for _, cells in top[1:] for cell in cells[max(column, 2) : column + 1]
    )


def _after_heading(pairs: list[list[str]], start: int) -> int:
    """Where the data starts, since words above rows of nothing but numbers are a heading."""
    numeric = [bool(pair) and all(map(is_number, pair)) for pair in pairs]
    first = numeric.index(True) if True in numeric else 0
    above = pairs[start:first]
    is_wordy = not any(is_number(cell) for pair in above for cell in pair)
    is_short = 0 < len(above) <= min(3, len(pairs) - first)
    return first if is_wordy and is_short and all(numeric[first:]) else start
