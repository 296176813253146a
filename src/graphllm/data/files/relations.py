"""The relation names in a file of triples, which become the types of its edges."""

import numpy as np
from torch_geometric.data import Data

from graphllm.core.errors import suggest
from graphllm.data.files.cells import is_value
from graphllm.data.files.content import Content, ReadOptions, fault
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.layout import RELATION_TITLES, Layout, column_of
from graphllm.data.files.table import plain_title
from graphllm.data.type_names import set_edge_types, types_by_arc

_ENDS_OF_TRIPLES = ({"head", "tail"}, {"subject", "object"})


def are_surely_triples(table: GraphTable, layout: Layout) -> bool:
    """Whether each row is a node, a word that is no node, and a node, with no header above."""
    data = [cells for _, cells in table.top]
    if layout != Layout(0, (0, 1)) or {len(cells) for cells in data} != {3}:
        return False
    heads, middles, tails = ({cells[column] for cells in data} for column in range(3))
    starts_with_an_edge = any(cells[1] == data[0][1] for cells in data[1:]) or any(
        end in cells for cells in data[1:] for end in data[0][::2]
    )
    # Numbers in the last column may be weights, and words with blanks between them one name.
    is_clear = not any(map(is_value, middles | tails)) and table.separator is not None
    is_linked = not heads.isdisjoint(tails) and middles.isdisjoint(heads | tails)
    return is_clear and is_linked and starts_with_an_edge and len(middles) < len(data)


def relation_column(table: GraphTable, layout: Layout, options: ReadOptions) -> int | None:
    """The column that the user names, or else the one that makes the rows triples."""
    relation, titles = options.relation, layout.titles or []
    data = [cells for _, cells in table.top[layout.start :]]
    if relation is None:
        return _inferred_column(data, layout, options)
    if relation is False:
        return None
    column = column_of(titles, relation)
    if column is None and str(relation).isdecimal():
        column = int(relation)
    if column is None or column in layout.ends or all(len(cells) <= column for cells in data):
        others = [title for c, title in enumerate(titles) if c not in layout.ends]
        fix = suggest(str(relation), others) if others else "give a column's number, from 0."
        raise fault(table.path, None, f"data.relation={relation} is no column of relations; {fix}")
    return column


def _inferred_column(data: list[list[str]], layout: Layout, options: ReadOptions) -> int | None:
    (first, last), titles = sorted(layout.ends), list(map(plain_title, layout.titles or []))
    titled = [column for column, title in enumerate(titles) if title in RELATION_TITLES]
    titled = [column for column in titled if column not in layout.ends]
    if titled and set(titles[first : first + 1] + titles[last : last + 1]) in _ENDS_OF_TRIPLES:
        return titled[0]
    if last - first != 2 or layout.arrow:
        return None
    is_asked_for = not titles or options.columns is not None
    are_words = not any(
        is_value(cell) for cells in data for cell in cells[first + 1 : last] if cell
    )
    return first + 1 if first + 1 in titled or (is_asked_for and are_words) else None


def add_relations(graph: Data, content: Content, pairs: np.ndarray) -> None:
    """Give the graph the names in `content.relations`. `pairs` are the file's edges, [E, 2]."""
    arcs, names = [(u, v) for u, v in pairs.tolist()], list(content.relations or ())
    if content.directed is False:  # the file says that no edge has a direction
        arcs, names = arcs + [(v, u) for u, v in arcs], names * 2
    set_edge_types(graph, types_by_arc(arcs, names))
