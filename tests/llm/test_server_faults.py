"""What servers really send, after their published responses."""

import json
import re
import shlex
import socket
import threading
from contextlib import suppress

import pytest

from graphllm import UserError
from graphllm.llm.api import OpenAIModel, ServerModel
from graphllm.llm.base import Request
from graphllm.llm.settings import LLMSettings
from graphllm.tasks.parsing import parse_cut_answer
from tests.support.builders import latest_records, rows
from tests.support.fake_api import Response, completion, failure

OUT_OF_TOKENS = "Could not finish the message because max_tokens or model output limit was reached."
A_CENT_A_REPLY = {"input_price": 0, "output_price": 1000, "max_new_tokens": 10}
SMALL_RUN = ["encoder=tlg_a", "baseline=[]", "limit=1"]


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("graphllm.llm.api_errors._LONGEST_BACKOFF_SECONDS", 0)


def ask(url, *prompts, kind=ServerModel, **settings):
    backend = kind(LLMSettings(model="fake", base_url=url, **{"concurrency": 1} | settings), 0)
    requests = [Request([{"role": "user", "content": prompt}]) for prompt in prompts or ["?"]]
    return [reply for _, reply in sorted(backend.answer(requests))]


def script(api, *responses):
    """The last response repeats."""
    api.respond = lambda body, number: responses[min(number, len(responses) - 1)]


def with_usage(usage, text="ok"):
    return Response(200, completion(text).body | {"usage": usage})


def test_a_limit_spent_on_reasoning_is_truncated_and_counted_at_its_most(api, cli):
    script(api, failure(400, OUT_OF_TOKENS))
    cli(*api.overrides, *SMALL_RUN, "llm.max_new_tokens=77", "run_dir=run")
    found = {(r["outcome"], r["completion_tokens"]) for r in latest_records("run").values()}
    assert found == {("truncated", 77)}
    assert {row["completion_tokens"] for row in rows("run/spending.jsonl")} == {77}


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 31284"),
        (413, "Request Entity Too Large"),
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        (500, "This model's maximum context length is 4096 tokens."),
    ],
)
def test_a_request_that_can_never_fit_is_too_long_at_once(api, status, message):
    script(api, failure(status, message, headers={"Retry-After": "86400"}))
    assert ask(api.url)[0].finish_reason == "too_long"
    assert len(api.bodies) == 1


def test_a_long_wait_is_announced_and_one_past_the_limit_stops(api, caplog, monkeypatch):
    monkeypatch.setattr("graphllm.llm.api._LONGEST_SILENT_WAIT_SECONDS", 0.9)
    script(api, *(failure(429, "slow down", headers={"Retry-After": s}) for s in ("1", "86400")))
    with pytest.raises(UserError, match=r"wait of 86400 seconds.*llm.max_wait=300"):
        ask(api.url)
    assert caplog.messages == ["Waiting 1 seconds to ask again (HTTP 429: slow down)."]


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 %d OK\r\nContent-Length: 9999\r\n\r\n" % s for s in (200, 500)]
    + [b"HTTP/1.1 200 OK\r\nLong: "],
    ids=["body", "error", "headers"],
)
def test_a_trickle_meets_the_deadline(start):
    over = threading.Event()

    def trickle(listener):
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(start)
            while not over.wait(0.02):
                connection.sendall(b" ")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        [reply] = ask(url, timeout=0.3, max_retries=0)
    over.set()
    assert reply.error == "no whole reply within llm.timeout=0.3 seconds"


@pytest.mark.parametrize(
    "response",
    [
        *(completion(content) for content in (None, 3, {"a": 1}, [None], [{"text": 3}], [])),
        *(Response(200, {"choices": c}) for c in ([None], [], "a", [{}], [{"message": "a"}])),
        *(Response(200, body) for body in (None, [], 3, b"", b"[" * 100_000)),
        completion("a", ["stop"]),
        Response(200, {"error": {"code": 502, "message": "upstream"}}),
        Response(200, b"{", {"Content-Encoding": "gzip"}),
    ],
    ids=lambda response: str(response.body)[-150:][:40],
)
def test_a_response_with_no_reply_in_it_is_an_error_and_is_asked_again(api, response):
    script(api, response, response, completion("ok"))
    assert ask(api.url, max_retries=0)[0].finish_reason == "error"
    assert ask(api.url)[0].text == "ok"


def test_empty_replies_count_against_max_cost(api, cli):
    script(api, completion(None))
    priced = [f"llm.{key}={value}" for key, value in A_CENT_A_REPLY.items()]
    run = [*api.overrides, *SMALL_RUN, "encoder=tlg_a", *priced, "llm.max_cost=0.035"]
    assert "the reply has no content" in cli(*run, ok=False).error
    assert "Stopped at $0.0300" in cli(*run, ok=False).error
    assert len(api.bodies) == 3


@pytest.mark.parametrize(
    ("response", "text"),
    [
        (completion(""), ""),
        (completion(None, refusal="I cannot"), "I cannot"),
        (completion("half \ud83d", None, reasoning=7), "half \ud83d"),
    ],
    ids=["empty", "refusal", "odd"],
)
def test_unusual_replies_are_kept(api, response, text):
    script(api, response)
    assert [(reply.text, reply.finish_reason) for reply in ask(api.url)] == [(text, "stop")]


def test_token_counts_that_are_no_counts_give_way_to_ours(api):
    def counts(usage):
        script(api, with_usage(usage))
        [reply] = ask(api.url)
        assert reply.text == "ok"
        return json.dumps([reply.prompt_tokens, reply.completion_tokens])

    for odd in (float("nan"), float("inf"), "many", -5, 1.5, [1], 10**400):
        assert counts({"prompt_tokens": odd, "completion_tokens": odd}) == "[8, 1]"
    assert counts("none") == "[8, 1]"
    assert counts({"prompt_tokens": "12", "completion_tokens": 3.0}) == "[12, 3]"
    assert counts({"prompt_tokens": 12, "completion_tokens": 3, "total_tokens": 90}) == "[12, 78]"


def gemini(body):
    if unknown := body.keys() - {"model", "messages", "max_tokens", "temperature", "top_p"}:
        message = "\n".join(f'Unknown name "{name}": Cannot find field.' for name in unknown)
        return Response(400, [{"error": {"code": 400, "message": message}}])
    return None


def mistral(body):
    if unknown := body.keys() & {"seed", "top_k", "min_p", "generation_config"}:
        detail = [{"type": "extra_forbidden", "loc": ["body", name]} for name in unknown]
        return Response(422, {"object": "error", "message": {"detail": detail}})
    return None


def azure(body):
    if "max_tokens" in body:
        return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if "temperature" in body:
        return failure(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    assert body["max_completion_tokens"] == 1024
    return None


def anthropic(body):
    if "top_p" in body:
        return failure(400, "`temperature` and `top_p` cannot both be specified for this model.")
    assert body["temperature"] == 0
    return None


@pytest.mark.parametrize(
    ("refusal", "refusals"), [(gemini, 1), (mistral, 1), (azure, 2), (anthropic, 1)]
)
def test_the_advice_for_a_refused_field_can_be_pasted(api, cli, refusal, refusals):
    api.respond = lambda body, number: refusal(body) or completion("«ANSWER» Officer")
    command = [*api.overrides, *SMALL_RUN]
    for _ in range(refusals):
        command += shlex.split(re.search(r"; add (.*) \(and", cli(*command, ok=False).error)[1])
    cli(*command)


def test_a_limit_past_the_models_own(api):
    script(api, failure(400, "max_tokens is too large: 8000. This model supports at most 4096"))
    with pytest.raises(UserError, match=r"lower llm\.max_new_tokens"):
        ask(api.url)


@pytest.mark.parametrize("kind", [OpenAIModel, ServerModel])
def test_any_field_can_be_renamed_or_left_out(api, kind):
    ask(api.url, kind=kind, rename_fields={"seed": "random_seed"}, omit_fields=["top_p", "top_k"])
    assert api.bodies[0].keys() & {"seed", "random_seed", "top_p", "top_k"} == {"random_seed"}


@pytest.mark.parametrize(
    "settings",
    [
        {"omit_fields": ["messages"]},
        {"rename_fields": {"seed": "n"}},
        {"omit_fields": ["max_tokens"], "max_cost": 1, **A_CENT_A_REPLY},
    ],
)
def test_fields_that_the_run_depends_on_stay(settings):
    with pytest.raises(ValueError, match=r"llm\.omit_fields"):
        LLMSettings(model="fake", **settings)


def test_only_settings_that_change_a_request_make_a_new_run_and_new_replies(api, cli, tmp_path):
    def runs_and_requests(*overrides):
        cli(*api.overrides, *SMALL_RUN, *overrides)
        return len(list(tmp_path.glob("runs/node_cls-*"))), len(api.bodies) // per_run

    cli(*api.overrides, *SMALL_RUN)
    per_run = len(api.bodies)
    assert runs_and_requests("llm.max_wait=1", "llm.omit_fields=[]") == (1, 1)
    assert runs_and_requests("llm.omit_fields=[seed]") == (2, 2)
    assert runs_and_requests("llm.rename_fields={seed:random_seed}") == (3, 3)


def test_a_server_that_has_top_k_but_no_min_p(api):
    api.respond = lambda body, _: failure(400, "min_p?") if "min_p" in body else completion("ok")
    ask(api.url, top_k=5)
    assert api.bodies[-1]["top_k"] == 5


@pytest.mark.parametrize("status", [403, 200])
def test_one_flagged_prompt_is_an_error_of_that_prompt(api, status):
    error = {"code": 403, "message": 'm requires moderation on X. Your input was flagged for "a".'}
    error["metadata"] = {"reasons": ["a"], "flagged_input": "usage_limit"}
    script(api, Response(status, {"error": error}), completion("ok"), failure(403, "Forbidden"))
    assert [reply.finish_reason for reply in ask(api.url, *"abc")] == ["error", "stop", "error"]
    with pytest.raises(UserError, match="refused the key"):
        ask(api.url)


@pytest.mark.parametrize(
    "response",
    [
        completion("3", reasoning="hm"),
        completion("<think>hm</think>3"),
        with_usage({"completion_tokens_details": {"reasoning_tokens": 64}}),
    ],
    ids=["field", "block", "unseen"],
)
def test_reasoning_despite_thinking_off_is_noticed(api, caplog, response):
    script(api, response, completion("<think>\n\n</think>3", reasoning="\n"), response)
    with pytest.raises(UserError, match=r"llm\.reasoning_effort=none"):
        ask(api.url, thinking=False)
    assert all(reply.answered for reply in ask(api.url, *"abc", thinking=False))
    assert caplog.text.count("despite llm.thinking=false") == 1


GUESS = "«ANSWER» Yes\nBut wait"


@pytest.mark.parametrize(
    "response",
    [
        completion(None, "length", reasoning=GUESS),
        completion("", "model_length", reasoning_content=f"</think>\n{GUESS}"),
        completion(GUESS, "length", reasoning_content=GUESS),
        completion(f"<|channel|>analysis<|message|>{GUESS}", "length"),
        completion("", "length", reasoning_details=[{"type": "reasoning.text", "text": GUESS}]),
        completion([{"type": "thinking", "thinking": [{"type": "text", "text": GUESS}]}], "length"),
        completion([{"type": "reasoning", "text": GUESS}], "length"),
    ],
)
def test_no_guess_is_read_from_reasoning_that_was_cut_off(api, response):
    script(api, response)
    [reply] = ask(api.url)
    assert (reply.finish_reason, GUESS in reply.text) == ("length", True)
    assert parse_cut_answer(GUESS, "cycle") is True
    assert parse_cut_answer(reply.text, "cycle") is None
