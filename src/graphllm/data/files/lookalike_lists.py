"""Lookalikes of an edge list whose rows are lists of nodes, tuples or arrows."""

import re

from graphllm.data.files.cells import all_differ, is_id, is_number, is_value, number
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.layout import ARROWS
from graphllm.data.files.node_lists import NETWORKX_HEADING, edge_index_rows, split_packed_lists

Cells = list[list[str]]
# What a table seems to be, and what to do if it is that.
Guess = tuple[str, str] | None


def guess_edge_index(table: GraphTable) -> Guess:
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


def guess_tuples(data: Cells) -> Guess:
    if all(len(cells) == 1 and cells[0].startswith("(") for cells in data):
        return "a list of tuples", "remove the brackets"
    if all(cells[0].startswith("(") and ")" not in cells[0] for cells in data):
        return "tuples that their commas have split", "put a tab between the two nodes of a row"
    return None


def guess_arrows(data: Cells) -> Guess:
    with_arrow = sum(bool(re.search(r"->|<-|→| -- ", cells[0])) for cells in data)
    between = sum(len(cells) > 2 and cells[1] in ARROWS for cells in data)
    if 2 * (with_arrow + between) > len(data):
        return "a list of arrows", "write each as `a -> b` on a line of its own, all with one arrow"
    return None


def guess_multiline_list(data: Cells, table: GraphTable) -> Guess:
    """networkx writes a node and its degree, and then a line for each neighbour."""
    has_dicts = any(cells[1].startswith("{") for cells in data if cells[1:])
    has_no_edges = NETWORKX_HEADING.match(table.text) and all(row[1:] == ["0"] for row in data)
    if has_no_edges or (has_dicts and len(data[0]) == 2 and data[0][1].isdecimal()):
        return "a multiline adjacency list", "save it with networkx's write_edgelist"
    return None


def guess_lists_of_neighbors(data: Cells, is_padded: bool, separator: str | None) -> Guess:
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
