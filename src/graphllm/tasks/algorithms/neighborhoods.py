"""Questions that the edges at one or two nodes decide."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING, ClassVar

import networkx as nx

from graphllm.data.source import Skip
from graphllm.tasks.algorithms.generators import regular_graph, strong_digraph
from graphllm.tasks.algorithms.hard_graphs import tree_with_chords
from graphllm.tasks.algorithms.solved import UNBALANCED, SolvedTask, as_undirected
from graphllm.tasks.answer import Answer
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_NO_PAIR = Skip("fewer than 2 nodes")
_PAIRS_TRIED = 20


class EdgeExists(SolvedTask):
    """Does an edge lead from the first node to the second?

    Attributes:
        balanced: let edges and non-edges take turns. Otherwise any two nodes are drawn.
    """

    takes_multigraph = True
    answer_type = "boolean"
    hops_needed = 1
    needs = frozenset({"direction"})
    answer_phrases: ClassVar[dict[str, Answer]] = {"an edge": True, "no edge": False}
    query_size = 2
    wording = (
        "Decide whether an edge joins the two target nodes. If the edges are directed, it must "
        "lead from the first target node to the second."
    )
    balanced: bool = True

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return regular_graph(size, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        if len(graph) < 2:
            return _NO_PAIR
        if not self.balanced:
            return self.question(graph, rng.sample(list(graph), 2))
        arcs = [(u, v) for u, around in graph.adjacency() for v in around if v != u]
        pair = (rng.choice(arcs) if arcs else None) if wanted else _non_edge(graph, arcs, rng)
        return UNBALANCED if pair is None else self.question(graph, list(pair))

    def solve(self, graph: nx.Graph, query: list[int]) -> bool:
        return graph.has_edge(*query)

    def shortcut_answer(self, instance: Instance) -> bool:
        """Yes if the two nodes have a common neighbor."""
        return bool(nx.common_neighbors(as_undirected(instance.as_networkx()), *instance.query))


def _non_edge(graph: nx.Graph, arcs: list[tuple[int, int]], rng: Random) -> tuple[int, int] | None:
    """Two nodes that look like an edge: one reversed, or else ends of two different edges."""
    for _ in range(_PAIRS_TRIED if arcs else 0):
        (u, v), (_, other) = rng.choice(arcs), rng.choice(arcs)
        pair = (v, u) if graph.is_directed() and rng.random() < 0.5 else (u, other)
        if pair[0] != pair[1] and not graph.has_edge(*pair):
            return pair
    sources = [node for node, around in graph.adjacency() if len(around) < len(graph) - 1]
    if not sources:
        return None
    source = rng.choice(sources)
    return source, rng.choice(sorted(nx.non_neighbors(graph, source)))


class Neighbors(SolvedTask):
    """To which nodes does an edge lead from the node? No rule is cheaper than looking them up."""

    takes_multigraph = True
    answer_type = "node_set"
    hops_needed = 1
    needs = frozenset({"direction"})
    query_size = 1
    wording = (
        "List all neighbors of the target node, in any order. If the edges are directed, list "
        "only the nodes to which an edge leads from the target node. If there are none, answer "
        "none."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return tree_with_chords(size, 2 * size, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question:
        """Ask about a node whose answer is not empty, if there is one."""
        nodes = [node for node in graph if self.solve(graph, [node])]
        return self.question(graph, [rng.choice(nodes or list(graph))])

    def solve(self, graph: nx.Graph, query: list[int]) -> list[int]:
        return list(graph.neighbors(*query))


class Predecessors(Neighbors):
    """From which nodes does an edge lead to the node?"""

    wording = (
        "List all predecessors of the target node, in any order: the nodes from which an edge "
        "leads to it. An undirected edge leads both ways. If there are none, answer none."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return strong_digraph(size, 5 * size // 2, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> list[int]:
        return list(graph.predecessors(*query) if graph.is_directed() else graph.neighbors(*query))

    def shortcut_answer(self, instance: Instance) -> set[int]:
        """All nodes that share an edge with the target, whatever its direction."""
        return set(nx.all_neighbors(instance.as_networkx(), *instance.query))


class CommonNeighbors(SolvedTask):
    """Which nodes are neighbors of both nodes?"""

    answer_type = "node_set"
    hops_needed = 1
    ignores_direction = True
    query_size = 2
    wording = (
        "List all common neighbors of the two target nodes, in any order: the nodes that share an "
        "edge with each of them. Ignore any direction of the edges. If there are none, answer none."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return regular_graph(size, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        """Ask about two neighbors of one node, if any node has two."""
        if len(graph) < 2:
            return _NO_PAIR
        centres = [around for _, around in graph.adjacency() if len(around) > 1]
        return self.question(graph, rng.sample(list(rng.choice(centres or [graph])), 2))

    def solve(self, graph: nx.Graph, query: list[int]) -> set[int]:
        return nx.common_neighbors(graph, *query)

    def shortcut_answer(self, instance: Instance) -> set[int]:
        """All neighbors of the target that has fewer."""
        graph = as_undirected(instance.as_networkx())
        return set(graph[min(instance.query, key=graph.degree)]) - set(instance.query)
