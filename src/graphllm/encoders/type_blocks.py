"""The blocks that name the types of nodes and edges. They follow the text of any encoder."""

import re
from collections.abc import Iterator, Sequence

from torch_geometric.data import Data

from graphllm.data.graphs import Edge
from graphllm.data.type_names import ArcTypes, edge_types, node_types
from graphllm.encoders.formats.base import in_quotes
from graphllm.encoders.wording import Wording, node_block

# A name that holds one of these would run into the list around it.
_PUNCTUATION = re.compile(r'[,\r\n«"]')


def type_blocks(
    graph: Data,
    names: Sequence[str],
    nodes: Sequence[int],
    edges: Sequence[Edge],
    wording: Wording,
    of_edges: bool,
) -> Iterator[str]:
    """A block for each kind of type that the graph has, in the order of `nodes` and `edges`.

    Args:
        of_edges: false where the graph's own text has the relations.
    """
    if (of_nodes := node_types(graph)) is not None:
        values = [_written(name) if (name := of_nodes[node]) else None for node in nodes]
        yield node_block("node_types", [names[node] for node in nodes], values, wording)
    if of_edges and (of_arcs := edge_types(graph)) is not None:
        between = wording("edge_types.between_types")
        items = [
            wording(key, u=names[u], v=names[v], types=between.join(map(_written, types)))
            for key, (u, v), types in _typed_edges(of_arcs, edges, graph.directed)
            if types
        ]
        text = wording("edge_types.between").join(items) or wording("none")
        yield wording("edge_types.block", items=text)


def _typed_edges(
    of_arcs: ArcTypes, edges: Sequence[Edge], directed: bool
) -> Iterator[tuple[str, Edge, Sequence[str]]]:
    """Each line's template, ends and types. An undirected edge has up to three lines."""
    for u, v in edges:
        forward, backward = of_arcs[u, v], () if directed else of_arcs[v, u]
        yield "edge_types.both_ways", (u, v), [name for name in forward if name in backward]
        yield "edge_types.one_way", (u, v), [name for name in forward if name not in backward]
        yield "edge_types.one_way", (v, u), [name for name in backward if name not in forward]


def _written(name: str) -> str:
    return in_quotes(name) if _PUNCTUATION.search(name) else name
