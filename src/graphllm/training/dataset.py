"""A run's prompts as a data set, for trainers other than ours."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from graphllm.core.errors import UserError
from graphllm.run.arms import encoder_solvers
from graphllm.run.experiment import Experiment
from graphllm.training.examples import examples_of
from graphllm.training.splits import without_test_questions


def dataset_rows(experiment: Experiment) -> Iterator[dict[str, Any]]:
    """A row for each instance in each encoding. `instance` is all that `score` needs."""
    solvers = encoder_solvers(experiment)
    if not solvers:
        raise UserError("Only an encoder has prompts; give one, as in encoder='edge_list'.")
    workload = (
        experiment.workload
        if experiment.source.split == "test"
        else without_test_questions(experiment)
    )
    for name, solver in solvers.items():
        for example in examples_of(workload, [solver]):
            instance = example.instance
            names = solver.answers.encoder.name_nodes(instance.graph, solver.answers.wording)
            if names != instance.graph.node_names:
                instance = replace(instance, shown_names=names)
            yield {
                "prompt": example.messages,
                # As text, since one column must hold the numbers and lists of every task.
                "instance": json.dumps(instance.to_row()),
                "task": instance.task,
                "encoder": name,
                "graph": solver.answers.graph_text(instance),
                "solution": example.trace(0, ()),
            }
