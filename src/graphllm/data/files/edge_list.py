"""Edge lists: SNAP, KONECT, CSV and TSV."""

import re
from array import array
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from graphllm.data.files.cells import is_number, is_value
from graphllm.data.files.edge_columns import ARROWS, EdgeColumns, relation_column, weight_column
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.name_checks import refuse_odd_names
from graphllm.data.files.raw_graph import RawGraph, ReadOptions
from graphllm.data.tables import Row
from graphllm.data.text_files import file_error

_BLANK = ("", "-")
_CHUNK = 256
_KONECT_BIPARTITE = re.compile(r"%\s*bip\s")
# networkx ends a row with a dict of attributes, and people end one with a comment.
_NO_COLUMN = ("{", "#", "%")


def read_edge_list(table: GraphTable, columns: EdgeColumns, options: ReadOptions) -> RawGraph:
    """Each row's two ends, and its weight and relation if it has them."""
    is_declared = options.format is not None or options.columns is not None
    key = _weight_in_dict(table, columns, options.weight)
    weight = max(columns.ends) + 1 if key else weight_column(table, columns, options.weight)
    relation = relation_column(table, columns, options)
    has_columns = _is_rectangular(table, columns) and (
        is_declared or relation is not None or _has_numbers_after_words(table, columns)
    )
    ends, weights, relations, lines, widths = [], list[str](), list[str](), array("q"), set[int]()
    for chunk in _chunks_of_edges(table, columns):
        ends.append(_end_names(chunk, table, columns))
        if wide := [row for row in chunk if len(row[1]) > 2]:
            _check_wide_rows(wide, widths, table, columns, is_declared, has_columns)
        if relation is not None:
            relations += (cells[relation] if cells[relation:] else "" for _, cells in chunk)
        if weight is not None:
            weights += (_weight(cells, weight, key, columns) for _, cells in chunk)
            lines.extend(line for line, _ in chunk)

    # Numbers by first appearance. A dict of so many strings would miss the cache on every lookup.
    coded = pa.chunked_array(ends, pa.string()).dictionary_encode().combine_chunks()
    raw = RawGraph(coded.dictionary.to_pylist(), coded.indices.to_numpy(), lists_nodes=False)
    raw.directed = ARROWS.get(columns.arrow or "") or None
    raw.relations = None if relation is None else relations
    if weight is not None and (key is None or any(weights)):
        title = "weight" if options.weight is None else str(options.weight)
        raw.edge_attributes, raw.edge_lines = {title: weights}, lines
    used = 2 + len(raw.edge_attributes) + bool(columns.arrow) + bool(relations)
    if max(widths, default=0) > used:
        raw.set_aside.append("further columns")
    if columns.has_node_rows:
        raw.set_aside.append("the rows of nodes, and so any node without an edge")
    if columns.start and table.top:
        raw.set_aside.append(f"a heading up to line {table.top[columns.start - 1][0]}")
    if options.header is None and columns.titles is None and len(raw.ends) > 2:
        _refuse_possible_header(raw, table.top[columns.start], table)
    refuse_odd_names(raw.names, table, is_declared)
    return raw


def _chunks_of_edges(table: GraphTable, columns: EdgeColumns) -> Iterator[list[Row]]:
    """The rows that hold edges, a few at a time, so that a large file is never in lists whole."""
    rows = table.rows_from(columns.start)
    if columns.has_node_rows:
        rows = (row for row in rows if any(row[1][columns.ends[0] : max(columns.ends) + 1]))
    while chunk := list(islice(rows, _CHUNK)):
        yield [row for row in chunk if row[1] != columns.titles]  # joined files repeat their header


def _end_names(chunk: list[Row], table: GraphTable, columns: EdgeColumns) -> pa.Array:
    """The source and the target of one row after another."""
    (source, target), last, names = columns.ends, max(columns.ends), list[str]()
    for line, cells in chunk:
        if len(cells) <= last or cells[source] in _BLANK or cells[target] in _BLANK:
            cause = "an edge needs two nodes; mend the row, or start it with #."
            raise file_error(table.path, line, cause)
        names += cells[source], cells[target]
    if _KONECT_BIPARTITE.match(table.text):  # each side is numbered from 1
        names = ["LR"[place % 2] + name for place, name in enumerate(names)]
    return pa.array(names, pa.string())


def _weight_in_dict(
    table: GraphTable, columns: EdgeColumns, weight: str | int | None
) -> re.Pattern[str] | None:
    """How to find the weight, if networkx's dicts of attributes follow the ends."""
    third, name = max(columns.ends) + 1, "weight" if weight is None else weight
    thirds = (cells[third] for cells in table.sample(columns.start) if cells[third:])
    if isinstance(name, str) and any(cell.startswith("{") for cell in thirds):
        return re.compile(rf"""['"]{re.escape(name)}['"]:[ ,]*(?:np\.\w+\()?([^,}})]*)""")
    return None


def _weight(
    cells: list[str], column: int, key: re.Pattern[str] | None, columns: EdgeColumns
) -> str:
    if key is not None:
        found = key.search(",".join(cells[column:]))
        return found[1].strip("'\" ") if found else ""
    if columns.titles is not None and column + 1 == len(columns.titles) < len(cells):
        # A decimal comma may have split it, and its first half is no weight.
        return " ".join(cells[column:]).partition("#")[0].strip()
    return cells[column] if column < len(cells) else ""


def _check_wide_rows(
    wide: list[Row],
    widths: set[int],
    table: GraphTable,
    columns: EdgeColumns,
    is_declared: bool,
    has_columns: bool,
) -> None:
    """Add to `widths`, and refuse a row between blanks whose words may be parts of names."""
    if table.separator is not None:
        widths.update(len(cells) for _, cells in wide)
        return
    (source, target), third = columns.ends, max(columns.ends) + 1
    for line, cells in wide:
        if cells[third:] and cells[third].startswith(_NO_COLUMN):
            continue
        is_new_width = bool(widths) and len(cells) not in widths
        widths.add(len(cells))
        if len(cells) == len(columns.titles or ()) or not (is_new_width or cells[third:]):
            continue
        if is_number(cells[source]) and is_number(cells[target]):
            is_clear = is_declared or not is_new_width
        else:
            is_clear = not is_new_width and (has_columns or is_value(cells[third]))
        if not is_clear:
            fix = "write one edge on a line, with commas or tabs between the columns."
            if not is_new_width and _is_rectangular(table, columns):
                fix = f"give data.columns=[{source},{target}] if each is a column, or {fix}"
            cause = f"it is unclear which of {len(cells)} words are the nodes; {fix}"
            other = "If each row is a node and its neighbours, give data.format=adjacency."
            raise file_error(table.path, line, f"{cause} {other}")


def _is_rectangular(table: GraphTable, columns: EdgeColumns) -> bool:
    return len({len(cells) for cells in table.sample(columns.start)}) == 1


def _has_numbers_after_words(table: GraphTable, columns: EdgeColumns) -> bool:
    """Whether a word in the column after the ends is more likely a bad weight than a name."""
    data, third = table.sample(columns.start), max(columns.ends) + 1
    if any(is_number(cell) for cells in data for cell in cells[:third]):
        return False
    return 2 * sum(is_number(cells[third]) for cells in data if cells[third:]) >= len(data)


def _refuse_possible_header(raw: RawGraph, row: Row, table: GraphTable) -> None:
    """Refuse a first row whose two names never come again, and differ in kind from an edge's."""
    names, ends = raw.names, raw.ends
    if ends[1] != 1 or 1 in ends[2:]:
        return
    is_alone = 0 not in ends[2:]
    counts = [str(len(names) - 1 - is_alone), str(len(ends) // 2 - 1)]
    are_words = not any(map(is_number, names[:2])) or names[0].count(" ") > 1
    # pandas numbers columns that have no title.
    are_numbers_above_words = names[:2] == ["0", "1"] and not any(map(is_number, names[2:]))
    are_counts = names[:2] == counts and len(ends) > 12
    if are_counts or (is_alone and (are_words or are_numbers_above_words)):
        cause = f"{names[0]}, {names[1]} is a header or an edge"
        raise file_error(
            table.path, row[0], f"{cause}; give data.header=true or data.header=false."
        )
