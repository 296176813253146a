"""A graph in the form that a layout writes down."""

from collections.abc import Mapping, Sequence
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
        relations: the names that read along each arc, where they are to be written.
    """

    names: Sequence[str]
    plain_names: Sequence[str]
    edges: Sequence[Edge]
    directed: bool
    weights: Sequence[Weight] | None = None
    relations: Mapping[Edge, Sequence[str]] | None = None

    @classmethod
    def of(
        cls,
        graph: Data,
        names: Sequence[str],
        plain_names: Sequence[str],
        relations: Mapping[Edge, Sequence[str]] | None = None,
    ) -> Self:
        edges, weights = written_edges(graph), written_weights(graph)
        return cls(names, plain_names, edges, graph.directed, weights, relations)

    def undirected(self) -> Self:
        """The same graph, with two opposite edges as one."""
        if not self.directed:
            return self
        found = one_weight_each(self.edges, self.weights, self.names, False, keep_loops=True)
        return replace(self, edges=found[0], weights=found[1], directed=False)

    def neighbors(self) -> list[list[int]]:
        """Each node's neighbours in ascending order or, if directed, its edges' targets."""
        around: list[list[int]] = [[] for _ in self.names]
        for u, v in self.edges:
            around[u].append(v)
        if not self.directed:
            for u, v in self.edges:
                around[v] += [u] * (u != v)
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
        relations = self.relations and tuple(tuple(self.relations[edge]) for edge in self.edges)
        return NamedGraph(names, edges, self.directed, weights, relations or None)
