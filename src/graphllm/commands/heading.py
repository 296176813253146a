"""The lines above a task's table, in a preview and in results."""

from graphllm.commands.job import Job


def task_heading(job: Job, task: str, model: str | None) -> str:
    """What was asked of whom, and how many graphs gave no question."""
    workload = job.workload
    heading = f"{task} on {workload.source.name}, {len(workload.instances[task]):,} instances"
    lines = [f"{heading}, {model}" if model else heading]
    lines += [f"Skipped {count:,} graphs: {why}" for why, count in workload.skipped[task].items()]
    return "\n".join(lines)
