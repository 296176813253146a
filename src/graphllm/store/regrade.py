"""Grading a folder's records again, with today's parser and verifiers.

A folder may come from someone else, so no code that its config names outside this package is run.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from graphllm.store.arm_spec import arms_in
from graphllm.store.find_runs import Warn
from graphllm.store.records import Record, grade_fields, outcome_of
from graphllm.store.stored_arms import StoredArm
from graphllm.store.stored_tasks import stored_task
from graphllm.tasks.base import Task, kind_of
from graphllm.tasks.grading import grade_answer
from graphllm.tasks.instance import Instance
from graphllm.tasks.stand_in import StandIn


def regrade(
    records: Iterable[Record],
    instances: Mapping[str, Instance],
    config: Mapping[str, Any],
    warn: Warn,
    gradings: Mapping[str, Any] | None = None,
) -> list[Record]:
    """Each record with a new grade, or with its stored one where that cannot be worked out.

    `gradings` has, by task, the entry `grading` of metrics.json.
    """
    settings, gradings = config.get("task") or {}, gradings or {}
    tasks = {
        name: stored_task(name, settings.get(name) or {}, gradings.get(name), warn)
        for name in dict.fromkeys(instance.task for instance in instances.values())
    }
    arms = {name: StoredArm(spec, config) for name, spec in arms_in(config).items()}
    regraded, outdated = [], Counter[str]()
    for record in records:
        instance = instances[record.instance]
        if record.scored and (task := tasks[instance.task]):
            new = _graded_again(record, arms.get(record.arm), task, instance)
            if not (isinstance(task, StandIn) and task.has_own_score) or new.prediction is None:
                record = new
            elif new.prediction != record.prediction:
                outdated[instance.task] += 1
        if record.scored and record.value is None:
            record = replace(record, value=float(record.correct))
        regraded.append(record)
    for name, count in outdated.items():
        warn(
            f"{count:,} grades of {name} are outdated, and only the task's own code can judge the "
            "answers as they are read now; rerun its command, which needs no new request."
        )
    return regraded


def _graded_again(record: Record, arm: StoredArm | None, task: Task, instance: Instance) -> Record:
    if arm and (grader := arm.grader(record, task)):
        reply = record.as_reply()
        first = grader(reply, task, instance)
        rewrite = first.rewrite.to_dict() if first.rewrite else record.rewrite
        outcome = outcome_of(reply, first)
        return replace(record, **grade_fields(first), outcome=outcome, rewrite=rewrite)
    if record.prediction is None or kind_of(task).rewrites_graph:
        return record
    judged = grade_answer(task, instance, record.prediction)
    return replace(record, **grade_fields(judged), outcome="correct" if judged.correct else "wrong")
