"""A local model takes an episode's next turn while it decodes."""

import pytest
import torch

from graphllm import Solver, evaluate
from graphllm.llm.base import Request
from graphllm.llm.feed import RequestFeed
from graphllm.llm.local import LocalModel
from graphllm.llm.settings import LLMSettings


def ask(text, **fields):
    return Request([{"role": "user", "content": text}], **fields)


def local(model):
    return LocalModel(LLMSettings(model=str(model), max_new_tokens=4, temperature=1), 0)


def feed_of(first, late):
    def fetch():
        assert torch.is_grad_enabled()
        return [late.pop(0)] if late else []

    return RequestFeed(first, fetch, has_later_turns=True)


@pytest.mark.parametrize("failing_pass", [None, 3])
def test_late_requests_are_answered_once_even_if_memory_runs_out(tiny_model, failing_pass):
    first, late = [ask("Is it a graph?")], [ask("And this? " * 30), ask("A node?")]
    expected = sorted(local(tiny_model).answer(first + late))
    model, passes = local(tiny_model), []
    model.batch_tokens = 4096

    def run_out(*_):
        passes.append(model.batch_tokens)
        if len(passes) == failing_pass:
            raise torch.OutOfMemoryError

    with model.model.lm_head.register_forward_hook(run_out):
        assert sorted(model.answer(feed_of(first, late))) == expected
    assert len(set(passes)) == (2 if failing_pass else 1)


def test_a_late_request_to_score_is_left_for_the_next_call(tiny_model):
    feed = feed_of([ask("Is it a graph?")], [ask("Is it?", options=("Yes", "No")), ask("A node?")])
    assert sorted(dict(local(tiny_model).answer(feed))) == [0, 2]


class Rethink(Solver):
    def solve(self, problem):
        chat = [{"role": "user", "content": problem.question}]
        for _ in range(3):
            reply = yield chat
            chat = [*chat, reply.as_message(), {"role": "user", "content": "Check that."}]
        return reply.text


def test_all_turns_of_a_run_share_one_batch(tiny_model, monkeypatch):
    calls, answer = [], LocalModel.answer
    monkeypatch.setattr(LocalModel, "answer", lambda *given: calls.append(1) or answer(*given))
    settings = {"llm.model": str(tiny_model), "llm.max_new_tokens": 4, "limit": 3}
    arms = {"solver": Rethink(), "encoder": [], "baseline": []}
    records = evaluate("graph_reasoning", task="cycle", **arms, settings=settings).records
    assert set(records["turns"]) == {3}
    assert len(calls) == 1
