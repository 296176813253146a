"""The maximum flow, with each edge's weight as its capacity."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

import networkx as nx

from graphllm.data.source import Skip
from graphllm.tasks.algorithms.exact_sums import Exact, ExactSum, as_number, with_exact_weights
from graphllm.tasks.algorithms.generators import strong_digraph
from graphllm.tasks.algorithms.hard_graphs import add_random_weights
from graphllm.tasks.algorithms.solved import SolvedTask, nodes_with_edges
from graphllm.tasks.base import Question

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

_PAIRS_TRIED = 2
_CANDIDATES = 4


class Flow(SolvedTask):
    """How much can flow from the first node to the second?"""

    takes_multigraph = True
    answer_type = ExactSum()
    needs = frozenset({"direction", "weights"})
    query_size = 2
    wording = (
        "Find the value of a maximum flow from the first target node to the second. Each edge's "
        "weight is its capacity. A directed edge carries flow only in its direction, and an "
        "undirected one in either. Give the exact number, without rounding. If nothing can flow, "
        "the answer is 0."
    )

    def suited_graph(self, size: int, rng: Random, wanted: bool) -> nx.Graph:
        return add_random_weights(strong_digraph(size, 9 * size // 4, rng), 20, rng)

    def ask(self, graph: nx.Graph, rng: Random, wanted: bool) -> Question | Skip:
        """Ask about two nodes of high capacity, so that the bottleneck tends to lie between."""
        graph, sources = with_exact_weights(graph), nodes_with_edges(graph)
        if not sources:
            return Skip("no edge")
        leaving, entering = _capacities(graph)
        for _ in range(_PAIRS_TRIED):
            source = _roomy_node(sources, leaving, rng)
            edges = nx.single_source_shortest_path_length(graph, source)
            far = [node for node, count in edges.items() if count > 1]
            sink = _roomy_node(far or list(graph[source]), entering, rng)
            flow = _maximum_flow(graph, source, sink)
            if flow < min(leaving[source], entering[sink]):
                break
        return Question([source, sink], as_number(flow), distance=edges[sink])

    def solve(self, graph: nx.Graph, query: list[int]) -> int | float:
        return as_number(_maximum_flow(with_exact_weights(graph), *query))

    def shortcut_answer(self, instance: Instance) -> int | float:
        """The lesser of the capacity that leaves the source and the one that enters the sink."""
        source, sink = instance.query
        leaving, entering = _capacities(with_exact_weights(instance.as_networkx()))
        return as_number(min(leaving[source], entering[sink]))


def _maximum_flow(graph: nx.Graph, source: int, sink: int) -> Exact:
    # On sparse graphs it is faster than networkx's default, the preflow-push algorithm.
    return nx.maximum_flow_value(graph, source, sink, "weight", nx.flow.edmonds_karp)


def _capacities(graph: nx.Graph) -> tuple[dict[int, Exact], dict[int, Exact]]:
    """For each node, the total capacity of the edges that leave it, and of those that enter it."""
    if graph.is_directed():
        return dict(graph.out_degree(weight="weight")), dict(graph.in_degree(weight="weight"))
    both_ways = dict(graph.degree(weight="weight"))
    return both_ways, both_ways


def _roomy_node(nodes: list[int], capacity: dict[int, Exact], rng: Random) -> int:
    """The one with the most capacity among a few random nodes."""
    return max(rng.choices(nodes, k=_CANDIDATES), key=capacity.__getitem__)
