"""Reading a run folder, with no model and no data set."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.store.arm_spec import ArmSpec, arms_in
from graphllm.store.find_runs import Warn
from graphllm.store.folder import read_config
from graphllm.store.instance_files import read_instances
from graphllm.store.judged import Judging, place_in_training, with_sizes_apart
from graphllm.store.looks import Looks, read_looks
from graphllm.store.records import Record, read_records
from graphllm.store.regrade import regrade
from graphllm.store.training_log import read_summary
from graphllm.store.wording_mark import without_wording
from graphllm.tasks.base import Task
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import AnswerKind
from graphllm.tasks.stand_in import grading_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredRun:
    """A run's config.yaml, instances, graded records and stored metrics.json.

    `judging` is set where it was read beside other runs, and evaluates a model of a training run.
    """

    path: Path
    config: Mapping[str, Any]
    instances: dict[str, Instance]
    records: list[Record]
    answer_types: dict[str, AnswerKind]
    metrics: Mapping[str, Any]
    judging: Judging | None = None
    looks: Looks = field(default_factory=dict)

    @property
    def num_shards(self) -> int | None:
        """If it is a shard, of how many."""
        return (self.config.get("shard") or {}).get("count")

    @cached_property
    def arms(self) -> dict[str, ArmSpec]:
        """By the name that records have."""
        return arms_in(self.config)

    def base_arm(self, arm: str) -> str:
        """The name in a table of the arm that a record names."""
        return without_wording(arm, self.config)

    def prompt_of(self, arm: str) -> str | None:
        """The name of the arm's wording. A baseline has none."""
        spec = self.arms.get(arm)
        if spec and not spec.has_prompts:
            return None
        name = (spec and spec.words.get("name")) or (self.config.get("prompt") or {}).get("name")
        return None if name is None else str(name)

    def grading(self, task: str) -> dict[str, Any] | None:
        """What lets a report grade the replies to a user's task again."""
        posed_by = next((one.posed_by for one in self.instances.values() if one.task == task), None)
        return (
            grading_of(posed_by)
            if isinstance(posed_by, Task)
            else _gradings(self.metrics).get(task)
        )

    @cached_property
    def arm_metrics(self) -> dict[tuple[str, str], Mapping[str, Any]]:
        """The stored metrics, by task and arm."""
        tasks = (self.metrics.get("tasks") or {}).items()
        return {(task, arm): own for task, part in tasks for arm, own in part["arms"].items()}

    @cached_property
    def left_out_arms(self) -> list[str]:
        """The arms with records that the folder's last run could not bring up to date."""
        counted = {arm for _, arm in self.arm_metrics}
        held = {self.base_arm(arm) for arm in {record.arm for record in self.records}}
        return sorted(held - counted) if counted else []

    @cached_property
    def lost_records(self) -> Counter[str]:
        """By arm, how many of the records that metrics.json counts are not in the folder.

        A file that was cut at the end of a line shows no other sign of it.
        """
        held = Counter(
            (self.instances[r.instance].task, self.base_arm(r.arm), r.scored) for r in self.records
        )
        lost: Counter[str] = Counter()
        for (task, arm), own in self.arm_metrics.items():
            scored, unscored = held[task, arm, True], held[task, arm, False]
            # If a retry's record is lost, the failed one before it keeps the total the same.
            total = sum(own.get("outcomes", {}).values())
            lost[arm] += max(0, total - scored - unscored, own.get("n", 0) - scored)
        return +lost

    @property
    def num_missing(self) -> int | None:
        """The replies that it lacks, or None if it was killed before it could count them."""
        return self.metrics.get("missing", 0) + self.lost_records.total() if self.metrics else None

    @property
    def finished(self) -> bool:
        return self.num_missing == 0


def read_runs(paths: Sequence[Path], leave_out: Warn, warn: Warn = log.warning) -> list[StoredRun]:
    """The runs that can be read. `leave_out` gets a line for each of the others."""
    runs, errors = [], []
    for path in paths:
        try:
            runs.append(read_run(path, warn))
        except UserError as error:
            errors.append(error)
    if not runs:
        raise errors[0]
    for reason in errors:
        leave_out(f"Left out: {reason}")
    return list(_as_judged(runs, leave_out)) if len(runs) > 1 else runs


def _as_judged(runs: Sequence[StoredRun], leave_out: Warn) -> Iterator[StoredRun]:
    """The runs, with those of each training as it last judged them."""
    groups: dict[Path, tuple[Judging | None, list[StoredRun]]] = {}
    for run in runs:
        judging = Judging.of(run.path)
        groups.setdefault(judging.folder if judging else run.path, (judging, []))[1].append(run)
    for judging, own in groups.values():
        if judging is None:
            yield from own
            continue
        latest = [run for run in own if run.path.name in judging.runs] or own
        if earlier := len(own) - len(latest):
            leave_out(
                f"Left out: {earlier} evaluations in {judging.folder} that its last judging did "
                "not use; report on their folders alone to see them."
            )
        for run in sorted(latest, key=lambda run: place_in_training(run.path)):
            instances = with_sizes_apart(run.instances, judging.sizes)
            yield replace(run, instances=instances, judging=judging)


def read_run(path: Path, warn: Warn = log.warning) -> StoredRun:
    """Its records are graded again. `warn` hears of those that are left out."""
    config = read_config(path)
    if not config:
        raise UserError(f"{path} has lost its config.yaml; restore it, or leave the folder out.")
    instances = {instance.id: instance for instance in read_instances(path / "instances.jsonl")}
    latest = {record.key: record for record in read_records(path / "records.jsonl")}
    if _ends_torn(path / "records.jsonl"):
        warn(f"The last line of {path}/records.jsonl is unfinished, and is left out.")
    known = [record for record in latest.values() if record.instance in instances]
    if len(known) < len(latest):
        warn(f"{len(latest) - len(known):,} records of {path} have no instance; left out.")

    types = {instance.task: instance.kind for instance in instances.values()}
    metrics = read_summary(path, "metrics")
    records = regrade(known, instances, config, warn, _gradings(metrics))
    return StoredRun(path, config, instances, records, types, metrics, looks=read_looks(path))


def _gradings(metrics: Mapping[str, Any]) -> dict[str, Any]:
    return {name: task.get("grading") for name, task in (metrics.get("tasks") or {}).items()}


def _ends_torn(file: Path) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - 1))
        return stream.read() not in (b"", b"\n")
