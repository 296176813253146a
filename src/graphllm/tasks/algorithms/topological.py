"""A topological order, of which most acyclic graphs have many."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx

from graphllm.core.errors import UserError
from graphllm.data.source import Sample
from graphllm.tasks.algorithms.checks import (
    RIGHT,
    VerifiedTask,
    check_permutation,
)
from graphllm.tasks.algorithms.hard_graphs import misleading_graph, tree_with_chords
from graphllm.tasks.answer import Grade

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


_MOST_SHOWN = 6


class TopologicalOrder(VerifiedTask):
    """Order the nodes of a directed acyclic graph so that every edge points forward."""

    takes_multigraph = True
    answer_type = "nodes"
    needs = frozenset({"direction"})
    wording = (
        "Find a topological order of a directed acyclic graph: list every node exactly once, so "
        "that each edge leads from an earlier node to a later one. Any such order is right."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        def draw() -> nx.DiGraph:
            rank, graph = rng.sample(range(size), size), nx.empty_graph(size, nx.DiGraph)
            edges = tree_with_chords(size, 3 * size // 2, rng).edges
            graph.add_edges_from(sorted(edge, key=rank.__getitem__) for edge in edges)
            return graph

        def backward_edges(graph: nx.DiGraph) -> int:
            return len(list(_backward_edges(graph, _by_degrees(graph))))

        return misleading_graph(draw, backward_edges, lambda _: 0, rng)

    def _graph_of(self, sample: Sample) -> nx.Graph:
        graph, fix = super()._graph_of(sample), "or use data=synthetic data.families=[dag]"
        if not graph.is_directed():
            raise UserError(
                "topological_order needs a directed graph, and one is undirected; give directed "
                f"graphs (for a file, data.whole=true data.directed=true), {fix}."
            )
        if not nx.is_directed_acyclic_graph(graph):
            cycle = [sample.graph.node_names[u] for u, _ in nx.find_cycle(graph)]
            shown = [repr(name) for name in cycle[:_MOST_SHOWN]]
            shown.append("..." if len(cycle) > _MOST_SHOWN else shown[0])
            raise UserError(
                f"topological_order needs an acyclic graph, and one has the cycle "
                f"{' -> '.join(shown)}; remove an edge of each cycle, {fix}."
            )
        return graph

    def solve(self, graph: nx.Graph, query: list[int]) -> list[int]:
        return list(nx.topological_sort(graph))

    def score(self, instance: Instance, answer: Any) -> Grade:
        if fault := check_permutation(instance, answer):
            return fault
        if edge := next(_backward_edges(instance.as_networkx(), answer), None):
            u, v = map(instance.name, edge)
            return Grade.broken_rule(f"{v} comes before {u}, but an edge leads from {u} to {v}")
        return RIGHT

    def shortcut_answer(self, instance: Instance) -> list[int]:
        """The nodes by the share of their edges that lead in."""
        return _by_degrees(instance.as_networkx())


def _by_degrees(graph: nx.DiGraph) -> list[int]:
    return sorted(graph, key=lambda node: graph.in_degree[node] / max(1, graph.degree[node]))


def _backward_edges(graph: nx.DiGraph, order: list[int]) -> Iterator[tuple[int, int]]:
    place = {node: index for index, node in enumerate(order)}
    return ((u, v) for u, v in graph.edges if place[u] > place[v])
