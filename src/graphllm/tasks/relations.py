"""Questions about a graph whose edges have relations: chains of them, and counts."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Annotated, Any

import networkx as nx
from pydantic import Field, PositiveInt

from graphllm.core.errors import UserError
from graphllm.data.source import Sample, Skip
from graphllm.tasks.answer import Grade
from graphllm.tasks.base import Question, Task, kind_of

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_RELATIONS = ("advises", "knows", "likes", "pays")
_TRIES = 100

ChainLength = Annotated[int, Field(ge=1, le=3)]


def follow(graph: nx.DiGraph, start: int, relations: Sequence[str]) -> set[int]:
    """The nodes reached from `start` along one edge of each relation in turn."""
    nodes = {start}
    for relation in relations:
        nodes = {v for u in nodes for v, own in graph[u].items() if relation in _names(own)}
    return nodes


def _names(attributes: Mapping[str, Any]) -> Sequence[str]:
    return attributes.get("edge_type_name", ())


def _walk(graph: nx.DiGraph, node: int, steps: int, rng: Random) -> tuple[int, list[str]] | None:
    """The end and the relations of a random walk, unless it gets stuck."""
    relations = []
    for _ in range(steps):
        if not (edges := [(v, name) for v, own in graph[node].items() for name in _names(own)]):
            return None
        node, relation = rng.choice(edges)
        relations.append(relation)
    return node, relations


class RelationTask(Task):
    """A subclass draws a question in `ask`, and answers it in `solve`."""

    needs = frozenset({"direction"})

    @abstractmethod
    def ask(self, graph: nx.DiGraph, node: int, rng: Random, turn: int) -> Question | None:
        """A question that starts from this random node, if it has one."""

    @abstractmethod
    def solve(self, graph: nx.DiGraph, query: list[int], params: Mapping[str, Any]) -> Any: ...

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question | Skip:
        if not (sample.graph.directed and "edge_type_name" in sample.graph):
            raise UserError(
                f"{type(self).__name__} needs directed edges with relations; use data=algorithms, "
                "or data=graph with a file of triples."
            )
        graph = sample.as_networkx()
        drawn = (self.ask(graph, rng.randrange(len(graph)), rng, turn) for _ in range(_TRIES))
        return next(filter(None, drawn), Skip("no such chain of relations"))

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        """Three edges leave each node on average. Some are parallel, and some are self-loops."""
        graph = nx.empty_graph(size, nx.MultiDiGraph)
        for _ in range(3 * size):
            graph.add_edge(
                rng.randrange(size), rng.randrange(size), relation=rng.choice(_RELATIONS)
            )
        return graph

    def _question(self, graph: nx.DiGraph, query: list[int], hops: int, **params: Any) -> Question:
        return Question(query, self.solve(graph, query, params), distance=hops, params=params)


class _ChainTask(RelationTask):
    """`most_answers` bounds the nodes of a gold."""

    answer_type = "node_set"
    most_answers: PositiveInt = 10

    def score(self, instance: Instance, answer: Any) -> Grade:
        reached: Any = instance.gold  # all that a row written without its chain has
        if instance.params:
            reached = self.solve(instance.as_networkx(), instance.query, instance.params)
        return kind_of(self).compare(answer, sorted(reached), instance.graph.node_names)

    def _unless_long(self, question: Question) -> Question | None:
        return question if len(question.gold) <= self.most_answers else None


class RelationChain(_ChainTask):
    """Where does a chain of relations lead? Its lengths take turns among `lengths`."""

    hops_needed = 3
    wording = (
        "Start at the target node, and follow an edge of each of the «RELATIONS» in turn, in the "
        "edge's direction. List all nodes at which such a walk can end, in any order."
    )
    lengths: tuple[ChainLength, ...] = Field((1, 2, 3), min_length=1)

    def ask(self, graph: nx.DiGraph, node: int, rng: Random, turn: int) -> Question | None:
        length = self.lengths[turn % len(self.lengths)]
        walk = _walk(graph, node, length, rng)
        return walk and self._unless_long(self._question(graph, [node], length, relations=walk[1]))

    def solve(self, graph: nx.DiGraph, query: list[int], params: Mapping[str, Any]) -> set[int]:
        return follow(graph, query[0], params["relations"])

    def shortcut_answer(self, instance: Instance) -> set[int]:
        """Where the last relation alone leads from the target."""
        last = (instance.params or {})["relations"][-1:]
        return follow(instance.as_networkx(), instance.query[0], last)


class RelationIntersection(_ChainTask):
    """Which nodes do two chains both reach? Their lengths are drawn from `lengths`."""

    hops_needed = 3
    wording = (
        "Follow an edge of each of the «FIRST_RELATIONS» in turn from the first target node, and "
        "of each of the «SECOND_RELATIONS» from the second, always in the edge's direction. List "
        "all nodes at which both walks can end, in any order."
    )
    lengths: tuple[ChainLength, ...] = Field((1, 2), min_length=1)

    def ask(self, graph: nx.DiGraph, node: int, rng: Random, turn: int) -> Question | None:
        backwards = graph.reverse(copy=False)
        first, second = (_walk(backwards, node, rng.choice(self.lengths), rng) for _ in range(2))
        if not (first and second) or first[0] == second[0]:
            return None
        chains = {"first_relations": first[1][::-1], "second_relations": second[1][::-1]}
        hops = max(map(len, chains.values()))
        return self._unless_long(self._question(graph, [first[0], second[0]], hops, **chains))

    def solve(self, graph: nx.DiGraph, query: list[int], params: Mapping[str, Any]) -> set[int]:
        first = follow(graph, query[0], params["first_relations"])
        return first & follow(graph, query[1], params["second_relations"])

    def shortcut_answer(self, instance: Instance) -> set[int]:
        """All that the first chain reaches."""
        chain = (instance.params or {})["first_relations"]
        return follow(instance.as_networkx(), instance.query[0], chain)


class RelationCount(RelationTask):
    """How many edges of one relation leave the node?"""

    answer_type = "number"
    hops_needed = 1
    wording = "Count the edges that start at the target node and have the given «RELATION»."

    def ask(self, graph: nx.DiGraph, node: int, rng: Random, turn: int) -> Question | None:
        walk = _walk(graph, node, 1, rng)
        return walk and self._question(graph, [node], 1, relation=walk[1][0])

    def solve(self, graph: nx.DiGraph, query: list[int], params: Mapping[str, Any]) -> int:
        return len(follow(graph, query[0], [params["relation"]]))

    def shortcut_answer(self, instance: Instance) -> int:
        """The number of nodes that any edge leads to from the target."""
        return instance.as_networkx().out_degree(instance.query[0])
