import re
from pathlib import Path

import pytest

from graphllm import decode, encode
from tests.support.builders import TREE_TASKS, metrics, rows
from tests.support.fake_api import completion

SMALL = ["data.sizes=[8]", "data.per_size=4", "run_dir=run"]
TARGETS = {"ASCII": "ascii_tree", "edge": "edge_list", "adjacency": "adjacency_list"}


def answer_with(api, reply):
    def respond(body, number):
        text = body["messages"][-1]["content"]
        return completion(reply(decode(text.split("\n\n")[1].split("\nTarget")[0]), text))

    api.respond = respond


def plots():
    return sorted(file.name for file in Path("run/plots").iterdir())


@pytest.mark.parametrize("name", ["qa", "reformulate", "preference"])
def test_each_evaluation_runs_on_a_local_model(cli, tiny_model, name):
    model = [f"llm.model={tiny_model}", "llm.max_new_tokens=3"]
    cli(f"experiment=regraph_{name}", *model, *SMALL, "data.per_size=1")
    asked = [row for row in rows("run/records.jsonl") if row["model"]]
    assert len(asked) == {"qa": 18, "reformulate": 6, "preference": 1}[name]
    assert {row["outcome"] for row in asked} == {"truncated"}
    assert {row["split"] for row in rows("run/instances.jsonl")} == {"test"}


def test_question_answering_reports_the_rewrites(cli, api):
    def reply(graph, text):
        rewrite = f"<graph>{encode(graph, 'adjacency_list')}</graph>" * (
            "ASCII tree, with" not in text
        )
        return f"<think>{rewrite}</think><answer>{graph.num_nodes}</answer>"

    answer_with(api, reply)
    outcome = cli("experiment=regraph_qa", *SMALL, *api.overrides)

    tasks = metrics("run")["tasks"]
    assert list(tasks) == TREE_TASKS
    found = {arm: own.get("rewrites") for arm, own in tasks["node_count"]["arms"].items()}
    assert found["edge_list"]["into"] == {"ascii_tree": 0, "adjacency_list": 1, "edge_list": 0}
    shares = {
        arm: own and (own["rate"], own["copied"], own["reward"]) for arm, own in found.items()
    }
    assert list(shares.values()) == [(1, 0, 1), (0, 1, 0), (0, 0, 0), None]
    assert tasks["edge_count"]["arms"]["edge_list"]["rewrites"]["reward"] == 0
    assert "to adjacency_list" in outcome.out
    assert plots() == ["question_answering.pdf", "question_answering.png"]


def test_reformulation_counts_exact_rewrites_in_the_right_format(cli, api):
    def reply(graph, text):
        target = TARGETS[re.search(r"Write it as an (\w+)", text)[1]]
        if target == "ascii_tree":
            return f"<graph>{encode(graph, 'graphml')}</graph>"
        lines = encode(graph, target).splitlines()
        return "\n".join(lines[1:] if target == "edge_list" else lines)

    answer_with(api, reply)
    cli("experiment=regraph_reformulate", *SMALL, *api.overrides)

    arms = metrics("run")["tasks"]["reformulate"]["arms"]
    found = {
        (arm, target): (own["n"], own["outcomes"]["correct"], own["outcomes"]["wrong"])
        for arm in arms
        for target, own in arms[arm]["by"]["target"].items()
    }
    formats = TARGETS.values()
    assert found == {
        (arm, target): (4, 4, 0) if target == "adjacency_list" else (4, 0, 4)
        for arm in formats
        for target in formats
        if arm != target
    }
    assert plots() == ["reformulation.pdf", "reformulation.png"]


def test_preference_gives_the_share_of_each_format(cli, api):
    choices = iter(["edge_list", "edge_list", "ascii_tree", "graphml"])
    answer_with(api, lambda graph, text: f"```\n{encode(graph, next(choices))}\n```")
    cli("experiment=regraph_preference", *SMALL, *api.overrides)

    found = metrics("run")["tasks"]["preference"]["arms"]["graphml"]
    assert found["preference"] == {
        "ascii_tree": 0.25,
        "adjacency_list": 0,
        "edge_list": 0.5,
        "error": 0.25,
    }
    assert found["accuracy"] == 0.75
    assert [row["gold"] for row in rows("run/instances.jsonl")] == [None] * 4
    assert plots() == ["preference.pdf", "preference.png"]


def test_a_format_that_cannot_hold_the_data_is_refused_before_asking(cli, api):
    outcome = cli("experiment=graph_reasoning", "encoder=ascii_tree", *api.overrides, ok=False)
    assert "ascii_tree cannot hold" in outcome.error
    assert api.bodies == []
