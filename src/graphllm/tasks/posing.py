"""Putting a task's questions to drawn graphs, which gives instances."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.edge_table import graph_digest
from graphllm.data.graphs import (
    check_weights,
    indices_of,
    is_multigraph,
    per_graph,
    without_weights,
    written_edges,
    written_weights,
)
from graphllm.data.multigraphs import simplified
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.data.type_names import types_as_row
from graphllm.hashing import digest, seeded
from graphllm.tasks.base import Question, Task, kind_of
from graphllm.tasks.hidden_names import NameHider
from graphllm.tasks.instance import Instance
from graphllm.tasks.node_class import NodeClass
from graphllm.tasks.question_checks import checked_question

_ID_LENGTH = 16
_unweighted = per_graph(without_weights)


def first_turn(task: str, source: Source, split: Split, family: str | None, size: int) -> int:
    """Families and sizes start on different turns, so odd counts do not all favour one answer."""
    return int(digest(task, source.name, source.seed, split, family, size), 16) % 2


class InstanceBuilder:
    """Poses the tasks of a run, each by its name.

    Attributes:
        rejected_answers: by task and by the place of a given line, why its answer is wrong.
    """

    def __init__(self, source: Source, tasks: Mapping[str, Task]) -> None:
        self.source = source
        self.tasks = tasks
        self.rejected_answers: dict[str, dict[str, str]] = {}
        self._hider = NameHider(source.seed)

    def pose(self, task: str, draws: Iterable[Sample | Skip]) -> Iterator[Instance | Skip]:
        posed: Counter[tuple[str | None, int]] = Counter()
        seen: set[str] = set()
        for sample in draws:
            if isinstance(sample, Skip):
                yield sample
                continue
            sample = self._as_task_sees(task, sample)
            cell = (sample.family, sample.size)
            stream = (task, self.source.name, self.source.seed, sample.split, *cell)
            turn = posed[cell] + first_turn(task, self.source, sample.split, *cell)
            rng = seeded(*stream, sample.index, *filter(None, [sample.repeat]))
            question = self.tasks[task].pose(sample, rng, turn)
            if isinstance(question, Skip):
                yield question
                continue
            posed[cell] += 1
            for one in question if isinstance(question, list) else [question]:
                instance = self._instance(task, sample, one)
                is_repeated = sample.repeat and instance.id in seen
                yield Skip("the same question again") if is_repeated else instance
                seen.add(instance.id)

    def _as_task_sees(self, task: str, sample: Sample) -> Sample:
        task_object = self.tasks[task]
        if is_multigraph(sample.graph) and not task_object.takes_multigraph:
            sample = replace(sample, graph=simplified(sample.graph))
        sample = self._with_needed_weights(task, sample)
        is_whole = getattr(self.source, "whole", False) and sample.source_nodes is not None
        if is_whole and isinstance(task_object, NodeClass) and not task_object.show_names:
            return self._hider.shuffled(sample)
        return sample

    def _with_needed_weights(self, task: str, sample: Sample) -> Sample:
        """The sample with checked weights if the task needs them, and otherwise with none."""
        graph = sample.graph
        if "weights" in self.tasks[task].needs:
            if "edge_weight" in graph or not self.tasks[task].weights_are_optional:
                check_weights(graph)
        elif "edge_weight" in graph:
            # Samples that share a graph still do: held-out questions are told apart by that.
            return replace(sample, graph=_unweighted(graph))
        return sample

    def pose_about(
        self, task: str, samples: Sequence[Sample], query: Sequence[str]
    ) -> Instance | Skip:
        """The question about the named nodes of the first graph."""
        size = self.tasks[task].query_size
        if len(set(query)) != size or len(query) != size:
            raise UserError(f"{task} asks about {size} different nodes; mend the query.")
        if not samples:
            return Skip("no graph")
        sample = self._as_task_sees(task, samples[0])
        nodes = indices_of(sample.graph, query)
        return self._instance(task, sample, self.tasks[task].pose_about(sample, nodes))

    def _instance(self, task: str, sample: Sample, question: Question) -> Instance:
        task_object = self.tasks[task]
        question = checked_question(task_object, question, sample.graph.num_nodes)
        graph_id = self._graph_id(task_object, sample)
        extras = [question.target, question.params]
        # The gold stays out of the id, which methods can see.
        classes = None if sample.is_shared else question.visible_classes
        asked = (task, question.query, classes, *filter(None, extras))
        gold = kind_of(task_object).to_json(question.gold)
        fields: dict[str, Any] = vars(question) | {"gold": gold, "params": question.params or None}
        return Instance(
            id=digest(graph_id, *asked)[:_ID_LENGTH],
            task=task,
            dataset=self.source.name,
            graph_id=graph_id,
            graph=self._hider.graph_for(task_object, sample, question),
            size=sample.size,
            split=sample.split,
            family=sample.family,
            root=sample.root,
            source_nodes=sample.source_nodes,
            shares_graph=sample.is_shared or None,
            posed_by=task_object,
            **fields,
        )

    def _graph_id(self, task: Task, sample: Sample) -> str:
        if sample.is_shared:
            return graph_digest(sample.graph)
        draw = (self.source.name, sample.split, sample.family, sample.size, sample.index)
        edges = written_edges(sample.graph)
        # A pair's index names it, and a file's numbering may depend on the edge that is asked for.
        content = [sample.graph.num_nodes, edges, None if sample.pair else sample.source_nodes]
        if "weights" in task.needs and (weights := written_weights(sample.graph)) is not None:
            content.append(weights)
        if types := types_as_row(sample.graph, edges):
            content.append(types)
        return digest(draw, content)[:_ID_LENGTH]
