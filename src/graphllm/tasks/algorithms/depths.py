"""Questions about distances that are counted in edges."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

import networkx as nx
from pydantic import PositiveInt

from graphllm.data.source import Sample
from graphllm.tasks.algorithms.generators import grow
from graphllm.tasks.algorithms.hard_graphs import add_random_edges, misleading_graph
from graphllm.tasks.algorithms.solved import SolvedTask, as_undirected, nodes_with_edges
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_LEAST_DIAMETER = 4
# How often an end of the longest path gets a second edge, so that it is no leaf.
_COVERED_ENDS = 0.75
_LEAST_DEPTH = 2
_MOST_DEPTH = 4
_SOURCES_TRIED = 5


class Diameter(SolvedTask):
    """How many edges does the longest of the shortest paths have?"""

    takes_multigraph = True
    answer_type = "number"
    ignores_direction = True
    wording = (
        "Find the diameter of the graph: the most edges on a shortest path between two nodes. "
        "Leave out pairs of nodes that no path joins; with no edge, the answer is 0. Ignore any "
        "direction of the edges."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """A graph of a random diameter, which a search from a node of least degree misses."""
        if size <= _LEAST_DIAMETER:
            return nx.path_graph(size)
        diameter = rng.randint(_LEAST_DIAMETER, size // 2 + 2)
        draw = partial(_graph_of_diameter, size, diameter, rng)
        return misleading_graph(draw, _depth_from_least_degree, lambda _: diameter, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> int:
        components = list(nx.connected_components(graph))
        if len(components) == 1:
            return nx.diameter(graph, usebounds=True)
        parts = (nx.Graph(graph.edges(nodes)) for nodes in components if len(nodes) > 1)
        return max((nx.diameter(part, usebounds=True) for part in parts), default=0)

    def shortcut_answer(self, instance: Instance) -> int:
        """The depth of one breadth-first search, from a node of least degree."""
        return _depth_from_least_degree(as_undirected(instance.as_networkx()))


def _graph_of_diameter(size: int, diameter: int, rng: Random) -> nx.Graph:
    """A path of that length, with each other node in the layer of one of the path's nodes.

    No edge skips a layer, so the path stays a shortest one. Every node is next to an inner node
    of the path, so no two are farther apart than its ends.
    """
    graph = nx.path_graph(diameter + 1)
    layers = [[node] for node in graph]
    ends = [end for end in (0, diameter) if rng.random() < _COVERED_ENDS]
    for node in range(len(graph), size):
        layer = ends.pop() if ends else rng.randint(0, diameter)
        if layer in (0, diameter):
            graph.add_edge(layer, node)
        near = range(max(0, layer - 1), min(diameter, layer + 1) + 1)
        graph.add_edge(rng.choice([inner for inner in near if 0 < inner < diameter]), node)
        for _ in range(rng.randint(0, 2)):
            graph.add_edge(rng.choice(layers[rng.choice(near)]), node)
        layers[layer].append(node)
    return graph


def _depth_from_least_degree(graph: nx.Graph) -> int:
    start = min(nodes_with_edges(graph) or graph, key=graph.degree)
    return max(nx.single_source_shortest_path_length(graph, start).values())


class NodesAtDepth(SolvedTask):
    """Which nodes are exactly so many edges away from the node?

    Attributes:
        depth: that number of edges. By default each question draws one from 2 to 4, and a
            question about a node that the user names takes 2.
    """

    takes_multigraph = True
    answer_type = "node_set"
    needs = frozenset({"direction"})
    query_size = 1
    wording = (
        "List all nodes at the given depth from the target node, in any order: those to which a "
        "shortest path from the target node has exactly that many edges. If the edges are "
        "directed, follow their direction. If there are none, answer none."
    )
    depth: PositiveInt | None = None

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """A graph with many short cycles, so that walks of different lengths meet."""
        graph = grow(nx.path_graph(min(size, 2)), size, rng, triangle_share=0.6)
        return add_random_edges(graph, graph.number_of_edges() + size // 8, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question:
        """Ask about a node from which the search goes deep enough, if one of a few does."""
        sources = nodes_with_edges(graph) or list(graph)
        most = min(self.depth or _MOST_DEPTH, len(graph))
        layers: list[list[int]] = []
        for source in rng.sample(sources, min(len(sources), _SOURCES_TRIED)):
            layers = max(layers, list(islice(nx.bfs_layers(graph, source), most + 1)), key=len)
            if len(layers) > (self.depth or _LEAST_DEPTH):
                break
        deepest = max(1, len(layers) - 1)
        depth = self.depth or rng.randint(min(_LEAST_DEPTH, deepest), deepest)
        gold = layers[depth] if depth < len(layers) else []
        return Question(layers[0], gold, params={"depth": depth})

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        gold = self.solve(self._graph_of(sample), query)
        return Question(query, gold, params={"depth": self.depth or _LEAST_DEPTH})

    def solve(self, graph: nx.Graph, query: list[int]) -> set[int]:
        return nx.descendants_at_distance(graph, query[0], self.depth or _LEAST_DEPTH)

    def shortcut_answer(self, instance: Instance) -> set[int]:
        """The ends of all walks of that length that never turn straight back, as in a tree."""
        graph, [source] = instance.as_networkx(), instance.query
        came_from: dict[int, set[int]] = {source: set()}
        for _ in range(min((instance.params or {})["depth"], len(graph))):
            reached = defaultdict(set)
            for node, before in came_from.items():
                for neighbor in graph[node]:
                    if before != {neighbor}:
                        reached[neighbor].add(node)
            came_from = reached
        return set(came_from) - {source}
