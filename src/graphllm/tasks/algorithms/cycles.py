"""Whether a graph has a cycle, and whether it has none of odd length.

Each generator draws a pair of graphs that have the same degrees and opposite answers.
"""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, ClassVar

import networkx as nx

from graphllm.data.source import Skip
from graphllm.tasks.algorithms.generators import grow
from graphllm.tasks.algorithms.hard_graphs import tree_with_chords
from graphllm.tasks.algorithms.solved import UNBALANCED, SolvedTask, as_undirected
from graphllm.tasks.answer import Answer
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

# With fewer nodes, the degrees decide the answer or the cycle is a triangle.
_SMALLEST_PAIR = 6
_MOST_DRAWS = 500


class GraphProperty(SolvedTask):
    """A yes/no question about the whole graph.

    Attributes:
        balanced: skip graphs so that yes and no take turns.
    """

    answer_type = "boolean"
    balanced: bool = False

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        question = self.question(graph, [])
        return UNBALANCED if self.balanced and question.gold != wanted else question


class HasCycle(GraphProperty):
    """Does the graph have a cycle?"""

    takes_multigraph = True
    needs = frozenset({"direction"})
    answer_phrases: ClassVar[dict[str, Answer]] = {"a cycle": True, "acyclic": False}
    wording = (
        "Decide whether the graph has a cycle: a path that returns to its start and uses no edge "
        "twice. If the edges are directed, follow their direction; two opposite edges then form a "
        "cycle."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """A component with one cycle beside a tree, or the one tree that a swap makes of them."""
        if size < _SMALLEST_PAIR:
            return nx.cycle_graph(size) if wanted and size > 2 else nx.path_graph(size)
        # A triangle, or a component of two nodes, would be seen at a glance.
        with_cycle = rng.randint(4, max(4, size - 3))
        ring = nx.cycle_graph(rng.randint(max(4, with_cycle // 2), with_cycle))
        tree = tree_with_chords(size - with_cycle, 0, rng)
        graph = nx.disjoint_union(grow(ring, with_cycle, rng), tree)
        if not wanted:
            u, v = rng.choice(list(tree.edges))
            _swap_ends(graph, (0, 1), (with_cycle + u, with_cycle + v))
        return graph

    def solve(self, graph: nx.Graph, query: list[int]) -> bool:
        if graph.is_directed():
            return not nx.is_directed_acyclic_graph(graph)
        return graph.number_of_edges() > len(graph) - nx.number_connected_components(graph)

    def shortcut_answer(self, instance: Instance) -> bool:
        """Yes if there are at least as many edges as nodes that have an edge."""
        graph = instance.as_networkx()
        return graph.number_of_edges() >= max(1, len(graph) - nx.number_of_isolates(graph))


class Bipartite(GraphProperty):
    """Can the nodes be split in two, so that every edge joins the two sides?"""

    takes_multigraph = True
    ignores_direction = True
    answer_phrases: ClassVar[dict[str, Answer]] = {"bipartite": True}
    wording = (
        "Decide whether the graph is bipartite: whether its nodes can be split into two groups so "
        "that no edge joins two nodes of the same group. A group may be empty. Ignore any "
        "direction of the edges."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """A bipartite graph, or the same after a swap that makes odd cycles but no triangle."""
        if size < _SMALLEST_PAIR:
            return nx.path_graph(size) if wanted or size < 3 else grow(nx.cycle_graph(3), size, rng)
        for _ in range(_MOST_DRAWS):
            graph, edges = _connected_bipartite(size, rng)
            (a, b), (c, d) = rng.sample(edges, 2)
            if a == c or b == d:
                continue
            swapped = _swap_ends(graph.copy(), (a, b), (c, d))
            has_triangle = any(nx.common_neighbors(swapped, *edge) for edge in [(a, c), (b, d)])
            if not has_triangle and nx.is_connected(swapped) and not nx.is_bipartite(swapped):
                return graph if wanted else swapped
        return grow(nx.cycle_graph(4 if wanted else 5), size, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> bool:
        return nx.is_bipartite(graph)

    def shortcut_answer(self, instance: Instance) -> bool:
        """Yes if there is no triangle."""
        return not any(nx.triangles(as_undirected(instance.as_networkx())).values())


def _swap_ends(graph: nx.Graph, first: tuple[int, int], second: tuple[int, int]) -> nx.Graph:
    """Replace the edges a-b and c-d by a-c and b-d, which keeps every degree."""
    graph.remove_edges_from([first, second])
    graph.add_edges_from(zip(first, second, strict=True))
    return graph


def _connected_bipartite(size: int, rng: Random) -> tuple[nx.Graph, list[tuple[int, int]]]:
    """A sparse graph between the even and the odd nodes, and its edges with the even end first."""
    graph = nx.empty_graph(size)
    graph.add_edges_from((rng.randrange(1 - node % 2, node, 2), node) for node in range(1, size))
    for _ in range(size // 2):
        graph.add_edge(rng.randrange(0, size, 2), rng.randrange(1, size, 2))
    return graph, [(v, u) if u % 2 else (u, v) for u, v in graph.edges]
