"""The travelling salesman problem."""

from __future__ import annotations

from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from graphllm.core.errors import UserError
from graphllm.data.source import Sample, Skip
from graphllm.tasks.algorithms.checks import (
    Edge,
    HardTask,
    check_edges,
    check_permutation,
    grade_cost,
    total_weight,
    weight_of,
)
from graphllm.tasks.algorithms.hard_graphs import add_random_weights
from graphllm.tasks.answer import NO_SOLUTION, Answer, Grade
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_FEWEST_NODES = 3


class TravellingSalesman(HardTask):
    """Find the lightest round trip through every node, or say that there is no round trip."""

    answer_type = "nodes"
    needs = frozenset({"direction", "weights"})
    largest_size = 18
    wording = (
        "Solve the travelling salesman problem: find a round trip along the graph's edges that "
        "visits every node exactly once, returns to its start, and has the least total weight. If "
        "the edges are directed, follow their direction. List its nodes in order, from any start; "
        "you may repeat the start at the end. Any such trip of least weight is right. If there is "
        "no round trip, answer impossible."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return add_random_weights(nx.complete_graph(size), 50, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        if len(graph) < _FEWEST_NODES:
            return Skip(f"fewer than {_FEWEST_NODES} nodes")
        return super().ask(graph, rng, wanted)

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        if sample.graph.num_nodes < _FEWEST_NODES:
            raise UserError(f"A round trip needs {_FEWEST_NODES} nodes; give a larger graph.")
        return super().pose_about(sample, query)

    def solve(self, graph: nx.Graph, query: list[int]) -> Answer:
        """The Held-Karp algorithm, with the last node as the start."""
        start = len(graph) - 1
        weights = nx.to_numpy_array(graph, range(len(graph)), nonedge=np.inf)
        least = _least_path_weights(weights)
        tour, left = [start], (1 << start) - 1
        while left:  # backwards, from the return to the start
            totals = least[:, left] + weights[:start, tour[-1]]
            if totals.min() == np.inf:
                return NO_SOLUTION
            tour.append(int(totals.argmin()))
            left ^= 1 << tour[-1]
        return tour[::-1]

    def score(self, instance: Instance, answer: Any) -> Grade:
        tour = answer[:-1] if len(answer) > 1 and answer[0] == answer[-1] else answer
        if fault := check_permutation(instance, tour) or check_edges(instance, _legs(tour)):
            return fault
        graph = instance.as_networkx()
        weight, least = (total_weight(graph, _legs(one)) for one in (tour, instance.gold))
        return grade_cost("weight", weight, least)

    def shortcut_answer(self, instance: Instance) -> Answer:
        """A walk that always takes the nearest unvisited node, or impossible if it gets stuck."""
        graph, tour = instance.as_networkx(), [0]
        while choices := [node for node in graph[tour[-1]] if node not in tour]:
            tour.append(min(choices, key=lambda node: weight_of(graph, tour[-1], node)))
        return tour if len(tour) == len(graph) and graph.has_edge(tour[-1], 0) else NO_SOLUTION


def _legs(tour: Any) -> list[Edge]:
    return list(pairwise([*tour, tour[0]]))


def _least_path_weights(weights: np.ndarray) -> np.ndarray:
    """At [v, s], the least weight of a path from the start through the set s that ends at v.

    The start is the last node, and a set of the others is held as the bits of an integer.
    """
    start = len(weights) - 1
    others, sets = np.arange(start), np.arange(1 << start)
    sizes = sum(sets >> node & 1 for node in range(start))
    least = np.full((start, len(sets)), np.inf)
    least[others, 1 << others] = weights[start, :start]
    for size in range(1, start):
        layer = sets[sizes == size]
        so_far = least.take(layer, axis=1)
        for node in range(start):
            extended = (so_far + weights[:start, node, None]).min(axis=0)
            lacks_node = layer >> node & 1 == 0
            least[node, layer[lacks_node] | 1 << node] = extended[lacks_node]
    return least
