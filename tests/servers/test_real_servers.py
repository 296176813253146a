"""What we assume of each server, against the server itself."""

import subprocess
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pytest

from graphllm import Tools, UserError, evaluate, load_results
from graphllm.llm.api import ServerModel
from graphllm.llm.base import Request
from graphllm.llm.local import LocalModel
from graphllm.llm.settings import LLMSettings
from tests.support import real_servers
from tests.support.real_servers import NAME, VLLM_OPTIONS

pytestmark = pytest.mark.real_model
CONTEXT = 2048
PROMPTS = ["What is the capital of France?", "Count from 1 to 20.", "Name a colour."]


def replies(backend, prompts):
    # Ollama has a template of its own, which lacks SmolLM2's default system message.
    system = {"role": "system", "content": "Be brief."}
    requests = [Request([system, {"role": "user", "content": prompt}]) for prompt in prompts]
    return [replace(reply, cached_tokens=None) for _, reply in sorted(backend.answer(requests))]


def client(url, **settings):
    return ServerModel(
        LLMSettings(
            model=NAME, base_url=url, **{"max_new_tokens": 12, "max_retries": 1} | settings
        ),
        0,
    )


@pytest.fixture(scope="module", params=["llama_cpp", "ollama", "vllm"])
def server(request):
    return getattr(real_servers, request.param)


@pytest.fixture(scope="module")
def url(server, smol, tmp_path_factory):
    with server(smol, tmp_path_factory.mktemp("server"), CONTEXT) as address:
        yield address


def test_greedy_replies_are_those_of_our_own_engine(url, smol):
    ours = replies(LocalModel(LLMSettings(model=str(smol), max_new_tokens=12), 0), PROMPTS)
    assert replies(client(url), PROMPTS) == ours


def test_a_sample_repeats(url):
    first, again, other = (replies(client(url, temperature=1.5), ["Write."])[0] for _ in range(3))
    assert first.text == again.text == other.text != replies(client(url), ["Write."])[0].text


def test_a_prompt_past_the_context_is_too_long(url):
    found = replies(client(url), ["0 1 " * CONTEXT, "word " * (CONTEXT + 50), "Hello"])
    assert [reply.finish_reason == "too_long" for reply in found] == [True, True, False]


def test_options_are_not_scored(url):
    with pytest.raises(UserError, match="decoding"):
        evaluate(llm=client(url, decoding="score"), settings={"limit": 1})


def test_tool_calls_and_changed_weights(server, url, caller, tmp_path):
    arms = {"solver": Tools(max_turns=2), "encoder": [], "baseline": [], "llm": "server"}
    with server(caller, tmp_path, CONTEXT) as other:
        assert client(other).identify().differs_from(str(client(url).identify()))
        settings = {"llm.model": NAME, "llm.base_url": other, "llm.max_new_tokens": 20}
        results = evaluate(data=[nx.path_graph(3)], task="node_count", settings=settings, **arms)
    [record] = results.records.itertuples()
    assert (record.turns, record.tool_calls, record.bad_calls) == (3, 2, 0)
    asked, result = record.transcript[2:4]
    assert "tool_call" not in asked["content"]  # the server parsed it
    assert result["tool_call_id"] == asked["tool_calls"][0]["id"]
    assert result["content"] == '{"node": "0", "degree": 1}'


def test_an_exported_batch_through_vllm_run_batch(cli, smol):
    run = ["task=cycle", "encoder=tlg_a", "baseline=[]", "limit=3", "run_dir=run", "llm=server"]
    run += [f"llm.model={NAME}", "llm.max_new_tokens=8"]
    cli(*run, "command=export")
    files = ["-i", "run/requests.jsonl", "-o", "replies.jsonl", "--max-model-len", str(CONTEXT)]
    subprocess.run(["vllm", "run-batch", "--model", smol, *files, *VLLM_OPTIONS], check=True)
    cli(*run, "command=import", "replies=replies.jsonl")
    assert (
        load_results(Path("run")).records["completion_tokens"].between(1, 8).tolist() == [True] * 3
    )
