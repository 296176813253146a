"""A server that cuts a prompt or a reply short, and shows it only in its counts."""

import json
from pathlib import Path

import pytest

from graphllm.llm.api import ServerModel
from graphllm.llm.base import Request
from graphllm.llm.settings import LLMSettings
from tests.support.builders import latest_records, rows
from tests.support.fake_api import Response, completion

RUN = ["data=synthetic", "data.families=[er]", "data.sizes=[30]", "data.per_size=2", "task=cycle"]
RUN += ["encoder=tlg_a", "baseline=[]"]
# 400 words and 1,600 characters; 1,000 tokens for GPT-2, and 1,200 for most others.
EDGES = "(1, 2), " * 200


def counted(read, written=10, ending="stop"):
    usage = {"prompt_tokens": read, "completion_tokens": written}
    return Response(200, completion("«ANSWER» Yes", ending).body | {"usage": usage})


def endings(api, response, *prompts, **settings):
    api.respond = lambda body, number: response
    backend = ServerModel(LLMSettings(model="fake", base_url=api.url, concurrency=1, **settings), 0)
    requests = [Request([{"role": "user", "content": prompt}]) for prompt in prompts]
    return [reply.finish_reason for _, reply in sorted(backend.answer(requests))]


def outcomes(folder):
    return {record["outcome"] for record in latest_records(folder).values()}


@pytest.mark.parametrize("read", [300, 700, 777, 1024, 1100])
def test_a_cut_prompt_is_too_long(api, caplog, read):
    assert endings(api, counted(read), EDGES, EDGES) == ["too_long"] * 2
    assert ["count as too_long" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("prompt", "read"),
    [
        *((EDGES, read) for read in (1003, 1210, 1300, 2048)),
        ("(10, 20), " * 200, 500),  # a proxy that counts four characters
        ("(10, 20), " * 200, 403),  # or words
        (EDGES, 100),  # less than any context
        ("हिन्दी भाषा " * 200, 451),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_low_count_that_a_whole_prompt_can_have(api, caplog, prompt, read):
    assert endings(api, counted(read), prompt) == ["stop"]
    assert caplog.messages == []


def test_a_known_limit_shows_a_prompt_that_lost_little(api):
    barely = "(1, 2), " * 135
    assert endings(api, counted(777), barely) == ["stop"]
    assert endings(api, counted(777), EDGES, barely) == ["too_long"] * 2


def test_the_models_tokenizer_shows_a_prompt_that_lost_little(api, tiny_model):
    settings = {"tokenizer": str(tiny_model)}
    backend = ServerModel(LLMSettings(model="fake", base_url=api.url, **settings), 0)
    whole = backend.count_tokens(Request([{"role": "user", "content": EDGES}]))
    assert endings(api, counted(whole), EDGES, **settings) == ["stop"]
    assert endings(api, counted(whole - 111), EDGES, **settings) == ["too_long"]


@pytest.mark.parametrize(
    ("written", "ending", "settings", "expected"),
    [
        (90, "length", {}, "too_long"),
        (1000, "length", {}, "too_long"),
        (1023, "length", {}, "length"),
        (90, "stop", {}, "stop"),
        (None, "length", {}, "length"),
        (90, "length", {"omit_fields": ["max_tokens"]}, "length"),
    ],
)
def test_a_reply_is_truncated_only_at_our_own_limit(api, written, ending, settings, expected):
    assert endings(api, counted(4006, written, ending), EDGES, **settings) == [expected]


@pytest.mark.parametrize("way", ["direct", "batch"])
@pytest.mark.parametrize("fault", [counted(700), counted(4006, 90, "length")], ids=["cut", "limit"])
def test_what_a_small_server_gave_is_not_graded_and_not_kept(cli, api, way, fault):
    run = [*api.overrides, *RUN, "run_dir=run"]
    api.respond = lambda body, number: fault
    if way == "direct":
        cli(*run)
    else:
        cli(*run, "command=export")
        response = {"status_code": 200, "body": fault.body}
        lines = [
            json.dumps({"custom_id": request["custom_id"], "response": response})
            for request in rows("run/requests.jsonl")
        ]
        Path("out.jsonl").write_text("\n".join(lines))
        cli(*run, "command=import", "replies=out.jsonl")
    assert outcomes("run") == {"too_long"}

    api.respond = lambda body, number: completion("«ANSWER» No")
    cli(*run)
    assert {record["reply"] for record in latest_records("run").values()} == {"«ANSWER» No"}
