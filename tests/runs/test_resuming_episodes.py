"""Episodes of several turns, from the command line: kills, batch files and shards."""

import json
import random
import time
from pathlib import Path

import pytest

from graphllm import load_results
from graphllm.hashing import digest
from tests.support.builders import latest_records, metrics, rows
from tests.support.fake_api import completion
from tests.support.processes import start_graphllm


def by_chat(body, number):
    mark = digest(body["messages"])
    return completion(f"{mark[:6]}\n«ANSWER» {'Yes' if mark[0] < '8' else 'No'}")


@pytest.fixture
def settings(api):
    Path("mine/solver").mkdir(parents=True)
    Path("mine/solver/three.yaml").write_text("three: {_target_: tests.support.solvers.ThreeTurns}")
    api.respond = by_chat
    data = ["data=synthetic", "data.families=[er]", "data.sizes=[8]", "data.per_size=40"]
    arms = ["task=cycle", "encoder=[]", "solver=three", "baseline=[]"]
    own = ["cache=false", "llm.concurrency=4", "llm.revision=1"]
    return ["--config-dir=mine", *api.overrides, *data, *arms, *own]


def test_twenty_kills_lose_no_stored_turn(cli, api, settings):
    cli(*settings, "run_dir=unbroken")
    total, api.delay = len(api.bodies), 0.01
    api.bodies.clear()

    rng, stored = random.Random(0), set()
    for _ in range(20):
        before, job = len(api.bodies), start_graphllm(*settings, "run_dir=run")
        requests = 1 + rng.randrange(4)
        while len(api.bodies) < before + requests and job.is_alive():
            time.sleep(0.001)
        time.sleep(rng.random() / 100)
        job.kill()
        job.join()
        assert stored.isdisjoint(digest(body["messages"])[:6] for body in api.bodies[before:])
        turns = Path("run/turns.jsonl")
        whole = turns.read_text().split("\n")[:-1] if turns.exists() else []
        stored |= {json.loads(line)["reply"]["text"][:6] for line in whole}
    before = len(api.bodies)
    cli(*settings, "run_dir=run")

    assert len(stored) > 10
    assert stored.isdisjoint(digest(body["messages"])[:6] for body in api.bodies[before:])
    assert latest_records("run") == latest_records("unbroken")
    assert total == 120


def answer_export(name):
    lines = []
    for row in rows("batch/requests.jsonl"):
        response = {"status_code": 200, "body": by_chat(row["body"], 0).body}
        lines.append(json.dumps({"custom_id": row["custom_id"], "response": response}) + "\n")
    Path(name).write_text("".join(lines))


def test_export_and_import_finish_it_round_by_round(cli, api, settings):
    settings += ["limit=4"]
    for number in range(3):
        assert "Wrote 4 requests" in cli(*settings, "run_dir=batch", "command=export").out
        answer_export(f"round{number}.jsonl")
        cli(*settings, "run_dir=batch", "command=import", f"replies=round{number}.jsonl")
    assert (api.bodies, metrics("batch")["missing"]) == ([], 0)

    cli(*settings, "run_dir=direct")
    cli(*settings, "run_dir=at_once", "command=import", "replies=round*.jsonl")
    assert latest_records("batch") == latest_records("direct") == latest_records("at_once")

    cli(*settings, "run_dir=batch", "command=unimport", "replies=round2.jsonl")
    cli(*settings, "run_dir=batch", "command=export")
    assert [len(row["body"]["messages"]) for row in rows("batch/requests.jsonl")] == [6] * 4


def test_shards_and_an_added_arm(cli, api, settings):
    settings += ["limit=4", "run_dir=run", "shard.count=2"]
    for index in (0, 1):
        cli(*settings, f"shard.index={index}")
        cli(*settings, f"shard.index={index}", "solver=[]", "+arms.x={solver:self_check,hops:null}")
    records = load_results("run").records
    assert records.groupby("arm")["turns"].sum().to_dict() == {"three": 12, "x": 8}
