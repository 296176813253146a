"""Orders: the sequence in which the nodes and edges are written.

An order never sees the query, the gold or the nodes' indices, since each could give the answer
away. It is handed the whole graph, without weights and with its nodes renumbered at random.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from random import Random
from typing import ClassVar

import networkx as nx

from graphllm.data.graphs import Edge
from graphllm.encoders.parts.base import Part


class Order(Part):
    """Subclass it and implement `arrange`."""

    # Whether `arrange` needs the nodes' attribute "wl_label".
    uses_wl: ClassVar[bool] = False

    @abstractmethod
    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        """Each node once. The nodes come shuffled, so a stable sort breaks its ties at random.

        A directed graph is a `DiGraph`. The attribute "name" holds each node's own name.
        """

    def arrange_edges(self, edges: list[Edge], rng: Random) -> list[Edge]:
        """Each edge once. They come sorted, and their ends are places in the nodes' order."""
        return edges


def _undirected(graph: nx.Graph) -> nx.Graph:
    return nx.Graph(graph) if graph.is_directed() else graph


class Shuffled(Order):
    """Nodes and edges at random."""

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        return graph

    def arrange_edges(self, edges: list[Edge], rng: Random) -> list[Edge]:
        return rng.sample(edges, len(edges))


class BreadthFirst(Order):
    """Each component breadth first from a random node, along edges in either direction."""

    def arrange(self, graph: nx.Graph) -> Iterator[int]:
        # Following the direction would all but spell out a topological order.
        undirected = _undirected(graph)
        for component in nx.connected_components(undirected):
            start = min(component)
            yield start
            yield from (node for _, node in nx.bfs_edges(undirected, start))


class DepthFirst(Order):
    """Each component depth first from a random node, along edges in either direction."""

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        return nx.dfs_preorder_nodes(_undirected(graph))

    def arrange_edges(self, edges: list[Edge], rng: Random) -> list[Edge]:
        """The edge that leads to a node, then the node's edges back to earlier ones."""
        return sorted(edges, key=lambda edge: (max(edge), -min(edge), edge))


class ByDegree(Order):
    """The highest degree first, counting edges in and out."""

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        return sorted(graph, key=graph.degree, reverse=True)


class ByPageRank(Order):
    """The highest PageRank first."""

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        rank = nx.pagerank(graph, max_iter=1000, tol=1e-12)
        # Rounded, so that a machine's last bits do not decide between equal nodes.
        return sorted(graph, key=lambda node: -round(rank[node] * len(graph), 6))


class ByWL(Order):
    """The highest WL label first, which puts nodes of one structural role side by side."""

    uses_wl: ClassVar[bool] = True

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        return sorted(graph, key=lambda node: -graph.nodes[node]["wl_label"])


# "given" is no order at all: the graph stays as it is, with each node's children in their order.
ORDERS: dict[str, Order] = {
    "random": Shuffled(),
    "bfs": BreadthFirst(),
    "dfs": DepthFirst(),
    "degree": ByDegree(),
    "pagerank": ByPageRank(),
    "wl": ByWL(),
}
