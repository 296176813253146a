"""Judging replies and answers. Runs, reports, controls and rewards all go through here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_REPLY_CHARACTERS
from graphllm.encoders.formats.similarity import CopyRule, Rewrite, compare_rewrite
from graphllm.encoders.formats.text import graph_block
from graphllm.tasks.answer import UNKNOWN_NODE, Answer, Grade
from graphllm.tasks.base import Task, as_task, kind_of
from graphllm.tasks.kinds import EdgeSet
from graphllm.tasks.kinds.nodes import Nodes
from graphllm.tasks.parsing import read_answer, rewritten_graph
from graphllm.tasks.question_checks import plain_gold
from graphllm.tasks.replies.mentions import nodes_mentioned

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance


class Reading(NamedTuple):
    """What a reply says, before it is judged. `reason` tells why there is no answer, if known."""

    answer: Answer | Rewrite | None
    rewrite: Rewrite | None = None
    reason: str | None = None

    @property
    def prediction(self) -> Answer | None:
        return self.answer.format if isinstance(self.answer, Rewrite) else self.answer


def score(
    reply: str,
    instance: Instance | Mapping[str, Any],
    task: str | Task | None = None,
    *,
    names: Sequence[str] | None = None,
) -> Grade:
    """Grade a reply as a run would.

    Args:
        reply: the model's text.
        instance: an `Instance`, or a row of instances.jsonl.
        task: the task that judges. By default the one that posed the instance, or for a row the
            shipped task of its name.
        names: what the prompt called each node, if not by the graph's own names.
    """
    # Imported here so that reading a reply alone does not load torch.
    from graphllm.encoders.plain import graph_text
    from graphllm.tasks.instance import as_instance

    if not isinstance(reply, str):
        raise UserError(f"The reply is a {type(reply).__name__}; give the model's text.")
    instance = as_instance(instance)
    if names is not None and len(names) != instance.graph.num_nodes:
        raise UserError(f"names has {len(names)} entries; give one for each node of the graph.")
    judge = task_of(instance) if task is None else as_task(task)
    if instance.posed_by is None:
        instance = _checked_row(instance, judge)
    # Any format stands for the prompt's graph, and no task asks for a copy of this one.
    source = graph_text(instance.graph, "graphml") if kind_of(judge).rewrites_graph else None
    return grade_reply(reply, judge, instance, names=names, graph_text=source)


def grade_reply(
    reply: str,
    task: Task,
    instance: Instance,
    *,
    names: Sequence[str] | None = None,
    graph_text: str | None = None,
    cut: bool = False,
    copies: CopyRule = "format",
) -> Grade:
    """Read the answer in `reply`, as `read_reply` does, and have the task judge it."""
    reading = read_reply(
        reply, task, instance, names=names, graph_text=graph_text, cut=cut, copies=copies
    )
    return grade_reading(reading, task, instance)


def grade_reading(reading: Reading, task: Task, instance: Instance) -> Grade:
    grade = grade_answer(task, instance, reading.answer, reading.rewrite)
    return grade if reading.reason is None else replace(grade, reason=reading.reason)


def read_reply(
    reply: str,
    task: Task,
    instance: Instance,
    *,
    names: Sequence[str] | None = None,
    graph_text: str | None = None,
    cut: bool = False,
    copies: CopyRule = "format",
) -> Reading:
    """The answer in `reply`. The instance needs no gold.

    Args:
        names: what the prompt called each node, if not by the graph's own names.
        graph_text: the graph as the prompt had it, to compare a rewrite with.
        cut: whether the reply stopped at the token limit.
        copies: as for `reformulation_score`.
    """
    if len(reply) > MAX_REPLY_CHARACTERS:
        reason = f"the reply is longer than {MAX_REPLY_CHARACTERS:,} characters"
        return Reading(None, reason=reason)
    names = names or instance.shown_names
    words = (names or instance.graph.node_names) if kind_of(task).names_nodes else instance.options
    return Reading(*_read(reply, task, words, graph_text, cut, copies))


def grade_answer(
    task: Task, instance: Instance, answer: Any, rewrite: Rewrite | None = None
) -> Grade:
    """Have the task judge an answer that is already a value. None is no answer, and is wrong."""
    kind = kind_of(task)
    verdict: object = False
    if answer is not None:
        answer = kind.to_json(answer)
        screened = kind.screen(answer, instance.gold, instance.graph.node_names)
        # A copy, since the record keeps the answer, and a verifier may change it.
        verdict = screened or task.score(instance, copy(answer))
    if not isinstance(verdict, Grade):
        verdict = Grade(correct=_as_bool(verdict, task))
    feasible = verdict.feasible
    if feasible is None and task.grades_feasibility:
        feasible = verdict.correct
    prediction = answer.format if isinstance(answer, Rewrite) else answer
    return replace(verdict, prediction=prediction, rewrite=rewrite, feasible=feasible)


def _read(
    reply: str,
    task: Task,
    words: Sequence[str] | None,
    graph_text: str | None,
    cut: bool,
    copies: CopyRule,
) -> tuple[Answer | Rewrite | None, Rewrite | None]:
    """The reply's answer, and its rewrite of the graph. For some tasks the two are one."""
    if graph_text is not None and kind_of(task).rewrites_graph:
        rewrite = compare_rewrite(graph_text, rewritten_graph(reply, cut), copies)
        return (rewrite if rewrite.readable else None), rewrite
    kind, words = kind_of(task), words or ()
    if isinstance(kind, Nodes | EdgeSet) and (nodes := nodes_mentioned(reply, words)) is not None:
        answer = read_answer(reply, task, [words[node] for node in nodes], cut)
        answer = kind.renumber(answer, [*nodes, UNKNOWN_NODE])
    else:
        answer = read_answer(reply, task, words, cut)
    if graph_text is None or len(reply) > MAX_REPLY_CHARACTERS:
        return answer, None
    return answer, compare_rewrite(graph_text, graph_block(reply), copies)


def task_of(instance: Instance) -> Task:
    """The task that posed the instance, or for a stored one the shipped task of its name."""
    if isinstance(instance.posed_by, Task):
        return instance.posed_by
    try:
        task = as_task(instance.task)
    except UserError:
        task = None
    if (
        task is None
        or instance.task_class
        or instance.answer_type not in (None, kind_of(task).name)
    ):
        raise UserError(f"{instance.task} is not a shipped task; pass its object as task=.")
    return task


def _checked_row(instance: Instance, task: Task) -> Instance:
    """A row may be written by hand, with a set in any order or an edge either way round."""
    gold, fits = plain_gold(task, instance.gold, instance.options, len(instance.graph.node_names))
    if not fits:
        raise UserError(
            f"The row's gold does not fit {instance.task}; give {kind_of(task).gold_form}, or pass "
            "the task that posed it as task=."
        )
    if len(instance.query) < task.query_size:
        raise UserError(f"{instance.task} asks about {task.query_size} nodes; list them as query.")
    return instance if gold == instance.gold else replace(instance, gold=gold)


def _as_bool(verdict: Any, task: Task) -> bool:
    # NumPy's bool is no subclass of Python's.
    if type(verdict).__name__ not in ("bool", "bool_"):
        raise UserError(
            f"{type(task).__name__}.score returned {verdict!r}; return True, False or a Grade."
        )
    return bool(verdict)
