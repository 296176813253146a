"""Edge lists: SNAP, KONECT, CSV and TSV."""

import re
from array import array
from itertools import islice

import pyarrow as pa

from graphllm.core.errors import suggest
from graphllm.data.files.cells import is_number, is_value
from graphllm.data.files.content import Content, ReadOptions, fault
from graphllm.data.files.doubts import refuse_odd_names, refuse_possible_header
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.layout import ARROWS, NEO4J_TITLES, Layout, column_of
from graphllm.data.files.relations import relation_column
from graphllm.data.files.table import Row

_BLANK = ("", "-")
_CHUNK = 256
# networkx ends a row with a dict of attributes, and people end one with a comment.
_NO_COLUMN = ("{", "#", "%")


def read_edge_list(table: GraphTable, layout: Layout, options: ReadOptions) -> Content:
    """Each row's two ends, and its weight and relation if it has them."""
    is_declared = options.format is not None or options.columns is not None
    weight_column, weight_key = _find_weight(table, layout, options.weight)
    relation, relations = relation_column(table, layout, options), list[str]()
    (source, target), last = layout.ends, max(layout.ends)
    is_bipartite = re.match(r"%\s*bip\s", table.text) is not None
    has_columns = _is_rectangular(table, layout) and (
        is_declared or relation is not None or _has_numbers_after_words(table, layout)
    )
    has_node_rows = NEO4J_TITLES.issubset(layout.titles or ())
    pieces, weights, lines, widths = [], list[str](), array("q"), set[int]()
    data = table.rows_from(layout.start)
    while chunk := list(islice(data, _CHUNK)):
        if layout.titles is not None:  # files that were joined repeat their header
            chunk = [row for row in chunk if row[1] != layout.titles]
        if has_node_rows:
            chunk = [row for row in chunk if any(row[1][source : last + 1])]
        names: list[str] = []
        for line, cells in chunk:
            if len(cells) <= last or cells[source] in _BLANK or cells[target] in _BLANK:
                cause = "an edge needs two nodes; mend the row, or start it with #."
                raise fault(table.path, line, cause)
            names += cells[source], cells[target]
        if is_bipartite:  # KONECT numbers each side from 1
            names = ["LR"[place % 2] + name for place, name in enumerate(names)]
        pieces.append(pa.array(names, pa.string()))
        if wide := [row for row in chunk if len(row[1]) > 2]:
            _check_wide_rows(wide, widths, table, layout, is_declared, has_columns)
        if relation is not None:
            relations += (cells[relation] if cells[relation:] else "" for _, cells in chunk)
        if weight_column is not None:
            weights += (_weight(cells, weight_column, weight_key, layout) for _, cells in chunk)
            lines.extend(line for line, _ in chunk)

    # Numbers by first appearance. A dict of so many strings would miss the cache on every lookup.
    coded = pa.chunked_array(pieces, pa.string()).dictionary_encode().combine_chunks()
    content = Content(coded.dictionary.to_pylist(), coded.indices.to_numpy(), lists_nodes=False)
    content.directed = ARROWS.get(layout.arrow or "") or None
    if weight_column is not None and (weight_key is None or any(weights)):
        content.edge_attributes = {
            "weight" if options.weight is None else str(options.weight): weights
        }
        content.edge_lines = lines
    content.relations = None if relation is None else relations
    used = 2 + len(content.edge_attributes) + bool(layout.arrow) + bool(relations)
    if max(widths, default=0) > used:
        content.set_aside.append("further columns")
    if has_node_rows:
        content.set_aside.append("the rows of nodes, and so any node without an edge")
    if layout.start and table.top:
        content.set_aside.append(f"a heading up to line {table.top[layout.start - 1][0]}")
    if options.header is None and layout.titles is None and len(content.ends) > 2:
        refuse_possible_header(content, table.top[layout.start], table)
    refuse_odd_names(content.names, table, is_declared)
    return content


def _find_weight(
    table: GraphTable, layout: Layout, weight: str | int | None
) -> tuple[int | None, re.Pattern[str] | None]:
    """The column of the weights and, if networkx's dicts start there, how to find one in them."""
    data = [cells for _, cells in table.top[layout.start :]]
    third, name = max(layout.ends) + 1, "weight" if weight is None else weight
    thirds = [cells[third] for cells in data if cells[third:]]
    if isinstance(name, str) and any(cell.startswith("{") for cell in thirds):
        return third, re.compile(rf"""['"]{re.escape(name)}['"]:[ ,]*(?:np\.\w+\()?([^,}})]*)""")
    column = column_of(layout.titles or [], name)
    if weight is None:
        is_plain = layout.titles is None and any(map(is_number, thirds))
        return third if is_plain else column, None
    if column is None and str(weight).isdecimal():
        column = int(weight)
    if column is None or column in layout.ends or all(len(cells) <= column for cells in data):
        others = [title for c, title in enumerate(layout.titles or []) if c not in layout.ends]
        fix = suggest(str(weight), others) if others else "give a column's number, from 0."
        raise fault(table.path, None, f"data.weight={weight} is no column of weights; {fix}")
    return column, None


def _weight(cells: list[str], column: int, key: re.Pattern[str] | None, layout: Layout) -> str:
    if key is not None:
        found = key.search(",".join(cells[column:]))
        return found[1].strip("'\" ") if found else ""
    if layout.titles is not None and column + 1 == len(layout.titles) < len(cells):
        # A decimal comma may have split it, and its first half is no weight.
        return " ".join(cells[column:]).partition("#")[0].strip()
    return cells[column] if column < len(cells) else ""


def _check_wide_rows(
    wide: list[Row],
    widths: set[int],
    table: GraphTable,
    layout: Layout,
    is_declared: bool,
    has_columns: bool,
) -> None:
    """Add to `widths`, and refuse a row between blanks whose words may be parts of names."""
    if table.separator is not None:
        widths.update(len(cells) for _, cells in wide)
        return
    (source, target), third = layout.ends, max(layout.ends) + 1
    for line, cells in wide:
        if cells[third:] and cells[third].startswith(_NO_COLUMN):
            continue
        is_new_width = bool(widths) and len(cells) not in widths
        widths.add(len(cells))
        if len(cells) == len(layout.titles or ()) or not (is_new_width or cells[third:]):
            continue
        if is_number(cells[source]) and is_number(cells[target]):
            is_clear = is_declared or not is_new_width
        else:
            is_clear = not is_new_width and (has_columns or is_value(cells[third]))
        if not is_clear:
            fix = "write one edge on a line, with commas or tabs between the columns."
            if not is_new_width and _is_rectangular(table, layout):
                fix = f"give data.columns=[{source},{target}] if each is a column, or {fix}"
            cause = f"it is unclear which of {len(cells)} words are the nodes; {fix}"
            other = "If each row is a node and its neighbours, give data.format=adjacency."
            raise fault(table.path, line, f"{cause} {other}")


def _is_rectangular(table: GraphTable, layout: Layout) -> bool:
    return len({len(cells) for _, cells in table.top[layout.start :]}) == 1


def _has_numbers_after_words(table: GraphTable, layout: Layout) -> bool:
    """Whether a word in the column after the ends is more likely a bad weight than a name."""
    data, third = [cells for _, cells in table.top[layout.start :]], max(layout.ends) + 1
    if any(is_number(cell) for cells in data for cell in cells[:third]):
        return False
    return 2 * sum(is_number(cells[third]) for cells in data if cells[third:]) >= len(data)
