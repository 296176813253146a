import gzip
from collections import Counter
from pathlib import Path
from statistics import fmean

import networkx as nx
import pytest

from graphllm import UserError
from graphllm.data.graphs import to_networkx
from tests.support.builders import source

CLUB = nx.karate_club_graph()
MAPPING = "labelidx2arxivcategeory.csv.gz"


def roots(samples):
    return [sample.source_nodes[sample.root] for sample in samples]


def test_a_sample_is_the_induced_graph_on_the_nearest_nodes():
    data = source("karate")
    for sample in data.draw("test", [2, 10, 34], 16):
        nodes, [root] = sample.source_nodes, roots([sample])
        found = nx.relabel_nodes(to_networkx(sample.graph), dict(enumerate(nodes)))
        assert len(found) == sample.size
        assert nx.utils.edges_equal(found.edges, CLUB.subgraph(nodes).edges)
        distance = nx.shortest_path_length(CLUB, root)
        assert all(max(map(distance.get, nodes)) <= distance[v] for v in CLUB if v not in nodes)
        assert data.graph.test_mask[root]


def test_the_roots_number_is_random():
    assert {sample.root for sample in source("karate").draw("test", [5], 60)} == set(range(5))


def test_no_root_repeats_before_all_have_come():
    found = roots(source("karate").draw("test", [5], 32))
    assert len(set(found[:16])) == 16
    assert set(Counter(found).values()) == {2}


@pytest.mark.parametrize("visible", ["all", "train"])
def test_visible_classes(visible):
    for sample in source("karate", visible_labels=visible).draw("test", [12], 8):
        for index, node in enumerate(sample.source_nodes):
            shown = index != sample.root and (visible == "all" or node % 4 == 0)
            assert sample.visible_classes[index] == (CLUB.nodes[node]["club"] if shown else None)
        assert sample.root_class == CLUB.nodes[roots([sample])[0]]["club"]


def test_a_size_that_no_component_supplies():
    with pytest.raises(UserError, match=r"component of 35 nodes; keep data.sizes at or below 34"):
        list(source("karate").draw("test", [10, 35], 1))


def test_all_targets_include_those_of_small_components():
    samples = list(source("karate", targets="all").draw("test", [50], 1))
    assert roots(samples) == [node for node in CLUB if node % 4 > 1]
    assert {sample.graph.num_nodes for sample in samples} == {34}


@pytest.mark.parametrize(
    ("name", "folder", "expected"),
    [
        ("cora", "Cora", [12.4, 28.6, 44.2, 60.2, 76.7]),
        ("citeseer", "CiteSeer", [12.1, 28.3, 45.7, 63.4, 82.6]),
        ("pubmed", "PubMed", [10.7, 25.3, 43.1, 60.9, 81.3]),
        ("arxiv", "ogbn_arxiv", [15.7, 42.9, 75.2, 106.7, 146.9]),
    ],
)
def test_mean_edges_on_the_real_graphs(real_data, name, folder, expected):
    data = source(name, root=real_data(folder))
    means = [
        fmean(sample.graph.num_edges / 2 for sample in data.draw("test", [size], 400))
        for size in data.sizes
    ]
    assert means == pytest.approx(expected, rel=0.15)


def test_citeseers_fillers_have_no_class(real_data):
    graph = source("citeseer", root=real_data("CiteSeer")).graph
    assert (graph.y == -1).nonzero().view(-1).tolist() == [
        *(2407, 2489, 2553, 2682, 2781, 2953, 3042, 3063),
        *(3212, 3214, 3250, 3292, 3305, 3306, 3309),
    ]


def test_arxivs_class_names_are_ogbs(real_data):
    with gzip.open(Path(real_data("ogbn_arxiv"), "ogbn_arxiv/mapping", MAPPING), "rt") as file:
        names = [f"cs.{line.split()[-1].upper()}" for line in list(file)[1:]]
    assert list(source("arxiv").class_names) == names
