"""`command=prepare`: download the data and the model, so that later runs need no network."""

from graphllm.commands.job import Job


def run(job: Job) -> None:
    job.source.prepare()
    print(f"Data ready: {job.source.name}")
    if any("encoder" in definition for definition in job.arms.values()):
        job.backend.prepare()
        print(f"Model ready: {job.settings.llm.model}")
