"""`llm.max_cost` is the total of a run, binds every backend, and buys whole instances."""

import json
import threading
from collections import Counter
from pathlib import Path

import pytest

from graphllm import UserError, evaluate
from graphllm.llm.base import Backend, Reply
from graphllm.llm.settings import LLMSettings
from tests.support.builders import metrics, rows
from tests.support.fake_api import DROP, by_prompt, completion

# Ten tokens a reply, so each costs a dollar.
PRICES = {"input_price": 0, "output_price": 100_000, "max_new_tokens": 10}
PRICED = [f"llm.{name}={value}" for name, value in PRICES.items()]
RUN = ["data=synthetic", "data.families=[er]", "data.sizes=[6,8]", "data.per_size=5", "run_dir=run"]
RUN += ["task=[cycle,node_count]", "encoder=[tlg_a,cl_owl]", "baseline=[]", "cache=false", *PRICED]


@pytest.fixture
def stopped(cli, api):
    def run(limit, *overrides):
        error = cli(*api.overrides, *RUN, f"llm.max_cost={limit}", *overrides, ok=False).error
        assert f"llm.max_cost={limit}" in error
        return len(api.bodies)

    return run


def replies_by_instance(folder="run"):
    return Counter(row["instance"] for row in rows(f"{folder}/records.jsonl"))


def test_a_stopped_run_has_whole_instances_of_every_task_and_size(stopped):
    assert stopped(9) == 8
    asked = replies_by_instance()
    assert set(asked.values()) == {2}
    cells = {(r["task"], r["size"]) for r in rows("run/instances.jsonl") if r["id"] in asked}
    assert len(cells) == 4
    assert metrics("run")["missing"] == 32


def test_the_limit_is_the_total_of_all_starts(cli, api, stopped):
    assert [stopped(9), stopped(9), stopped(12)] == [8, 8, 12]
    cli(*api.overrides, *RUN, "llm.max_cost=40")
    assert (len(api.bodies), metrics("run")["missing"]) == (40, 0)


@pytest.mark.parametrize("has_ledger", [True, False])
def test_what_was_spent_without_a_limit_counts(cli, api, stopped, has_ledger):
    cli(*api.overrides, *RUN, "encoder=tlg_a")
    if not has_ledger:
        Path("run/spending.jsonl").unlink()
    assert [stopped(23), stopped(23)] == [23, 23]


def test_second_requests_belong_to_their_instance(api, stopped):
    api.respond = lambda body, number: completion("Hard to say.")
    assert stopped(11, "clarify=true") == 8
    latest = {(row["instance"], row["arm"]): row for row in rows("run/records.jsonl")}
    assert [row["turns"] for row in latest.values()] == [2] * 4


def test_shards_divide_the_limit(stopped):
    assert [stopped(8, "shard.count=2", f"shard.index={index}") for index in (0, 1)] == [4, 8]


def test_a_search_and_its_test_share_the_limit(stopped):
    assert [stopped(7, "experiment=search", "search.space.hops=[null]") for _ in "ab"] <= [7, 7]


def test_attempts_without_a_reply_count_in_later_starts(api, stopped):
    over = threading.Event()
    api.respond = lambda body, number: over.wait(30) and DROP
    assert stopped(3, "llm.timeout=0.2", "encoder=tlg_a") <= 3
    over.set()
    api.respond = by_prompt
    assert stopped(3, "encoder=tlg_a") <= 3


def test_a_request_in_flight_is_on_the_disk_before_it_is_answered(api, stopped):
    totals = []

    def respond(body, number):
        totals.append(sum(row["cost"] for row in rows("run/spending.jsonl")))
        return by_prompt(body, number)

    api.respond = respond
    stopped(4, "llm.concurrency=1")
    assert totals == [1, 2, 3, 4]


def test_an_export_holds_what_the_limit_covers_and_its_import_counts(cli, api, stopped):
    cli(*api.overrides, *RUN, "command=export", "llm.max_cost=5")
    requests = rows("run/requests.jsonl")
    assert len(requests) == 4
    response = {"status_code": 200, "body": completion("Yes").body}
    lines = (json.dumps({"custom_id": row["custom_id"], "response": response}) for row in requests)
    Path("out.jsonl").write_text("\n".join(lines))
    cli(*api.overrides, *RUN, "command=import", "replies=out.jsonl")
    assert set(replies_by_instance().values()) == {2}
    assert stopped(6) == 2


def test_a_local_model_is_bound_too(cli, tiny_model):
    local = [f"llm.model={tiny_model}", "llm.decoding=generate", "llm.max_cost=5"]
    assert "llm.max_cost=5" in cli(*RUN, *local, ok=False).error
    assert 0 < metrics("run")["spent"]["cost"] <= 5


def ask(llm, settings):
    settings = {"data.sizes": [8], "data.per_size": 5, **settings}
    arms = {"task": "cycle", "encoder": ["tlg_a", "cl_owl"], "baseline": []}
    return evaluate(data="synthetic", **arms, llm=llm, run_dir="run", settings=settings)


@pytest.mark.parametrize(("words", "calls"), [(10, 6), (30, 2)])
def test_a_function_is_bound_even_if_it_writes_past_its_limit(words, calls):
    made = []

    def model(messages):
        made.append(messages)
        return " ".join(["word"] * words)

    for _ in range(2 if words == 10 else 1):
        with pytest.raises(UserError, match=r"llm\.max_cost=7"):
            ask(model, {f"llm.{name}": value for name, value in (PRICES | {"max_cost": 7}).items()})
    assert len(made) == calls


def test_an_own_backend_is_bound():
    class Own(Backend):
        answered = 0

        def describe(self):
            return {}

        def count_tokens(self, request):
            return 1

        def prepare(self):
            pass

        def answer(self, requests):
            self.answered += len(requests)
            return enumerate([Reply("Yes", "stop", 1, 10)] * len(requests))

    backend = Own(LLMSettings(model="own", max_cost=5, **PRICES), seed=0)
    with pytest.raises(UserError, match=r"llm\.max_cost=5"):
        ask(backend, {})
    assert backend.answered == 4


def test_a_limit_without_prices_is_refused():
    with pytest.raises(UserError, match="needs both prices"):
        ask(lambda messages: "Yes", {"llm.max_cost": 2})
