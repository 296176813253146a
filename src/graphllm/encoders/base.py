"""What an encoder is: a way to write a graph as text."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from graphllm.encoders.wording import Wording

if TYPE_CHECKING:
    from torch_geometric.data import Data


class Encoder(ABC):
    """Subclass it and name the class as `_target_` in a file of conf/encoder/.

    The task, the examples and hop compression are added around it.
    """

    @property
    def uses_wl(self) -> bool:
        """Whether `write` needs `graph.wl_label`, [N], and `graph.wl_span`.

        The span is the largest label in the graph that was labelled, which may hold more nodes
        than the one to write.
        """
        return False

    @property
    def keeps_direction(self) -> bool:
        """Whether the text shows the direction of the edges, and their order at each node."""
        return False

    def name_nodes(self, graph: Data, wording: Wording) -> list[str]:
        """What the text calls each node of the whole graph."""
        return graph.node_names

    def legend(self, wording: Wording) -> str:
        """How to read the text. It is the same for every graph, and comes before it."""
        return ""

    @abstractmethod
    def write(self, graph: Data, wording: Wording) -> str:
        """The graph as text, with its nodes called by `graph.node_names`."""
