"""Random graphs that several of the tasks with one right answer share."""

from random import Random

import networkx as nx

# Fewer nodes of degree 4 make a complete graph.
_SMALLEST_REGULAR = 6


def regular_graph(size: int, rng: Random) -> nx.Graph:
    """A 4-regular graph, whose degrees give nothing away. Too few nodes give a path.

    It is a ring lattice with some edges swapped. That leaves so many triangles that an edge is
    about as likely as a non-edge to have a common neighbor.
    """
    if size < _SMALLEST_REGULAR:
        return nx.path_graph(size)
    ring = nx.circulant_graph(size, [1, 2])
    return nx.double_edge_swap(ring, size // 3, max_tries=1000 * size, seed=rng)


def strong_digraph(size: int, edges: int, rng: Random) -> nx.DiGraph:
    """A directed cycle through all nodes, and random edges up to `edges` in all."""
    graph = nx.cycle_graph(size, nx.DiGraph) if size > 1 else nx.empty_graph(size, nx.DiGraph)
    missing = min(edges, size * (size - 1)) - graph.number_of_edges()
    while missing > 0:
        u, v = rng.randrange(size), rng.randrange(size)
        if u != v and not graph.has_edge(u, v):
            graph.add_edge(u, v)
            missing -= 1
    return graph


def grow(graph: nx.Graph, size: int, rng: Random, triangle_share: float = 0) -> nx.Graph:
    """Hang new nodes on random old ones, up to `size` nodes.

    A `triangle_share` of the new nodes is also joined to a neighbor of that old node.
    """
    for node in range(len(graph), size):
        parent = rng.randrange(node)
        if graph[parent] and rng.random() < triangle_share:
            graph.add_edge(rng.choice(list(graph[parent])), node)
        graph.add_edge(parent, node)
    return graph
