import json
from collections import Counter
from typing import ClassVar

import networkx as nx
import pytest

from graphllm import UserError
from graphllm.data.graphs import to_networkx
from graphllm.tasks.base import Question, Task
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload
from tests.support.builders import STRUCTURAL_TASKS, source, task, workload


def ids(work):
    return {instance.id for instance in work.all_instances()}


@pytest.mark.parametrize(
    ("data", "task"), [("karate", "node_class"), *(("synthetic", t) for t in STRUCTURAL_TASKS)]
)
def test_more_graphs_keep_the_instances_there_were(data, task):
    few = workload(source(data, sizes=[12], per_size=5), task)
    many = workload(source(data, sizes=[8, 12], per_size=20), task)
    other_seed = workload(source(data, sizes=[12], per_size=5, seed=1), task)
    assert ids(few) < ids(many)
    assert len(ids(many)) == len(many.all_instances())
    assert not ids(few) & ids(other_seed)


def test_ids_are_the_same_on_every_machine():
    assert workload(source("karate"), "node_class").all_instances()[0].id == "41ea5fa32a9ffc33"
    assert (
        workload(source("synthetic", per_size=1), "cycle").all_instances()[-1].id
        == "9208b52eb96e42ae"
    )


def test_limit_spreads_over_families_and_sizes():
    data = source("synthetic", sizes=[10, 15], per_size=5)
    limited = workload(data, "cycle", limit=8)
    assert set(Counter((i.family, i.size) for i in limited.all_instances()).values()) == {2}
    assert ids(limited) < ids(workload(data, "cycle"))


@pytest.mark.parametrize("task", ["cycle", "reachability", "triangle_member"])
def test_balanced_answers(task):
    data = source("synthetic", families=["er"], sizes=[12], per_size=100)
    work = workload(data, task, balanced=True)
    golds = Counter(instance.gold for instance in work.all_instances())
    assert abs(golds[True] - golds[False]) <= 1 < golds[True]
    assert golds.total() + work.skipped[task].total() == 100


def test_pairs_keep_their_distance_and_skipped_graphs_are_counted():
    work = workload(source("synthetic"), "shortest_path")
    families = Counter(instance.family for instance in work.all_instances())
    assert families["er"] == 100
    assert 10 < families["ba"] < 35
    assert work.skipped["shortest_path"] == {
        "no pair at min_distance=3 or more": 100 - families["ba"]
    }
    distances = {instance.distance for instance in work.all_instances()}
    assert "inf" in distances
    assert min(distances - {"inf"}) == 3


def test_connected_pairs():
    data = source("synthetic", families=["er"], sizes=[10])
    assert {i.gold for i in workload(data, "reachability", connected=True).all_instances()} == {
        True
    }


@pytest.mark.parametrize("sizes", [[6], [5, 6, 7], [20, 10]])
def test_examples_are_never_an_evaluated_graph_even_renumbered(sizes):
    work = workload(source("synthetic", families=["path", "er"], sizes=sizes), "shortest_path")
    examples = work.examples("shortest_path", 4)
    assert len(examples) == 4
    assert not any(
        nx.is_isomorphic(to_networkx(example.graph), to_networkx(instance.graph))
        for example in examples
        for instance in work.all_instances()
    )


def test_examples_show_both_answers():
    examples = workload(source("synthetic", per_size=1), "cycle").examples("cycle", 2)
    assert {example.gold for example in examples} == {True, False}


def test_a_task_that_no_graph_supports():
    with pytest.raises(UserError, match="min_distance=30"):
        workload(source("synthetic", families=["path"], sizes=[10]), "max_flow", min_distance=30)
    with pytest.raises(UserError, match="needs nodes with classes"):
        workload(source("synthetic"), "node_class")


class TotalWeight(Task):
    answer_type = "number"
    needs: ClassVar = {"weights"}

    def pose(self, sample, rng, turn):
        return Question([], int(sample.as_networkx().size("weight")))


def test_weights_reach_only_the_tasks_that_need_them():
    def run(weights, **tasks):
        data = source("synthetic", sizes=[9], per_size=3, weights=weights)
        return Workload(data, tasks, variants=1).instances

    both = run([1, 10], cycle=task("cycle"), total=TotalWeight())
    without = run(None, cycle=task("cycle"))
    assert [one.to_row() for one in both["cycle"]] == [one.to_row() for one in without["cycle"]]
    for instance in both["total"]:
        row = json.loads(json.dumps(instance.to_row()))
        assert (len(row["weights"]), sum(row["weights"])) == (len(row["edges"]), instance.gold)
        assert Instance.from_row(row).to_row() == instance.to_row()
    heavier = run([11, 20], total=TotalWeight())["total"]
    assert not {one.id for one in heavier} & {one.id for one in both["total"]}


def test_samples_keep_the_weights_of_the_graph():
    club = nx.karate_club_graph()
    for instance in Workload(source("karate"), {"total": TotalWeight()}).all_instances():
        assert instance.gold == club.subgraph(instance.source_nodes).size("weight")


@pytest.mark.parametrize("name", ["synthetic", "trees"])
def test_a_task_that_needs_weights_refuses_graphs_without(name):
    with pytest.raises(UserError, match=r"data\.weights=\[1,10\]"):
        Workload(source(name, per_size=2), {"total": TotalWeight()})


@pytest.mark.parametrize(("size", "held_out"), [(10, 400), (300, 2)])
def test_a_control_draws_more_than_the_run_only_where_graphs_are_small(size, held_out):
    work = workload(source("synthetic", sizes=[size], per_size=1), "edge_count")
    assert len(work.held_out("edge_count")) == held_out
