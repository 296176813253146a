"""The ReGraph paper's encoders: the graph alone, with its direction and order of children."""

from functools import cache, lru_cache

from torch_geometric.data import Data

from graphllm.data.graphs import Edge, arcs_of, distinct_edges, shown_names
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.formats.base import Format, NamedGraph
from graphllm.encoders.formats.text import write_graph
from graphllm.encoders.preset import PresetEncoder
from graphllm.encoders.wording import Wording


class FormatEncoder(PresetEncoder):
    """Writes a graph in a format that `decode` reads back."""

    format: Format

    @property
    def keeps_direction(self) -> bool:
        return True

    @property
    def rewrite_format(self) -> Format:
        return self.format

    @property
    def as_composed(self) -> ComposedEncoder:
        return _compose(self.format)

    def write(self, graph: Data, wording: Wording) -> str:
        return self.as_composed.write(graph, wording)


@cache
def _compose(format: Format) -> ComposedEncoder:
    return ComposedEncoder(layout=format, direction="written", quotes="in_graph")


def named_graph(graph: Data) -> NamedGraph:
    return _named(tuple(shown_names(graph)), tuple(arcs_of(graph)), graph.directed)


def graph_text(graph: Data, format: Format) -> str:
    """The graph without its weights, as a model's rewrite is compared with it."""
    return _text(tuple(shown_names(graph)), tuple(arcs_of(graph)), graph.directed, format)


def _named(names: tuple[str, ...], arcs: tuple[Edge, ...], directed: bool) -> NamedGraph:
    edges = tuple((names[u], names[v]) for u, v in distinct_edges(arcs, directed))
    return NamedGraph(names, edges, directed)


@lru_cache(maxsize=2048)  # every task writes the same graphs, to ask and again to grade
def _text(names: tuple[str, ...], arcs: tuple[Edge, ...], directed: bool, format: Format) -> str:
    return write_graph(_named(names, arcs, directed), format)
