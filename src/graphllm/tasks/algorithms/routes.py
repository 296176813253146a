"""A shortest path itself, where any of the tied ones is right."""

from __future__ import annotations

from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx

from graphllm.data.source import Skip
from graphllm.tasks.algorithms.checks import (
    VerifiedTask,
    check_distinct,
    check_edges,
    check_end,
    grade_cost,
    total_weight,
)
from graphllm.tasks.algorithms.hard_graphs import add_random_weights, tree_with_chords
from graphllm.tasks.algorithms.solved import nodes_with_edges
from graphllm.tasks.answer import NO_SOLUTION, Answer, Grade
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_SOURCES_TRIED = 3
_ENOUGH_EDGES = 4


class Route(VerifiedTask):
    """Find a shortest path: by weight if the graph has weights, and otherwise by edges."""

    takes_multigraph = True
    answer_type = "nodes"
    needs = frozenset({"direction", "weights"})
    weights_are_optional = True
    query_size = 2
    wording = (
        "Find a shortest path from the first target node to the second. A path's length is the "
        "sum of its edges' weights, or its number of edges if the graph has no weights. If the "
        "edges are directed, follow their direction. List the path's nodes in order, with both "
        "ends and no node twice. Any shortest path is right. If there is no path, answer "
        "impossible."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return add_random_weights(tree_with_chords(size, 2 * size, rng), 10, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        """Ask for a route with many edges, since one of one or two can be read off the graph."""
        sources = nodes_with_edges(graph)
        if not sources:
            return Skip("no edge")
        route: list[int] = []
        for source in rng.sample(sources, min(len(sources), _SOURCES_TRIED)):
            route = max(route, _route_with_most_edges(graph, source, rng), key=len)
            if len(route) > _ENOUGH_EDGES:
                break
        return Question([route[0], route[-1]], route)

    def solve(self, graph: nx.Graph, query: list[int]) -> Answer:
        return _shortest_path(graph, query, "weight")

    def score(self, instance: Instance, answer: Any) -> Grade:
        graph, (source, target) = instance.as_networkx(), instance.query
        return (
            check_end(instance, "starts", answer[0], source)
            or check_end(instance, "ends", answer[-1], target)
            or check_distinct(instance, answer)
            or check_edges(instance, pairwise(answer))
            or grade_cost("length", _length(graph, answer), _length(graph, instance.gold))
        )

    def shortcut_answer(self, instance: Instance) -> Answer:
        """A path with the fewest edges, whatever their weights."""
        return _shortest_path(instance.as_networkx(), instance.query, None)


def _length(graph: nx.Graph, path: Any) -> Any:
    return total_weight(graph, pairwise(path))


def _shortest_path(graph: nx.Graph, ends: list[int], weight: str | None) -> Answer:
    try:
        return nx.shortest_path(graph, *ends, weight=weight)
    except nx.NetworkXNoPath:
        return NO_SOLUTION


def _route_with_most_edges(graph: nx.Graph, source: int, rng: Random) -> list[int]:
    """A shortest path from `source`, to a random one of the nodes whose paths have most edges."""
    before, distances = nx.dijkstra_predecessor_and_distance(graph, source)
    edges = {source: 0}
    for node in list(distances)[1:]:  # in the order of settling, so after its first predecessor
        edges[node] = edges[before[node][0]] + 1
    most = max(edges.values())
    route = [rng.choice([node for node, count in edges.items() if count == most])]
    while route[-1] != source:
        route.append(before[route[-1]][0])
    return route[::-1]
