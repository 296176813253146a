"""Random graphs for the tasks with many right answers, on which a greedy pass tends to fail."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

import networkx as nx

_MOST_DRAWS = 150
_NUMBERINGS = 3
# Below this size hardly any graph misleads a greedy pass, so a search would be in vain.
_SMALLEST_MISLEADING = 6


def misleading_graph(
    draw: Callable[[], nx.Graph],
    greedy: Callable[[nx.Graph], float],
    optimum: Callable[[nx.Graph], float],
    rng: Random,
) -> nx.Graph:
    """The first graph from `draw` on which `greedy` misses the `optimum`, or else the last one.

    A greedy pass breaks ties by the order of nodes and edges, so it must miss in several orders.
    """
    for _ in range(_MOST_DRAWS):
        graph = draw()
        if len(graph) < _SMALLEST_MISLEADING:
            break
        best = optimum(graph)
        reordered = (_reordered(graph, rng) for _ in range(_NUMBERINGS))
        if greedy(graph) != best and all(greedy(other) != best for other in reordered):
            break
    return graph


def path_with_chords(size: int, edges: int, rng: Random) -> nx.Graph:
    """A path through all nodes in a random order, and random edges up to `edges` in all."""
    graph = nx.empty_graph(size)
    graph.add_edges_from(pairwise(rng.sample(range(size), size)))
    return add_random_edges(graph, edges, rng)


def tree_with_chords(size: int, edges: int, rng: Random) -> nx.Graph:
    """A random recursive tree, and random edges up to `edges` in all."""
    graph = nx.empty_graph(size)
    graph.add_edges_from((rng.randrange(node), node) for node in range(1, size))
    return add_random_edges(graph, edges, rng)


def add_random_edges(graph: nx.Graph, edges: int, rng: Random) -> nx.Graph:
    """Add edges until the undirected graph has `edges` of them, or is complete."""
    size = len(graph)
    missing = min(edges, size * (size - 1) // 2) - graph.number_of_edges()
    while missing > 0:
        u, v = rng.randrange(size), rng.randrange(size)
        if u != v and not graph.has_edge(u, v):
            graph.add_edge(u, v)
            missing -= 1
    return graph


def add_random_weights(graph: nx.Graph, heaviest: int, rng: Random) -> nx.Graph:
    for _, _, attributes in graph.edges(data=True):
        attributes["weight"] = rng.randint(1, heaviest)
    return graph


def _reordered(graph: nx.Graph, rng: Random) -> nx.Graph:
    nodes, edges = list(graph), list(graph.edges(data=True))
    rng.shuffle(nodes)
    rng.shuffle(edges)
    other = nx.empty_graph(nodes, type(graph))
    other.add_edges_from(edges)
    return other
