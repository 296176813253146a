"""A graph in the form that a layout writes down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from torch_geometric.data import Data

from graphllm.data.graphs import Edge, written_edges, written_weights
from graphllm.encoders.formats.base import NamedGraph, Weight, one_weight_each


@dataclass(frozen=True, slots=True)
class Listing:
    """The nodes 0..N-1 and the edges, both in the order in which to write them.

    Attributes:
        names: what to call each node, in quotes where the name could be taken for syntax.
        plain_names: the same without quotes, for a syntax that escapes names in its own way.
        edges: each edge once.
        weights: one for each edge, or None.
    """

    names: Sequence[str]
    plain_names: Sequence[str]
    edges: Sequence[Edge]
    directed: bool
    weights: Sequence[Weight] | None = None

    @classmethod
    def of(cls, graph: Data, names: Sequence[str], plain_names: Sequence[str]) -> Self:
        return cls(names, plain_names, written_edges(graph), graph.directed, written_weights(graph))

    def undirected(self) -> Self:
        """The same graph, with two opposite edges as one."""
        if not self.directed:
            return self
        found = one_weight_each(self.edges, self.weights, self.names, directed=False)
        return replace(self, edges=found[0], weights=found[1], directed=False)

    def neighbors(self) -> list[list[int]]:
        """Each node's neighbours in ascending order or, if directed, its edges' targets."""
        around: list[list[int]] = [[] for _ in self.names]
        for u, v in self.edges:
            around[u].append(v)
        if not self.directed:
            for u, v in self.edges:
                around[v].append(u)
            for nodes in around:
                nodes.sort()
        return around

    def weight_of(self) -> dict[Edge, Weight]:
        """The weight of each edge, both ways round if undirected. Empty without weights."""
        if self.weights is None:
            return {}
        found = dict(zip(self.edges, self.weights, strict=True))
        return found if self.directed else found | {(v, u): w for (u, v), w in found.items()}

    def named(self) -> NamedGraph:
        names = tuple(self.plain_names)
        edges = tuple((names[u], names[v]) for u, v in self.edges)
        weights = None if self.weights is None else tuple(self.weights)
        return NamedGraph(names, edges, self.directed, weights)
