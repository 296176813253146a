"""The lines above a task's table, in a preview and in results."""

from collections.abc import Mapping

from graphllm.run.experiment import Experiment


def heading(
    task: str, dataset: str, instances: int, skipped: Mapping[str, int], model: str | None
) -> str:
    """What was asked of which model, and how many graphs gave no question."""
    title = f"{task} on {dataset}, {instances:,} instances"
    lines = [f"{title}, {model}" if model else title]
    lines += [f"Skipped {count:,} graphs: {why}" for why, count in skipped.items()]
    return "\n".join(lines)


def task_heading(experiment: Experiment, task: str, model: str | None) -> str:
    workload = experiment.workload
    count = len(workload.instances[task])
    return heading(task, workload.source.name, count, workload.skipped[task], model)
