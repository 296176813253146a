"""The families of random graphs. Each generator gives a graph on the nodes 0..size-1."""

from collections.abc import Callable
from math import isqrt
from random import Random

import networkx as nx

from graphllm.data.synthetic_settings import Family, SyntheticSettings


def erdos_renyi(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    return nx.fast_gnp_random_graph(size, settings.edge_probability, seed=rng)


def barabasi_albert(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    attachment = rng.randint(settings.min_attachment, size - 1)
    return nx.barabasi_albert_graph(size, attachment, seed=rng)


def watts_strogatz(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    return nx.watts_strogatz_graph(size, settings.ring_neighbors, settings.rewiring, seed=rng)


def stochastic_blocks(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    """Node v is in block v mod `blocks`. networkx's generator would try every pair of nodes."""
    graph, blocks = nx.empty_graph(size), settings.blocks
    for block in range(blocks):
        members = range(block, size, blocks)
        within = nx.fast_gnp_random_graph(len(members), settings.within_probability, seed=rng)
        graph.add_edges_from((members[u], members[v]) for u, v in within.edges)
    if blocks > 1:
        between = nx.fast_gnp_random_graph(size, settings.between_probability, seed=rng)
        graph.add_edges_from((u, v) for u, v in between.edges if (u - v) % blocks)
    return graph


def grid(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    """A lattice filled row by row, so the last row may be short. It is at most square."""
    width = rng.randint(min(2, isqrt(size)), isqrt(size))
    graph = nx.empty_graph(size)
    graph.add_edges_from((node - 1, node) for node in range(size) if node % width)
    graph.add_edges_from((node - width, node) for node in range(width, size))
    return graph


def tree(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    """Uniform among the labelled trees. A directed one points away from node 0."""
    graph = nx.random_labeled_tree(size, seed=rng)
    return nx.bfs_tree(graph, 0) if settings.directed else graph


def dag(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    """An ER graph whose edges point from the lower number to the higher."""
    graph = nx.empty_graph(size, nx.DiGraph)
    graph.add_edges_from(map(sorted, erdos_renyi(size, settings, rng).edges))
    return graph


def bipartite(size: int, settings: SyntheticSettings, rng: Random) -> nx.Graph:
    half = size // 2
    return nx.bipartite.random_graph(half, size - half, settings.edge_probability, seed=rng)


GENERATORS: dict[Family, Callable[[int, SyntheticSettings, Random], nx.Graph]] = {
    "er": erdos_renyi,
    "ba": barabasi_albert,
    "path": lambda size, settings, rng: nx.path_graph(size),
    "ws": watts_strogatz,
    "sbm": stochastic_blocks,
    "grid": grid,
    "tree": tree,
    "dag": dag,
    "bipartite": bipartite,
    "complete": lambda size, settings, rng: nx.complete_graph(size),
}
