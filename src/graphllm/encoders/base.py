"""What an encoder is: a way to write a graph as text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, ClassVar

from graphllm.core.aspects import Aspect
from graphllm.encoders.wording import Wording

if TYPE_CHECKING:
    from torch_geometric.data import Data

    from graphllm.data.graphs import Edge
    from graphllm.encoders.formats.base import Format


class Encoder(ABC):
    """Subclass it and name the class as `_target_` in a file of conf/encoder/.

    The task, the examples, hop compression and the types of nodes and edges are added around it.

    Attributes:
        shows: what the text shows of "direction", "order" (of each node's outgoing edges) and
            "weights". A task that needs more is refused.
    """

    shows: ClassVar[Set[Aspect]] = frozenset()

    @property
    def uses_wl(self) -> bool:
        """Whether `write` needs `graph.wl_label`, [N], and `graph.wl_span`.

        The span is the largest label in the graph that was labelled, which may hold more nodes
        than the one to write.
        """
        return False

    @property
    def rewrite_format(self) -> Format | None:
        """The format of the text, if a model's rewrite of the graph can be compared with it."""
        return None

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
        shown = [aspect for aspect in has if has[aspect] and aspect in self.shows]
        parts = [
            self.legend(wording),
            *(self.legend_for_aspect(aspect, wording) for aspect in shown),
            wording("node_types.legend") if "node_type_name" in graph else "",
            self.legend_for_relations(graph, wording) if "edge_type_name" in graph else "",
        ]
        return "\n".join(filter(None, parts))

    def writes_relations(self, graph: Data) -> bool:
        """Whether `write` has the relations of this graph's edges. If not, a block follows it."""
        return False

    def legend_for_relations(self, graph: Data, wording: Wording) -> str:
        return wording("edge_types.legend")

    def written_order(self, graph: Data) -> tuple[Sequence[int], Sequence[Edge]] | None:
        """The nodes and the edges as `write` orders them, if that is not the graph's own order.

        The blocks of types, texts and classes follow it.
        """
        return None

    @abstractmethod
    def write(self, graph: Data, wording: Wording) -> str:
        """The graph as text, with its nodes called by `graph.node_names`.

        The graph has `edge_weight` only where the weights are to be written.
        """
