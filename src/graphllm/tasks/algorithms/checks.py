"""What the tasks with many right answers share: their base class, and parts of their verifiers.

A check returns the grade of a wrong answer, or None. So checks chain with `or`, up to `RIGHT`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, ClassVar

import networkx as nx

from graphllm.core.errors import UserError
from graphllm.data.source import Sample
from graphllm.tasks.algorithms.solved import SolvedTask
from graphllm.tasks.answer import Grade

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

Edge = tuple[int, int]
Cost = int | Decimal

RIGHT = Grade(correct=True)


class VerifiedTask(SolvedTask):
    """A task whose gold is one of many right answers, and whose `score` is a verifier."""

    grades_feasibility = True


class HardTask(VerifiedTask):
    """An NP-hard task. At its `largest_size`, in nodes, a gold takes under a second."""

    largest_size: ClassVar[int]

    def _graph_of(self, sample: Sample) -> nx.Graph:
        if sample.graph.num_nodes > self.largest_size:
            raise UserError(
                f"{type(self).__name__} is NP-hard and takes at most {self.largest_size} nodes, "
                f"but a graph has {sample.graph.num_nodes}; lower data.sizes or use smaller graphs."
            )
        return super()._graph_of(sample)


def undirected(instance: Instance) -> nx.Graph:
    graph = instance.as_networkx()
    return graph.to_undirected(as_view=True) if graph.is_directed() else graph


def check_edges(
    instance: Instance, pairs: Iterable[Sequence[int]], either_way: bool = False
) -> Grade | None:
    """Each pair must be an edge, and follow its direction unless `either_way`."""
    has_edge = instance.as_networkx().has_edge
    for u, v in pairs:
        if has_edge(u, v) or (either_way and has_edge(v, u)):
            continue
        fault = "goes against its edge's direction" if has_edge(v, u) else "is no edge"
        return Grade.no_such_edge(f"{instance.name(u, v)} {fault}")
    return None


def check_distinct(instance: Instance, nodes: Iterable[int]) -> Grade | None:
    seen = set()
    for node in nodes:
        if node in seen:
            return Grade.broken_rule(f"it has {instance.name(node)} twice")
        seen.add(node)
    return None


def check_complete(
    instance: Instance, nodes: Iterable[int], required: Iterable[int]
) -> Grade | None:
    if missing := set(required).difference(nodes):
        return Grade.broken_rule(f"it leaves out {instance.name(min(missing))}")
    return None


def check_permutation(instance: Instance, nodes: Sequence[int]) -> Grade | None:
    """Every node of the graph must come exactly once."""
    everyone = instance.as_networkx()
    return check_distinct(instance, nodes) or check_complete(instance, nodes, everyone)


def check_end(instance: Instance, verb: str, node: int, required: int) -> Grade | None:
    """A path or an order must start or end, as `verb` says, at the `required` node."""
    if node == required:
        return None
    return Grade.broken_rule(f"it {verb} at {instance.name(node)}, not {instance.name(required)}")


def grade_cost(measure: str, cost: Cost, least: Cost) -> Grade:
    """The grade of a valid answer where less is better. Its value is the optimum over its cost."""
    if cost <= least:
        return RIGHT
    return Grade.not_best(f"{measure} {cost}, the best is {least}", float(least / cost))


def grade_size(size: int, largest: int) -> Grade:
    """The grade of a valid answer where more is better. Its value is its size over the optimum."""
    if size >= largest:
        return RIGHT
    return Grade.not_best(f"size {size}, the best is {largest}", size / largest)


def weight_of(graph: nx.Graph, u: int, v: int) -> Cost:
    """An edge's weight, or 1. It is the decimal that a prompt shows, so 0.1 + 0.2 ties with 0.3."""
    weight = graph.get_edge_data(u, v).get("weight", 1)
    return weight if isinstance(weight, int) else Decimal(repr(weight))


def total_weight(graph: nx.Graph, edges: Iterable[Edge]) -> Cost:
    return sum(weight_of(graph, u, v) for u, v in edges)
