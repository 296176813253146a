"""Answers that need no model. A prompt has shown little until it beats them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from torch import Tensor

from graphllm.data.graphs import neighbor_lists
from graphllm.data.sampling import SampledSource
from graphllm.methods.base import ArmInputs, Baseline, mean_visible
from graphllm.tasks.base import Answer, Task, kind_of
from graphllm.tasks.instance import Instance
from graphllm.tasks.node_class import NodeClass
from graphllm.tasks.workload import Workload


class Majority(Baseline):
    """The most common answer outside the evaluated split."""

    def applies_to(self, task: Task) -> bool:
        return not kind_of(task).rewrites_graph

    def describe_given(self, workload: Workload, task: str) -> ArmInputs | None:
        source = workload.source
        if not isinstance(source, SampledSource):
            return None
        return ArmInputs("none", training_labels=int(_counted(source).sum()))

    def predict(self, workload: Workload, task: str) -> Sequence[Answer | None]:
        instances, source = workload.instances[task], workload.source
        if isinstance(workload.tasks[task], NodeClass) and isinstance(source, SampledSource):
            return _most_common_class(source, instances)
        golds = [instance.gold for instance in workload.held_out(task)]
        counts = Counter(map(str, golds))
        return [max(golds, key=lambda gold: counts[str(gold)], default=None)] * len(instances)


def _counted(source: SampledSource) -> Tensor:
    # Training splits are often balanced by design, so every visible node counts, not those alone.
    visible = source.visible_mask()
    counted = visible & ~source.mask(source.split)
    return counted if counted.any() else visible


def _most_common_class(source: SampledSource, instances: Sequence[Instance]) -> list[str]:
    counted, classes = _counted(source), source.graph.y
    counts = classes[counted].bincount(minlength=len(source.class_names))
    predictions = []
    for target in (instance.source_root for instance in instances):
        others = counts.clone()
        others[classes[target]] -= int(counted[target])
        predictions.append(source.class_names[others.argmax()])
    return predictions


class NeighborVote(Baseline):
    """The most common visible class among the target's neighbours; of several, the first listed."""

    def applies_to(self, task: Task) -> bool:
        return isinstance(task, NodeClass)

    def describe_given(self, workload: Workload, task: str) -> ArmInputs:
        return ArmInputs("1 hop", mean_visible(workload.instances[task], hops=1))

    def predict(self, workload: Workload, task: str) -> Sequence[Answer | None]:
        return [_vote(instance) for instance in workload.instances[task]]


def _vote(instance: Instance) -> str | None:
    classes = instance.visible_classes or []
    votes = Counter(classes[node] for node in neighbor_lists(instance.graph)[instance.query[0]])
    winner = max(instance.options or (), key=votes.__getitem__)
    return winner if votes[winner] else None


class Shortcut(Baseline):
    """The task's own cheap rule, such as a count of edges or one greedy pass."""

    def applies_to(self, task: Task) -> bool:
        return hasattr(task, "shortcut_answer")

    def predict(self, workload: Workload, task: str) -> Sequence[Answer | None]:
        rule = cast(Any, workload.tasks[task]).shortcut_answer
        return [rule(instance) for instance in workload.instances[task]]
