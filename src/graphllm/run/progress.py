"""How far each arm of a run has come."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from graphllm.config.arms import NO_ARM_APPLIES
from graphllm.core.errors import UserError
from graphllm.methods.base import Asker, Baseline
from graphllm.run.job import Job
from graphllm.run.plan import Plan, Query, baseline_records
from graphllm.store.records import Key, Record

log = logging.getLogger(__name__)


@dataclass
class ArmProgress:
    """The records that an arm has so far, and what it has yet to ask."""

    method: Asker | Baseline
    pending: list[tuple[Plan, list[Query]]] = field(default_factory=list)
    _latest: dict[Key, Record] = field(default_factory=dict)

    @property
    def records(self) -> list[Record]:
        return list(self._latest.values())

    def add(self, *records: Record) -> None:
        """A record with a clarification replaces the one of its first reply."""
        self._latest.update((record.key, record) for record in records)

    def sort(self, place: Callable[[Record], tuple[int, ...]]) -> None:
        self._latest = {record.key: record for record in sorted(self.records, key=place)}

    def update_pending(self) -> None:
        """Drop what has been answered, and add the second requests of `clarify=true`."""
        left = ((plan, plan.unanswered(queries, self._latest)) for plan, queries in self.pending)
        self.pending = [(plan, queries) for plan, queries in left if queries]

    @property
    def asks_model(self) -> bool:
        return bool(self.pending) or any(record.decoding for record in self.records)

    @property
    def num_pending(self) -> int:
        return sum(len(queries) for _, queries in self.pending)


def plan_arms(job: Job) -> dict[str, ArmProgress]:
    """The job's own arms. Every mistake that shows without asking the model is found here."""
    methods = {name: job.checked_method(name, arm) for name, arm in job.arms.items()}
    # Prompts are planned first, so that a mistake in one costs no baseline's training.
    in_order = sorted(methods, key=lambda name: isinstance(methods[name], Baseline))
    planned = {name: plan_arm(job, name, methods[name]) for name in in_order}
    if not any(arm.records or arm.pending for arm in planned.values()):
        raise UserError(NO_ARM_APPLIES)
    return {name: planned[name] for name in methods}


def plan_arm(job: Job, name: str, method: Asker | Baseline) -> ArmProgress:
    """A baseline answers at once. An arm that asks the model gets the replies that are stored."""
    arm = ArmProgress(method)
    if others := [key for key, task in job.workload.tasks.items() if not method.applies_to(task)]:
        log.info(f"{name} does not apply to {', '.join(others)}.")
    if isinstance(method, Baseline):
        for task in job.tasks_for(method):
            arm.add(*baseline_records(name, method, task, job.workload))
        return arm
    for plan in job.plans(name, method):
        known, pending = plan.split_known_and_pending(job.known_reply, plan.queries)
        arm.add(*known)
        if pending:
            arm.pending.append((plan, pending))
    return arm
