"""Grading a folder's records again, with today's parser and verifiers.

A folder may come from someone else, so only tasks of this package are rebuilt from its config.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from hydra.utils import get_object

from graphllm.encoders.formats.base import Format
from graphllm.encoders.parts.layouts import LAYOUTS
from graphllm.encoders.parts.namings import NAMINGS
from graphllm.encoders.plain import graph_text
from graphllm.encoders.wording import Wording
from graphllm.errors import UserError, first_line
from graphllm.llm.base import Reply
from graphllm.presets import build
from graphllm.runs.clarifying import graded_with_clarification
from graphllm.runs.finding import Warn
from graphllm.runs.records import Record, grade_fields, outcome_of
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import Grade, grade_answer, grade_reply
from graphllm.tasks.instance import Instance

_OWN_TASKS = "graphllm.tasks."


def regrade(
    records: Iterable[Record],
    instances: Mapping[str, Instance],
    config: Mapping[str, Any],
    warn: Warn,
) -> list[Record]:
    """Each record with a new grade, or with its stored one where that cannot be worked out."""
    names = dict.fromkeys(instance.task for instance in instances.values())
    stored = config.get("task") or {}
    tasks = {name: _rebuild(name, stored.get(name) or {}, warn) for name in names}
    wording = Wording(config.get("prompt") or {})
    arms = config.get("arm_definitions") or {}
    regraded = []
    for record in records:
        instance = instances[record.instance]
        if record.scored and (task := tasks[instance.task]):
            encoder = arms.get(record.arm, {}).get("encoder")
            if encoder and record.decoding == "generate":
                record = _read_again(record, task, instance, encoder, wording)
            elif record.prediction is not None and not kind_of(task).rewrites_graph:
                grade = grade_answer(task, instance, record.prediction)
                outcome = "correct" if grade.correct else "wrong"
                record = replace(record, **grade_fields(grade), outcome=outcome)
        if record.scored and record.value is None:
            record = replace(record, value=float(record.correct))
        regraded.append(record)
    return regraded


def _rebuild(name: str, settings: Mapping[str, Any], warn: Warn) -> Task | None:
    target = str(settings.get("_target_"))
    if not target.startswith(_OWN_TASKS):
        return None
    try:
        found = get_object(target)
        if isinstance(found, type) and issubclass(found, Task):
            return build(f"task.{name}", settings)
    except (ImportError, UserError) as error:
        warn(f"{name} keeps its stored outcomes: {first_line(error)}")
    return None


def _read_again(
    record: Record, task: Task, instance: Instance, encoder: Mapping[str, Any], wording: Wording
) -> Record:
    kind, format = kind_of(task), _format_of(encoder) if record.rewrite else None
    names = names_in_prompt(instance, encoder, wording) if kind.names_nodes else None
    if (kind.names_nodes and names is None) or (kind.rewrites_graph and format is None):
        return record
    source = graph_text(instance.graph, format) if format else None

    def grade(reply: Reply) -> Grade:
        cut = reply.finish_reason == "length"
        return grade_reply(
            reply.text or "", task, instance, names=names, graph_text=source, cut=cut
        )

    reply = record.as_reply()
    first = grade(reply)
    rewrite = first.rewrite.to_dict() if first.rewrite else record.rewrite
    outcome = outcome_of(reply, first)
    regraded = replace(record, **grade_fields(first), outcome=outcome, rewrite=rewrite)
    return graded_with_clarification(regraded, grade)


def _format_of(encoder: Mapping[str, Any]) -> Format | None:
    layout = LAYOUTS.get(str(encoder.get("layout")))
    return encoder.get("format") or getattr(layout, "format", None)


def names_in_prompt(
    instance: Instance, encoder: Mapping[str, Any], wording: Wording
) -> list[str] | None:
    """What the arm called the nodes, or None if only code from outside the package knows."""
    naming = NAMINGS.get(str(encoder.get("nodes", "own" if "format" in encoder else None)))
    if naming is None or not str(encoder.get("_target_")).startswith("graphllm.encoders."):
        return None
    if encoder.get("nodes") == "people" and encoder.get("prompt") != "${prompt}":
        return None  # its people are not those of the run's wording
    return naming.names_in_prompt(instance.graph, wording)
