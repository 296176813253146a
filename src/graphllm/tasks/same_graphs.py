"""Telling whether an example's graph is one that the run asks about."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import zip_longest

from graphllm.data.graphs import written_edges, written_weights
from graphllm.data.source import Sample
from graphllm.data.type_names import edge_types, node_types
from graphllm.tasks.instance import Instance


def on_other_graphs(examples: Sequence[Instance], evaluated: Iterable[Sample]) -> list[Instance]:
    """The examples whose graphs are none of the evaluated ones, and no copy of one."""
    sizes = {one.graph.num_nodes for one in examples}
    is_weighted = any("edge_weight" in one.graph for one in examples)
    alike = {id(one.graph): one for one in evaluated if one.graph.num_nodes in sizes}
    taken = {key for one in alike.values() for key in _keys(one, is_weighted)}
    distinct = {id(one.graph): one for one in examples} if taken else {}
    repeated = {key for key, one in distinct.items() if taken & _keys(one, is_weighted)}
    return [one for one in examples if id(one.graph) not in repeated]


def _keys(one: Sample | Instance, is_weighted: bool) -> set[Hashable]:
    """A sample's nodes in the larger graph. Else the graph under its names, and as numbered."""
    if one.source_nodes is not None:
        return {frozenset(one.source_nodes)}
    graph, edges = one.graph, written_edges(one.graph)
    weights = (written_weights(graph) if is_weighted else None) or ()
    of_nodes, of_arcs = node_types(graph) or (), edge_types(graph) or {}
    ends = tuple if graph.directed else frozenset

    def under(names: Sequence[str]) -> Hashable:
        named = (ends((names[u], names[v])) for u, v in edges)
        arcs = ((names[u], names[v], tuple(types)) for (u, v), types in of_arcs.items())
        parts = (zip_longest(names, of_nodes), zip_longest(named, weights), arcs)
        return tuple(map(frozenset, parts))

    return {under(graph.node_names), under([str(node) for node in range(graph.num_nodes)])}
