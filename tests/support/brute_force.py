"""Every right answer of the tasks that have many, by trying all. It shares no code with the tasks.

Each function takes a networkx graph, on any nodes, and the query. It returns a dict from each valid
answer to its cost, where less is better. An answer is a tuple of nodes, a frozenset of nodes or of
edges (themselves frozensets), or for a coloring a frozenset of (node, color).
"""

from fractions import Fraction
from itertools import chain, combinations, pairwise, permutations, product

import networkx as nx


def subsets(items):
    items = list(items)
    return map(frozenset, chain(*(combinations(items, k) for k in range(len(items) + 1))))


def best(costs):
    least = min(costs.values(), default=None)
    return [answer for answer, cost in costs.items() if cost == least]


def _weight(graph, u, v):
    return Fraction(str(graph[u][v].get("weight", 1)))


def _walks(graph, sequences):
    steps = {nodes: list(pairwise(nodes)) for nodes in sequences}
    return {
        nodes: sum(_weight(graph, *pair) for pair in pairs)
        for nodes, pairs in steps.items()
        if all(graph.has_edge(*pair) for pair in pairs)
    }


def _edges(graph):
    return {frozenset(edge) for edge in graph.edges}


def route(graph, source, target):
    others = set(graph) - {source, target}
    middles = chain(*map(permutations, subsets(others)))
    return _walks(graph, [(source, *middle, target) for middle in middles])


def bfs_order(graph, start):
    def orders(order, done):
        if done == len(order):
            yield order
            return
        for added in permutations(set(graph[order[done]]) - set(order)):
            yield from orders(order + added, done + 1)

    return dict.fromkeys(orders((start,), 0), 0)


def dfs_order(graph, start):
    def orders(order, node):
        unvisited = set(graph[node]) - set(order)
        if not unvisited:
            yield order
        for child in unvisited:
            for after_child in orders((*order, child), child):
                yield from orders(after_child, node)

    return dict.fromkeys(orders((start,), start), 0)


def topological_order(graph):
    orders = permutations(graph)
    return {one: 0 for one in orders if all(one.index(u) < one.index(v) for u, v in graph.edges)}


def hamilton_path(graph):
    return dict.fromkeys(_walks(graph, permutations(graph)), 0)


def tsp(graph):
    closed = _walks(graph, [(*order, order[0]) for order in permutations(graph)])
    return closed | {tour[:-1]: weight for tour, weight in closed.items()}


def spanning_tree(graph):
    def parts(edges):
        part = nx.empty_graph(graph.nodes)
        part.add_edges_from(map(tuple, edges))
        return nx.number_connected_components(part)

    def lightest(edge):
        return min(_weight(graph, *arc) for arc in permutations(edge) if graph.has_edge(*arc))

    count = parts(graph.edges)
    forests = map(frozenset, combinations(_edges(graph), len(graph) - count))
    return {edges: sum(map(lightest, edges)) for edges in forests if parts(edges) == count}


def matching(graph):
    sizes = range(len(graph) // 2 + 1)
    chosen = map(frozenset, chain(*(combinations(_edges(graph), k) for k in sizes)))
    return {edges: -len(edges) for edges in chosen if len({*chain(*edges)}) == 2 * len(edges)}


def coloring(graph):
    every = product(range(len(graph)), repeat=len(graph))
    colorings, edges = (dict(zip(graph, colors, strict=True)) for colors in every), [*graph.edges]
    return {
        frozenset(color.items()): len(set(color.values()))
        for color in colorings
        if all(color[u] != color[v] for u, v in edges)
    }


def max_clique(graph):
    edges = _edges(graph)
    return {s: -len(s) for s in subsets(graph) if set(map(frozenset, combinations(s, 2))) <= edges}


def vertex_cover(graph):
    return {s: len(s) for s in subsets(graph) if all(s & edge for edge in _edges(graph))}


VALID_ANSWERS = {
    solver.__name__: solver
    for solver in (
        *(route, bfs_order, dfs_order, topological_order, hamilton_path, tsp),
        *(spanning_tree, matching, coloring, max_clique, vertex_cover),
    )
}
