"""A minimum spanning tree, or on a disconnected graph a forest."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx
from networkx.utils import UnionFind

from graphllm.tasks.algorithms.checks import (
    Cost,
    Edge,
    VerifiedTask,
    check_edges,
    grade_cost,
    weight_of,
)
from graphllm.tasks.algorithms.hard_graphs import (
    add_random_weights,
    misleading_graph,
    tree_with_chords,
)
from graphllm.tasks.answer import Grade
from graphllm.tasks.kinds import EdgeSet

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class SpanningTree(VerifiedTask):
    """Find a spanning tree of least weight. Without weights, every spanning tree is one."""

    answer_type = EdgeSet(weighted=True)
    # Two opposite edges may differ in weight, so the text must keep them apart.
    needs = frozenset({"direction", "weights"})
    weights_are_optional = True
    wording = (
        "Find a minimum spanning tree: edges of the graph that connect all its nodes, with no "
        "cycle and the least total weight. If the graph has no weights, each edge weighs 1. If it "
        "is disconnected, span each of its components. Ignore any direction of the edges; where "
        "two edges join the same nodes, the lighter one counts. List the edges as pairs of nodes. "
        "Any minimum spanning tree is right."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        def has_cycle(graph: nx.Graph) -> bool:
            return _first_in_cycle(_lightest_edges(graph), UnionFind()) is not None

        def draw() -> nx.Graph:
            return add_random_weights(tree_with_chords(size, 2 * size, rng), 10, rng)

        return misleading_graph(draw, has_cycle, lambda _: False, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> list[Edge]:
        if graph.is_directed():
            heaviest_first = sorted(graph.edges(data="weight", default=1), key=lambda e: -e[2])
            graph = nx.Graph()
            graph.add_weighted_edges_from(heaviest_first)  # the lighter of two replaces the other
        return list(nx.minimum_spanning_edges(graph, data=False))

    def score(self, instance: Instance, answer: Any) -> Grade:
        if fault := check_edges(instance, answer, either_way=True):
            return fault
        graph, parts = instance.as_networkx(), UnionFind()
        gold: Any = instance.gold
        if edge := _first_in_cycle(answer, parts):
            return Grade.broken_rule(f"{instance.name(*edge)} closes a cycle")
        if len(answer) < len(gold):
            u, v = next(map(instance.name, e) for e in gold if parts[e[0]] != parts[e[1]])
            return Grade.broken_rule(f"it does not connect {u} and {v}")
        return grade_cost("weight", _weight(graph, answer), _weight(graph, gold))

    def shortcut_answer(self, instance: Instance) -> list[Edge]:
        """Each node's lightest edge, then the lightest others, with no check for cycles."""
        return _lightest_edges(instance.as_networkx())


def _first_in_cycle(edges: Iterable[Edge], parts: UnionFind) -> Edge | None:
    """The first edge that closes a cycle. `parts` is joined along the edges before it."""
    for u, v in edges:
        if parts[u] == parts[v]:
            return u, v
        parts.union(u, v)
    return None


def _weight(graph: nx.Graph, edges: Iterable[Edge]) -> Cost:
    if not graph.is_directed():
        return sum(weight_of(graph, u, v) for u, v in edges)
    return sum(
        min(weight_of(graph, *arc) for arc in [(u, v), (v, u)] if graph.has_edge(*arc))
        for u, v in edges
    )


def _lightest_edges(graph: nx.Graph) -> list[Edge]:
    touched: set[int] = set()
    first_at_a_node: list[Edge] = []
    others: list[Edge] = []
    for u, v, _ in sorted(graph.edges(data="weight", default=1), key=lambda edge: edge[2]):
        (others if {u, v} <= touched else first_at_a_node).append((u, v))
        touched.update((u, v))
    return [*first_at_a_node, *others][: len(graph) - 1]
