"""Random graphs on which the questions of the two papers have varied answers."""

from itertools import pairwise
from random import Random

import networkx as nx

_MOST_CLUSTER_REACH = 4


def sparse_graph(size: int, rng: Random) -> nx.Graph:
    """From one to two edges for each node."""
    return nx.gnm_random_graph(size, rng.randint(size, 2 * size), seed=rng)


def dumbbell(size: int, rng: Random) -> nx.Graph:
    """Two cycles joined by a path, whose nodes have two neighbours as those of the cycles do."""
    graph = nx.path_graph(size)
    if size >= 7:
        first = rng.randint(3, size - 4)
        second = rng.randint(3, size - 1 - first)
        graph.add_edges_from([(0, first - 1), (size - second, size - 1)])
    return graph


def long_graph(size: int, rng: Random) -> nx.Graph:
    """A path with a few chords, each of which skips one or two nodes."""
    graph = nx.path_graph(size)
    for _ in range(size // 6):
        start = rng.randrange(size - 3)
        graph.add_edge(start, start + rng.choice([2, 3]))
    return graph


def two_trees(size: int, rng: Random) -> nx.Graph:
    """Each grows from a path of four nodes, so it has a pair that is three edges apart."""
    graph = nx.empty_graph(size)
    for nodes in (range(size // 2), range(size // 2, size)):
        graph.add_edges_from(pairwise(nodes[:4]))
        graph.add_edges_from((v, rng.randrange(nodes.start, v)) for v in nodes[4:])
    return graph


def two_clusters(size: int, rng: Random) -> nx.Graph:
    """Two dense halves, joined by fewer edges than any node has."""
    half = size // 2
    reach = range(1, min(_MOST_CLUSTER_REACH, half // 2) + 1)
    graph = nx.disjoint_union(*(nx.circulant_graph(n, reach) for n in (half, size - half)))
    if half:
        links = rng.randint(1, max(1, min(half - 2, 2 * len(reach) - 1)))
        ends = rng.sample(range(half), links), rng.sample(range(half, size), links)
        graph.add_edges_from(zip(*ends, strict=True))
    return graph


def rooted_tree(size: int, rng: Random) -> nx.DiGraph:
    """With edges from parent to child."""
    tree = nx.empty_graph(size, nx.DiGraph)
    tree.add_edges_from((rng.randrange(node), node) for node in range(1, size))
    return tree
