"""A path that visits every node once."""

from __future__ import annotations

from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from graphllm.tasks.algorithms.checks import RIGHT, HardTask, check_edges, check_permutation
from graphllm.tasks.algorithms.hard_graphs import misleading_graph, path_with_chords
from graphllm.tasks.answer import NO_SOLUTION, Answer, Grade

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class HamiltonPath(HardTask):
    """Find a path through every node, or say that there is none."""

    answer_type = "nodes"
    needs = frozenset({"direction"})
    largest_size = 20
    wording = (
        "Find a Hamiltonian path: list every node exactly once, so that an edge joins each node "
        "to the next. If the edges are directed, follow their direction. The path may start "
        "anywhere, and does not return to its start. Any such path is right. If there is none, "
        "answer impossible."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return misleading_graph(
            lambda: path_with_chords(size, 3 * size // 2 - 1, rng),
            lambda graph: len(_greedy_path(graph)),
            len,
            rng,
        )

    def solve(self, graph: nx.Graph, query: list[int]) -> Answer:
        """Dynamic programming over sets of nodes, each held as the bits of an integer."""
        size = len(graph)
        leading_to = [0] * size
        for u, around in graph.adjacency():
            for v in around:
                leading_to[v] |= 1 << u
        ends = _path_ends(leading_to)
        path, left = [], (1 << size) - 1
        allowed = left
        while choices := int(ends[left]) & allowed:
            path.append(choices.bit_length() - 1)
            left, allowed = left ^ 1 << path[-1], leading_to[path[-1]]
        return path[::-1] or NO_SOLUTION

    def score(self, instance: Instance, answer: Any) -> Grade:
        return (
            check_permutation(instance, answer) or check_edges(instance, pairwise(answer)) or RIGHT
        )

    def shortcut_answer(self, instance: Instance) -> Answer:
        """A walk that always takes the node of lowest degree, or impossible if it gets stuck."""
        path = _greedy_path(graph := instance.as_networkx())
        return path if len(path) == len(graph) else NO_SOLUTION


def _path_ends(leading_to: list[int]) -> np.ndarray:
    """For each set of nodes, those at which a path through exactly that set can end."""
    ends = np.zeros(1 << len(leading_to), dtype=np.int32)
    sets = 1 << np.arange(len(leading_to))
    ends[sets] = sets
    while len(sets):  # each round makes the paths one node longer
        current_ends, new_sets = ends[sets], []
        for node, sources in enumerate(leading_to):
            bit = 1 << node
            grown = sets[(current_ends & sources != 0) & (sets & bit == 0)] | bit
            known = ends[grown]
            new_sets.append(grown[known == 0])
            ends[grown] = known | bit
        sets = np.sort(np.concatenate(new_sets))
    return ends


def _greedy_path(graph: nx.Graph) -> list[int]:
    path: list[int] = []
    choices = list(graph)
    while choices:
        path.append(min(choices, key=graph.degree))
        choices = [node for node in graph[path[-1]] if node not in path]
    return path
