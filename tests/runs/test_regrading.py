"""A stored run is read with today's reader, and gets the grades that a rerun gives."""

import json
import re
from pathlib import Path

import networkx as nx
import pytest

from graphllm import Question, Task, evaluate, load_results
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.parts.layouts import Layout
from tests.support.builders import rows

GRADES = ["instance", "arm", "wording", "prediction", "outcome", "value", "reason"]
SMALL = {"data.sizes": [5], "data.families": ["path"], "data.per_size": 4}


def outdate():
    """As if an earlier reader had found no answer in any reply."""
    unread = {"prediction": None, "outcome": "unparsed", "value": 0.0, "reason": None}
    lines = [json.dumps(row | unread if row["reply"] else row) for row in rows("run/records.jsonl")]
    Path("run/records.jsonl").write_text("\n".join(lines) + "\n")


def assert_regraded(results):
    assert results.records.query("reply.notna()")["prediction"].notna().all()
    outdate()
    assert load_results("run").records[GRADES].equals(results.records[GRADES])


def run(reply, **arguments):
    llm = reply if callable(reply) else lambda messages: f"«ANSWER» {reply}"
    arguments = {
        "data": "synthetic",
        "task": "neighbors",
        "baseline": [],
        "settings": SMALL,
    } | arguments
    return evaluate(llm=llm, run_dir="run", **arguments)


def names_the_target(messages):
    return (
        "«ANSWER» "
        + re.findall(r"(?:«TARGET_NODE»|node, is|Target node:) (.+)", messages[-1]["content"])[-1]
    )


class Sentences(Layout):
    def write(self, graph, wording):
        return " ".join(graph.names)


class Nodes(Task):
    answer_type = "number"
    wording = "How many nodes are there?"
    answer_phrases = {"a handful": 5}  # noqa: RUF012

    def pose(self, sample, rng, turn):
        return Question(query=[], gold=sample.graph.num_nodes)


class AtLeastNodes(Nodes):
    def score(self, instance, answer):
        return answer >= instance.gold


def test_shipped_namings_and_formats():
    encoders = ["tlg_a", "tlg_f", "cl_owl", "edge_list", "graphml"]
    encoders.append(ComposedEncoder(layout=Sentences(), nodes="letters"))
    assert_regraded(run(names_the_target, encoder=encoders))


def test_people_under_each_wording():
    settings = SMALL | {"wordings": ["default", "story"]}
    assert_regraded(run(names_the_target, encoder="tlg_f", settings=settings))


def test_people_of_an_arms_own():
    arm = {"encoder": "tlg_f", "prompt": {"people": ["Ann", "Bob"]}}
    assert_regraded(run(names_the_target, encoder=[], settings=SMALL | {"arms.mine": arm}))


def test_names_that_the_prompt_quotes():
    graph = nx.path_graph(["Lee, A", "Lee, B", "Lee, C"])
    assert_regraded(run(names_the_target, data=[graph], encoder="no_wl", settings={}))


def test_a_clarified_reply_under_a_wording():
    def mumbles_first(messages):
        return names_the_target(messages[:-2]) if len(messages) > 2 else "Hmm."

    settings = SMALL | {"wordings": ["default", "terse"], "clarify": True}
    assert_regraded(run(mumbles_first, encoder="tlg_f", settings=settings))


def test_graphtext():
    settings = {"data.sizes": [6], "data.per_size": 3}
    settings["arms.tree"] = {"baseline": "graphtext", "trees": {"default": {"relations": ["spd0"]}}}
    arguments = {"data": "karate", "task": "node_class", "encoder": []}
    assert_regraded(run(lambda _: "<answer>A</answer>", settings=settings, **arguments))


def test_a_baseline_that_writes_its_answer():
    results = run(
        "", data="karate", task="node_class", encoder=[], baseline="majority", settings={"limit": 3}
    )
    config = Path("run/config.yaml")
    llaga = "graphllm.methods.baselines.llaga.arm.LLaGA"
    config.write_text(re.sub(r"graphllm\.methods\.controls\.\w+", llaga, config.read_text()))
    written = (row | {"reply": f"It is {row['prediction']}."} for row in rows("run/records.jsonl"))
    Path("run/records.jsonl").write_text("".join(json.dumps(row) + "\n" for row in written))
    outdate()
    assert load_results("run").records[GRADES].equals(results.records[GRADES])


@pytest.mark.parametrize("reply", ["5", "4", "a handful"])
def test_a_task_of_ones_own(reply):
    assert_regraded(run(reply, task=Nodes(), encoder="tlg_a"))


def test_a_task_with_its_own_score_keeps_its_grades_or_says_that_they_are_outdated():
    run("9", task=AtLeastNodes(), encoder="tlg_a")
    stored = load_results("run")
    assert (set(stored.records["outcome"]), stored.notes) == ({"correct"}, [])
    outdate()
    assert "grades of at_least_nodes are outdated" in load_results("run").notes[0]
