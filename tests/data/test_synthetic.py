from statistics import fmean

import networkx as nx
import pytest

from graphllm import UserError
from graphllm.data.graphs import diameter, to_networkx, written_edges
from graphllm.data.source import Sample
from tests.support.builders import source


def draw(size, count, **settings):
    return list(source("synthetic", **settings).draw("test", [size], count))


@pytest.mark.parametrize(
    ("family", "expected"),
    [("er", 38.0), ("ba", 76.5), ("path", 19), ("sbm", 59), ("dag", 38), ("bipartite", 20)],
)
def test_mean_edges(family, expected):
    edges = [len(written_edges(sample.graph)) for sample in draw(20, 400, families=[family])]
    assert fmean(edges) == pytest.approx(expected, rel=0.04)


def test_a_paths_numbers_are_shuffled_unless_told_not_to():
    in_order = [(v, v + 1) for v in range(9)]
    [plain], [shuffled] = (draw(10, 1, families=["path"], shuffle=s) for s in (False, True))
    assert written_edges(plain.graph) == in_order != written_edges(shuffled.graph)
    assert nx.is_isomorphic(to_networkx(shuffled.graph), nx.path_graph(10))


def test_neighbouring_seeds_share_no_graph():
    draws = (draw(20, 30, seed=seed, families=["er"]) for seed in (0, 1))
    a, b = ({tuple(written_edges(sample.graph)) for sample in samples} for samples in draws)
    assert len(a) == 30
    assert not a & b


def test_min_diameter_skips_graphs():
    draws = draw(75, 30, families=["er"], edge_probability=0.015, min_diameter=11)
    kept = [item for item in draws if isinstance(item, Sample)]
    assert 0 < len(kept) < len(draws) == 30
    assert min(diameter(to_networkx(sample.graph)) for sample in kept) >= 11


def test_a_size_too_small_for_ba():
    with pytest.raises(UserError, match=r"raise data.sizes or lower data.min_attachment"):
        draw(4, 1)


def is_in_order(graph):
    return all(u < v for u, v in graph.edges)


SHAPES = {
    "ws": lambda graph: graph.number_of_edges() == 2 * len(graph),
    "sbm": lambda graph: (
        nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0)) > 0.25
    ),
    "grid": lambda graph: (
        nx.is_connected(graph) and nx.is_bipartite(graph) and nx.girth(graph) == 4
    ),
    "tree": nx.is_tree,
    "dag": lambda graph: nx.is_directed_acyclic_graph(graph) and not is_in_order(graph),
    "bipartite": lambda graph: nx.is_bipartite(graph) and any(max(e) < 11 for e in graph.edges),
    "complete": lambda graph: nx.density(graph) == 1,
}


@pytest.mark.parametrize("family", SHAPES)
def test_a_family_has_its_shape_and_its_numbers_hide_it(family):
    for sample in draw(23, 5, families=[family]):
        edges = written_edges(sample.graph)
        assert sample.graph.num_nodes == 23
        assert edges == sorted(edges)
        assert SHAPES[family](sample.as_networkx())


@pytest.mark.parametrize("family", ["er", "ba", "path", *SHAPES])
def test_direction_and_weights_leave_the_edges_as_they_are(family):
    [plain], [weighted], [directed] = (
        draw(30, 1, families=[family], **settings)
        for settings in ({}, {"weights": [2, 4]}, {"directed": True})
    )
    assert written_edges(weighted.graph) == written_edges(plain.graph)
    assert {weight for *_, weight in weighted.as_networkx().edges(data="weight")} == {2, 3, 4}
    arcs = directed.as_networkx()
    assert arcs.is_directed()
    assert not is_in_order(arcs)
    assert sorted(map(sorted, arcs.edges)) == sorted(map(sorted, written_edges(plain.graph)))


def test_a_directed_tree_points_away_from_its_root():
    for sample in draw(9, 5, families=["tree"], directed=True):
        assert len(nx.descendants(sample.as_networkx(), sample.root)) == 8


@pytest.mark.parametrize("size", [1, 2, 3])
def test_the_smallest_graphs(size):
    families = ["er", "path", "grid", "tree", "dag", "bipartite", "complete"]
    samples = draw(size, 2, families=families, weights=[1, 2], directed=True)
    assert {sample.graph.num_nodes for sample in samples} == {size}


def test_min_diameter_skips_no_graph_that_reaches_it():
    settings = {"families": ["er"], "edge_probability": 0.1}
    wide = [diameter(sample.as_networkx()) >= 7 for sample in draw(20, 60, **settings)]
    assert [isinstance(one, Sample) for one in draw(20, 60, min_diameter=7, **settings)] == wide


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"weights": [5, 1]}, "no range"),
        ({"weights": [5]}, "no range"),
        ({"weights": [-1, 1]}, "data.weights=-1"),
        ({"ring_neighbors": 3}, "odd"),
        ({"families": ["ws"], "ring_neighbors": 10}, "lower data.ring_neighbors"),
        ({"families": ["sbm"], "blocks": 11}, "lower data.blocks"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(UserError, match=cause):
        draw(10, 1, **settings)
