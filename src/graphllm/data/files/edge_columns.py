"""Where an edge list's data starts, and which of its columns hold ends, weights and relations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from graphllm.core.errors import suggest
from graphllm.data.files.cells import all_differ, counts_up, is_number, is_value
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.raw_graph import ReadOptions
from graphllm.data.tables import ROWS_ABOVE_DATA, Row, column_named, lines, plain_title
from graphllm.data.text_files import file_error

# The arrows that may stand between two nodes, and whether each is directed.
ARROWS = dict.fromkeys(("->", "-->", "=>", "→", "<-", "<--", "←"), True)
ARROWS |= dict.fromkeys(("--", "-", "\u2013", "—", "<->", "↔"), False)

# Neo4j exports a row for each node, and then one for each edge.
_NEO4J_TITLES = frozenset({"_start", "_end", "_type"})

_SOURCES = {"source", "src", "from", "node1", "id1", "fromnodeid", "sourceid", "sourcenode"}
_TARGETS = {"target", "dst", "to", "node2", "id2", "tonodeid", "targetid", "targetnode"}
_SOURCES |= {"startid", "startnode"}
_TARGETS |= {"dest", "destination", "endid", "endnode"}
# These may be nodes or dates too, so they count only at the start of the first row.
_LOOSE_TITLES = ({"head", "tail"}, {"subject", "object"}, {"start", "end"})
_RELATION_TITLES = {"relation", "relationship", "predicate", "rel", "interaction"}
_ENDS_OF_TRIPLES = ({"head", "tail"}, {"subject", "object"})


@dataclass
class EdgeColumns:
    """`start` is the place of the first row of data in `table.top`, and `titles` is the header."""

    start: int
    ends: tuple[int, int]
    titles: list[str] | None = None
    are_ends_named: bool = False
    arrow: str | None = None

    @property
    def has_node_rows(self) -> bool:
        return _NEO4J_TITLES.issubset(self.titles or ())


def find_edge_columns(table: GraphTable, options: ReadOptions) -> EdgeColumns:
    top = table.top[:ROWS_ABOVE_DATA]
    wanted = options.columns
    if wanted is not None and (columns := _columns_by_titles(table, wanted)):
        return columns
    given = None if wanted is None else (int(wanted[0]), int(wanted[1]))
    columns = _columns_by_header(table) if options.header is not False else None
    columns = columns or _columns_by_position(top, options, given)
    if given is not None:
        if table.top and all(len(cells) <= max(given) for _, cells in table.top):
            cause = f"it has no column {max(given)}; count data.columns from 0."
            raise file_error(table.path, None, cause)
        columns.ends, columns.are_ends_named = given, True
    middles = {cells[1] if cells[2:] else "" for cells in table.sample(columns.start)}
    if columns.ends in ((0, 1), (0, 2)) and len(middles) == 1 and middles <= ARROWS.keys():
        [columns.arrow] = middles
        columns.ends = (2, 0) if columns.arrow in ("<-", "<--", "←") and not given else (0, 2)
    return columns


def _column_of(titles: list[str], name: str | int) -> int | None:
    """The column that the user means by this title: the exact one, or else one spelled alike."""
    if isinstance(name, int):
        return None
    return (
        titles.index(name) if name in titles else column_named(titles, {plain_title(name)} - {""})
    )


def _columns_by_titles(table: GraphTable, wanted: Sequence[str | int]) -> EdgeColumns | None:
    """The columns that the user's titles name, or None if the user gave two numbers."""
    for start, titles in _possible_headers(table):
        source, target = (c if isinstance(c, int) else _column_of(titles, c) for c in wanted)
        is_named = any(isinstance(column, str) for column in wanted)
        if is_named and source is not None and target is not None and source != target:
            return EdgeColumns(start, (source, target), titles, are_ends_named=True)
    if all(str(column).isdecimal() for column in wanted):
        return None
    first = next((cells for _, cells in table.top if cells[1:]), [])
    raise file_error(
        table.path,
        None,
        f"no header names the columns {wanted[0]} and {wanted[1]}; the first row is "
        f"{', '.join(first[:8])!r}. Give data.columns two titles, or two numbers from 0.",
    )


def _columns_by_header(table: GraphTable) -> EdgeColumns | None:
    """The columns, if a header has titles such as source and target."""
    for start, titles in _possible_headers(table):
        # Neo4j may add an id space, as in :START_ID(Person).
        bare = [re.sub(r"(?<=_ID)\(.*", "", title) for title in titles]
        source, target = column_named(bare, _SOURCES), column_named(bare, _TARGETS)
        if _NEO4J_TITLES.issubset(titles):
            source, target = titles.index("_start"), titles.index("_end")
        if source is not None and target is not None:
            return EdgeColumns(start, (source, target), titles, are_ends_named=True)

    place = next((place for place, (_, cells) in enumerate(table.top) if any(cells[1:])), None)
    if place is None:
        return None
    titles = table.top[place][1]
    plain = list(map(plain_title, titles))
    first = int(plain[0] in ("", "id", "index") and len(plain) > 2)
    below = {cell for _, cells in table.top[place + 1 :] for cell in cells}
    for last in range(first + 1, min(first + 3, len(plain))):
        is_triple = last == first + 2 and plain[first + 1] in _RELATION_TITLES
        is_named = is_triple or {plain[first], plain[last]} in _LOOSE_TITLES
        if is_named and below.isdisjoint(titles[first : last + 1]):
            return EdgeColumns(place + 1, (first, last), titles, are_ends_named=True)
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


def _columns_by_position(
    top: list[Row], options: ReadOptions, given: tuple[int, int] | None
) -> EdgeColumns:
    # pandas and R write a first column of row numbers.
    first_row = top[0][1] if top and options.header is not False else []
    is_index = first_row[2:] and first_row[0].lower() in ("", "id", "index")
    if is_index and top[1:] and all(cells[0].isdecimal() for _, cells in top[1:]):
        return EdgeColumns(1, (1, 2), first_row)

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
    return EdgeColumns(start, (margin, margin + 1), titles)


def _has_weight_title(top: list[Row], weight: str | int | None) -> bool:
    """Whether the first row has the title of the weights, with numbers under it."""
    title = weight if isinstance(weight, str) and not is_number(weight) else "weight"
    column = _column_of([cell for cell in top[0][1] if not cell.startswith("{")], title)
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


def weight_column(table: GraphTable, columns: EdgeColumns, weight: str | int | None) -> int | None:
    """The column that the user names, the one called weight, or the third under no header."""
    if weight is not None:
        return _chosen_column(table, columns, "weight", weight)
    third = max(columns.ends) + 1
    has_numbers = any(is_number(row[third]) for row in table.sample(columns.start) if row[third:])
    if columns.titles is None and has_numbers:
        return third
    return _column_of(columns.titles or [], "weight")


def relation_column(table: GraphTable, columns: EdgeColumns, options: ReadOptions) -> int | None:
    """The column that the user names, or else the one that makes the rows triples."""
    if options.relation is False:
        return None
    if options.relation is not None:
        return _chosen_column(table, columns, "relation", options.relation)
    (first, last), titles = sorted(columns.ends), list(map(plain_title, columns.titles or []))
    titled = [column for column, title in enumerate(titles) if title in _RELATION_TITLES]
    titled = [column for column in titled if column not in columns.ends]
    if titled and set(titles[first : first + 1] + titles[last : last + 1]) in _ENDS_OF_TRIPLES:
        return titled[0]
    if last - first != 2 or columns.arrow:
        return None
    is_asked_for = not titles or options.columns is not None
    are_words = not any(
        is_value(cell)
        for cells in table.sample(columns.start)
        for cell in cells[first + 1 : last]
        if cell
    )
    return first + 1 if first + 1 in titled or (is_asked_for and are_words) else None


def _chosen_column(table: GraphTable, columns: EdgeColumns, setting: str, name: str | int) -> int:
    """The column of `data.weight` or `data.relation`, by title or by number."""
    titles, width = columns.titles or [], max(map(len, table.sample(columns.start)), default=0)
    column = _column_of(titles, name)
    if column is None and str(name).isdecimal():
        column = int(name)
    if column is None or column in columns.ends or column >= width:
        others = [title for c, title in enumerate(titles) if c not in columns.ends]
        fix = suggest(str(name), others) if others else "give a column's number, from 0."
        raise file_error(
            table.path, None, f"data.{setting}={name} is no column of {setting}s; {fix}"
        )
    return column
