"""A maximum clique, and a minimum vertex cover. Both golds come from an independent set."""

from __future__ import annotations

from functools import cache
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx

from graphllm.tasks.algorithms.checks import (
    HardTask,
    check_edges,
    grade_cost,
    grade_size,
    undirected,
)
from graphllm.tasks.algorithms.hard_graphs import misleading_graph, tree_with_chords
from graphllm.tasks.answer import Grade

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class MaxClique(HardTask):
    """Find as many nodes as possible of which every two are adjacent."""

    answer_type = "node_set"
    ignores_direction = True
    largest_size = 40
    wording = (
        "Find a maximum clique: as many nodes as possible, of which every two are joined by an "
        "edge. Ignore any direction of the edges. Any maximum clique is right."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return misleading_graph(
            lambda: tree_with_chords(size, size * (size - 1) // 4, rng),
            lambda graph: len(_greedy_clique(graph)),
            lambda graph: len(largest_clique(graph)),
            rng,
        )

    def solve(self, graph: nx.Graph, query: list[int]) -> list[int]:
        return largest_clique(graph)

    def score(self, instance: Instance, answer: Any) -> Grade:
        gold: Any = instance.gold
        fault = check_edges(instance, combinations(answer, 2), either_way=True)
        return fault or grade_size(len(answer), len(gold))

    def shortcut_answer(self, instance: Instance) -> list[int]:
        """One greedy pass over the nodes, from the highest degree down."""
        return _greedy_clique(undirected(instance))


class VertexCover(HardTask):
    """Find as few nodes as possible that include an end of every edge."""

    answer_type = "node_set"
    ignores_direction = True
    largest_size = 40
    wording = (
        "Find a minimum vertex cover: as few nodes as possible, so that every edge has at least "
        "one of its ends among them. Ignore any direction of the edges. Any minimum vertex cover "
        "is right."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return misleading_graph(
            lambda: tree_with_chords(size, 5 * size // 4, rng),
            lambda graph: len(_greedy_cover(graph)),
            lambda graph: len(self.solve(graph, [])),
            rng,
        )

    def solve(self, graph: nx.Graph, query: list[int]) -> set[int]:
        return set(graph).difference(_largest_independent_set(graph))

    def score(self, instance: Instance, answer: Any) -> Grade:
        gold: Any = instance.gold
        cover = set(answer)
        for u, v in instance.as_networkx().edges:
            if u not in cover and v not in cover:
                return Grade.broken_rule(f"it has neither end of {instance.name(u, v)}")
        return grade_cost("size", len(cover), len(gold))

    def shortcut_answer(self, instance: Instance) -> list[int]:
        """Again and again, the node with the most edges that are not yet covered."""
        return _greedy_cover(undirected(instance))


def largest_clique(graph: nx.Graph) -> list[int]:
    return _largest_independent_set(graph, in_complement=True)


def _largest_independent_set(graph: nx.Graph, in_complement: bool = False) -> list[int]:
    """The most nodes of which no two are adjacent, by branching on sets held as bits.

    networkx's `max_weight_clique` takes 15 seconds on the complement of eight 5-cycles.
    """
    everyone = (1 << len(graph)) - 1
    neighbors = [sum(1 << other for other in graph[node]) for node in range(len(graph))]
    if in_complement:
        neighbors = [everyone ^ around ^ 1 << node for node, around in enumerate(neighbors)]

    @cache
    def largest_within(left: int) -> tuple[int, ...]:
        degrees = {
            v: (near & left).bit_count() for v, near in enumerate(neighbors) if left >> v & 1
        }
        if not degrees:
            return ()
        lowest, highest = (pick(degrees, key=degrees.__getitem__) for pick in (min, max))
        # A node with at most one neighbor is always in some largest set.
        is_safe = degrees[lowest] <= 1
        node = lowest if is_safe else highest
        others = left ^ 1 << node
        with_node = (node, *largest_within(others & ~neighbors[node]))
        return with_node if is_safe else max(with_node, largest_within(others), key=len)

    return list(largest_within(everyone))


def _greedy_clique(graph: nx.Graph) -> list[int]:
    clique: list[int] = []
    for node in sorted(graph, key=graph.degree, reverse=True):
        if all(graph.has_edge(node, member) for member in clique):
            clique.append(node)
    return clique


def _greedy_cover(graph: nx.Graph) -> list[int]:
    uncovered = {node: set(around) for node, around in graph.adjacency()}
    cover = []
    while any(uncovered.values()):
        cover.append(max(uncovered, key=lambda node: len(uncovered[node])))
        for other in uncovered.pop(cover[-1]):
            uncovered[other].remove(cover[-1])
    return cover
