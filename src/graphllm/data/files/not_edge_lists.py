"""Tables that have two cells a row and yet seem to be no edge list.

Each guess takes the rows of data from the first end's column on. It returns what they seem to be,
and what to do if they are, or None.
"""

import re
from collections import Counter
from itertools import pairwise

from graphllm.data.files.cells import all_differ, counts_up, is_id, is_number, is_value, number
from graphllm.data.files.edge_columns import ARROWS, EdgeColumns
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.node_lists import NETWORKX_HEADING, edge_index_rows, split_packed_lists
from graphllm.data.tables import plain_title
from graphllm.data.text_files import file_error

Cells = list[list[str]]
# What a table seems to be, and what to do if it is that.
Guess = tuple[str, str] | None

OR_EDGES = "If it is an edge list, give data.format=edges."


def refuse_unless_edge_list(table: GraphTable, columns: EdgeColumns) -> None:
    """Refuse a table that seems something else, and say which setting reads it as that."""
    margin = columns.ends[0]
    data = [_node_cells(cells[margin:], table) for cells in table.sample(columns.start)]
    data = [cells for cells in data if cells]
    if not data:
        return
    is_padded = len({len(cells) for cells in table.sample(columns.start)}) == 1
    if guess := (
        _guess_arrows(data)
        or _guess_tuples(data)
        or _guess_edge_index(table)
        or _guess_multiline_list(data, table)
        or _guess_damaged_matrix(table)
        or _guess_grid_of_numbers(data)
        or _guess_numbered_edges(data, columns, table.separator)
        or _guess_lists_of_neighbors(data, is_padded, table.separator)
        or _guess_triples(data, columns)
        or _guess_table_of_nodes(data, columns)
    ):
        cause = f"this seems to be {guess[0]}; {guess[1]}. {OR_EDGES}"
        raise file_error(table.path, table.top[columns.start][0], cause)


def _node_cells(cells: list[str], table: GraphTable) -> list[str]:
    """A row less empty cells at its end, networkx's dict of attributes and a closing comment."""
    marks = ("{",) if table.separator else ("{", "#", "%")
    end = next((i for i in range(2, len(cells)) if cells[i].startswith(marks)), len(cells))
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _guess_damaged_matrix(table: GraphTable) -> Guess:
    """A square of numbers, but for a cell or two."""
    body = table.sample()
    if len(body) < 4 or any(abs(len(cells) - len(body)) > 1 for cells in body):
        return None
    has_names = set(body[0][1:]) == {cells[0] for cells in body[1:]}
    inner = [(line, cell) for line, cells in table.top[1:] for cell in cells[1:]]
    odd = [(line, cell) for line, cell in inner if not is_value(cell)]
    has_zeros = 3 * sum(number(cell) == 0 for _, cell in inner) > len(inner)
    if 0 < len(odd) < len(body) - 1 and (has_names or has_zeros):
        return "a matrix", f"put a number in place of {odd[0][1]!r} on line {odd[0][0]}"
    return None


def _guess_grid_of_numbers(data: Cells) -> Guess:
    has_empty_corner = not data[0][0]
    data = data[has_empty_corner:]
    if len(data) < 2 or len(data[-1]) < 3 or not all(is_value(c) for row in data for c in row[1:]):
        return None
    values = [[number(cell) for cell in cells] for cells in data]
    is_binary = all(value in (0, 1) for row in values for value in row[1:])
    has_ids = all(is_id(cells[0]) for cells in data) and any(row[0] > 1 for row in values)
    is_binary = is_binary and len(data) > 2 and (len(data[-1]) > 3 or not has_ids)
    is_sparse = 4 * sum(row[:2] == [0, 0] for row in values) > len(data) > 2
    is_wide = len(data[-1]) > max(5, len(data)) and any(0 in row[2:] for row in values)
    if has_empty_corner or is_binary or is_sparse or is_wide:
        return "a matrix that is not square", "give each node a row and a column, under one name"
    return None


def _guess_numbered_edges(data: Cells, columns: EdgeColumns, separator: str | None) -> Guess:
    """pandas writes row numbers before the ends, also when it writes no header."""
    if columns.ends[0] or {len(cells) for cells in data} != {len(data[0])} - {1, 2}:
        return None
    numbers, sources, targets = ([cells[c] for cells in data] for c in range(3))
    if set(numbers).issuperset(sources + targets) and all(map(all_differ, data)):
        return None  # an adjacency list
    if all(map(is_id, sources + targets)):
        are_edges = all_differ(zip(sources, targets, strict=True))
        are_edges = are_edges and not any(u == v for u, v in zip(sources, targets, strict=True))
        has_loop = any(n == u for n, u in zip(numbers, sources, strict=True))
        is_path = sources[:-1] == numbers[1:]
        is_sorted = all(number(u) <= number(v) for u, v in pairwise(sources))
        is_long = separator is not None and not is_path and len(data) > (3 if is_sorted else 7)
        is_numbered = counts_up(numbers, 0) and are_edges and (has_loop or is_long)
        is_numbered = is_numbered and (has_loop or len(set(sources)) > 1)
    else:
        is_numbered = not any(map(is_value, sources + targets)) and (
            counts_up(numbers, 0) or (counts_up(numbers, 1) and bool({*sources} & {*targets}))
        )
    return (
        ("edges after a column of row numbers", "give data.columns=[1,2] data.header=false")
        if is_numbered
        else None
    )


def _guess_triples(data: Cells, columns: EdgeColumns) -> Guess:
    if min(map(len, data)) < 3 or len(data) < 2:
        return None
    heads, middles, tails = ({cells[c] for cells in data} for c in range(3))
    if any(map(is_number, middles)) or 4 * len(middles & heads) >= len(middles):
        return None
    below = data[1:] if len(data) > 2 else data  # the first row may be a header

    if all(is_value(cells[2]) or cells[2][0].isdecimal() for cells in below):
        # These are weights or dates, unless the heads are ids too.
        are_ids = all(is_id(cells[0]) and is_id(cells[2]) for cells in below)
        are_triples = are_ids and len(middles) <= len(tails)
    else:
        are_triples = bool(heads & tails) or len(middles) <= len(tails)
    if not are_triples:
        return None
    fix = f"give data.columns=[{columns.ends[0]},{columns.ends[0] + 2}]"
    later = {cell for cells in data[1:] for cell in (cells[0], cells[2])}
    if columns.titles is None and later.isdisjoint((data[0][0], data[0][2])):
        is_edge = any(cells[1] == data[0][1] for cells in data[1:]) or is_id(data[0][0])
        fix += " data.header=false" if is_edge else " data.header=true, or false without a header"
    return "triples of head, relation and tail", fix


def _guess_table_of_nodes(data: Cells, columns: EdgeColumns) -> Guess:
    fix = "give the file that holds the edges"
    titles = [plain_title(title) for title in columns.titles or data[0]]
    is_titled = titles[0] in ("id", "node", "nodeid") and titles[1:2] in (
        ["name"], ["label"], ["class"], ["text"], ["title"],
    )  # fmt: skip
    if is_titled:
        return "a table of nodes", fix
    if len(data) < 3 or min(map(len, data)) < 2:
        return None
    firsts, seconds = ([cells[c] for cells in data] for c in range(2))
    ends = Counter(firsts + seconds)
    fractions = sum(count for cell, count in ends.items() if is_number(cell) and not is_id(cell))
    has_measures = 3 * fractions > 2 * len(data) or fractions >= len(data)
    if has_measures and (max(ends.values()) == 1 or not {*firsts} & {*seconds}):
        return "a table of measurements", fix
    is_mixed = all(map(is_number, firsts)) and not any(map(is_number, seconds))
    return ("a table of ids and names", fix) if is_mixed and max(ends.values()) == 1 else None


def _guess_edge_index(table: GraphTable) -> Guess:
    found = edge_index_rows(table.top[:4])
    if found is None or len(found[0]) < 3:
        return None
    sources, targets = found
    if all(map(is_id, sources + targets)):
        has_loop = sources[0] == sources[1] or targets[0] == targets[1]
        has_titles = not is_number(table.top[-1][1][0])
        # Three columns may be two weighted edges.
        is_index = _are_nodes(list(found)) and (len(sources) > 3 or has_loop or has_titles)
    else:
        are_words = not any(is_value(cell) or cell.endswith("}") for cell in sources + targets)
        is_wide = len(sources) > 3 and sources[2] != targets[2]
        is_index = are_words and sources[1] != targets[1] and (is_wide or _are_nodes(list(found)))
    what = "an edge_index, with a row of sources and one of targets"
    return (what, "give data.format=edge_index") if is_index else None


def _guess_tuples(data: Cells) -> Guess:
    if all(len(cells) == 1 and cells[0].startswith("(") for cells in data):
        return "a list of tuples", "remove the brackets"
    if all(cells[0].startswith("(") and ")" not in cells[0] for cells in data):
        return "tuples that their commas have split", "put a tab between the two nodes of a row"
    return None


def _guess_arrows(data: Cells) -> Guess:
    with_arrow = sum(bool(re.search(r"->|<-|→| -- ", cells[0])) for cells in data)
    between = sum(len(cells) > 2 and cells[1] in ARROWS for cells in data)
    if 2 * (with_arrow + between) > len(data):
        return "a list of arrows", "write each as `a -> b` on a line of its own, all with one arrow"
    return None


def _guess_multiline_list(data: Cells, table: GraphTable) -> Guess:
    """networkx writes a node and its degree, and then a line for each neighbour."""
    has_dicts = any(cells[1].startswith("{") for cells in data if cells[1:])
    has_no_edges = NETWORKX_HEADING.match(table.text) and all(row[1:] == ["0"] for row in data)
    if has_no_edges or (has_dicts and len(data[0]) == 2 and data[0][1].isdecimal()):
        return "a multiline adjacency list", "save it with networkx's write_edgelist"
    return None


def _guess_lists_of_neighbors(data: Cells, is_padded: bool, separator: str | None) -> Guess:
    widths = {len(cells) for cells in data}
    if split_packed_lists(data) is not None:
        return "an adjacency list, with the neighbours in one cell", "give data.format=adjacency"
    if max(widths) < 3 or not _are_nodes(data):
        return None
    firsts = [cells[0] for cells in data]
    ends = {cell for cells in data for cell in cells[:2]}
    further = [cell for cells in data for cell in cells[2:]]
    has_no_repeats = all(map(all_differ, data))
    are_words = not all(map(is_id, ends))
    if are_words and separator is None and not ends.issubset(firsts):
        return None  # these may be names with blanks, which the edge list's reader refuses
    if not all_differ(firsts):
        is_list = len(widths) > 1 and not is_padded and (are_words or len(widths) > 2)
    elif len(widths) > 1:
        is_missing_a_weight = widths == {2, 3} and (
            not has_no_repeats or (is_padded and not ends.issuperset(further))
        )
        is_list = are_words or not is_missing_a_weight
    else:
        # Few values in many rows are weights.
        is_ring = len(data) > 5 and [cells[1] for cells in data[:-1]] == firsts[1:]
        is_varied = (
            all_differ(further) if is_ring and not are_words else 4 * len(set(further)) > len(data)
        )
        is_varied = is_varied or max(widths) > 3
        is_closed = set(firsts).issuperset([*ends, *further])
        is_wide = max(widths) > 3 and 2 * sum(cell in ends for cell in further) > len(further)
        are_triples = are_words and set(firsts).isdisjoint(cells[1] for cells in data)
        is_list = has_no_repeats and is_varied and (is_closed or is_wide or are_words)
        is_list = is_list and not (
            are_triples and (max(widths) == 3 or not all_differ(cells[1] for cells in data))
        )
    if not is_list:
        return None
    third = next((cell for cell in further if cell in ends), further[0])
    fix = "give data.format=adjacency if each row is a node and then its neighbours"
    return f"an adjacency list, as {third} is a third node in a row", fix


def _are_nodes(data: Cells) -> bool:
    """Whether the cells after the second are of the same kind as the first two."""
    ends = {cell for cells in data for cell in cells[:2]}
    further = {cell for cells in data for cell in cells[2:]}
    if all(map(is_id, ends)):
        # Times and amounts are far larger than the ids beside them.
        largest = 100 * max(map(number, ends)) + 100
        return all(is_id(cell) and number(cell) < largest for cell in further)
    return any(cell in ends and not is_value(cell) for cell in further)
