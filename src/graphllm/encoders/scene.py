"""One graph and its query as a prompt shows them: named, labelled, then cut to a few hops."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from torch import Tensor
from torch_geometric.data import Data

from graphllm.data.graphs import make_graph, neighbor_lists, written_edges
from graphllm.encoders.base import Encoder
from graphllm.encoders.structure import node_block
from graphllm.encoders.wording import Wording
from graphllm.errors import UserError

_TARGET_KEYS = {1: "target.node", 2: "target.pair", 3: "target.triple"}


@dataclass(frozen=True, slots=True)
class Labels:
    """WL labels for a graph's nodes, and the largest label of the graph that was refined."""

    values: Tensor
    span: int


def write_scene(
    encoder: Encoder,
    wording: Wording,
    graph: Data,
    query: Sequence[int] = (),
    *,
    hops: int | None = None,
    labels: Labels | None = None,
    classes: Sequence[str | None] | None = None,
    texts: Sequence[str | None] | None = None,
) -> str:
    """The encoder's text, then the nodes' own texts and visible classes, then the target."""
    names = encoder.name_nodes(graph, wording)
    if hops is None:
        kept: Sequence[int] = range(len(names))
        shown = copy(graph)
    else:
        kept = within(graph, query, hops)
        shown = _induced(graph, kept)
    shown.node_names = [names[node] for node in kept]
    if labels is not None:
        shown.wl_label = labels.values if hops is None else labels.values[kept]
        shown.wl_span = labels.span

    blocks = [encoder.write(shown, wording)]
    for part, values in [("texts", texts), ("classes", classes)]:
        if values is not None:
            known = [values[node] for node in kept]
            blocks.append(node_block(part, shown.node_names, known, wording))
    if query:
        if len(query) not in _TARGET_KEYS:
            raise UserError(f"The query has {len(query)} nodes; give one, two or three.")
        blocks.append(wording(_TARGET_KEYS[len(query)], nodes=",".join(names[v] for v in query)))
    return "\n".join(blocks)


def within(graph: Data, query: Sequence[int], hops: int) -> list[int]:
    """The nodes at most `hops` from the query, in ascending order."""
    if not query:
        raise UserError(
            f"hops={hops} keeps the nodes near the query, and this question is about the whole "
            "graph; set hops=null for it."
        )
    neighbors = neighbor_lists(graph)
    reached = frontier = set(query)
    for _ in range(min(hops, len(neighbors))):
        frontier = {v for u in frontier for v in neighbors[u]} - reached
        reached = reached | frontier
    return sorted(reached)


def _induced(graph: Data, kept: Sequence[int]) -> Data:
    position = {node: i for i, node in enumerate(kept)}
    edges = (
        (position[u], position[v])
        for u, v in written_edges(graph)
        if u in position and v in position
    )
    return make_graph(edges, [graph.node_names[node] for node in kept], graph.directed)
