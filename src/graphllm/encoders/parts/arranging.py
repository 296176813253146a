"""Applying an order so that it can depend on neither the query nor how the graph is stored."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import networkx as nx
import numpy as np
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import Edge
from graphllm.encoders.parts.listing import Listing
from graphllm.encoders.parts.orders import Order
from graphllm.hashing import seeded


class Structure(NamedTuple):
    """All that an order may depend on. It is hashable, as many prompts can share a large graph."""

    names: tuple[str, ...]
    edge_index: bytes
    directed: bool
    wl_labels: tuple[int, ...] = ()

    @classmethod
    def of(cls, graph: Data, with_labels: bool = False) -> Self:
        names = graph.own_names if "own_names" in graph else graph.node_names
        labels = tuple(graph.wl_label.tolist()) if with_labels else ()
        return cls(tuple(names), graph.edge_index.long().numpy().tobytes(), graph.directed, labels)

    def shuffled(self, seed: int) -> tuple[nx.Graph, list[int]]:
        """The graph with its nodes renumbered at random, and each new node's old index.

        The draw depends on the seed, the names and the edges, and not on the indices. A source
        that puts a sample's root first therefore changes nothing.
        """
        names = self.names
        nodes = sorted(range(len(names)), key=names.__getitem__)
        seeded("order", seed, sorted(names), self._edges_between(nodes)).shuffle(nodes)

        graph = nx.DiGraph() if self.directed else nx.Graph()
        for place, node in enumerate(nodes):
            graph.add_node(place, name=names[node])
            if self.wl_labels:
                graph.nodes[place]["wl_label"] = self.wl_labels[node]
        graph.add_edges_from(zip(*self._edges_between(nodes), strict=True))
        return graph, nodes

    def _edges_between(self, nodes: list[int]) -> list[list[int]]:
        """The sources and the targets of the distinct edges, sorted, as places in `nodes`."""
        ends = np.argsort(nodes)[np.frombuffer(self.edge_index, np.int64).reshape(2, -1)]
        u, v = ends if self.directed else np.sort(ends, axis=0)
        keys = np.unique((u * len(nodes) + v)[u != v])
        return [part.tolist() for part in np.divmod(keys, len(nodes))]


def put_in_order(
    order: Order, seed: int, shown: Listing, whole: Data, kept: Sequence[int]
) -> tuple[Listing, Sequence[int]]:
    """Reorder `shown`, whose node i is node `kept[i]` of `whole`, and `kept` with it.

    The whole graph is ordered, since the part that `hops` keeps depends on the query.
    """
    arranged = _arrange(order, seed, Structure.of(whole, order.uses_wl))
    index = {node: i for i, node in enumerate(kept)}
    nodes = [index[node] for node in arranged if node in index]

    renumbered = _renumbered(shown.edges, nodes, shown.directed)
    every_edge = sorted(renumbered)
    edges = order.arrange_edges(list(every_edge), seeded("edges", seed, every_edge))
    if sorted(edges) != every_edge:
        raise UserError(f"{type(order).__name__}.arrange_edges must give each edge once.")
    weights = None
    if shown.weights is not None:
        weight_of = dict(zip(renumbered, shown.weights, strict=True))
        weights = [weight_of[edge] for edge in edges]
    names, plain = [shown.names[v] for v in nodes], [shown.plain_names[v] for v in nodes]
    relations = None
    if shown.relations is not None:
        arcs = _renumbered(shown.relations, nodes, directed=True)
        relations = dict(zip(arcs, shown.relations.values(), strict=True))
    listing = Listing(names, plain, edges, shown.directed, weights, relations)
    return listing, [kept[v] for v in nodes]


@lru_cache(maxsize=16)
def _arrange(order: Order, seed: int, structure: Structure) -> list[int]:
    graph, original = structure.shuffled(seed)
    arranged = list(order.arrange(graph))
    if len(arranged) != len(original) or set(arranged) != set(range(len(original))):
        raise UserError(f"{type(order).__name__}.arrange must give each node of the graph once.")
    return [original[node] for node in arranged]


def _renumbered(edges: Iterable[Edge], nodes: Sequence[int], directed: bool) -> list[Edge]:
    """The edges between places in `nodes`. An undirected one starts at its earlier end."""
    place = {node: i for i, node in enumerate(nodes)}
    pairs = ((place[u], place[v]) for u, v in edges)
    return [(u, v) if directed or u < v else (v, u) for u, v in pairs]
