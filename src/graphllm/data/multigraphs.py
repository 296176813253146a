"""Graphs that keep their self-loops and parallel relations, as knowledge graphs need.

Such a graph has `multigraph = True`. It holds each arc once, with the arc's relations in
`edge_type_name`, and it is directed if it has any.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any

import networkx as nx
import torch
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_EDGES, check_limit
from graphllm.data.attributes import as_list
from graphllm.data.conversion import parts_of
from graphllm.data.graphs import (
    Edge,
    agreed_weights,
    arcs_of,
    as_graph,
    distinct_edges,
    inherit_attributes,
    is_multigraph,
    make_graph,
    per_graph,
)
from graphllm.data.type_names import EDGE_TYPES, NODE_TYPES, set_edge_types, types_by_arc

_TRIPLE_COLUMNS = (("head", "relation", "tail"), ("subject", "predicate", "object"))


def make_multigraph(
    edges: Sequence[Edge],
    node_names: Sequence[str],
    directed: bool,
    weights: Any = None,
    relations: Sequence[Any] | None = None,
) -> Data:
    """As `make_graph`, from edges that may repeat. With no loop or relation it is simple."""
    graph = make_graph(distinct_edges(edges, directed, keep_loops=True), node_names, directed)
    if weights is not None:
        listed = make_graph(edges, node_names, directed=True)
        listed.directed = directed
        listed.edge_weight = agreed_weights(listed, weights)
        inherit_attributes(graph, listed, range(len(node_names)))
    if relations is not None:
        set_edge_types(graph, types_by_arc(edges, relations))
    if relations is not None or any(u == v for u, v in edges):
        graph.multigraph = True
    return graph


def as_multigraph(graph: Any) -> Data:
    """As `as_graph`, with self-loops, and with the edge attribute `relation`.

    It also takes (head, relation, tail) triples, as a list or a DataFrame.
    """
    if isinstance(graph, Data) and is_multigraph(graph):
        return copy(graph)
    check_limit(_num_edges(graph), MAX_EDGES, "The graph has {} edges", "give a part of it")
    if (triples := triples_in(graph)) is not None:
        return _of_triples(triples)
    parts = parts_of(graph)
    relations = parts.edge_attributes.get("relation", parts.edge_attributes.get(EDGE_TYPES))
    has_loop = bool(parts.edge_index[0].eq(parts.edge_index[1]).any())
    if relations is None and not has_loop:
        return as_graph(graph)
    names = list(map(str, parts.nodes))
    if len(set(names)) < len(names):
        raise UserError("Two nodes are written alike; give each a name of its own.")
    arcs = arcs_of(Data(edge_index=parts.edge_index))
    relations = None if relations is None else as_list(relations)
    weights = parts.weights
    if relations is not None and isinstance(graph, nx.Graph) and not parts.directed:
        arcs, relations = arcs + [(v, u) for u, v in arcs], relations * 2  # they read both ways
        weights = None if weights is None else [*weights, *weights]
    directed = parts.directed or relations is not None
    made = make_multigraph(arcs, names, directed, weights, relations)
    if NODE_TYPES in parts.node_attributes:
        made[NODE_TYPES] = as_list(parts.node_attributes[NODE_TYPES])
    return made


def triples_in(graph: Any) -> list[Sequence[Any]] | None:
    """The rows, if the graph is given as triples. A third value that is a number is a weight."""
    if hasattr(graph, "columns"):
        for titles in _TRIPLE_COLUMNS:
            if set(titles) <= set(graph.columns):
                return list(graph[list(titles)].itertuples(index=False))
        raise UserError("The table is no graph; give it the columns head, relation and tail.")
    if not (isinstance(graph, list | tuple) and graph):
        return None
    are_rows = all(isinstance(row, list | tuple) and len(row) == 3 for row in graph)
    if not (are_rows and all(isinstance(row[1], str) for row in graph)):
        return None
    are_weighted_edges = all(isinstance(u, str) and not isinstance(w, str) for u, _, w in graph)
    return None if are_weighted_edges else list(graph)


def has_relations(graph: Any) -> bool:
    """Whether a user's graph names relations that `as_graph` would not show."""
    if isinstance(graph, nx.Graph):
        return any(relation is not None for *_, relation in graph.edges(data="relation"))
    return triples_in(graph) is not None


@per_graph
def simplified(graph: Data) -> Data:
    """A multigraph without its self-loops and relations."""
    simple = copy(graph)
    del simple.multigraph, simple[EDGE_TYPES]
    is_kept = graph.edge_index[0] != graph.edge_index[1]
    simple.edge_index = graph.edge_index[:, is_kept]
    if graph.edge_weight is not None:
        simple.edge_weight = graph.edge_weight[is_kept]
    return simple


def _of_triples(triples: Sequence[Sequence[Any]]) -> Data:
    if any(part is None or part != part or part == "" for triple in triples for part in triple):
        raise UserError("A triple lacks a part; give each its head, relation and tail.")
    index: dict[str, int] = {}
    arcs = [
        (index.setdefault(str(head), len(index)), index.setdefault(str(tail), len(index)))
        for head, _, tail in triples
    ]
    return make_multigraph(arcs, list(index), True, relations=[triple[1] for triple in triples])


def _num_edges(graph: Any) -> int:
    if isinstance(graph, nx.Graph):
        return graph.number_of_edges()
    if isinstance(graph, Data):
        return graph.num_edges
    if isinstance(graph, torch.Tensor):
        return graph.shape[-1] if graph.dim() else 0
    return len(graph) if isinstance(graph, list | tuple) or hasattr(graph, "columns") else 0
