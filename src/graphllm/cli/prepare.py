"""`command=prepare`: download the data and the models, so that later runs need no network."""

from graphllm.data.node_inputs import SourceWithInputs
from graphllm.methods.base import Asker
from graphllm.run.job import Job


def run(job: Job) -> None:
    job.source.prepare()
    print(f"Data ready: {job.source.name}")
    methods = [job.method(name, definition) for name, definition in job.arms.items()]
    for method in methods:
        method.fetch_models()
    if isinstance(job.source, SourceWithInputs) and job.source.text:
        job.resources.embed.prepare()
    if any(isinstance(method, Asker) for method in methods):
        job.backend.prepare()
        print(f"Model ready: {job.settings.llm.model}")
