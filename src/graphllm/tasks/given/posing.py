"""Turning given lines into instances. A named task's gold is always computed here."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.edge_table import graph_digest, node_index
from graphllm.data.source import Sample, Skip
from graphllm.hashing import digest, seeded
from graphllm.tasks.base import Question, Task, kind_of
from graphllm.tasks.given.checking import fault_of_answer
from graphllm.tasks.given.free import free_params
from graphllm.tasks.given.lines import errors_at
from graphllm.tasks.given.source import LineSample
from graphllm.tasks.instance import VARIANT_MARK, Instance
from graphllm.tasks.line import Line
from graphllm.tasks.posing import InstanceBuilder
from graphllm.tasks.question_checks import checked_question

log = logging.getLogger(__name__)

_ID_LENGTH = 16
_MOST_FAULTS_SHOWN = 20


class LineInstanceBuilder(InstanceBuilder):
    def pose(self, task: str, draws: Iterable[Sample | Skip]) -> Iterator[Instance | Skip]:
        copies: Counter[str] = Counter()
        faults, with_names = [], []
        for sample in cast(Iterable[LineSample], draws):
            line = sample.line
            with errors_at(line.place):
                instances = list(self._instances(task, sample))
                if line.question is None and (fault := fault_of_answer(line, instances[0])):
                    faults.append(f"{line.place}: {fault}")
                    if line.split == self.source.split:
                        self.rejected_answers.setdefault(task, {})[line.place] = fault
            if line.keep_names and not line.is_shared:
                with_names.append(line.place)
            for one in instances:
                # A question that is given twice is asked twice, under two ids.
                copy = copies[one.id]
                copies[one.id] += 1
                yield replace(one, id=digest(one.id, "copy", copy)[:_ID_LENGTH]) if copy else one
        _report(task, faults, with_names)

    def _instances(self, task: str, sample: LineSample) -> Iterator[Instance]:
        line, task_object = sample.line, self.tasks[task]
        needs_weights = "weights" in task_object.needs and not task_object.weights_are_optional
        if needs_weights and line.edges and line.weights is None:
            raise UserError(f"{task} needs weights; write each edge as [u, v, weight].")
        seen = self._as_task_sees(task, sample)
        graph_id = graph_digest(seen.graph) if line.is_shared else _graph_id(line, seen.graph)
        for posed in _questions(task_object, seen, line):
            question = checked_question(task_object, posed, sample.size)
            asked = (question.query, question.visible_classes, question.target, question.params)
            gold = kind_of(task_object).to_json(question.gold)
            fields: dict[str, Any] = vars(question) | {"gold": gold}
            yield Instance(
                id=digest(graph_id, task, *asked)[:_ID_LENGTH],
                task=task,
                dataset=self.source.name,
                graph_id=graph_id,
                graph=self._hider.graph_for(task_object, seen, question),
                size=sample.size,
                split=sample.split,
                family=sample.family,
                also_right=[_gold(one, seen.graph) for one in line.also_right or ()] or None,
                own_id=line.own_id,
                metadata=line.metadata,
                shares_graph=line.is_shared,
                posed_by=task_object,
                line=line,
                **fields,
            )


def _questions(task: Task, sample: Sample, line: Line) -> list[Question]:
    query = list(line.query)
    if line.question is not None:
        return [_free_question(line, sample.graph)]
    if len(query) != task.query_size:
        raise UserError(
            f"{line.task} asks about {task.query_size} nodes, and query has {len(query)}; mend it."
        )
    if line.depth is not None:
        task = task.model_copy(update={"depth": line.depth})
    elif getattr(task, "depth", 0) is None:
        raise UserError(f'{line.task} needs a depth; add one, as in "depth": 2.')
    if line.classes is not None:
        if line.classes[query[0]] is not None:
            raise UserError("classes gives away the class of the query's node; remove it there.")
        known: dict[str, Any] = {"class_names": line.options, "visible_classes": list(line.classes)}
        sample = replace(sample, root=query[0], root_class=line.answer, **known)
    if type(task).pose_about is not Task.pose_about:
        return [task.pose_about(sample, query)]
    posed = task.pose(sample, seeded(line.content()), 0) or Skip("pose returned none")
    if isinstance(posed, Skip):
        raise UserError(f"The graph gives no {line.task} question ({posed.reason}); change it.")
    return posed if isinstance(posed, list) else [posed]


def _free_question(line: Line, graph: Data) -> Question:
    params = free_params(str(line.question), line.options)
    return Question(
        list(line.query), _gold(line.answer, graph), options=line.options, params=params
    )


def _gold(answer: Any, graph: Data) -> Any:
    return [node_index(graph)[name] for name in answer] if isinstance(answer, list) else answer


def _graph_id(line: Line, graph: Data) -> str:
    """The cluster, then the way this line writes the graph.

    Graphs with the same edges between the same names are one cluster, in whatever order their
    lines list them, and whatever nodes without an edge they add.
    """
    ends = ([line.nodes[u], line.nodes[v]] for u, v in line.edges)
    edges = [edge if line.directed else sorted(edge) for edge in ends]
    if line.relations:
        edges = [[*edge, name] for edge, name in zip(edges, line.relations, strict=True)]
    weights = line.weights if "edge_weight" in graph else None
    cluster = digest(sorted(zip(edges, weights, strict=True) if weights else edges), line.directed)
    written = digest(line.nodes, line.edges, *filter(None, [line.relations]))
    return f"{cluster[:_ID_LENGTH]}{VARIANT_MARK}{written[:_ID_LENGTH]}"


def _report(task: str, faults: list[str], with_names: list[str]) -> None:
    for fault in faults[:_MOST_FAULTS_SHOWN]:
        log.warning(fault)
    if faults:
        log.warning(f"{task}: the verifier rejects {len(faults):,} given answers; its golds count.")
    if with_names:
        log.warning(
            f"{task}: {len(with_names):,} questions may name nodes (first: {with_names[0]}), so "
            "all arms and variants keep their graphs' names. To free the names, refer to nodes as "
            '{query[0]}, give nodes as a list in answer, or add "keep_names": false.'
        )
