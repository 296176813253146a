from itertools import product

import networkx as nx
import pytest

from graphllm import UserError, evaluate, score
from tests.support.builders import source, workload
from tests.support.knowledge import perfect_reader

TASKS = ["relation_chain", "relation_count", "relation_intersection"]


def reached(row, start, relations):
    """By trying every sequence of triples."""
    triples = [
        (u, name, v)
        for (u, v), names in zip(row["edges"], row["edge_types"], strict=True)
        for name in names
    ]
    walks = product(*([one for one in triples if one[1] == name] for name in relations))
    return {w[-1][2] for w in walks if [start, *(t[2] for t in w[:-1])] == [t[0] for t in w]}


@pytest.mark.parametrize("task", TASKS)
def test_golds_are_those_of_brute_force(task):
    instances = workload(source("algorithms", sizes=[9], per_size=30), task).instances[task]
    assert len(instances) == 30
    for instance in instances:
        row, params = instance.to_row(), instance.params
        chains = [[one] if isinstance(one, str) else one for one in params.values()]
        ends = set.intersection(*map(reached, [row] * 2, instance.query, chains))
        assert instance.gold == (len(ends) if task == "relation_count" else sorted(ends)) != []
        assert score(f"«ANSWER» {instance.describe_gold()}", row).correct
        assert not score("«ANSWER» 99", row).correct


def test_the_prompt_holds_all_that_a_chain_needs():
    settings = {
        "arms.a": {"encoder": "composed", "layout": "triples"},
        "data.per_size": 6,
        "variants": 1,
    }
    arms = {"encoder": [], "baseline": [], "llm": perfect_reader, "settings": settings}
    records = evaluate("algorithms", task="relation_chain", **arms).records
    assert records["correct"].all()
    assert set(records["distance"]) == {1, 2, 3}


def test_a_graph_without_relations_is_refused():
    with pytest.raises(UserError, match="needs directed edges with relations"):
        evaluate(data=nx.path_graph(3), task="relation_chain", llm=perfect_reader)
