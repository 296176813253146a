from pathlib import Path

import pytest
import torch

from graphllm import parse_answer
from graphllm.training import rollouts, stage
from graphllm.training.recipe import plan_stages
from graphllm.training.splits import training_data
from tests.support.builders import experiment
from tests.support.model_families import (
    CHANNELS,
    DATED,
    END,
    opening_with,
    save_with_own_end,
    save_with_vision,
)
from tests.support.models import save_tiny_model, tiny_network
from tests.support.torchrun import torchrun
from tests.training.conftest import SMALL, same_weights, stages, weights

STEPS = ["train.warmup.steps=2", "train.grpo.steps=2", "run_dir=run"]


def warmup_replies(model, *settings):
    run = experiment(*SMALL, *STEPS, f"llm.model={model}", "train.reward=value", *settings)
    backend = run.new_backend()
    warmup = next(plan_stages(run.settings.train, training_data(run), backend, Path("steps")))
    replies = (row["input_ids"][row["completion_mask"].index(1) :] for row in warmup.rows)
    return list(map(backend.chat.tokenizer.decode, replies))


def test_the_warmup_ends_a_reply_as_the_template_does(tmp_path):
    replies = warmup_replies(save_with_own_end(tmp_path / "model"))
    assert {reply.endswith(END) for reply in replies} == {True}


@pytest.mark.parametrize(
    ("template", "begun"),
    [(opening_with("<think>"), "<think>"), (CHANNELS, "<|channel|>analysis")],
)
def test_the_warmup_answers_outside_the_reasoning_block(tmp_path, template, begun):
    replies = warmup_replies(save_tiny_model(tmp_path / "model", template=template))
    assert {parse_answer(begun + one.removesuffix("</s>"), "node_count") for one in replies} == {4}


def test_a_rollout_stops_at_the_templates_end_of_turn(cli, tmp_path, monkeypatch):
    network = tiny_network(vocab_size=504)
    with torch.no_grad():  # it writes the token after the tokenizer's own, whatever it reads
        network.model.embed_tokens.weight[:, 0] = 1000
        network.lm_head.weight[500, 0] = 1000
    model, seen = save_with_own_end(tmp_path / "model", network), []

    def pay(self, example, reply, cut=False):
        seen.append((reply, cut))
        return 0.0, example.grade(reply, cut)

    def score(self, scoring=rollouts.RolloutScorer.__call__, **columns):
        monkeypatch.setattr(rollouts.Reward, "__call__", pay)
        return scoring(self, **columns)

    monkeypatch.setattr(rollouts.RolloutScorer, "__call__", score)
    cli(*SMALL, *STEPS, f"llm.model={model}", "train.warmup.steps=0")

    assert set(seen) == {("", False)}


def test_rollouts_are_prompted_with_the_fixed_date(cli, tmp_path, monkeypatch):
    model, prompts = save_tiny_model(tmp_path / "model", template=DATED), []

    def generate(self, prompt_ids, *rest, own=stage.GRPOTrainer._generate_single_turn, **named):
        prompts.extend(self.processing_class.batch_decode(prompt_ids))
        return own(self, prompt_ids, *rest, **named)

    monkeypatch.setattr(stage.GRPOTrainer, "_generate_single_turn", generate)
    cli(*SMALL, *STEPS, f"llm.model={model}", "train.warmup.steps=0")

    assert {prompt.partition("<s>")[0] for prompt in prompts} == {"Today is 15 January 2026"}


@pytest.mark.parametrize(("family", "rank"), [("gemma3", "null"), ("gemma3", 2), ("mistral3", 2)])
def test_a_model_with_a_vision_tower_is_exported_whole(cli, tmp_path, family, rank):
    model = save_with_vision(tmp_path / "model", family)

    cli(*SMALL, *STEPS, f"llm.model={model}", f"train.lora_rank={rank}", "train.grpo.beta=0.1")

    assert weights("run/model").keys() == weights(model).keys()
    assert not same_weights(model, "run/model")
    for name in ("preprocessor_config.json", "processor_config.json"):
        assert Path("run/model", name).read_bytes() == (model / name).read_bytes()


def test_a_model_with_a_vision_tower_trains_in_two_processes(tmp_path):
    model = save_with_vision(tmp_path / "model", "gemma3")
    torchrun(2, "graphllm", *SMALL, *STEPS, f"llm.model={model}")
    assert [one["steps"] for one in stages().values()] == [2, 2]
