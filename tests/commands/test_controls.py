import re
from collections import Counter

import networkx as nx
import pytest

from graphllm import decode, encode
from graphllm.data.graphs import to_networkx, written_edges
from graphllm.tasks.workload import Workload
from tests.support.builders import metrics, rows, source, task
from tests.support.fake_api import completion


def test_the_placebo_has_the_tokens_of_c_owl_and_not_its_structure():
    club = nx.karate_club_graph()
    real, placebo = (encode(club, name, query=0) for name in ("c_owl", "placebo"))
    colors = [re.findall(r"\):(\w+)", text) for text in (real, placebo)]
    assert Counter(colors[0]) == Counter(colors[1])
    assert sum(a == b for a, b in zip(*colors, strict=True)) < 17
    assert re.sub(r"\):\w+", "", real) == re.sub(r"\):\w+", "", placebo)
    assert placebo == encode(club, "placebo", query=0)


@pytest.mark.parametrize(
    ("data", "name"), [("karate", "node_class"), ("synthetic", "max_flow"), ("trees", "postorder")]
)
def test_a_variant_is_the_same_question_under_other_numbers(data, name):
    work = Workload(source(data, sizes=[16], per_size=4), {name: task(name)}, variants=2)
    by_id = {instance.id: instance for instance in work.all_instances()}
    variants = [instance for instance in by_id.values() if instance.variant_of]
    assert len(by_id) == 1.5 * len(variants) > 0
    for one in variants:
        original, back = by_id[one.variant_of], one.original_nodes
        graph = nx.relabel_nodes(to_networkx(one.graph), dict(enumerate(back)))
        assert nx.utils.graphs_equal(graph, to_networkx(original.graph))
        assert [(back[u], back[v]) for u, v in written_edges(one.graph)] != written_edges(
            original.graph
        )
        assert ([back[v] for v in one.query], one.cluster) == (original.query, original.cluster)
        if name == "postorder":
            assert one.gold == list(nx.dfs_postorder_nodes(to_networkx(one.graph), one.root))
        if name == "node_class":
            assert one.visible_classes == [original.visible_classes[v] for v in back]


def test_invariance_tells_renumbering_from_noise(cli, api):
    def by_number(body, number):
        target = int(body["messages"][-1]["content"].split()[-1])
        return completion(f"«ANSWER» {['Mr. Hi', 'Officer'][target % 2]}")

    api.respond = by_number
    outcome = cli("experiment=invariance", "encoder=tlg_a", *api.overrides, "run_dir=run")

    instances = {row["id"]: row for row in rows("run/instances.jsonl")}
    parity = {key: row["query"][0] % 2 for key, row in instances.items()}
    flips = [
        parity[key] != parity[row["variant_of"]]
        for key, row in instances.items()
        if "variant_of" in row
    ]
    arms = metrics("run")["tasks"]["node_class"]["arms"]
    found = {kind: (own["n"], own["rate"]) for kind, own in arms["tlg_a"]["flips"].items()}
    assert found == {"variants": (16, sum(flips) / 16), "repeats": (8, 0)}
    assert any(flips)
    assert arms["neighbor_vote"]["flips"]["variants"]["rate"] == 0
    assert "when renumbered" in outcome.out


def test_a_list_of_nodes_is_compared_in_the_original_numbers(cli, api):
    def solve(body, number):
        tree = to_networkx(decode(body["messages"][-1]["content"].split("\n\n")[-1]))
        order = nx.dfs_preorder_nodes(tree, next(nx.topological_sort(tree)))
        return completion(f"«ANSWER» {list(order)}")

    api.respond = solve
    trees = ["data=trees", "data.per_size=2", "task=preorder", "encoder=edge_list"]
    cli("experiment=invariance", *trees, *api.overrides, "run_dir=run")
    found = metrics("run")["tasks"]["preorder"]["arms"]["edge_list"]
    assert (found["accuracy"], found["flips"]["variants"]["rate"]) == (1, 0)
