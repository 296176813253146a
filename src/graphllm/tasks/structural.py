"""Questions that the edges alone decide. networkx computes every gold answer."""

import math
from abc import abstractmethod
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING, ClassVar

import networkx as nx
from pydantic import PositiveInt

from graphllm.data.source import Sample, Skip
from graphllm.tasks.answer import INFINITY, Answer
from graphllm.tasks.base import Question, Task
from graphllm.tasks.shapes import dumbbell, long_graph, sparse_graph, two_clusters, two_trees

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class StructuralTask(Task):
    """A task on the simple graph, as networkx holds it.

    `baseline=shortcut` applies to it if it has a method `shortcut_answer(instance)`.
    """

    hops_needed = math.inf
    takes_multigraph = False
    # Whether `ask` gets a directed graph as an undirected one.
    ignores_direction: ClassVar[bool] = False
    # For an NP-hard task, the most nodes for which it computes a gold. Larger graphs are refused.
    largest_size: ClassVar[int | None] = None

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question | Skip:
        return self.ask(self._graph_of(sample), rng, wanted=turn % 2 == 0)

    @abstractmethod
    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        """Draw a question. A balanced yes/no task gives one whose answer is `wanted`."""

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """A graph for `data=algorithms`, on which `ask` can give the answer `wanted`."""
        return sparse_graph(size, rng)

    def _graph_of(self, sample: Sample) -> nx.Graph:
        return sample.as_networkx(undirected=self.ignores_direction)


def _on_cycles(graph: nx.Graph) -> set[int]:
    return {node for block in nx.biconnected_components(graph) if len(block) > 2 for node in block}


def _around(instance: "Instance", node: int) -> set[int]:
    return set(nx.all_neighbors(instance.as_networkx(), node))


def _near_distance(instance: "Instance") -> int | None:
    """The distance between the queried nodes, if it is 1 or 2."""
    source, target = instance.query
    if target in _around(instance, source):
        return 1
    return 2 if _around(instance, source) & _around(instance, target) else None


_NO_PATH = ("no path", "unreachable", "not reachable", "disconnected")
_A_PATH = ("a path", "path exists", "reachable", "connected")
_ON_A_CYCLE = (
    "a cycle",
    *(f"{verb} a cycle" for verb in ("on", "in", "part of", "lie on", "lies on")),
)
_UNBALANCED = Skip("no question with the answer that balanced=true needs next")


class Cycle(StructuralTask):
    """Does the node lie on a cycle?"""

    answer_type = "boolean"
    answer_phrases: ClassVar[dict[str, Answer]] = dict.fromkeys(_ON_A_CYCLE, True)
    ignores_direction = True
    query_size = 1
    balanced: bool = False

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        return Question(query, query[0] in _on_cycles(self._graph_of(sample)))

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        on_cycle = _on_cycles(graph)
        nodes = [node for node in graph if not self.balanced or (node in on_cycle) == wanted]
        if not nodes:
            return _UNBALANCED
        node = rng.choice(nodes)
        return Question([node], node in on_cycle)

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return dumbbell(size, rng)

    def shortcut_answer(self, instance: "Instance") -> Answer:
        """Yes if the node has two neighbours or more."""
        return len(_around(instance, instance.query[0])) >= 2


class PairTask(StructuralTask):
    """A question about two nodes: a random one that has partners, and a random partner.

    Attributes:
        min_distance: how far apart the two are at least. No path counts as infinitely far.
        connected: take only pairs that a path joins.
    """

    query_size = 2
    min_distance: PositiveInt = 3
    connected: bool = False

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        graph, (source, target) = self._graph_of(sample), query
        distance = nx.single_source_shortest_path_length(graph, source).get(target)
        gold = self.solve(graph, source, target, distance)
        return Question(query, gold, distance=distance or INFINITY)

    @abstractmethod
    def solve(self, graph: nx.Graph, source: int, target: int, distance: int | None) -> Answer:
        """The gold answer. `distance` is None where there is no path."""

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        kind = "connected pair" if self.connected else "pair"
        question = self._draw(graph, rng, joined=True if self.connected else None)
        return question or Skip(f"no {kind} at min_distance={self.min_distance} or more")

    def _draw(self, graph: nx.Graph, rng: Random, joined: bool | None) -> Question | None:
        for source in rng.sample(list(graph), len(graph)):
            distances = nx.single_source_shortest_path_length(graph, source)
            targets = [
                node
                for node in graph
                if distances.get(node, self.min_distance) >= self.min_distance
                and joined in (None, node in distances)
            ]
            if targets:
                target = rng.choice(targets)
                distance = distances.get(target)
                gold = self.solve(graph, source, target, distance)
                return Question([source, target], gold, distance=distance or INFINITY)
        return None


class Reachability(PairTask):
    """Does a path join the two nodes?"""

    takes_multigraph = True
    answer_type = "boolean"
    ignores_direction = True
    answer_phrases: ClassVar[dict[str, Answer]] = dict.fromkeys(_A_PATH, True) | dict.fromkeys(
        _NO_PATH, False
    )
    balanced: bool = False

    def solve(self, graph: nx.Graph, source: int, target: int, distance: int | None) -> bool:
        return distance is not None

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        if self.balanced:
            return self._draw(graph, rng, joined=wanted) or _UNBALANCED
        return super().ask(graph, rng, wanted)

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return two_trees(size, rng)

    def shortcut_answer(self, instance: "Instance") -> Answer:
        """Yes if the two are adjacent, or have a common neighbour."""
        return _near_distance(instance) is not None


class ShortestPath(PairTask):
    """How many edges does a shortest path have?"""

    takes_multigraph = True
    answer_type = "number"
    ignores_direction = True
    answer_phrases: ClassVar[dict[str, Answer]] = dict.fromkeys(_NO_PATH, INFINITY)

    def solve(self, graph: nx.Graph, source: int, target: int, distance: int | None) -> Answer:
        return INFINITY if distance is None else distance

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return long_graph(size, rng)

    def shortcut_answer(self, instance: "Instance") -> Answer:
        """1 if the two are adjacent, 2 if they have a common neighbour, and else 3."""
        return _near_distance(instance) or 3


class MaxFlow(PairTask):
    """What is the maximum flow, where every edge has capacity 1?"""

    answer_type = "number"
    ignores_direction = True

    def solve(self, graph: nx.Graph, source: int, target: int, distance: int | None) -> int:
        nx.set_edge_attributes(graph, 1, "capacity")
        return nx.maximum_flow_value(graph, source, target)

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return two_clusters(size, rng)

    def shortcut_answer(self, instance: "Instance") -> Answer:
        """The smaller of the two nodes' degrees."""
        return min(len(_around(instance, node)) for node in instance.query)


class TriangleCount(StructuralTask):
    """How many triangles does the whole graph have?"""

    answer_type = "number"
    ignores_direction = True
    answer_phrases: ClassVar[dict[str, Answer]] = {"no triangles": 0}

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question:
        return Question([], sum(nx.triangles(graph).values()) // 3)

    def shortcut_answer(self, instance: "Instance") -> Answer:
        """The count expected of a random graph with as many nodes and edges."""
        graph = instance.as_networkx().to_undirected(as_view=True)
        return round(math.comb(len(graph), 3) * nx.density(graph) ** 3)


class TriangleMember(StructuralTask):
    """Do the three nodes form a triangle?

    A triple is a node and two of its neighbours, so a "no" lacks just one edge.
    """

    answer_type = "boolean"
    hops_needed = 1
    ignores_direction = True
    answer_phrases: ClassVar[dict[str, Answer]] = {"a triangle": True, "form a triangle": True}
    query_size = 3
    balanced: bool = True

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        return Question(query, self._graph_of(sample).subgraph(query).number_of_edges() == 3)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        for centre in rng.sample(list(graph), len(graph)):
            pairs = [
                pair
                for pair in combinations(graph[centre], 2)
                if not self.balanced or graph.has_edge(*pair) == wanted
            ]
            if pairs:
                pair = rng.choice(pairs)
                return Question(rng.sample([centre, *pair], 3), graph.has_edge(*pair))
        return _UNBALANCED if self.balanced else Skip("no node with two neighbours")
