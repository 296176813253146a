"""The CL-OWL paper's encoders: edges in one of three styles, then WL labels and colours."""

import re
from typing import Any, Literal

from torch_geometric.data import Data

from graphllm.data.graphs import neighbor_lists, undirected_edges
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import in_quotes
from graphllm.encoders.wording import Wording
from graphllm.errors import UserError
from graphllm.hashing import seeded
from graphllm.presets import Configured
from graphllm.wl.colors import Palette

# A name that holds one of these would run into the list around it. A tuple, as in a grid, does not.
_PUNCTUATION = re.compile(r"^(?!\(.*\)$).*?(?:[,\n«]|:(?!\S))", re.DOTALL)


class StructureEncoder(Encoder, Configured):
    """Writes a graph as undirected. Each field is a choice of its own, so each can be ablated.

    Attributes:
        nodes: the graph's "own" names, "integers", or the names of "people".
        edges: "tuples", "adjacency" lists, or an "incident" sentence for each node.
        labels: add each node's WL label.
        palette: add each node's colour, from this palette.
        shuffle: deal the labels and colours out at random: the same tokens, and no structure.
    """

    nodes: Literal["own", "integers", "people"] = "own"
    edges: Literal["tuples", "adjacency", "incident"] = "adjacency"
    labels: bool = False
    palette: Palette | None = None
    shuffle: bool = False

    @property
    def uses_wl(self) -> bool:
        return self.labels or self.palette is not None

    def name_nodes(self, graph: Data, wording: Wording) -> list[str]:
        if self.nodes == "people":
            return _people(graph.num_nodes, wording.entry("people"))
        if self.nodes == "integers" and not all(name.isdecimal() for name in graph.node_names):
            return [str(node) for node in range(graph.num_nodes)]
        return [in_quotes(name) if _PUNCTUATION.search(name) else name for name in graph.node_names]

    def legend(self, wording: Wording) -> str:
        parts = [self.edges, *self._annotations()]
        return "\n".join(wording(f"{part}.legend") for part in parts)

    def write(self, graph: Data, wording: Wording) -> str:
        names = graph.node_names
        if self.edges == "tuples":
            blocks = [_tuples(graph, wording)]
        else:
            blocks = [_line_for_each_node(graph, self.edges, wording)]
        labels = graph.wl_label.tolist() if self.uses_wl else []
        if self.shuffle:
            seeded("placebo", blocks[0]).shuffle(labels)
        if self.labels:
            blocks.append(node_block("labels", names, labels, wording))
        if self.palette is not None:
            colors = [self.palette.name(label, graph.wl_span) for label in labels]
            blocks.append(node_block("colors", names, colors, wording))
        return "\n".join(blocks)

    def _annotations(self) -> list[str]:
        return ["labels"] * self.labels + ["colors"] * (self.palette is not None)


def node_block(part: str, names: list[str], values: list[Any], wording: Wording) -> str:
    """One value for each node that has one, in the format that the wording gives for `part`."""
    items = [
        wording(f"{part}.item", node=name, value=value)
        for name, value in zip(names, values, strict=True)
        if value is not None
    ]
    return wording(f"{part}.block", items=wording(f"{part}.between").join(items) or wording("none"))


def _tuples(graph: Data, wording: Wording) -> str:
    names = graph.node_names
    edges = [wording("tuples.edge", u=names[u], v=names[v]) for u, v in undirected_edges(graph)]
    return wording(
        "tuples.block",
        nodes=wording("between_nodes").join(names),
        edges=wording("tuples.between").join(edges) or wording("none"),
    )


def _line_for_each_node(graph: Data, style: str, wording: Wording) -> str:
    names, between = graph.node_names, wording("between_nodes")
    lines = [
        wording(f"{style}.line", node=name, neighbors=between.join([names[v] for v in around]))
        if around
        else wording(f"{style}.isolated", node=name)
        for name, around in zip(names, neighbor_lists(graph), strict=True)
    ]
    return wording(f"{style}.block", nodes=between.join(names), lines="\n".join(lines))


def _people(count: int, names: list[str]) -> list[str]:
    """`names`, and after they run out the same with a number: Ross, ..., Ross2, ..., Ross3."""
    if not isinstance(names, list) or not names:
        raise UserError("prompt.people holds no names; write them as [Ann,Bob].")
    turns = (divmod(node, len(names)) for node in range(count))
    people = [f"{names[index]}{turn + 1 if turn else ''}" for turn, index in turns]
    if len(set(people)) < count:
        raise UserError("prompt.people gives two nodes one name; list each name once.")
    return people
