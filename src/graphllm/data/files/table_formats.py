"""Which kind of graph a table holds, where the user has not said it."""

from dataclasses import replace
from pathlib import Path

from graphllm.data.files.cells import all_differ, is_id, is_number, is_value
from graphllm.data.files.edge_columns import EdgeColumns, find_edge_columns
from graphllm.data.files.edge_list import read_edge_list
from graphllm.data.files.graph_table import GraphTable, open_graph_table
from graphllm.data.files.matrix import find_matrix, is_surely_a_matrix, may_be_a_matrix, read_matrix
from graphllm.data.files.node_lists import (
    NETWORKX_HEADING,
    adjacency_rows,
    has_marked_lists,
    read_adjacency,
    read_edge_index,
)
from graphllm.data.files.not_edge_lists import OR_EDGES, refuse_unless_edge_list
from graphllm.data.files.raw_graph import RawGraph, ReadOptions
from graphllm.data.tables import Row
from graphllm.data.text_files import file_error

# Each value of `format` that stands for a table, and what messages call it.
TABLE_FORMATS = {
    "edges": "an edge list",
    "matrix": "an adjacency matrix",
    "adjacency": "an adjacency list",
    "edge_index": "an edge_index",
}


def read_graph_table(text: str, path: Path, options: ReadOptions) -> tuple[str, RawGraph]:
    """The table's format, and its graph."""
    kind = options.format or ("edges" if options.columns else None)
    table = open_graph_table(text, path, is_declared=kind is not None)
    if kind == "matrix":
        return kind, read_matrix(table, options.header)
    if kind == "adjacency":
        return kind, _adjacency_graph(table, adjacency_rows(table), options.header)
    if kind == "edge_index":
        return kind, read_edge_index(table)

    columns = find_edge_columns(table, options)
    names_the_middle = kind is None and options.relation in (1, "1") and columns.ends == (0, 1)
    if kind is None and options.multigraph and _are_likely_triples(table, columns):
        first, *others = table.sample()
        is_edge = any(cells[1] == first[1] or {*first[::2]} & {*cells} for cells in others)
        header = False if options.header is None and is_edge else options.header
        options = replace(options, columns=(0, 2), header=header)
        columns = find_edge_columns(table, options)
    elif names_the_middle or (kind is None and _are_surely_triples(table, columns)):
        options = replace(options, columns=(0, 2))
        columns = find_edge_columns(table, options)
    # A column of weights or relations, or an arrow in each row, shows that the rows are edges.
    has_values = options.weight not in (None, "weight") or bool(options.relation)
    is_known = columns.are_ends_named or has_values or _are_single_arrows(table, columns)
    if kind is None:
        matrix = find_matrix(table.top, options.header)
        if matrix and is_surely_a_matrix(matrix) and (matrix.has_row_names or not is_known):
            return "matrix", matrix.raw_graph()
        if not is_known and (listed := _sure_adjacency_list(table, options.header)):
            return "adjacency", _adjacency_graph(table, listed, header=False)
        if not is_known and matrix and may_be_a_matrix(matrix):
            cause = f"this is a matrix or an edge list; give data.format=matrix. {OR_EDGES}"
            raise file_error(path, table.top[0][0], cause)
        if not is_known:
            refuse_unless_edge_list(table, columns)
    return "edges", read_edge_list(table, columns, options)


def _adjacency_graph(table: GraphTable, listed: list[Row], header: bool | None) -> RawGraph:
    raw = read_adjacency(listed, header)
    raw.directed = True if _has_arrows(table) else None
    return raw


def _has_arrows(table: GraphTable) -> bool:
    first_row = " ".join(table.top[0][1]) if table.top else ""
    return ("->" in first_row or "→" in first_row) and has_marked_lists(table)


def _are_single_arrows(table: GraphTable, columns: EdgeColumns) -> bool:
    """Whether each row is `a -> b`, with at most a weight that cannot be a second neighbour."""
    data = table.sample(columns.start)
    further = [cell for cells in data for cell in cells[3:]]
    may_be_nodes = all_differ(cells[0] for cells in data) and all(
        is_id(cell) for cells in data for cell in cells[2:]
    )
    are_weights = all(map(is_number, further)) and not may_be_nodes
    return columns.arrow is not None and (not further or are_weights)


def _sure_adjacency_list(table: GraphTable, header: bool | None) -> list[Row] | None:
    """The rows, if they can only be lists of neighbours."""
    is_marked = has_marked_lists(table)
    if header or not (is_marked or all_differ(cells[0] for _, cells in table.top)):
        return None
    if is_marked:
        listed = adjacency_rows(table)
    else:
        listed = [(line, [cell for cell in cells if cell]) for line, cells in table.top]
    firsts = [cells[0] for _, cells in listed]
    others = {cell for _, cells in listed for cell in cells[1:]}
    has_row_for_each_node = all_differ(firsts) and others.issubset(firsts)
    if is_marked:
        is_arrow = _has_arrows(table)
        # After an arrow, a second number may be a weight.
        is_plain = all(len(cells) < 3 for _, cells in listed)
        are_ids = all(map(is_id, [*firsts, *others]))
        if has_row_for_each_node or (is_plain if is_arrow else are_ids):
            return listed
        if is_arrow or not any(" " in name for name in firsts):
            cause = f"this seems to be an adjacency list; give data.format=adjacency. {OR_EDGES}"
            raise file_error(table.path, listed[0][0], cause)
        return None
    widths = [len(cells) for _, cells in listed]
    if NETWORKX_HEADING.match(table.text):
        # A multiline list of no edges has a degree of 0 beside each node.
        is_sure = not all(cells[1:] == ["0"] for _, cells in listed)
    else:
        # One cell above all other rows may be a title or a count.
        first_pair = next((place for place, width in enumerate(widths) if width > 1), len(widths))
        is_named_below = first_pair > 0 and not others.isdisjoint(firsts[:first_pair])
        is_sure = (
            1 in widths[first_pair:]
            or is_named_below
            or (
                max(widths, default=0) > 3
                and min(widths) > 1
                and all(all_differ(c) for _, c in listed)
            )
        )
    return listed if has_row_for_each_node and is_sure else None


def _are_surely_triples(table: GraphTable, columns: EdgeColumns) -> bool:
    """Whether each row is a node, a word that is no node, and a node, with no header above."""
    data = table.sample()
    if columns != EdgeColumns(0, (0, 1)) or {len(cells) for cells in data} != {3}:
        return False
    heads, middles, tails = ({cells[column] for cells in data} for column in range(3))
    starts_with_an_edge = any(cells[1] == data[0][1] for cells in data[1:]) or any(
        end in cells for cells in data[1:] for end in data[0][::2]
    )
    # Numbers in the last column may be weights, and words with blanks between them one name.
    is_clear = not any(map(is_value, middles | tails)) and table.separator is not None
    is_linked = not heads.isdisjoint(tails) and middles.isdisjoint(heads | tails)
    return is_clear and is_linked and starts_with_an_edge and len(middles) < len(data)


def _are_likely_triples(table: GraphTable, columns: EdgeColumns) -> bool:
    """Less strict, where a knowledge graph is expected: its tails may be years, and never heads."""
    data = table.sample()
    if columns != EdgeColumns(0, (0, 1)) or {len(cells) for cells in data} != {3}:
        return False
    heads, middles, tails = ({cells[column] for cells in data} for column in range(3))
    are_relations = not any(map(is_value, middles)) and middles.isdisjoint(heads | tails)
    are_weights = all(map(is_value, tails)) and not all(map(is_id, heads | tails))
    return are_relations and not are_weights and len(middles) <= max(len(tails), len(heads))
