"""Brute-force answers to the tasks with one right answer, straight from their wording.

They read only a graph's nodes, edges and weights, and call none of networkx's algorithms.
"""

from decimal import Decimal
from itertools import combinations, product


def arcs_of(graph, either_way=False):
    """Each way that an edge can be taken, with its weight as the decimal that a prompt shows."""
    arcs = {(u, v): Decimal(str(weight)) for u, v, weight in graph.edges(data="weight", default=1)}
    if either_way or not graph.is_directed():
        arcs |= {(v, u): weight for (u, v), weight in arcs.items()}
    return arcs


def paths(arcs, *path):
    """Every path without a repeated node that begins with `path`."""
    yield path
    for u, v in arcs:
        if u == path[-1] and v not in path:
            yield from paths(arcs, *path, v)


def depths(arcs, source):
    return {path[-1]: len(path) - 1 for path in sorted(paths(arcs, source), key=len, reverse=True)}


def subsets(items):
    return (set(some) for count in range(len(items) + 1) for some in combinations(items, count))


def has_cycle(graph):
    arcs, shortest = arcs_of(graph), 2 if graph.is_directed() else 3
    found = (path for node in graph for path in paths(arcs, node))
    return any(len(path) >= shortest and (path[-1], path[0]) in arcs for path in found)


def bipartite(graph):
    return any(all((u in side) != (v in side) for u, v in graph.edges) for side in subsets(graph))


def components(graph):
    return len({frozenset(depths(arcs_of(graph, either_way=True), node)) for node in graph})


def diameter(graph):
    return max(max(depths(arcs_of(graph, either_way=True), node).values()) for node in graph)


def clustering(graph, node):
    arcs = arcs_of(graph, either_way=True)
    pairs = list(combinations([v for u, v in arcs if u == node], 2))
    return sum(pair in arcs for pair in pairs) / max(1, len(pairs))


def distance(graph, source, target):
    arcs = arcs_of(graph)
    routes = (path for path in paths(arcs, source) if path[-1] == target)
    lengths = (sum(arcs[path[i : i + 2]] for i in range(len(path) - 1)) for path in routes)
    return min(lengths, default="inf")


def flow(graph, source, sink):
    """The capacity of the least cut."""
    arcs, sides = arcs_of(graph), (some | {source} for some in subsets(set(graph) - {source, sink}))
    return min(
        sum(w for (u, v), w in arcs.items() if u in side and v not in side) for side in sides
    )


def common_neighbors(graph, *pair):
    arcs = arcs_of(graph, either_way=True)
    return {node for node in graph if set(product(pair, [node])) <= set(arcs)}


def nodes_at_depth(graph, source, depth):
    return {node for node, found in depths(arcs_of(graph), source).items() if found == depth}


def bridges(graph):
    arcs = set(arcs_of(graph, either_way=True))
    return {frozenset((u, v)) for u, v in arcs if v not in depths(arcs - {(u, v), (v, u)}, u)}


SOLVERS = {
    "has_cycle": has_cycle,
    "edge_exists": lambda graph, u, v: (u, v) in arcs_of(graph),
    "bipartite": bipartite,
    "components": components,
    "diameter": diameter,
    "clustering": clustering,
    "distance": distance,
    "flow": flow,
    "neighbors": lambda graph, node: {v for u, v in arcs_of(graph) if u == node},
    "predecessors": lambda graph, node: {u for u, v in arcs_of(graph) if v == node},
    "common_neighbors": common_neighbors,
    "nodes_at_depth": nodes_at_depth,
    "bridges": bridges,
}


def written(answer):
    """An answer of `SOLVERS` as a model would write it."""
    if isinstance(answer, bool):
        return "Yes" if answer else "No"
    if not isinstance(answer, set):
        return str(answer)
    entries = (
        "({}, {})".format(*entry) if isinstance(entry, frozenset) else str(entry)
        for entry in answer
    )
    return ", ".join(entries) or "none"
