"""The ReGraph paper's six questions. The counts apply to any graph, the traversals to trees."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Set
from random import Random
from typing import TYPE_CHECKING

import networkx as nx

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError
from graphllm.data.source import Sample
from graphllm.tasks.base import Question, Task
from graphllm.tasks.shapes import rooted_tree, sparse_graph

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class NodeCount(Task):
    """How many nodes does the graph have?"""

    answer_type = "number"

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        return Question([], sample.graph.num_nodes)

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return sparse_graph(size, rng)


class EdgeCount(Task):
    """How many edges does the graph have?"""

    answer_type = "number"

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        graph = sample.as_networkx()
        return Question([], _count_edges(graph, graph.edges))

    def needs_for(self, instance: "Instance") -> Set[Aspect]:
        return {"direction"} if _has_opposite_arcs(instance) else set()

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return sparse_graph(size, rng)


class NodeDegree(Task):
    """How many edges does the node have, in and out together?"""

    answer_type = "number"
    hops_needed = 1
    query_size = 1

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        return self.pose_about(sample, [rng.randrange(sample.graph.num_nodes)])

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        graph = sample.as_networkx()
        if not graph.is_directed():
            return Question(query, graph.degree(query[0]))
        return Question(
            query, _count_edges(graph, [*graph.out_edges(query), *graph.in_edges(query)])
        )

    def needs_for(self, instance: "Instance") -> Set[Aspect]:
        return {"direction"} if _has_opposite_arcs(instance, instance.query) else set()

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return sparse_graph(size, rng)


def _count_edges(graph: nx.Graph, edges: Iterable[tuple[int, int]]) -> int:
    """How many edges these are. In a multigraph, each of an arc's relations is one."""
    if not graph.graph.get("multigraph"):
        return sum(1 for _ in edges)
    return sum(len(graph.edges[edge].get("edge_type_name", ())) or 1 for edge in edges)


def _has_opposite_arcs(instance: "Instance", nodes: Iterable[int] | None = None) -> bool:
    """A text without direction shows two arcs that run both ways as one."""
    if not instance.graph.directed:
        return False
    graph = instance.as_networkx()
    return any(u != v and graph.has_edge(v, u) for u, v in graph.edges(nodes))


class Traversal(Task):
    """In which order does a walk from the root visit the nodes? Children go in written order."""

    answer_type = "nodes"
    hops_needed = math.inf
    takes_multigraph = False
    needs = frozenset({"direction", "order"})

    @abstractmethod
    def walk(self, tree: nx.DiGraph, root: int) -> Iterable[int]:
        """The nodes in the order of the visit."""

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        tree = sample.as_networkx()
        if not (tree.is_directed() and nx.is_arborescence(tree)):
            raise UserError(
                "A traversal needs a rooted tree, and this data has other graphs; use data=trees, "
                "or another task."
            )
        [root] = (node for node, parents in tree.in_degree if parents == 0)
        return Question([], list(self.walk(tree, root)))

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return rooted_tree(size, rng)


class Preorder(Traversal):
    """A node, then its children's subtrees."""

    def walk(self, tree: nx.DiGraph, root: int) -> Iterable[int]:
        return nx.dfs_preorder_nodes(tree, root)


class Postorder(Traversal):
    """The children's subtrees, then the node."""

    def walk(self, tree: nx.DiGraph, root: int) -> Iterable[int]:
        return nx.dfs_postorder_nodes(tree, root)


class LevelOrder(Traversal):
    """One depth after another."""

    def walk(self, tree: nx.DiGraph, root: int) -> Iterable[int]:
        return [root, *(child for _, child in nx.bfs_edges(tree, root))]
