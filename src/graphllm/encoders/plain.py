"""The ReGraph paper's encoders: the graph alone, with its direction and order of children."""

from functools import lru_cache

from torch_geometric.data import Data

from graphllm.data.graphs import Edge, arcs_of, distinct_edges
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
        return graph_text(graph, self.format)


def named_graph(graph: Data) -> NamedGraph:
    return _named(tuple(graph.node_names), tuple(arcs_of(graph)), graph.directed)


def graph_text(graph: Data, format: Format) -> str:
    return _text(tuple(graph.node_names), tuple(arcs_of(graph)), graph.directed, format)


def _named(names: tuple[str, ...], arcs: tuple[Edge, ...], directed: bool) -> NamedGraph:
    edges = tuple((names[u], names[v]) for u, v in distinct_edges(arcs, directed))
    return NamedGraph(names, edges, directed)


@lru_cache(maxsize=2048)  # every task writes the same graphs, to ask and again to grade
def _text(names: tuple[str, ...], arcs: tuple[Edge, ...], directed: bool, format: Format) -> str:
    return write_graph(_named(names, arcs, directed), format)
