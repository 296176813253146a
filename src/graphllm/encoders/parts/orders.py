"""Orders: the sequence in which the nodes and edges are written.

An order never sees the query, the gold or the nodes' indices, since each could give the answer
away. It is handed the whole graph, without weights and with its nodes renumbered at random.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import ClassVar

import networkx as nx
from torch_geometric.data import Data

from graphllm.data.graphs import Edge, written_edges
from graphllm.encoders.parts.base import Part
from graphllm.encoders.parts.listing import Listing
from graphllm.errors import UserError
from graphllm.hashing import seeded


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
        """Sort the edges, whose ends are places in the order of the nodes."""
        return sorted(edges)


class Shuffled(Order):
    """Nodes and edges at random."""

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        return graph

    def arrange_edges(self, edges: list[Edge], rng: Random) -> list[Edge]:
        return rng.sample(sorted(edges), len(edges))


class BreadthFirst(Order):
    """Each component breadth first from a random node, along edges in either direction."""

    def arrange(self, graph: nx.Graph) -> Iterator[int]:
        # Following the direction would all but spell out a topological order.
        undirected = nx.Graph(graph)
        for component in nx.connected_components(undirected):
            start = min(component)
            yield start
            yield from (node for _, node in nx.bfs_edges(undirected, start))


class DepthFirst(Order):
    """Each component depth first from a random node, along edges in either direction."""

    def arrange(self, graph: nx.Graph) -> Iterable[int]:
        return nx.dfs_preorder_nodes(nx.Graph(graph))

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


def shuffled_copy(graph: Data, seed: int) -> tuple[nx.Graph, list[int], Random]:
    """The graph renumbered at random, each new node's old index, and the stream that drew them.

    The draw depends on the seed, the nodes' own names and the edges, and not on how they are
    stored. A source that puts a sample's root first therefore changes nothing.
    """
    names = graph.own_names if "own_names" in graph else graph.node_names
    nodes = sorted(range(len(names)), key=names.__getitem__)
    edges = written_edges(graph)
    by_name = sorted(_renumbered(edges, nodes, graph.directed))
    rng = seeded("order", seed, [names[node] for node in nodes], by_name)
    rng.shuffle(nodes)
    copy = nx.DiGraph() if graph.directed else nx.Graph()
    copy.add_nodes_from((place, {"name": names[node]}) for place, node in enumerate(nodes))
    copy.add_edges_from(sorted(_renumbered(edges, nodes, graph.directed)))
    if "wl_label" in graph:
        nx.set_node_attributes(copy, dict(enumerate(graph.wl_label[nodes].tolist())), "wl_label")
    return copy, nodes, rng


def put_in_order(
    order: Order, seed: int, shown: Listing, whole: Data, kept: Sequence[int]
) -> tuple[Listing, Sequence[int]]:
    """Reorder `shown`, whose node i is node `kept[i]` of `whole`, and `kept` with it.

    The whole graph is ordered, since the part that `hops` keeps depends on the query.
    """
    graph, original, rng = shuffled_copy(whole, seed)
    arranged = list(order.arrange(graph))
    if len(arranged) != len(original) or set(arranged) != set(range(len(original))):
        raise UserError(f"{type(order).__name__}.arrange must give each node of the graph once.")
    index = {node: i for i, node in enumerate(kept)}
    nodes = [index[original[node]] for node in arranged if original[node] in index]

    renumbered = _renumbered(shown.edges, nodes, shown.directed)
    edges = order.arrange_edges(list(renumbered), rng)
    if sorted(edges) != sorted(renumbered):
        raise UserError(f"{type(order).__name__}.arrange_edges must give each edge once.")
    weights = None
    if shown.weights is not None:
        weight_of = dict(zip(renumbered, shown.weights, strict=True))
        weights = [weight_of[edge] for edge in edges]
    names, plain = [shown.names[v] for v in nodes], [shown.plain_names[v] for v in nodes]
    return Listing(names, plain, edges, shown.directed, weights), [kept[v] for v in nodes]


def _renumbered(edges: Iterable[Edge], nodes: Sequence[int], directed: bool) -> list[Edge]:
    """The edges between places in `nodes`. An undirected one starts at its earlier end."""
    place = {node: i for i, node in enumerate(nodes)}
    pairs = ((place[u], place[v]) for u, v in edges)
    return [(u, v) if directed or u < v else (v, u) for u, v in pairs]
