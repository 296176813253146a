"""A graph that networkx, numpy or pandas wrote comes back as itself or as a refusal."""

import io
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, given, note, settings
from hypothesis import strategies as st

from graphllm import UserError, read_graph
from graphllm.data.graphs import written_edges, written_weights
from tests.support.advice import advised_options

NAMINGS = [str, lambda v: str(v + 1), lambda v: str(7 * v + 10), "n{}".format, "é{}".format]
WEIGHTS = [None, st.integers(1, 9), st.integers(1, 99).map(lambda tenths: tenths / 10 + 0.05)]


@st.composite
def graphs(draw):
    size, name = draw(st.integers(2, 9)), draw(st.sampled_from(NAMINGS))
    density, seed = draw(st.sampled_from([0.15, 0.3, 0.6, 1])), draw(st.integers(0, 10**6))
    graph = nx.gnp_random_graph(size, density, seed, directed=draw(st.booleans()))
    if (weights := draw(st.sampled_from(WEIGHTS))) is not None:
        for *_, data in graph.edges(data=True):
            data["weight"] = draw(weights)
    return nx.relabel_nodes(graph, name)


def by_networkx(write, **options):
    def text(graph):
        write(graph, stream := io.BytesIO(), **options)
        return stream.getvalue().decode()

    return text


def by_numpy(array_of, **options):
    def text(graph):
        np.savetxt(stream := io.StringIO(), array_of(graph), **options)
        return stream.getvalue()

    return text


def by_pandas(frame_of, **options):
    return lambda graph: frame_of(graph).to_csv(**options)


def edge_array(graph):
    return np.array(list(graph.edges)).reshape(-1, 2)


def edge_frame(graph):
    return nx.to_pandas_edgelist(graph)


# What a writer keeps of a graph: its "edges" alone, its "nodes" too, or their "order" for names.
WRITERS = {
    "edgelist": ("edges", by_networkx(nx.write_edgelist)),
    "edgelist, commas": ("edges", by_networkx(nx.write_edgelist, delimiter=",")),
    "edgelist, bare": ("edges", by_networkx(nx.write_edgelist, data=False)),
    "weighted_edgelist": ("edges", by_networkx(nx.write_weighted_edgelist)),
    "weighted_edgelist, tabs": ("edges", by_networkx(nx.write_weighted_edgelist, delimiter="\t")),
    "adjlist": ("nodes", by_networkx(nx.write_adjlist)),
    "adjlist, commas": ("nodes", by_networkx(nx.write_adjlist, delimiter=",")),
    "generate_adjlist": ("nodes", lambda graph: "\n".join(nx.generate_adjlist(graph))),
    "multiline_adjlist": ("nodes", by_networkx(nx.write_multiline_adjlist)),
    "gexf": ("nodes", by_networkx(nx.write_gexf)),
    "graphml": ("nodes", by_networkx(nx.write_graphml)),
    "gml": ("nodes", by_networkx(nx.write_gml)),
    "pajek": ("nodes", by_networkx(nx.write_pajek)),
    "savetxt matrix": ("order", by_numpy(nx.to_numpy_array)),
    "savetxt matrix, commas": ("order", by_numpy(nx.to_numpy_array, fmt="%g", delimiter=",")),
    "savetxt edges": ("edges", by_numpy(edge_array, fmt="%s")),
    "savetxt edge_index": ("edges", by_numpy(lambda graph: edge_array(graph).T, fmt="%s")),
    "to_csv matrix": ("nodes", by_pandas(nx.to_pandas_adjacency)),
    "to_csv matrix, blanks": ("nodes", by_pandas(nx.to_pandas_adjacency, sep=" ")),
    "to_csv matrix, no index": ("nodes", by_pandas(nx.to_pandas_adjacency, index=False)),
    "to_csv matrix, no header": ("nodes", by_pandas(nx.to_pandas_adjacency, header=False)),
    "to_csv edges": ("edges", by_pandas(edge_frame)),
    "to_csv edges, blanks": ("edges", by_pandas(edge_frame, sep=" ")),
    "to_csv edges, no index": ("edges", by_pandas(edge_frame, index=False, sep=";")),
    "to_csv edges, no header": ("edges", by_pandas(edge_frame, header=False)),
}
NEVER_REFUSED = {"gexf", "graphml", "gml", "pajek"}


def has_two_readings(writer, graph):
    """The files that docs/data.md names under "Two readings"."""
    if "matrix" in writer:
        return len(graph) == 2
    if writer == "savetxt edge_index":
        return len(graph.edges) <= 3
    if writer == "to_csv edges, no header":
        sources = [u for u, _ in graph.edges]
        is_path_or_star = len(set(sources)) == 1 or sources[:-1] == [
            *map(str, range(1, len(sources)))
        ]
        return all(map(str.isdecimal, graph)) and (len(sources) <= 3 or is_path_or_star)
    return False


def weighted_edges(edges, directed):
    return {(u, v) if directed else frozenset((u, v)): weight for u, v, weight in edges}


def assert_same(found, graph, kept):
    if kept == "order":
        graph = nx.relabel_nodes(graph, {node: str(place) for place, node in enumerate(graph)})
    names, edges = found.node_names, written_edges(found)
    assert set(names) == {node for node in graph if kept != "edges" or graph.degree[node]}
    weights = written_weights(found) or [None] * len(edges)
    named = [(names[u], names[v], w) for (u, v), w in zip(edges, weights, strict=True)]
    got = weighted_edges(named, found.directed)
    wanted = weighted_edges(graph.edges(data="weight", default=1), found.directed)
    assert got.keys() == wanted.keys()
    if found.edge_weight is not None:
        assert got == pytest.approx(wanted)


@settings(
    max_examples=30,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(graph=graphs())
def test_a_written_graph_never_comes_back_as_another(graph):
    for writer in WRITERS:
        note(writer)
        write_and_read(writer, graph)


def write_and_read(writer, graph):
    kept, write = WRITERS[writer]
    Path("graph.txt").write_text(write(graph), encoding="utf-8")
    if has_two_readings(writer, graph):
        return
    try:
        found = read_graph("graph.txt", directed=graph.is_directed())
    except UserError as refusal:
        assert writer not in NEVER_REFUSED
        if "seems to be" not in str(refusal) or not (advice := advised_options(refusal)):
            return
        found = read_graph("graph.txt", directed=graph.is_directed(), **advice)
    assert_same(found, graph, kept)
