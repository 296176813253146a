"""`score` takes a row that is written by hand, with only the fields that the manual asks for."""

import pytest

from graphllm import Task, UserError, score
from graphllm.tasks.base import kind_of
from tests.support.asking import row
from tests.support.builders import presets, task

GOLDS = {
    "boolean": (True, "Yes"),
    "number": (2, "2"),
    "decimal": (2, "2"),
    "option": ("b", "b"),
    "choice": ("b", "b"),
    "text": ("b", "b"),
    "node": ([2], "2"),
    "nodes": ([0, 1, 2, 3], "0, 1, 2, 3"),
    "node_set": ([2, 1], "1, 2"),
    "edge_set": ([[3, 2], [0, 1]], "(0, 1), (2, 3)"),
    "assignment": ([0, 1, 0, 1], "0: 0, 1: 1, 2: 0, 3: 1"),
}
OWN_GOLDS = {
    "spanning_tree": ([[0, 1], [1, 2], [3, 2]], "0-1, 1-2, 2-3"),
    "tsp": ([0, 1, 2, 3], "0, 1, 2, 3, 0"),
}


@pytest.mark.parametrize("name", [n for n in presets("task") if kind_of(task(n)).name != "graph"])
def test_a_row_of_any_shipped_task_needs_no_answer_type(name):
    kind = kind_of(task(name)).name
    gold, value = OWN_GOLDS.get(name, GOLDS[kind])
    written = row(name, gold, query=[0, 3, 1][: task(name).query_size], weights=[1, 1, 1])
    if kind in ("option", "choice"):
        written["options"] = ["a", "b"]
    if name == "tsp":
        written |= {"edges": [[0, 1], [1, 2], [2, 3], [3, 0]], "weights": [1] * 4}
    assert score(f"«ANSWER» {value}", written).correct


def test_a_row_without_a_query_leaves_it_out():
    written = row("bridges", [[0, 1], [1, 2], [2, 3]], node_names=[5, 6, 7, 8])
    del written["query"]
    assert score("«ANSWER» 5-6, 6-7, 8-7", written).correct
    assert score("«ANSWER» 5-6", written).value == 0.5


class Leaf(Task):
    answer_type = "nodes"

    def pose(self, sample, rng, turn): ...

    def score(self, instance, answer):
        return instance.as_networkx().degree[answer[0]] == 1


def test_a_row_needs_no_gold_where_its_task_has_a_verifier():
    assert [score(f"«ANSWER» {v}", row("leaf", None), Leaf()).correct for v in (3, 2)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (row("neighbors", ["B"], query=[0]), "gold does not fit neighbors; give the indices"),
        (row("bridges", [0, 1]), "gold does not fit bridges"),
        (row("route", [0, 1]), "route asks about 2 nodes; list them as query"),
    ],
)
def test_a_row_that_cannot_be_graded_is_refused(written, message):
    with pytest.raises(UserError, match=message):
        score("«ANSWER» 0, 1", written)
