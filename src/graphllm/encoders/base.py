"""What an encoder is: a way to write a graph as text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, get_args

from graphllm.core.aspects import Aspect
from graphllm.core.plug_ins import default_property
from graphllm.encoders.wording import Wording

if TYPE_CHECKING:
    from torch_geometric.data import Data

    from graphllm.data.graphs import Edge
    from graphllm.encoders.formats.base import Format

_TYPED = ("node", "edge")


class Encoder(ABC):
    """Subclass it and name the class as `_target_` in a file of conf/encoder/.

    The task, the examples, hop compression and the types of nodes and edges are added around it.
    """

    @property
    def uses_wl(self) -> bool:
        """Whether `write` needs `graph.wl_label`, [N], and `graph.wl_span`.

        The span is the largest label in the graph that was labelled, which may hold more nodes
        than the one to write.
        """
        return False

    @default_property
    def shows(self) -> Set[Aspect]:
        """What the text shows of "direction", "order" and "weights". A task may need them."""
        return {"direction", "order"} if self.keeps_direction else set()

    @default_property
    def rewrite_format(self) -> Format | None:
        """The format of the text, if a model's rewrite of the graph can be compared with it."""
        return None

    @property
    def keeps_direction(self) -> bool:
        """Whether the text shows the direction of the edges, and their order at each node."""
        return False

    def name_nodes(self, graph: Data, wording: Wording) -> list[str]:
        """What the text calls each node of the whole graph."""
        return graph.node_names

    def mention_after_graph(self, name: str) -> str:
        """How the blocks that follow the graph, such as the target's, write a node's name."""
        return name

    def legend(self, wording: Wording) -> str:
        """How to read the text. It is the same for every graph, and comes before it."""
        return ""

    def legend_for_aspect(self, aspect: Aspect, wording: Wording) -> str:
        """What the legend adds for a graph that has "direction" or "weights"."""
        return ""

    def legend_for(self, graph: Data, wording: Wording) -> str:
        """The legend, then the explanation of the direction, weights and types shown."""
        has: dict[Aspect, bool] = {
            "direction": graph.directed,
            "weights": graph.edge_weight is not None,
        }
        shown = [aspect for aspect in has if has[aspect] and aspect in shows_of(self)]
        parts = [
            self.legend(wording),
            *(self.legend_for_aspect(aspect, wording) for aspect in shown),
            *(wording(f"{of}_types.legend") for of in _TYPED if f"{of}_type_name" in graph),
        ]
        return "\n".join(filter(None, parts))

    def written_order(self, graph: Data) -> tuple[Sequence[int], Sequence[Edge]] | None:
        """The nodes and the edges as `write` orders them, if that is not the graph's own order."""
        return None

    @abstractmethod
    def write(self, graph: Data, wording: Wording) -> str:
        """The graph as text, with its nodes called by `graph.node_names`.

        The graph has `edge_weight` only where the weights are to be written.
        """


def shows_of(encoder: Encoder) -> Set[Aspect]:
    """`encoder.shows`, unless an encoder for an earlier release gave the name another use."""
    shows = encoder.shows
    if isinstance(shows, Set | list | tuple):
        aspects = {aspect for aspect in get_args(Aspect) if aspect in shows}
        if aspects or not shows:
            return aspects
    return {"direction", "order"} if encoder.keeps_direction else set()
