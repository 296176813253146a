"""The ReGraph paper's encoders: the graph alone, with its direction and order of children."""

from torch_geometric.data import Data

from graphllm.data.graphs import written_edges
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import Format, NamedGraph
from graphllm.encoders.formats.text import write_graph
from graphllm.encoders.wording import Wording
from graphllm.presets import Configured


class FormatEncoder(Encoder, Configured):
    """Writes a graph in a format that `decode` reads back."""

    format: Format

    @property
    def keeps_direction(self) -> bool:
        return True

    def legend(self, wording: Wording) -> str:
        return wording(f"formats.{self.format}.legend")

    def write(self, graph: Data, wording: Wording) -> str:
        return write_graph(named_graph(graph), self.format)


def named_graph(graph: Data) -> NamedGraph:
    names = graph.node_names
    edges = tuple((names[u], names[v]) for u, v in written_edges(graph))
    return NamedGraph(tuple(names), edges, graph.directed)
