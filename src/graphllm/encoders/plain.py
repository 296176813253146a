"""A graph without weights, types or annotations, as a model's rewrite is compared with it."""

from functools import lru_cache

from torch_geometric.data import Data

from graphllm.data.graphs import Edge, arcs_of, distinct_edges, shown_names
from graphllm.encoders.formats.base import Format, NamedGraph
from graphllm.encoders.formats.text import write_graph


def named_graph(graph: Data) -> NamedGraph:
    return _named(tuple(shown_names(graph)), tuple(arcs_of(graph)), graph.directed)


def graph_text(graph: Data, format: Format) -> str:
    return _text(tuple(shown_names(graph)), tuple(arcs_of(graph)), graph.directed, format)


def _named(names: tuple[str, ...], arcs: tuple[Edge, ...], directed: bool) -> NamedGraph:
    edges = tuple((names[u], names[v]) for u, v in distinct_edges(arcs, directed))
    return NamedGraph(names, edges, directed)


@lru_cache(maxsize=2048)  # every task writes the same graphs, to ask and again to grade
def _text(names: tuple[str, ...], arcs: tuple[Edge, ...], directed: bool, format: Format) -> str:
    return write_graph(_named(names, arcs, directed), format)
