import json
from pathlib import Path

import pytest
import yaml

from graphllm.core.presets import load_preset
from tests.support.builders import latest_records, metrics
from tests.support.fake_api import completion, failure

RAMBLE = "I went through the edges, and I am fairly confident."
QUESTION = "Give your final answer alone, as one line in this form: «ANSWER» Yes/No"


def is_second(body):
    return any(message["role"] == "assistant" for message in body["messages"])


def replying(first=RAMBLE, second="«ANSWER» Yes"):
    def respond(body, number):
        reply = second if is_second(body) else first
        return completion(reply) if isinstance(reply, str) else reply

    return respond


@pytest.fixture
def run(cli, api):
    def evaluate(*overrides, **options):
        data = ["data=synthetic", "data.families=[er]", "data.sizes=[8]", "data.per_size=3"]
        arms = ["task=cycle", "encoder=tlg_a", "baseline=[]", "cache=false", "run_dir=run"]
        return cli(*api.overrides, "llm.max_retries=0", *data, *arms, *overrides, **options)

    api.respond = replying()
    return evaluate


def records():
    return list(latest_records("run").values())


def arm(folder="run"):
    return metrics(folder)["tasks"]["cycle"]["arms"]["tlg_a"]


def test_the_record_keeps_both_replies_and_nothing_is_asked_twice(run, api):
    api.respond = replying(first=f"<think>Hm.</think>{RAMBLE}")
    run("clarify=true", "repeats=2")

    assert len(api.bodies) == metrics("run")["spent"]["requests"] == 12
    for record in records():
        first, *_, second = record["transcript"][2:]
        assert first["content"].endswith(RAMBLE)
        assert (record["prediction"], record["reply"]) == (True, "«ANSWER» Yes")
        assert (record["completion_tokens"], second["completion_tokens"]) == (20, 10)
        assert second["request"] != first["request"] == record["request"]
    assert len({record["transcript"][-1]["request"] for record in records()}) == 6
    *chat, said, asked = api.bodies[-1]["messages"]
    assert chat in [record["prompt"] for record in records()]
    assert (said["content"], asked["content"]) == (RAMBLE, QUESTION)
    assert (arm()["n"], arm()["outcomes"]["unparsed"], metrics("run")["missing"]) == (6, 0, 0)
    assert arm()["turns"] == 2

    before = Path("run/records.jsonl").read_bytes()
    run("clarify=true", "repeats=2")
    assert (len(api.bodies), Path("run/records.jsonl").read_bytes()) == (12, before)


@pytest.mark.parametrize("first", ["«ANSWER» No", completion(RAMBLE, "length"), "<think>Hm"])
def test_only_an_unparsed_reply_is_followed_up(run, api, first):
    api.respond = replying(first)
    run("clarify=true")
    assert len(api.bodies) == 3
    assert "turns" not in arm()


def test_turning_it_on_and_off_reuses_every_reply(run, api):
    for setting, requests, unparsed in [(False, 3, 3), (True, 6, 0), (False, 6, 3), (True, 6, 0)]:
        run(f"clarify={setting}")
        assert (len(api.bodies), arm()["outcomes"]["unparsed"]) == (requests, unparsed)


def test_a_second_reply_is_cached_and_there_is_no_third(run, api):
    api.respond = replying(second="As I said.")
    run("clarify=true", "cache=true")
    run("clarify=true", "cache=true", "run_dir=other")
    assert len(api.bodies) == 6
    assert (arm("other")["turns"], arm("other")["outcomes"]["unparsed"]) == (2, 3)


def test_a_failed_second_request_loses_nothing_and_is_retried(run, api):
    api.respond = replying(second=failure(500))
    run("clarify=true")
    assert len(api.bodies) == 6
    assert {(r["reply"], r["outcome"]) for r in records()} == {(RAMBLE, "unparsed")}
    assert all(record["transcript"][-1]["error"] for record in records())

    api.respond = replying()
    run("clarify=true")
    assert (len(api.bodies), arm()["outcomes"]["unparsed"]) == (9, 0)


def test_a_second_request_that_does_not_fit_is_not_sent(run, api):
    api.respond = replying(first="Some more words. " * 2000)
    run("clarify=true", "llm.context_window=2000")
    assert (len(api.bodies), arm()["outcomes"]["unparsed"]) == (3, 3)
    assert {record["transcript"][-1]["finish_reason"] for record in records()} == {"too_long"}


def test_the_budget_covers_second_requests_and_a_stopped_run_resumes(run, api):
    # Each reply costs $1, which is also the most that one can cost.
    prices = ["llm.input_price=0", "llm.output_price=100000", "llm.max_new_tokens=10"]
    assert "max_cost" in run("clarify=true", *prices, "llm.max_cost=4.5", ok=False).error
    assert (len(api.bodies), metrics("run")["spent"]["cost"]) == (4, pytest.approx(4))
    assert (arm()["n"], metrics("run")["missing"]) == (2, 1)

    run("clarify=true", *prices)
    assert (len(api.bodies), arm()["turns"], metrics("run")["missing"]) == (6, 2, 0)


def test_the_preview_counts_the_worst_case(run, api):
    def to_ask(*overrides):
        run("command=preview", "llm.input_price=1", "llm.output_price=1", *overrides)
        return json.loads(Path("run/preview.json").read_text())["to_ask"]

    once, twice = to_ask(), to_ask("clarify=true")
    assert twice["least_cost"] == once["least_cost"]
    assert twice["most_completion_tokens"] == 2 * once["most_completion_tokens"]
    assert twice["prompt_tokens"] > 2 * once["prompt_tokens"] + once["most_completion_tokens"]

    api.respond = lambda body, number: completion("«ANSWER» No" if number else RAMBLE)
    run()
    assert (to_ask()["requests"], to_ask("clarify=true")["requests"]) == (0, 1)


def test_a_report_names_runs_with_and_without_it_apart(run, cli):
    run()
    run("clarify=true", "run_dir=other")
    printed = cli("command=report", "report.runs=[run,other]", "run_dir=merged").out
    assert "tlg_a (clarify=true)" in printed
    assert "tlg_a (clarify=false)" in printed


def test_a_wording_without_the_entry_gets_the_shipped_one(run, api):
    older = {
        key: text for key, text in load_preset("prompt", "default").items() if key != "clarify"
    }
    Path("mine/prompt").mkdir(parents=True)
    Path("mine/prompt/older.yaml").write_text(yaml.safe_dump(older))
    run("clarify=true", "prompt=older", "--config-dir", "mine")
    assert {record["transcript"][-2]["content"] for record in records()} == {QUESTION}


def test_a_broken_wording_is_refused_before_any_request(run, api):
    assert "prompt.clarify" in run("clarify=true", "prompt.clarify=null", ok=False).error
    assert not api.bodies
