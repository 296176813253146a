"""The weighted distance between two nodes."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, ClassVar

import networkx as nx

from graphllm.data.source import Skip
from graphllm.tasks.algorithms.exact_sums import Exact, ExactSum, as_number, with_exact_weights
from graphllm.tasks.algorithms.hard_graphs import add_random_weights, tree_with_chords
from graphllm.tasks.algorithms.solved import SolvedTask, nodes_with_edges
from graphllm.tasks.answer import INFINITY, Answer
from graphllm.tasks.base import Question
from graphllm.tasks.structural import ShortestPath

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_SOURCES_TRIED = 4


class Distance(SolvedTask):
    """What is the least total weight of a path from the first node to the second?"""

    takes_multigraph = True
    answer_type = ExactSum()
    needs = frozenset({"direction", "weights"})
    answer_phrases: ClassVar[dict[str, Answer]] = ShortestPath.answer_phrases
    query_size = 2
    wording = (
        "Find the distance from the first target node to the second: the least sum of edge "
        "weights along a path. If the edges are directed, follow their direction. Give the exact "
        "number, without rounding. If there is no path, the answer is inf."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return add_random_weights(tree_with_chords(size, 2 * size, rng), 20, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        """Ask about two nodes that a path joins, if possible where a detour is lightest."""
        graph, sources = with_exact_weights(graph), nodes_with_edges(graph)
        if not sources:
            return Skip("no edge")
        for source in rng.sample(sources, min(len(sources), _SOURCES_TRIED)):
            lightest = nx.single_source_dijkstra_path_length(graph, source)
            direct = _paths_with_fewest_edges(graph, source)
            far = [node for node, (edges, _) in direct.items() if edges > 1]
            if detours := [node for node in far if lightest[node] < direct[node][1]]:
                break
        target = rng.choice(detours or far or [v for v in graph[source] if v != source])
        return Question([source, target], as_number(lightest[target]), distance=direct[target][0])

    def solve(self, graph: nx.Graph, query: list[int]) -> Answer:
        try:
            return as_number(nx.dijkstra_path_length(with_exact_weights(graph), *query))
        except nx.NetworkXNoPath:
            return INFINITY

    def shortcut_answer(self, instance: Instance) -> Answer:
        """The weight of the lightest among the paths with the fewest edges."""
        source, target = instance.query
        direct = _paths_with_fewest_edges(with_exact_weights(instance.as_networkx()), source)
        return as_number(direct[target][1]) if target in direct else INFINITY


def _paths_with_fewest_edges(graph: nx.Graph, source: int) -> dict[int, tuple[int, Exact]]:
    """For each reachable node, the fewest edges on a path to it, and such a path's least weight."""
    best: dict[int, tuple[int, Exact]] = {source: (0, 0)}
    queue, adjacency = [source], dict(graph.adjacency())
    for node in queue:
        edges, weight = best[node]
        for neighbor, attributes in adjacency[node].items():
            path = (edges + 1, weight + attributes["weight"])
            if neighbor not in best:
                queue.append(neighbor)
            best[neighbor] = min(path, best.get(neighbor, path))
    return best
