"""One graph and its query as a prompt shows them: named, labelled, then cut to a few hops."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.edge_table import edge_table, graph_digest
from graphllm.data.graphs import as_shown, neighbor_lists, subgraph, written_edges
from graphllm.data.type_names import EDGE_TYPES, NODE_TYPES
from graphllm.encoders.base import Encoder
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.parts.annotations import Placebo
from graphllm.encoders.type_blocks import type_blocks
from graphllm.encoders.wording import Wording, node_block
from graphllm.hashing import seeded
from graphllm.wl.relational import relational_wl

_TARGET_KEYS = {1: "target.node", 2: "target.pair", 3: "target.triple"}


@dataclass(frozen=True, slots=True)
class Labels:
    """WL labels for a graph's nodes, and the largest label of the graph that was refined."""

    values: Tensor
    span: int

    @classmethod
    def of_multigraph(cls, graph: Data, num_rounds: int | None) -> Self:
        edges = edge_table(graph)
        ends = edges.source, edges.target, edges.relation
        values = relational_wl(*ends, graph.num_nodes, graph.directed, num_rounds)
        return cls(torch.tensor(values, dtype=torch.long), max(values, default=0))


def write_scene(
    encoder: Encoder,
    wording: Wording,
    graph: Data,
    query: Sequence[int] = (),
    *,
    names: Sequence[str] | None = None,
    hops: int | None = None,
    labels: Labels | None = None,
    classes: Sequence[str | None] | None = None,
    texts: Sequence[str | None] | None = None,
    unordered_blocks: bool = False,
) -> str:
    """The encoder's text, then any types, nodes' own texts and visible classes, then the target.

    The graph that the encoder gets also has `own_names`, those from before the encoder's naming.
    Under `hops` its `cut_from` is the whole graph and the indices that its nodes have there.
    `names` takes the place of the encoder's naming.
    """
    shown = whole = copy(as_shown(graph))
    names = names or encoder.name_nodes(whole, wording)
    whole["own_names"], whole["node_names"] = graph.node_names, list(names)
    if labels is not None:
        whole["wl_label"], whole["wl_span"] = labels.values, labels.span
    kept: Sequence[int] = range(len(names))
    if hops is not None:
        kept = within(graph, query, hops)
        shown = subgraph(whole, kept)
        shown.cut_from = whole, kept

    blocks = [encoder.write(shown, wording)]
    has_types = NODE_TYPES in shown or (EDGE_TYPES in shown and not encoder.writes_relations(shown))
    if has_types or texts is not None or classes is not None:
        order = encoder.written_order(shown) or (range(len(kept)), written_edges(shown))
        mentions = [encoder.mention_after_graph(names[v]) for v in kept]
        blocks += type_blocks(shown, mentions, *order, wording, not encoder.writes_relations(shown))
        places = range(len(kept)) if unordered_blocks else order[0]
        listed = [mentions[place] for place in places]
        for part, values in [("texts", texts), ("classes", classes)]:
            if values is not None:
                own = [values[kept[place]] for place in places]
                blocks.append(node_block(part, listed, own, wording))
    if query:
        blocks.append(target_line([encoder.mention_after_graph(names[v]) for v in query], wording))
    return "\n".join(blocks)


def annotation_values(
    encoder: ComposedEncoder, graph: Data, labels: Labels | None
) -> dict[str, Sequence[Any]]:
    """Each annotation's value for each node, by the annotation's name."""
    whole = copy(as_shown(graph))
    whole["own_names"] = graph.node_names
    if labels is not None:
        whole["wl_label"], whole["wl_span"] = labels.values, labels.span
    found: dict[str, Sequence[Any]] = {}
    for annotation in encoder.annotations:
        found[annotation.title] = values = list(annotation.values(whole))
        if isinstance(annotation, Placebo):
            seeded("placebo", graph_digest(graph)).shuffle(values)
    return found


def target_line(names: Sequence[str], wording: Wording, between: str = ",") -> str:
    """The line that names the nodes which the question is about."""
    if len(names) not in _TARGET_KEYS:
        raise UserError(f"The query has {len(names)} nodes; give one, two or three.")
    return wording(_TARGET_KEYS[len(names)], nodes=between.join(names))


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
