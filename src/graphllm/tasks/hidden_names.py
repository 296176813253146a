"""Keeping the names of nodes, such as oak_plot_7, from giving a class or a link away."""

from copy import copy
from dataclasses import replace
from typing import Any

from torch_geometric.data import Data

from graphllm.data.cutting import Cutter
from graphllm.data.graphs import undirected_edges
from graphllm.data.source import Sample
from graphllm.hashing import seeded
from graphllm.tasks.base import PredictionTask, Question, Task


class NameHider:
    """Samples that share a graph still do afterwards: held-out questions are told apart by that."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._hidden: dict[int, Data] = {}
        self._shuffled: dict[int, tuple[Data, list[int]]] = {}
        # Each holds the original too, so that its id stays taken.
        self._reordered: dict[tuple[int, int], tuple[list[Any], list[Any]]] = {}

    def graph_for(self, task: Task, sample: Sample, question: Question) -> Data:
        """The sample's graph, marked with `hides_names` where the question is a prediction."""
        graph = sample.graph
        if not _hides_names(task, sample, question) or _has_blank_names(sample):
            return graph
        if id(graph) not in self._hidden:
            self._hidden[id(graph)] = hidden = copy(graph)
            hidden.hides_names = True
        return self._hidden[id(graph)]

    def shuffled(self, sample: Sample) -> Sample:
        """A whole graph with its nodes in random order, as a file may be sorted by class."""
        graph = sample.graph
        if id(graph) not in self._shuffled:
            nodes = seeded("whole", self._seed).sample(range(graph.num_nodes), graph.num_nodes)
            place = {node: i for i, node in enumerate(nodes)}
            edges = [(place[u], place[v]) for u, v in undirected_edges(graph)]
            ascending = [(min(edge), max(edge)) for edge in edges]
            self._shuffled[id(graph)] = Cutter(graph).cut(nodes, ascending), nodes
        graph, nodes = self._shuffled[id(graph)]

        def reordered(values: list[Any] | None) -> list[Any] | None:
            if values and (key := (id(nodes), id(values))) not in self._reordered:
                self._reordered[key] = values, [values[node] for node in nodes]
            return values and self._reordered[key][1]

        return replace(
            sample,
            graph=graph,
            root=None if sample.root is None else nodes.index(sample.root),
            source_nodes=reordered(sample.source_nodes),
            visible_classes=reordered(sample.visible_classes),
        )


def _hides_names(task: Task, sample: Sample, question: Question) -> bool:
    if isinstance(task, PredictionTask):
        return not task.show_names
    classes = set(sample.class_names or ())
    offers_classes = bool(classes) and classes == set(question.options or ())
    return offers_classes or question.visible_classes is not None


def _has_blank_names(sample: Sample) -> bool:
    """Whether the names only count the nodes. Ids from a larger graph often follow its classes."""
    names = list(sample.graph.node_names)
    counted = [str(number) for number in range(len(names) + 1)]
    if sample.source_nodes is not None:
        return names == counted[:-1]
    return set(names) in (set(counted[:-1]), set(counted[1:]))
