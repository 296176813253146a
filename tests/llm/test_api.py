import json
import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from graphllm import UserError
from graphllm.core.presets import load_preset
from graphllm.llm.api import OpenAIModel, ServerModel
from graphllm.llm.api_errors import seconds_to_wait
from graphllm.llm.base import Request
from graphllm.llm.endpoint import Endpoint
from graphllm.llm.settings import LLMSettings
from tests.support.fake_api import DROP, FakeAPI, Response, completion, failure

KEY = "sk-made-up-for-this-test"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits that were asked for; none is really made."""
    asked = []

    def note(attempt, headers):
        asked.append(seconds_to_wait(attempt, headers))
        return 0

    monkeypatch.setattr("graphllm.llm.api.seconds_to_wait", note)
    return asked


def server(api, kind=ServerModel, **settings):
    return kind(LLMSettings(**{"model": "fake", "base_url": api.url} | settings), 0)


def questions(count):
    return [Request([{"role": "user", "content": str(i)}]) for i in range(count)]


def echo(body, number=None):
    return completion(body["messages"][0]["content"])


def ask(backend, count=1):
    return [reply for _, reply in sorted(backend.answer(questions(count)))]


def until_stopped(backend, count, message):
    kept = []
    with pytest.raises(UserError, match=message):
        kept.extend(backend.answer(questions(count)))
    return kept


def test_requests_run_together_after_the_first(api):
    together = threading.Barrier(4, timeout=30)

    def respond(body, number):
        if number:
            together.wait()
        return echo(body)

    api.respond = respond
    replies = ask(server(api, concurrency=4), 9)
    assert [reply.text for reply in replies] == list("012345678")
    assert (replies[0].prompt_tokens, replies[0].completion_tokens) == (100, 10)
    assert api.most_in_flight == 4


@pytest.mark.parametrize(
    "fault",
    [
        *(failure(429), failure(500), failure(503), DROP, completion("half", "abort")),
        *(Response(200, b"<html>"), Response(200, b'"\xe9"'), Response(200, {})),
    ],
    ids=["429", "500", "503", "dropped", "aborted", "not json", "not utf-8", "no choices"],
)
def test_passing_faults_lose_nothing(api, fault):
    tries = Counter()

    def respond(body, number):
        tries[body["messages"][0]["content"]] += 1
        return fault if tries[body["messages"][0]["content"]] <= 2 else echo(body)

    api.respond = respond
    assert [reply.text for reply in ask(server(api), 6)] == list("012345")
    assert len(api.bodies) == 18


def test_a_timeout_is_retried(api):
    retried = threading.Event()

    def respond(body, number):
        retried.set() if number else retried.wait(30)
        return completion(f"try {number > 0}")

    api.respond = respond
    assert ask(server(api, timeout=0.5))[0].text == "try True"


def test_waits_double_and_follow_retry_after(api, waits):
    script = [*[failure(500)] * 3, failure(429, headers={"Retry-After": "17"}), completion("ok")]
    api.respond = lambda body, number: script[number]
    assert ask(server(api))[0].text == "ok"
    assert 0.375 <= waits[0] <= 0.5 < waits[1] <= 1 < waits[2] <= 2
    assert waits[3:] == [17]


def test_other_forms_of_retry_after():
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert seconds_to_wait(0, {"retry-after": later}) == pytest.approx(3600, abs=60)
    assert seconds_to_wait(0, {"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert seconds_to_wait(0, {"retry-after": "soon"}) <= 0.5


def test_a_request_that_keeps_failing_is_an_error_and_the_rest_go_on(api):
    api.respond = lambda body, _: (
        failure(500) if body["messages"][0]["content"] == "1" else echo(body)
    )
    replies = ask(server(api, max_retries=2), 3)
    assert [reply.finish_reason for reply in replies] == ["stop", "error", "stop"]
    assert len(api.bodies) == 5


def test_a_server_that_has_died_stops_the_run(api):
    api.respond = lambda body, number: failure(502) if number >= 2 else echo(body)
    kept = until_stopped(server(api, concurrency=1, max_retries=0), 500, "in a row failed")
    assert (sum(reply.answered for _, reply in kept), len(api.bodies)) == (2, 12)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (failure(401, "Incorrect API key"), "refused the key.*GRAPHLLM_API_KEY"),
        (failure(404, "no such model", "model_not_found"), "has no fake"),
        (failure(429, "no credit", "insufficient_quota"), "quota is used up"),
        (failure(429, "limit", "project_spend_limit_exceeded"), "quota is used up"),
        (failure(400, "Unsupported value: 'temperature'"), "temperature.*set to null"),
    ],
)
def test_a_hopeless_request_is_sent_once(api, response, message):
    api.respond = lambda body, number: response
    assert until_stopped(server(api), 50, message) == []
    assert len(api.bodies) == 1


def test_replies_in_flight_are_kept_when_the_quota_ends(api):
    refused = threading.Barrier(4, timeout=30)

    def respond(body, number):
        if number >= 4:
            if number == 4:
                refused.wait()
            return failure(429, code="insufficient_quota")
        if number:
            refused.wait()
        return echo(body)

    api.respond = respond
    assert len(until_stopped(server(api, concurrency=4), 50, "quota")) == 4


def test_no_request_runs_ahead_of_what_has_been_saved(api):
    replies = server(api, concurrency=4).answer(questions(40))
    for saved, _ in enumerate(replies):
        time.sleep(0.02)  # a slow disk
        assert len(api.bodies) <= saved + 4


def test_no_server():
    with FakeAPI() as gone:
        pass
    until_stopped(server(gone), 50, "Nothing answers at http://127.0.0.1")


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (failure(400, "too much", "context_length_exceeded"), "too_long"),
        (failure(400, "This model's maximum context length is 4096 tokens."), "too_long"),
        (failure(400, "flagged", "invalid_prompt"), "error"),
        (failure(403, "flagged", "content_policy"), "error"),
        (completion("half", "content_filter"), "error"),
    ],
)
def test_a_fault_of_one_prompt_is_not_retried(api, response, reason):
    api.respond = lambda body, number: echo(body) if number else response
    assert [reply.finish_reason for reply in ask(server(api), 2)] == [reason, "stop"]
    assert len(api.bodies) == 2


def test_a_cut_reply_of_a_thinking_model_is_all_reasoning(api):
    api.respond = lambda body, number: completion("The answer is No.\nWait", "length")
    assert ask(server(api, thinking=True))[0].text.startswith("<think>")
    assert ask(server(api, thinking=False))[0].text.startswith("The answer")


def test_content_in_parts(api):
    api.respond = lambda body, number: completion([{"type": "text", "text": t} for t in "ab"])
    assert ask(server(api))[0].text == "ab"


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        (
            "gpt_5_4_mini",
            {
                "max_completion_tokens": 2048,
                "temperature": 0,
                "top_p": 1,
                "reasoning_effort": "none",
            },
        ),
        ("gpt_4o", {"max_completion_tokens": 2048, "temperature": 0, "top_p": 1}),
        ("openai_reasoning", {"max_completion_tokens": 16384, "reasoning_effort": "medium"}),
    ],
)
def test_what_openai_presets_send(api, preset, expected):
    ask(server(api, OpenAIModel, **load_preset("llm", preset)))
    [body] = api.bodies
    assert {k: v for k, v in body.items() if k not in ("model", "messages", "seed")} == expected


def test_a_server_gets_every_sampling_value_and_a_seed_for_each_repeat(api):
    backend = server(api, model="Qwen/Qwen3-8B", temperature=0.6, thinking=False)
    list(backend.answer([Request(questions(1)[0].messages, repeat=i) for i in range(2)]))
    first, second = api.bodies
    assert first.pop("seed") != second.pop("seed")
    assert first == second
    assert {k: v for k, v in first.items() if k not in ("model", "messages")} == {
        "max_tokens": 1024,
        "temperature": 0.6,
        "top_p": 1,
        "top_k": -1,
        "min_p": 0,
        "repetition_penalty": 1,
        "presence_penalty": 0,
        "frequency_penalty": 0,
        "chat_template_kwargs": {"enable_thinking": False},
    }


def test_a_server_that_spells_sampling_values_another_way(api):
    def strict(*unknown):
        def respond(body, number):
            named = [name for name in unknown if name in body]
            return failure(422, f"Unexpected fields: {named}") if named else echo(body)

        return respond

    api.respond = strict("top_k")
    ask(server(api, temperature=1, top_k=20), 3)
    assert len(api.bodies) == 4
    assert json.loads(api.bodies[-1]["generation_config"]) == {
        "repetition_penalty": 1,
        "do_sample": True,
        "top_k": 20,
    }
    api.respond = strict("top_k", "generation_config")
    assert ask(server(api))[0].text == "0"
    until_stopped(server(api, top_k=20), 1, "refused the request")


def test_qwen3_on_a_server_needs_the_thinking_setting(api):
    with pytest.raises(UserError, match=r"llm.thinking=true or"):
        server(api, model="Qwen/Qwen3-8B")


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_in_a_field_of_its_own_is_kept_as_a_block(api, field):
    script = [completion("3", **{field: "hm"}), completion(None, "length", **{field: "«ANSWER» 3"})]
    api.respond = lambda body, number: script[number]
    texts = [reply.text for reply in ask(server(api), 2)]
    assert texts == ["<think>hm</think>\n3", "<think>«ANSWER» 3"]


@pytest.mark.parametrize("way", ["server", "base_url", "environment"])
def test_the_openai_key_goes_to_no_other_server(api, monkeypatch, way):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"api-key: {KEY}\nauthorization: {KEY}")
    if way == "environment":
        monkeypatch.setenv("OPENAI_BASE_URL", api.url)
        ask(server(api, OpenAIModel, base_url=None))
    else:
        ask(server(api, ServerModel if way == "server" else OpenAIModel))
    assert len(api.headers) == 1
    assert KEY not in str(api.headers)


def test_a_server_gets_its_own_key(api, monkeypatch):
    monkeypatch.setenv("GRAPHLLM_API_KEY", "usual\n")
    monkeypatch.setenv("LAB_KEY", "chosen")
    ask(server(api))
    ask(server(api, api_key_env="LAB_KEY"))
    assert [sent["Authorization"] for sent in api.headers] == ["Bearer usual", "Bearer chosen"]
    with pytest.raises(UserError, match="goes only to OpenAI"):
        server(api, api_key_env="OPENAI_API_KEY")


def test_openai_itself_gets_the_openai_key(monkeypatch):
    endpoint = Endpoint.of(LLMSettings(model="gpt-4o"))
    with pytest.raises(UserError, match="OPENAI_API_KEY is not set"):
        endpoint.connect(1)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert endpoint.connect(1).api_key == KEY


@pytest.mark.parametrize(
    "url",
    ["http://api.openai.com/v1", "https://api.openai.com.example/v1", "https://xapi.openai.com"],
)
def test_addresses_that_only_look_like_openais(url):
    assert Endpoint.of(LLMSettings(model="m", base_url=url)).key_variable == "GRAPHLLM_API_KEY"
