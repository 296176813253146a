"""The tasks with many right answers on real sources: solved again from each prompt's text alone."""

from itertools import cycle
from random import Random

import networkx as nx
import pytest

from graphllm.core.errors import UserError
from graphllm.data.in_memory import source_of
from graphllm.llm.base import Reply
from graphllm.tasks.base import as_task
from graphllm.tasks.workload import Workload
from tests.support.brute_force import VALID_ANSWERS, best
from tests.support.builders import encoder_solver, source, user_texts, workload
from tests.support.prompts import GENERAL_LAYOUTS, NAMINGS, ORDERS, composed, read_prompt


def reply_to(name, text, rng):
    graph, targets = read_prompt(text)
    right = best(VALID_ANSWERS[name](graph, *targets))
    if not right:
        return "«ANSWER» impossible"
    entries = rng.choice(right)
    if name == "coloring":
        entries = [f"{node}: {color}" for node, color in entries]
    elif name in ("matching", "spanning_tree"):
        entries = [f"({u}, {v})" for u, v in entries]
    return f"«ANSWER» {', '.join(entries) or 'none'}"


def assert_solvable(name, data, encoders):
    task, rng = as_task(name), Random(0)
    work = Workload(data, {name: task}, variants=1)
    for encoder in encoders:
        arm = encoder_solver(data, encoder)
        for instance, text in zip(work.instances[name], user_texts(work, encoder), strict=True):
            reply = reply_to(name, text, rng)
            assert arm.grade(Reply(reply, "stop"), task, instance).correct, (text, reply)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("name", VALID_ANSWERS)
def test_every_layout_holds_all_that_the_answer_needs(name, directed):
    needs_dag = name == "topological_order"
    settings = {"sizes": [4 if name == "coloring" else 5], "per_size": 2, "weights": [1, 9]}
    settings["directed"] = directed or needs_dag
    families = ["dag"] if needs_dag else ["er", "complete"]
    parts = zip(GENERAL_LAYOUTS, cycle(NAMINGS[::-1] if directed else NAMINGS), ORDERS)
    encoders = [composed(layout, nodes=nodes, order=order) for layout, nodes, order in parts]
    assert_solvable(name, source("synthetic", families=families, **settings), encoders)
    trees = source("synthetic", families=["tree"], **settings)
    assert_solvable(name, trees, [composed("ascii_tree", nodes="letters"), "edge_list"])


@pytest.mark.parametrize("name", ["route", "spanning_tree"])
def test_weights_are_optional_but_never_bad(name):
    plain = source("synthetic", families=["er"], sizes=[5], per_size=3)
    assert_solvable(name, plain, [composed()])
    assert not any("weights" in one.to_row() for one in workload(plain, name).all_instances())
    for weight in ({"weight": -1}, {"weight": "far"}, {}):
        graph = nx.Graph([("a", "b", {"weight": 2}), ("b", "c", weight)])
        with pytest.raises(UserError, match="The edge from 'b' to 'c'"):
            workload(source_of(graph), name)


def test_a_round_trip_needs_weights():
    with pytest.raises(UserError, match=r"data\.weights"):
        workload(source("synthetic", sizes=[5]), "tsp")


@pytest.mark.parametrize("name", VALID_ANSWERS)
def test_a_suited_graph_of_any_size_can_be_asked_about(name):
    task, rng = as_task(name), Random(0)
    for size in [1, 2, 3, 4, 7, 16]:
        graph = task.suited_graph(size, rng, True)
        assert sorted(graph) == list(range(size))
        weighted = {"weight" in attributes for _, _, attributes in graph.edges(data=True)}
        assert weighted <= {"weights" in task.needs}
        question = task.ask(graph, rng, True)
        assert size < 3 or question.gold != "impossible"
