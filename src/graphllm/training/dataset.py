"""A run's prompts as a data set, for trainers other than ours."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from graphllm.core.errors import UserError
from graphllm.run.job import Job
from graphllm.training.examples import examples_of
from graphllm.training.splits import prompters_of, without_test_questions


def dataset_rows(job: Job) -> Iterator[dict[str, Any]]:
    """A row for each instance in each encoding. `instance` is all that `score` needs."""
    prompters = prompters_of(job, job.arms)
    if not prompters:
        raise UserError("Only an encoder has prompts; give one, as in encoder='edge_list'.")
    workload = job.workload if job.source.split == "test" else without_test_questions(job)
    for name, prompter in prompters.items():
        for example in examples_of(workload, [prompter]):
            instance = example.instance
            names = prompter.answers.encoder.name_nodes(instance.graph, prompter.answers.wording)
            if names != instance.graph.node_names:
                instance = replace(instance, shown_names=names)
            yield {
                "prompt": example.messages,
                # As text, since one column must hold the numbers and lists of every task.
                "instance": json.dumps(instance.to_row()),
                "task": instance.task,
                "encoder": name,
                "graph": prompter.answers.graph_text(instance),
                "solution": example.trace(0, ()),
            }
