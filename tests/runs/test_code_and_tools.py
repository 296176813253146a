"""`solver=code` and `solver=tools` under all that the runner does."""

import json
from pathlib import Path

import pytest

from graphllm import evaluate, load_results
from graphllm.llm.tool_calls import calls_in
from tests.support.builders import latest_records, rows
from tests.support.fake_api import completion
from tests.support.programs import fenced, walker


def respond(body, number):
    chat = body["messages"]
    if "Python program" in chat[1]["content"]:
        return completion(fenced("answer = H" if len(chat) == 2 else "answer = G[query[0]].keys()"))
    if "tools" not in body:
        return completion("«ANSWER» none")
    said, calls = calls_in(walker(chat))
    return completion(None, "tool_calls", tool_calls=calls) if calls else completion(said)


@pytest.fixture
def run(cli, api):
    api.respond = respond
    data = ["data=synthetic", "data.families=[er]", "data.sizes=[8]", "data.per_size=6"]
    arms = ["task=neighbors", "encoder=[]", "solver=[code,tools]", "baseline=[]"]
    own = ["cache=false", "llm.revision=1", "llm.input_price=0", "llm.output_price=1e5"]
    own += ["llm.max_new_tokens=10"]
    return lambda *more, **how: cli(*api.overrides, *data, *arms, *own, *more, **how)


def test_a_capped_run_resumes_and_asks_nothing_twice(run, api):
    run("run_dir=whole")
    requests = len(api.bodies)
    assert load_results("whole").records["correct"].tolist() == [True] * 12
    api.bodies.clear()

    assert "llm.max_cost" in run("run_dir=run", "llm.max_cost=8", ok=False).error
    assert 0 < len(api.bodies) < requests
    run("run_dir=run")
    run("run_dir=run")
    assert len(api.bodies) == requests
    assert latest_records("run") == latest_records("whole")


def test_shards(run):
    for index in (0, 1):
        run("run_dir=run", "shard.count=2", f"shard.index={index}")
    assert load_results("run").records["correct"].tolist() == [True] * 12


def test_batch_files(run, api):
    for name in ("first.jsonl", "second.jsonl"):
        run("run_dir=run", "command=export")
        replies = [
            {
                "custom_id": row["custom_id"],
                "response": {"status_code": 200, "body": respond(row["body"], 0).body},
            }
            for row in rows("run/requests.jsonl")
        ]
        Path(name).write_text("".join(json.dumps(reply) + "\n" for reply in replies))
        run("run_dir=run", "command=import", f"replies={name}")
    assert api.bodies == []
    assert load_results("run").records["correct"].tolist() == [True] * 12


def test_a_searchs_winner_is_tested_against_them(run):
    space = ["order=[given]", "nodes=[own]", "annotations=[[]]", "hops=[null]", "prompt=[default]"]
    run("experiment=search", "run_dir=run", *(f"search.space.{one}" for one in space))
    right = load_results("run").records.groupby("arm")["correct"].mean()
    assert right["best"] < right["code"] == right["tools"] == 1


def test_text_that_cannot_fit_is_not_written_and_a_large_graph_is_stored_once(api):
    api.respond = respond
    settings = {"llm.model": "fake", "llm.base_url": api.url, "llm.context_window": 8000}
    settings |= {"data.sizes": [20, 20000], "data.per_size": 3, "data.nodes_per_size": 20000}
    results = evaluate("scaling", task="neighbors", llm="server", run_dir="run", settings=settings)
    large = results.records.query("size == 20000").set_index("arm")
    assert large.loc["composed", "outcome"].tolist() == ["too_long"] * 3
    assert large.loc["composed", "prompt"].tolist() == [[]] * 3
    assert large.loc[["tools", "code"], "correct"].all()
    assert len(list(Path("run/shared-graphs").iterdir())) == 1
    assert sum(file.stat().st_size for file in Path("run").rglob("*")) < 3e6
