from dataclasses import replace
from statistics import fmean

import pytest

from graphllm.data.graphs import make_graph
from graphllm.methods.controls import Majority, NeighborVote
from tests.support.builders import source, workload


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["Officer", "Officer", "Mr. Hi"], "Officer"),
        (["Officer", None, None], "Officer"),
        (["Officer", "Mr. Hi", None], "Mr. Hi"),
        ([None, None, None], None),
    ],
)
def test_only_visible_neighbours_vote(classes, expected):
    work = workload(source("karate", per_size=1), "node_class")
    graph = make_graph([(0, 1), (0, 2), (0, 3), (3, 4), (3, 5)], list("012345"))
    changes = {
        "graph": graph,
        "query": [0],
        "visible_classes": [None, *classes, "Mr. Hi", "Mr. Hi"],
    }
    work.instances["node_class"] = [replace(work.all_instances()[0], **changes)]
    assert NeighborVote().predict(work, "node_class") == [expected]


@pytest.mark.parametrize(("family", "expected"), [("ba", True), ("path", False)])
def test_majority_answer(family, expected):
    work = workload(source("synthetic", families=[family], sizes=[10], per_size=3), "cycle")
    assert Majority().predict(work, "cycle") == [expected] * 3


def test_controls_on_cora(real_data):
    work = workload(source("cora", root=real_data("Cora"), per_size=400), "node_class")
    votes = zip(NeighborVote().predict(work, "node_class"), work.all_instances(), strict=True)
    assert fmean(vote == instance.gold for vote, instance in votes) == pytest.approx(
        0.846, abs=0.03
    )
    assert set(Majority().predict(work, "node_class")) == {"Neural Networks"}
