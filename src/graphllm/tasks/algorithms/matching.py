"""A maximum matching, on any graph."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx

from graphllm.tasks.algorithms.checks import (
    Edge,
    VerifiedTask,
    check_distinct,
    check_edges,
    grade_size,
    undirected,
)
from graphllm.tasks.algorithms.hard_graphs import add_random_edges, misleading_graph
from graphllm.tasks.answer import Grade

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class Matching(VerifiedTask):
    """Find as many edges as possible of which no two share a node."""

    answer_type = "edge_set"
    ignores_direction = True
    wording = (
        "Find a maximum matching: as many edges of the graph as possible, of which no two share a "
        "node. Ignore any direction of the edges. List the edges as pairs of nodes. Any maximum "
        "matching is right."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        def draw() -> nx.Graph:
            graph, nodes = nx.empty_graph(size), rng.sample(range(size), size)
            graph.add_edges_from(zip(nodes[::2], nodes[1::2], strict=False))
            return add_random_edges(graph, 3 * size // 2, rng)

        return misleading_graph(draw, lambda g: len(_greedy_matching(g)), lambda _: size // 2, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> set[Edge]:
        return nx.max_weight_matching(graph, maxcardinality=True, weight=None)

    def score(self, instance: Instance, answer: Any) -> Grade:
        gold: Any = instance.gold
        return (
            check_edges(instance, answer, either_way=True)
            or check_distinct(instance, (node for edge in answer for node in edge))
            or grade_size(len(answer), len(gold))
        )

    def shortcut_answer(self, instance: Instance) -> list[Edge]:
        """One greedy pass over the edges, starting with those at nodes of low degree."""
        return _greedy_matching(undirected(instance))


def _greedy_matching(graph: nx.Graph) -> list[Edge]:
    degree = dict(graph.degree)
    matched: set[int] = set()
    matching = []
    for u, v in sorted(graph.edges, key=lambda edge: sorted(degree[end] for end in edge)):
        if matched.isdisjoint((u, v)):
            matched.update((u, v))
            matching.append((u, v))
    return matching
