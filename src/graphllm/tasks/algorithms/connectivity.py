"""The components of a graph, and the edges that hold them together."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

import networkx as nx

from graphllm.tasks.algorithms.hard_graphs import add_random_edges, tree_with_chords
from graphllm.tasks.algorithms.solved import SolvedTask, as_undirected

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_MOST_COMPONENTS = 8
# The nodes in each part that bridges join: a single node, or a cycle.
_PART_SIZES = (1, 1, 3, 4, 5)


class Components(SolvedTask):
    """How many connected components does the graph have?"""

    takes_multigraph = True
    answer_type = "number"
    ignores_direction = True
    wording = (
        "Count the connected components of the graph. A node with no edge is a component of its "
        "own. Ignore any direction of the edges."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """No isolated node, and one edge fewer than nodes whatever the number of components."""
        if size < 2:
            return nx.empty_graph(size)
        count = rng.randint(1, min(_MOST_COMPONENTS, (size + 1) // 3))
        nodes = [2] * count
        for _ in range(size - 2 * count):
            nodes[rng.randrange(count)] += 1
        edges = [n - 1 for n in nodes]
        for _ in range(count - 1):
            with_room = [part for part, n in enumerate(nodes) if edges[part] < n * (n - 1) // 2]
            edges[rng.choice(with_room)] += 1
        parts = (tree_with_chords(n, m, rng) for n, m in zip(nodes, edges, strict=True))
        return nx.disjoint_union_all(parts)

    def solve(self, graph: nx.Graph, query: list[int]) -> int:
        return nx.number_connected_components(graph)

    def shortcut_answer(self, instance: Instance) -> int:
        """Nodes minus edges, as in a forest, but at least one more than the isolated nodes."""
        graph = as_undirected(instance.as_networkx())
        at_least = min(len(graph), nx.number_of_isolates(graph) + 1)
        return max(at_least, len(graph) - graph.number_of_edges())


class Bridges(SolvedTask):
    """Which edges lie on no cycle?"""

    answer_type = "edge_set"
    ignores_direction = True
    wording = (
        "List all bridges of the graph as pairs of nodes, in any order. A bridge is an edge whose "
        "removal leaves no path between its two ends. Ignore any direction of the edges, and "
        "count two opposite edges as one. If there is no bridge, answer none."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """Cycles and single nodes joined into a tree, and at times one more edge anywhere.

        Two cycles come first, so a bridge lies between cycles and an edge on a cycle lies in no
        triangle.
        """
        graph, first_sizes = nx.Graph(), [rng.randint(3, 4), 4]
        while (start := len(graph)) < size:
            length = first_sizes.pop() if first_sizes else rng.choice(_PART_SIZES)
            part = range(start, min(size, start + length))
            (nx.add_cycle if len(part) > 2 else nx.add_path)(graph, part)
            if start:
                graph.add_edge(rng.randrange(start), rng.choice(part))
        return add_random_edges(graph, graph.number_of_edges() + (rng.random() < 1 / 3), rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> list[list[int]]:
        # Several times as fast as nx.bridges.
        return [sorted(block) for block in nx.biconnected_components(graph) if len(block) == 2]

    def shortcut_answer(self, instance: Instance) -> list[tuple[int, int]]:
        """The edges that go when leaves are removed until none is left."""
        graph = as_undirected(instance.as_networkx())
        core = nx.core_number(graph)
        return [(u, v) for u, v in graph.edges if min(core[u], core[v]) < 2]
