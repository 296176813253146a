from statistics import fmean

import networkx as nx
import pytest

from graphllm import UserError
from graphllm.data.graphs import diameter, to_networkx, written_edges
from graphllm.data.source import Sample
from tests.support.builders import source


def draw(size, count, **settings):
    return list(source("synthetic", **settings).draw("test", [size], count))


@pytest.mark.parametrize(("family", "expected"), [("er", 38.0), ("ba", 76.5), ("path", 19)])
def test_mean_edges(family, expected):
    edges = [sample.graph.num_edges / 2 for sample in draw(20, 400, families=[family])]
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
