"""The CL-OWL paper's encoders: edges in one of three styles, then WL labels and colours."""

import re
from functools import cache
from typing import Literal

from torch_geometric.data import Data

from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.formats.base import in_quotes
from graphllm.encoders.parts.annotations import Annotation, Placebo, WLColors, WLLabels
from graphllm.encoders.preset import PresetEncoder
from graphllm.encoders.wording import Wording, node_block
from graphllm.wl.colors import Palette

__all__ = ["StructureEncoder", "node_block"]

# A name that holds one of these would run into the list around it. A tuple, as in a grid, does not.
_PUNCTUATION = re.compile(r"^(?!\(.*\)$).*?(?:[,\n«]|:(?!\S))", re.DOTALL)


class StructureEncoder(PresetEncoder):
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
    def as_composed(self) -> ComposedEncoder:
        return _compose(self.nodes, self.edges, self.labels, self.palette, self.shuffle)

    def name_nodes(self, graph: Data, wording: Wording) -> list[str]:
        names = self.as_composed.nodes.names_in_prompt(graph, wording)
        if self.nodes == "people":
            return names
        return [in_quotes(name) if _PUNCTUATION.search(name) else name for name in names]

    def write(self, graph: Data, wording: Wording) -> str:
        return self.as_composed.write(graph, wording)


@cache
def _compose(
    nodes: str, edges: str, labels: bool, palette: Palette | None, shuffle: bool
) -> ComposedEncoder:
    annotations: list[Annotation] = [WLLabels()] if labels else []
    if palette is not None:
        annotations.append(WLColors(palette=palette))
    if shuffle:
        annotations = [Placebo(of=annotation) for annotation in annotations]
    return ComposedEncoder(
        layout=edges, nodes=nodes, annotations=annotations, direction="dropped", quotes="separators"
    )
