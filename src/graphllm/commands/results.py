"""An evaluation's records as metrics, as terminal output and as rows for wandb."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from graphllm.analysis.metrics import Pair, arm_metrics
from graphllm.analysis.plotting import save_figure
from graphllm.analysis.regraph_figures import regraph_figures
from graphllm.analysis.tables import breakdown_table, results_table, rewrites_table
from graphllm.commands.job import Job
from graphllm.methods.base import Method
from graphllm.runs.records import Record
from graphllm.runs.spending import Spending
from graphllm.tasks.node_class import NodeClass


def summarize(
    job: Job,
    methods: Mapping[str, Method],
    records: Sequence[Record],
    missing: int,
    spending: Spending,
) -> dict[str, Any]:
    """The content of metrics.json."""
    workload = job.workload
    pairs: dict[str, dict[str, list[Pair]]] = {task: defaultdict(list) for task in workload.tasks}
    for instance, record in _paired(job, records):
        pairs[instance.task][record.arm].append((instance, record))
    tasks: dict[str, Any] = {
        name: {
            "instances": len(workload.instances[name]),
            "skipped": dict(workload.skipped[name]),
            "arms": {
                arm: arm_metrics(own, task.answer_type, job.settings.distance_bins)
                for arm, own in pairs[name].items()
            },
        }
        for name, task in workload.tasks.items()
    }
    for name, task in workload.tasks.items():
        for arm, own in tasks[name]["arms"].items() if isinstance(task, NodeClass) else ():
            if given := methods[arm].given(workload, name):
                own["given"] = asdict(given)
    model = next((record.model for record in records if record.model), None)
    return {"model": model, "missing": missing, "spent": spending.to_dict(), "tasks": tasks}


def write_figures(job: Job, metrics: dict[str, Any]) -> None:
    """ReGraph's figures, for the tasks that have one."""
    for name, figure in regraph_figures({metrics["model"]: metrics["tasks"]}):
        save_figure(figure, job.folder.path / "plots" / name)


def print_results(
    job: Job, metrics: dict[str, Any], records: Sequence[Record], spending: Spending
) -> None:
    for task, part in metrics["tasks"].items():
        if part["arms"]:
            print(f"\n{task_heading(job, task, metrics['model'])}\n\n{results_table(part['arms'])}")
        if table := rewrites_table(part["arms"]):
            print(f"\n{table}")
        for dimension in job.settings.breakdown:
            if table := breakdown_table(part["arms"], dimension):
                print(f"\n{table}")
    print()
    if too_long := sum(record.outcome == "too_long" for record in records):
        print(
            f"{too_long:,} prompts leave no room for a reply in the context, and are not in n. "
            "Lower data.sizes or hops, or for generation llm.max_new_tokens."
        )
    if errors := [record.error for record in records if record.outcome == "error"]:
        print(f"{len(errors):,} requests failed ({errors[0]}), and are not in n. A rerun retries.")
    if metrics["missing"]:
        print(f"Unfinished: {metrics['missing']:,} replies are missing. A rerun asks for them.")
    if spending.requests:
        print(f"Spent: {spending}")
    if figures := sorted(job.folder.path.glob("plots/*.png")):
        print(f"Plots: {', '.join(map(str, figures))}")
    print(f"Run folder: {job.folder.path}", flush=True)


def task_heading(job: Job, task: str, model: str | None) -> str:
    """What was asked of whom, and how many graphs gave no question."""
    workload = job.workload
    heading = f"{task} on {workload.source.name}, {len(workload.instances[task]):,} instances"
    lines = [f"{heading}, {model}" if model else heading]
    lines += [f"Skipped {count:,} graphs: {why}" for why, count in workload.skipped[task].items()]
    return "\n".join(lines)


def record_rows(job: Job, records: Sequence[Record]) -> Iterator[dict[str, Any]]:
    """Flat rows in which each column has one type, as a wandb table needs."""
    for instance, record in _paired(job, records):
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


def _paired(job: Job, records: Sequence[Record]) -> Iterator[Pair]:
    instances = {instance.id: instance for instance in job.workload.all_instances()}
    return ((instances[record.instance], record) for record in records)
