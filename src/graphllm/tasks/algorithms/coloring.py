"""A coloring with the fewest colors."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, Any

import networkx as nx

from graphllm.tasks.algorithms.checks import HardTask, grade_cost, undirected
from graphllm.tasks.algorithms.cliques import largest_clique
from graphllm.tasks.algorithms.hard_graphs import misleading_graph, tree_with_chords
from graphllm.tasks.answer import Grade

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class Coloring(HardTask):
    """Color the nodes with as few colors as possible, so that adjacent nodes differ."""

    answer_type = "assignment"
    ignores_direction = True
    largest_size = 24
    wording = (
        "Color every node, with as few different colors as possible, so that the two ends of each "
        "edge have different colors. Ignore any direction of the edges. Write each color as a "
        "whole number. Any such coloring is right."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return misleading_graph(
            lambda: tree_with_chords(size, 2 * size - 2, rng),
            lambda graph: max(nx.greedy_color(graph).values()),
            lambda graph: max(self.solve(graph, []).values()),
            rng,
        )

    def solve(self, graph: nx.Graph, query: list[int]) -> dict[int, int]:
        # A clique's nodes all differ, so fixing their colors loses no coloring.
        colors = {node: color for color, node in enumerate(largest_clique(graph))}
        neighbors = {node: list(around) for node, around in graph.adjacency()}
        limit = len(colors)
        while not _extend(colors, neighbors, limit):
            limit += 1
        return colors

    def score(self, instance: Instance, answer: Any) -> Grade:
        gold: Any = instance.gold
        for u, v in instance.as_networkx().edges:
            if answer[u] == answer[v]:
                return Grade.broken_rule(
                    f"both ends of {instance.name(u, v)} have color {answer[u]}"
                )
        return grade_cost("number of colors", len(set(answer)), len(set(gold)))

    def shortcut_answer(self, instance: Instance) -> dict[int, int]:
        """One greedy pass over the nodes, from the highest degree down."""
        return nx.greedy_color(undirected(instance))


def _extend(colors: dict[int, int], neighbors: dict[int, list[int]], limit: int) -> bool:
    """Complete `colors` in place with at most `limit` colors, or leave it as it is.

    It backtracks, and as in DSATUR goes on at the node whose neighbors have the most colors.
    """
    taken = {
        node: {colors[other] for other in around if other in colors}
        for node, around in neighbors.items()
        if node not in colors
    }
    if not taken:
        return True
    node = max(taken, key=lambda node: (len(taken[node]), len(neighbors[node])))
    # Unused colors are all alike, so only the first of them is tried.
    for color in range(min(limit, max(colors.values()) + 2)):
        if color not in taken[node]:
            colors[node] = color
            if _extend(colors, neighbors, limit):
                return True
            del colors[node]
    return False
