"""The local clustering coefficient."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

import networkx as nx

from graphllm.tasks.algorithms.hard_graphs import tree_with_chords
from graphllm.tasks.algorithms.solved import SolvedTask, as_undirected
from graphllm.tasks.base import Question
from graphllm.tasks.kinds import Number

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_TOLERANCE = 0.01
# A node with fewer neighbors has few possible answers.
_ENOUGH_NEIGHBORS = 4


class Clustering(SolvedTask):
    """What share of the pairs of the node's neighbors does an edge join?"""

    answer_type = Number(tolerance=_TOLERANCE)
    hops_needed = 1
    ignores_direction = True
    query_size = 1
    wording = (
        "Compute the local clustering coefficient of the target node: the share of the pairs of "
        "its neighbors that an edge joins, or 0 if it has fewer than two neighbors. Ignore any "
        f"direction of the edges. Give a decimal; it is right within {_TOLERANCE} of the exact "
        "value."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return tree_with_chords(size, 9 * size // 4, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question:
        least = min(_ENOUGH_NEIGHBORS, max(degree for _, degree in graph.degree))
        nodes = [node for node, degree in graph.degree if degree >= least]
        return self.question(graph, [rng.choice(nodes)])

    def solve(self, graph: nx.Graph, query: list[int]) -> float:
        return float(nx.clustering(graph, query[0]))

    def shortcut_answer(self, instance: Instance) -> float:
        """The graph's density, rounded to a share that the target's degree allows."""
        graph = as_undirected(instance.as_networkx())
        degree = graph.degree[instance.query[0]]
        pairs = degree * (degree - 1) // 2
        return round(nx.density(graph) * pairs) / max(1, pairs)
