"""The base class of tasks whose gold comes from one function of the graph and the query."""

from abc import abstractmethod
from random import Random
from typing import Any

import networkx as nx

from graphllm.data.source import Sample, Skip
from graphllm.tasks.base import Question
from graphllm.tasks.structural import StructuralTask

UNBALANCED = Skip("no question with the answer that balanced=true needs next")


class SolvedTask(StructuralTask):
    """A subclass writes `solve`. If it asks about nodes, it also writes `ask` to choose them."""

    @abstractmethod
    def solve(self, graph: nx.Graph, query: list[int]) -> Any:
        """One right answer, or `NO_SOLUTION`."""

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        return self.question(graph, [])

    def pose_about(self, sample: Sample, query: list[int]) -> Question:
        return self.question(self._graph_of(sample), query)

    def question(self, graph: nx.Graph, query: list[int]) -> Question:
        return Question(query, self.solve(graph, query))


def as_undirected(graph: nx.Graph) -> nx.Graph:
    return graph.to_undirected() if graph.is_directed() else graph


def nodes_with_edges(graph: nx.Graph) -> list[int]:
    """The nodes from which an edge leads to another."""
    return [node for node, around in graph.adjacency() if len(around) > (node in around)]
