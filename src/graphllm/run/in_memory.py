"""A run that has just ended, in the shape of one that was read from its folder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from graphllm.methods.base import Arm
from graphllm.store.looks import read_looks
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun
from graphllm.store.wording_mark import without_wording
from graphllm.tasks.base import kind_of
from graphllm.tasks.node_class import NodeClass
from graphllm.tasks.workload import Workload


def run_in_memory(
    path: Path,
    config: Mapping[str, Any],
    workload: Workload,
    methods: Mapping[str, Arm],
    records: Sequence[Record],
    *,
    missing: int,
    spent: Mapping[str, Any],
    whole: Workload | None = None,
) -> StoredRun:
    """Nothing is read or graded again.

    Args:
        config: the content of config.yaml.
        methods: by arm, in the order of the table.
        missing: how many replies a stopped run lacks.
        spent: as metrics.json has it.
        whole: for a shard, the whole run's workload, so that all shards say the same of an arm.
    """
    rejected = workload.rejected_answers
    tasks = {
        task: {
            "skipped": dict(workload.skipped[task]),
            **({"rejected_answers": rejected[task]} if task in rejected else {}),
            "arms": {
                without_wording(arm, config): _given(method, whole or workload, task)
                for arm, method in methods.items()
            },
        }
        for task in workload.tasks
    }
    return StoredRun(
        path=path,
        config=config,
        instances={instance.id: instance for instance in workload.all_instances()},
        records=list(records),
        answer_types={name: kind_of(task) for name, task in workload.tasks.items()},
        metrics={"missing": missing, "spent": dict(spent), "tasks": tasks},
        looks=read_looks(path),
    )


def tracking_rows(run: StoredRun) -> Iterator[dict[str, Any]]:
    """Flat rows in which each column has one type, as a wandb table needs."""
    for record in run.records:
        instance = run.instances[record.instance]
        yield {
            "instance": instance.id,
            "task": instance.task,
            "size": instance.size,
            "arm": record.arm,
            "repeat": record.repeat,
            "gold": str(instance.gold),
            "prediction": None if record.prediction is None else str(record.prediction),
            "outcome": record.outcome,
            "prompt": "\n\n".join(message["content"] for message in record.prompt),
            "reply": record.reply,
            "prompt_tokens": record.prompt_tokens,
        }


def _given(method: Arm, workload: Workload, name: str) -> dict[str, Any]:
    """The one part of an arm's metrics that its records cannot tell."""
    task = workload.tasks[name]
    if isinstance(task, NodeClass) and method.applies_to(task):
        given = method.describe_given(workload, name)
        return {"given": asdict(given)} if given else {}
    return {}
