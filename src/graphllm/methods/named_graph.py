"""A graph as a program or a user's function gets it: under its names, with nothing hidden in it."""

import json
from collections.abc import Iterator
from typing import Any

import networkx as nx
from torch_geometric.data import Data

from graphllm.data.edge_table import EdgeTable, edge_table
from graphllm.data.graphs import per_graph, shown_names
from graphllm.data.type_names import node_types
from graphllm.sandbox.pool import PackedGraph


def networkx_class(edges: EdgeTable) -> str:
    """Edges with relations may be parallel."""
    return f"{'Multi' * bool(edges.relation_names)}{'Di' * edges.directed}Graph"


def edge_attributes(edges: EdgeTable) -> dict[str, list[Any]]:
    """The `relation` and the `weight` of each row, where the graph has them."""
    attributes: dict[str, list[Any]] = {}
    if edges.relation_names:
        names = [*edges.relation_names, None]
        attributes["relation"] = [names[code] for code in edges.relation.tolist()]
    if edges.weight is not None:
        attributes["weight"] = [int(w) if w.is_integer() else w for w in edges.weight.tolist()]
    return attributes


def named_networkx(graph: Data) -> nx.Graph:
    edges, names = edge_table(graph), shown_names(graph)
    attributes = edge_attributes(edges)

    def rows() -> Iterator[tuple[str, str, dict[str, Any]]]:
        columns = edges.source.tolist(), edges.target.tolist(), *attributes.values()
        for u, v, *values in zip(*columns, strict=True):
            yield names[u], names[v], dict(zip(attributes, values, strict=True))

    named = getattr(nx, networkx_class(edges))()
    named.add_nodes_from(names)
    named.add_edges_from(rows())
    return named


@per_graph
def packed_graph(graph: Data) -> PackedGraph:
    edges = edge_table(graph)
    packed = {"class": networkx_class(edges), "nodes": shown_names(graph)}
    packed |= {"sources": edges.source.tolist(), "targets": edges.target.tolist()}
    typed = {} if (types := node_types(graph)) is None else {"node_types": types}
    return PackedGraph(json.dumps({**packed, "edge_attributes": edge_attributes(edges), **typed}))
