"""The order in which a breadth-first or a depth-first search visits the nodes."""

from __future__ import annotations

from collections import deque
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

import networkx as nx

from graphllm.data.source import Skip
from graphllm.tasks.algorithms.checks import (
    RIGHT,
    VerifiedTask,
    check_complete,
    check_distinct,
    check_end,
)
from graphllm.tasks.algorithms.hard_graphs import tree_with_chords
from graphllm.tasks.answer import Grade
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_SEARCH_RULES = (
    "If the edges are directed, follow their direction. List each node that the search reaches "
    "once, the target node first. The search may take a node's neighbors in any order."
)
_STARTS_TRIED = 3


class SearchOrder(VerifiedTask):
    """List the nodes as a search visits them. The verifier replays it with the answer's choices."""

    answer_type = "nodes"
    needs = frozenset({"direction"})
    query_size = 1
    # Whether the search goes on from the newest visited node that it can, or from the oldest.
    depth_first: ClassVar[bool]

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        """Start at a node that reaches most of the graph, if a few tries find one."""
        starts = [node for node, around in graph.adjacency() if around]
        if not starts:
            return Skip("no edge")
        order: list[int] = []
        for start in rng.sample(starts, min(len(starts), _STARTS_TRIED)):
            order = max(order, self.solve(graph, [start]), key=len)
            if 2 * len(order) > len(graph):
                break
        return Question(order[:1], order)

    def score(self, instance: Instance, answer: Any) -> Grade:
        reachable: Any = instance.gold
        return (
            check_end(instance, "starts", answer[0], instance.query[0])
            or check_distinct(instance, answer)
            or self._replay(instance, answer)
            or check_complete(instance, answer, reachable)
            or RIGHT
        )

    def _replay(self, instance: Instance, order: list[int]) -> Grade | None:
        graph, visited = instance.as_networkx(), {order[0]}
        # The queue or stack holds each node with the neighbors that it may have left to visit.
        waiting = deque([(order[0], list(graph.neighbors(order[0])))])
        end = -1 if self.depth_first else 0
        for node in order[1:]:
            while waiting and not _drop_visited(waiting[end][1], visited):
                del waiting[end]
            if not waiting or not graph.has_edge(waiting[end][0], node):
                name = instance.name
                if not any(graph.has_edge(earlier, node) for earlier in visited):
                    return Grade.no_such_edge(f"no edge leads to {name(node)} from an earlier node")
                current, left = waiting[end]
                return Grade.broken_rule(
                    f"{name(node)} comes while {name(current)} has the unvisited neighbor "
                    f"{name(left[-1])}"
                )
            visited.add(node)
            waiting.append((node, list(graph.neighbors(node))))
        return None


def _drop_visited(nodes: list[int], visited: set[int]) -> list[int]:
    """Shorten the list, in place, until it is empty or ends in an unvisited node."""
    while nodes and nodes[-1] in visited:
        nodes.pop()
    return nodes


class BfsOrder(SearchOrder):
    """List the nodes in an order in which a breadth-first search can visit them."""

    depth_first = False
    wording = (
        "List the nodes in the order in which a breadth-first search from the target node visits "
        "them: it takes nodes from a first-in, first-out queue, and adds all unvisited neighbors "
        f"of each to the queue. {_SEARCH_RULES}"
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return tree_with_chords(size, 5 * size // 4, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> list[int]:
        return [*query, *(child for _, child in nx.bfs_edges(graph, query[0]))]

    def shortcut_answer(self, instance: Instance) -> list[int]:
        """The nodes level by level, with no regard for the queue's order within a level."""
        levels = nx.bfs_layers(instance.as_networkx(), instance.query)
        return [node for level in levels for node in sorted(level)]


class DfsOrder(SearchOrder):
    """List the nodes in an order in which a depth-first search can first visit them."""

    depth_first = True
    wording = (
        "List the nodes in the order in which a depth-first search from the target node first "
        "visits them (preorder): it always goes on to an unvisited neighbor of the most recently "
        f"visited node that has one. {_SEARCH_RULES}"
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return tree_with_chords(size, size + size // 12, rng)

    def solve(self, graph: nx.Graph, query: list[int]) -> list[int]:
        return list(nx.dfs_preorder_nodes(graph, query[0]))

    def shortcut_answer(self, instance: Instance) -> list[int]:
        """A walk to unvisited neighbors that, when stuck, jumps to any unvisited node."""
        graph, order = instance.as_networkx(), list(instance.query)
        unvisited, in_turn = set(graph) - set(order), iter(graph)
        while unvisited:
            around = (node for node in graph[order[-1]] if node in unvisited)
            node = next(around, None)
            order.append(next(filter(unvisited.__contains__, in_turn)) if node is None else node)
            unvisited.remove(order[-1])
        return order
