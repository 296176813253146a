"""Keeping what a model will be judged on out of its training questions."""

import json
from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import replace
from itertools import zip_longest

from graphllm.data.graphs import written_edges, written_weights
from graphllm.data.sampling import SampledSource
from graphllm.data.type_names import types_as_row
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload


def with_instances(workload: Workload, instances: Iterable[Instance]) -> Workload:
    part = copy(workload)
    part.instances = {task: [] for task in workload.tasks}
    for instance in instances:
        part.instances[instance.task].append(instance)
    return part


def apart_from(workload: Workload, other: Workload) -> Workload:
    """Without the instances that share a graph with `other`, or in one large graph a target."""
    keys = _Keys()
    taken = {keys.of(instance) for instance in other.all_instances()}
    kept = (one for one in workload.all_instances() if keys.of(one) not in taken)
    return with_instances(workload, kept)


def without_test_classes(workload: Workload, test: Workload) -> Workload:
    """A sample shows the classes of its other nodes, and those may be targets of the test split.

    The examples in its prompts become those of `test`, since its own are validation questions.
    """
    source = workload.source
    instances = workload.all_instances()
    if not isinstance(source, SampledSource) or not any(one.visible_classes for one in instances):
        return workload.with_examples_of(test, lambda one: one)
    is_hidden = (source.mask("test") | source.mask("val")).tolist()

    def hide(one: Instance) -> Instance:
        if one.visible_classes is None or one.source_nodes is None:
            return one
        shown = zip(one.source_nodes, one.visible_classes, strict=True)
        return replace(one, visible_classes=[None if is_hidden[v] else name for v, name in shown])

    return with_instances(workload, map(hide, instances)).with_examples_of(test, hide)


class _Keys:
    """Splits draw independently, so small graphs come up in both, under different ids."""

    def __init__(self) -> None:
        self._of_graph: dict[int, Hashable] = {}

    def of(self, instance: Instance) -> Hashable:
        if nodes := instance.source_nodes:
            return instance.task, frozenset([nodes[v] for v in instance.query] or nodes)
        graph = instance.graph
        if id(graph) not in self._of_graph:
            names, edges = graph.node_names, written_edges(graph)
            order = tuple if graph.directed else frozenset
            ends = (order((names[u], names[v])) for u, v in edges)
            weighted = zip_longest(ends, written_weights(graph) or ())
            types = json.dumps(types_as_row(graph, edges))
            self._of_graph[id(graph)] = frozenset(names), frozenset(weighted), types
        return self._of_graph[id(graph)]
