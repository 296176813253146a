"""train=paper under FSDP, in two processes on the CPU. fsdp_runs.py has the runs."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from graphllm.core.ownership import claim
from tests.support.models import save_tiny_model
from tests.support.torchrun import torchrun
from tests.training.conftest import SMALL, same_weights, stages, weights

LAYERS, STEPS = 2, 3
SETTINGS = [
    *(*SMALL, "train=paper", "llm.model=untied", "llm.thinking=null", "train.save_steps=2"),
    *(f"train.warmup.steps={STEPS}", "train.warmup.learning_rate=1e-2"),
    *(f"train.grpo.steps={STEPS}", "train.grpo.learning_rate=1e-3"),
    "+train.grpo.trainer.max_completion_length=5",
    "+train.grpo.trainer.entropy_coef=0.1",  # a gradient, though nothing is earned
]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fsdp")
    for name in ("tied", "untied"):
        save_tiny_model(folder / name, initializer_range=0.02, tie_word_embeddings=name == "tied")
    torchrun(2, "tests.training.fsdp_runs", *SETTINGS, cwd=folder)
    return folder


def record(runs, name, rank=0):
    return json.loads((runs / f"{name}-{rank}.json").read_text())


def test_both_stages_train_and_export_whole_weights(runs):
    start, warm, end = (weights(runs / f) for f in ("untied", "full/warmup", "full/model"))
    for before, after in [(start, warm), (warm, end)]:
        assert {k: v.shape for k, v in after.items()} == {k: v.shape for k, v in before.items()}
        assert not any(after[name].equal(before[name]) for name in before)
    divergence = [step["kl"] for step in stages(runs / "full")["grpo"]["log"]]
    assert divergence[0] == pytest.approx(0, abs=1e-8)
    assert divergence[-1] > 1e-6


def test_episodes_train(runs):
    assert stages(runs / "episodes")["grpo"]["log"][0]["turns"] >= 1
    assert not same_weights(runs / "episodes/model", runs / "episodes/warmup")


def test_sharding_changes_no_result(runs):
    sharded, replicated = weights(runs / "sharded/model"), weights(runs / "replicated/model")
    assert sharded.pop("lm_head.weight").equal(sharded["model.embed_tokens.weight"])
    torch.testing.assert_close(sharded, replicated, rtol=0, atol=1e-6)
    start = weights(runs / "tied")
    assert max((sharded[name] - start[name]).abs().max() for name in start) > 1e-4


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("name", ["full", "lora"])
def test_a_rollout_gathers_each_layer_once(runs, name, rank):
    rollouts = record(runs, name, rank)["rollouts"]
    assert len(rollouts) == STEPS
    for rollout in rollouts:
        assert rollout["tokens"] > 1
        # The embedding, the last norm and the head make two more units.
        assert rollout["collectives"] == {"c10d::_allgather_base_": LAYERS + 2}
        assert rollout["weights"] == ["DTensor"]  # sharded again


def test_gradients_are_sharded_after_every_batch(runs):
    assert record(runs, "full")["gradients"] == [["DTensor"]] * 2 * STEPS


@pytest.mark.parametrize(
    ("folder", "copies"),
    [
        ("full-in-warmup", ["pytorch_model_fsdp_0"]),
        ("full-in-grpo-in-grpo", ["pytorch_model_fsdp_0"]),
        ("lora-in-grpo-in-grpo", ["pytorch_model_fsdp.bin"]),
        ("whole-in-warmup-in-warmup", ["model.safetensors", "pytorch_model_fsdp.bin"]),
    ],
)
def test_a_checkpoint_holds_the_weights_once_unless_it_is_an_old_one(runs, folder, copies):
    assert sorted(path.name for path in runs.glob(f"{folder}/checkpoints/*/*/*model*")) == copies


@pytest.mark.parametrize(
    ("name", "stage"), [("full", "grpo"), ("whole", "warmup"), ("lora", "grpo")]
)
def test_a_run_resumes_to_the_weights_of_an_unbroken_one(runs, name, stage):
    assert record(runs, f"{name}-in-{stage}")["steps"] == [f"{stage} {STEPS}"]
    assert same_weights(runs / f"{name}-in-{stage}/model", runs / name / "model")


def test_lora_is_merged(runs):
    before, after = weights(runs / "tied"), weights(runs / "lora/model")
    moved = {name for name in before if not before[name].equal(after[name])}
    assert moved == {name for name in before if "_proj" in name}


@pytest.mark.parametrize("folder", ["full-in-warmup", "whole-in-warmup-in-warmup"])
def test_a_sharded_checkpoint_is_refused_without_fsdp(runs, cli, small, folder):
    cli(*small, "command=preview")
    claim(Path("run"), ["checkpoints"])
    shutil.copytree(runs / folder / "checkpoints", "run/checkpoints")
    assert "saved with FSDP; set train.fsdp=true" in cli(*small, ok=False).error
