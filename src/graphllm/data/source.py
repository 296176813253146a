"""What a data source provides: a stream of small graphs."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from graphllm.data.settings import DrawSettings, Split

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One drawn graph. A tree has a `root`; the fields after it apply to samples of a larger graph.

    Attributes:
        size: the number of nodes asked for. A small component can give fewer.
        index: the number of the draw, among those of its family and size.
        repeat: above 0, the sample asks for a further question about the graph of this `index`.
        source_nodes: each node's id in the larger graph.
        visible_classes: each node's class where a method may see it; never the root's.
        pair: for link prediction, the two nodes. `graph` lacks any edge between them.
        graph_class: the class of the whole graph, one of `class_names`.
        is_shared: whether many questions are about this graph, which is then stored once.
    """

    graph: Data
    split: Split
    size: int
    index: int
    repeat: int = 0
    family: str | None = None
    root: int | None = None
    source_nodes: list[int] | None = None
    root_class: str | None = None
    visible_classes: list[str | None] | None = None
    class_names: Sequence[str] | None = None
    pair: tuple[int, int] | None = None
    is_linked: bool | None = None
    graph_class: str | None = None
    is_shared: bool = False

    def as_networkx(self, undirected: bool = False) -> nx.Graph:
        """The graph on the nodes 0..N-1, with its attributes. Weights are called `weight`.

        A shared graph is made once, and frozen: copy it to change it.
        """
        # Imported here so that `parse_answer`, which looks tasks up, does not load torch.
        from graphllm.data.graphs import frozen_networkx, frozen_undirected, to_networkx

        drops_direction = undirected and self.graph.directed
        if self.is_shared:
            return (frozen_undirected if drops_direction else frozen_networkx)(self.graph)
        graph = to_networkx(self.graph)
        return graph.to_undirected() if drops_direction else graph


@dataclass(frozen=True)
class Skip:
    """A draw that gives no instance. Runs count these by reason."""

    reason: str


class Source(DrawSettings):
    """A data set. Subclass it and name the class as `_target_` in a file of conf/data/."""

    # The fix to advise when the other splits give too few worked examples.
    more_examples: ClassVar[str] = "raise the smallest of data.sizes"

    @abstractmethod
    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample | Skip]:
        """Yield graphs. Each depends on the seed, split, size and index, and on no other draw.

        Draws from a split other than `self.split` serve as examples, so they reveal no gold
        answer of that split.
        """

    def check_weights(self) -> None:
        """Raise a `UserError` that says where a weight is missing or bad, if the source can tell.

        A run with a task that needs weights calls this first, then checks each drawn graph.
        """

    def prepare(self) -> None:
        """Fetch whatever `draw` would otherwise need the network for."""
