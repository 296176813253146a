"""`make_dataset` and `score`, for a trainer that is not ours."""

import json
import runpy
import sys
from pathlib import Path

import networkx as nx
import pytest

pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm import evaluate, make_dataset, score

EXAMPLE = Path(__file__).parents[2] / "examples/plain_trl.py"
FEW = {"data.per_size": 3}


def test_score_grades_the_rows_under_the_names_that_their_prompts_use():
    letters = {"arms.letters": {"encoder": "composed", "nodes": "letters"}}
    tasks = ["route", "coloring", "has_cycle"]
    rows = make_dataset(task=tasks, encoder=["cl_owl", "tlg_f"], settings=FEW | letters)

    assert len({(row["task"], row["encoder"]) for row in rows}) == 9
    assert {json.loads(row["instance"])["split"] for row in rows} == {"train"}
    assert {score(row["solution"], row["instance"]).value for row in rows} == {1}
    assert {score("I do not know", row["instance"]).value for row in rows} == {0}


def test_the_prompts_are_those_that_an_evaluation_sends():
    sent, asked = [], {"data": "small", "task": "neighbors", "encoder": "edge_list"}
    evaluate(**asked, baseline=[], llm=lambda chat: sent.append(chat) or "", settings=FEW)
    rows = make_dataset(**asked, settings=FEW | {"data.split": "test"})
    assert sorted(map(str, rows["prompt"])) == sorted(map(str, sent))


def test_own_graphs_give_their_train_split_or_else_all():
    graphs = [nx.path_graph(size) for size in range(2, 12)]
    assert len(make_dataset(graphs, "edge_count", "edge_list")) == 10
    assert len(make_dataset(graphs, "edge_count", "edge_list", {"data.train_share": 0.3})) == 3


def test_the_example_trains_with_plain_trl(untrained, monkeypatch):
    assert len(EXAMPLE.read_text().splitlines()) <= 25
    monkeypatch.setattr(sys, "argv", ["plain_trl.py", str(untrained), "1"])

    example = runpy.run_path(str(EXAMPLE))

    assert example["trainer"].state.global_step == 1
    assert Path("runs/plain_trl/model.safetensors").is_file()
    row = example["prompts"][0]
    replies = [[{"content": text}] for text in (row["solution"], "no idea")]
    assert example["reward"](replies, [row["instance"]] * 2) == [1, 0]


def test_a_question_that_serves_as_an_example_is_not_asked():
    lines = [
        {"edges": [[0, v + 1] for v in range(n)], "task": "edge_count", "split": split}
        for n, split in enumerate(["train", "train", "train", "test"], start=1)
    ]
    rows = make_dataset(data=lines, encoder="edge_list", settings={"shots": 1})
    assert [row["prompt"][-1]["content"].count(row["graph"]) for row in rows] == [1, 1]
