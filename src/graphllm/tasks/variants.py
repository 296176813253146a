"""The same question about the same graph, with its nodes renumbered and its edges reordered."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from torch_geometric.data import Data

from graphllm.data.graphs import Edge, inherit_attributes, keeps_names, make_graph, written_edges
from graphllm.hashing import digest, seeded
from graphllm.tasks.instance import VARIANT_MARK, Instance
from graphllm.tasks.named_nodes import refuse_renaming

Value = TypeVar("Value")


def variant(instance: Instance, number: int) -> Instance:
    rng, graph = seeded("variant", instance.graph_id, number), instance.graph
    original = rng.sample(range(graph.num_nodes), graph.num_nodes)
    new = {node: place for place, node in enumerate(original)}

    def moved(values: Sequence[Value] | None) -> list[Value] | None:
        return None if values is None else [values[node] for node in original]

    is_numbered = all(name.isdecimal() for name in graph.node_names) and not keeps_names(graph)
    names = graph.node_names if is_numbered else [graph.node_names[node] for node in original]
    refuse_renaming(instance, [not is_numbered] * graph.num_nodes, "a variant")
    edges = [(new[u], new[v]) for u, v in _reordered(graph, rng)]
    places = [new[node] for node in range(len(new))]
    return replace(
        instance,
        id=digest(instance.id, number)[: len(instance.id)],
        graph_id=f"{instance.graph_id}{VARIANT_MARK}{number}",
        graph=inherit_attributes(make_graph(edges, names, graph.directed), graph, original),
        query=[new[node] for node in instance.query],
        gold=instance.kind.renumber(instance.gold, places),
        also_right=instance.also_right
        and [instance.kind.renumber(one, places) for one in instance.also_right],
        root=None if instance.root is None else new[instance.root],
        source_nodes=moved(instance.source_nodes),
        visible_classes=moved(instance.visible_classes),
        variant_of=instance.id,
        original_nodes=original,
    )


def _reordered(graph: Data, rng: Random) -> list[Edge]:
    edges = written_edges(graph)
    shuffled = rng.sample(edges, len(edges))
    if not graph.directed:
        return [(u, v) if rng.random() < 0.5 else (v, u) for u, v in shuffled]
    # The order of a node's children is part of the question, so it stays.
    waiting = defaultdict(list)
    for u, v in reversed(edges):
        waiting[u].append(v)
    return [(u, waiting[u].pop()) for u, _ in shuffled]
