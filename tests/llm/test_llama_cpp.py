"""Against llama.cpp's `llama-server` on loopback."""

import shutil

import pytest

from graphllm.llm.api import ServerModel
from graphllm.llm.base import Request
from graphllm.llm.settings import LLMSettings
from tests.support.builders import latest_records
from tests.support.llama_cpp import llama_server

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server")
CONTEXT = 2048


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), CONTEXT) as url:
        yield url


def ask(url, prompts, **settings):
    backend = ServerModel(LLMSettings(model="tiny", base_url=url, **settings), 0)
    requests = [Request([{"role": "user", "content": prompt}]) for prompt in prompts]
    return [reply for _, reply in sorted(backend.answer(requests))]


def test_a_whole_run(cli, url):
    server = ["llm=server", "llm.model=tiny", f"llm.base_url={url}", "llm.max_new_tokens=5"]
    small = ["task=cycle", "encoder=tlg_a", "baseline=[]", "data.sizes=[6]", "limit=1"]
    cli("experiment=graph_reasoning", *small, *server, "run_dir=run")
    [record] = latest_records("run").values()
    assert (record["reply"], record["completion_tokens"]) == ("aaaaa", 5)
    assert record["outcome"] == "truncated"


def test_the_servers_own_min_p_and_top_k_do_not_apply(url):
    def letters(**settings):
        [reply] = ask(url, ["Write"], temperature=1, max_new_tokens=800, **settings)
        return set(reply.text)

    assert len(letters()) > 40  # the server's top_k
    assert len(letters(top_k=3)) == 3
    assert letters(omit_fields=["min_p"]) == {"a"}


def test_a_sample_repeats(url):
    first, again, other = ask(url, "xxy", temperature=1, max_new_tokens=30)
    assert first.text == again.text != other.text


def test_a_prompt_past_the_context(url):
    replies = ask(url, ["x" * (CONTEXT + 1), "x"], max_new_tokens=2)
    assert [reply.finish_reason for reply in replies] == ["too_long", "length"]


def test_requests_that_overflow_the_context_together(url, caplog):
    prompts = [letter * (CONTEXT // 2) for letter in "bcdef"]
    crowded = ask(url, prompts, max_new_tokens=400, max_retries=0)
    errors = [reply.error for reply in crowded if not reply.answered]
    assert errors
    assert all("lower llm.concurrency" in error for error in errors)
    assert caplog.text.count("lower llm.concurrency") == 1
    assert all(reply.answered for reply in ask(url, prompts, max_new_tokens=400, concurrency=1))
