import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean
from unittest.mock import Mock

import pytest
import torch
from transformers import TrainingArguments

pytest.importorskip("hydra")
pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm.training.monitor import Monitor
from graphllm.training.rollouts import RolloutScorer
from tests.support.builders import metrics
from tests.support.torchrun import torchrun
from tests.training.conftest import same_weights, stages, weights

WARMUP = ["train.warmup.learning_rate=1e-2", "train.warmup.rewrite_share=0"]
# The reward varies from the first step, and the KL term keeps every step's gradient alive.
SHORT = [*WARMUP, "train.warmup.steps=200", "train.grpo.steps=6", "train.grpo.learning_rate=1e-3"]
SHORT += ["train.grpo.beta=0.04", "train.grpo.accumulation=2", "train.save_steps=2"]


def test_wandb_gets_the_curves_and_sample_completions(cli, small):
    pytest.importorskip("wandb")
    from tests.support.wandb_files import history

    outcome = cli(*small, "train.warmup.steps=1", "train.grpo.steps=2", "wandb.mode=offline")

    logged = history("run")
    assert [row["grpo/step"] for row in logged if "grpo/reward" in row] == [1, 2]
    assert any(key.startswith("grpo/completions.") for row in logged for key in row)
    assert "llm.model=run/model" in outcome.out


def test_both_stages_learn_on_each_device(cli, small, device, monkeypatch):
    """The reward is so easy that GRPO raises it under any seed: the share of even tokens."""

    def even_tokens(self, completion_ids, **_):
        return [fmean(token % 2 == 0 for token in ids) for ids in completion_ids]

    monkeypatch.setattr(RolloutScorer, "__call__", even_tokens)
    settings = [*small, f"llm.device={device}"]
    cli(*settings, *WARMUP, "train.warmup.steps=80", "train.grpo.steps=0", "run_dir=warm")
    steps = ["train.warmup.steps=0", "train.grpo.steps=30", "train.grpo.learning_rate=2e-2"]
    group = ["train.grpo.batch_size=32", "train.grpo.group_size=32", "train.grpo.beta=0.01"]
    cli(*settings, *steps, *group, "llm.max_new_tokens=4")

    warmup, grpo = stages("warm")["warmup"], stages()["grpo"]
    assert warmup["last"] < warmup["first"] / 4
    assert grpo["first"] < 0.75
    assert grpo["last"] > 0.85
    held_out = ["command=evaluate", "data.split=test", "limit=2", "run_dir=test"]
    cli(*settings, *held_out, "llm.model=run/model")
    assert metrics("test")["missing"] == 0


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(cli, small):
    settings = [*small, *SHORT, "train.save_steps=3", "train.grpo.steps=12"]
    cli(*settings, "run_dir=unbroken")
    job = subprocess.Popen([sys.executable, "-m", "graphllm", *settings], stderr=subprocess.DEVNULL)
    while not list(Path("run/checkpoints/grpo").glob("*/graphllm.json")):
        assert job.poll() is None
        time.sleep(0.02)
    job.kill()
    assert job.wait() == -signal.SIGKILL
    assert not Path("run/model").exists()
    Path("run/checkpoints/grpo/checkpoint-99").mkdir()  # as if the kill came during a save

    assert "Resuming grpo" in cli(*settings).err

    assert same_weights("run/model", "unbroken/model")
    assert not same_weights("run/model", "run/warmup")
    rewards = [[step["reward"] for step in stages(f)["grpo"]["log"]] for f in ("run", "unbroken")]
    assert rewards[0] == rewards[1]
    assert len(set(rewards[0])) > 1


def test_a_run_resumes_with_smaller_batches(cli, small, monkeypatch):
    settings = [*small, "train.warmup.steps=6", "train.grpo.steps=0", "train.save_steps=2"]
    cli(*settings, "run_dir=unbroken")

    def interrupt(self, args, state, control, **_):
        if state.global_step == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Monitor, "on_step_end", interrupt)
        cli(*settings, ok=False)
    halved = ["train.warmup.batch_size=2", "train.warmup.accumulation=2"]
    assert "Resuming warmup" in cli(*settings, *halved).err

    losses = [[step["loss"] for step in stages(f)["warmup"]["log"]] for f in ("run", "unbroken")]
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)


def test_one_process_trains_where_it_sees_several_gpus(cli, small, monkeypatch):
    set_up = TrainingArguments.__post_init__

    def see_four(config):
        set_up(config)
        config._n_gpu = 4

    monkeypatch.setattr(TrainingArguments, "__post_init__", see_four)
    outcome = cli(*small, "train.warmup.steps=1", "train.grpo.steps=1", "train.grpo.beta=0.04")
    assert "uses one of 4 GPUs" in outcome.err
    assert "will be ignored" not in outcome.err
    assert [stage["steps"] for stage in stages().values()] == [1, 1]


def test_no_pass_may_use_cudnn_attention(cli, small, monkeypatch):
    attend, allowed = torch.nn.functional.scaled_dot_product_attention, []

    def spy(*args, **kwargs):
        allowed.append(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*args, **kwargs)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    steps = ["train.warmup.steps=1", "train.grpo.steps=1", "train.grpo.beta=0.04"]
    cli(*small, *steps, "train.activation_checkpointing=true")
    assert set(allowed) == {False}
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_a_field_that_the_trainer_refuses_gets_one_line(cli, small):
    settings = ["train.warmup.steps=0", "+train.grpo.trainer.sync_ref_model=true"]
    assert "mend train.grpo.trainer" in cli(*small, *settings, ok=False).error


def test_the_printed_evaluation_samples_as_the_base_model_would(cli, small):
    sampling = ["llm.temperature=0.6", "llm.top_p=0.95", "llm.top_k=20"]
    outcome = cli(*small, "train.warmup.steps=1", "train.grpo.steps=0", *sampling)
    assert " ".join(sampling) in outcome.out


def test_lora_resumes_in_either_stage_and_is_merged(cli, small, untrained, monkeypatch):
    settings = [*small, *SHORT, "train.lora_rank=4", "train.warmup.steps=6"]
    settings += ["+train.grpo.trainer.entropy_coef=0.1"]  # a gradient, though nothing is earned
    cli(*settings, "run_dir=unbroken")

    interruptions = ["warmup", "grpo"]

    def interrupt(self, args, state, control, **_):
        if state.global_step == 3 and Path(args.output_dir).name in interruptions:
            interruptions.pop(0)
            raise KeyboardInterrupt

    monkeypatch.setattr(Monitor, "on_step_end", interrupt)
    assert cli(*settings, ok=False).code == 130
    assert "Resuming warmup" in cli(*settings, ok=False).err
    assert "Resuming grpo" in cli(*settings).err

    assert same_weights("run/model", "unbroken/model")
    before, middle, after = map(weights, (untrained, "run/warmup", "run/model"))
    for old, new in [(before, middle), (middle, after)]:
        moved = {name for name in old if not old[name].equal(new[name])}
        assert moved == {name for name in old if "_proj" in name}


def test_two_processes_train_under_torchrun(small, untrained):
    # A group of 4 needs the 2 completions of each process.
    batch = ["train.grpo.batch_size=2", "train.grpo.accumulation=1", "train.save_steps=4"]

    printed = torchrun(2, "graphllm", *small, *SHORT, *batch)

    assert printed.count("Model: run/model") == 1
    assert [stage["steps"] for stage in stages().values()] == [200, 6]
    assert not same_weights("run/warmup", untrained)
    assert not same_weights("run/model", "run/warmup")


def test_a_run_that_cannot_learn_says_why_and_a_finished_one_is_kept(cli, small, monkeypatch):
    settings = [*small, "train.warmup.steps=0", "train.grpo.steps=2", "llm.max_new_tokens=4"]
    first = cli(*settings)
    assert "100% of the completions were cut off" in first.err
    assert "no group's rewards varied" in first.err
    assert stages()["grpo"]["groups_without_variance"] == 1

    monkeypatch.setattr("graphllm.training.stage.load_weights", None)
    assert cli(*settings).out == first.out
    assert "another wording" in cli(*settings, "prompt.system=Hello", ok=False).error


def test_a_stop_during_the_export_adds_no_step(cli, small, monkeypatch):
    settings = [*small, "train.warmup.steps=3", "train.grpo.steps=0", "train.save_steps=2"]
    with monkeypatch.context() as patch:
        patch.setattr("graphllm.training.stage.mark_complete", Mock(side_effect=KeyboardInterrupt))
        cli(*settings, ok=False)
    cli(*settings)
    assert stages()["warmup"]["steps"] == 3


def test_a_run_that_diverges_stops_with_no_model(cli, small):
    outcome = cli(*small, "train.warmup.steps=9", "train.warmup.learning_rate=1e30", ok=False)
    assert "not finite" in outcome.error
    assert not Path("run/warmup").exists()


def test_a_trial_reports_time_and_memory_and_saves_nothing(cli, small, device):
    steps = ["train.warmup.steps=300", "train.grpo.steps=null", "train.grpo.epochs=2"]
    outcome = cli(*small, *steps, "train.trial=true", f"llm.device={device}")
    rows = [line.split() for line in outcome.out.splitlines() if " GB " in line]
    assert [row[:2] for row in rows] == [["warmup", "300"], ["grpo", "40"]]
    assert {row[6] for row in rows} == {"RAM" if device == "cpu" else "GPU"}
    assert all(row[8] == "GB" for row in rows)  # the estimate
    assert "Expected time of the full run: " in outcome.out
    assert not Path("run").exists()


@pytest.mark.usefixtures("real_gpu")
@pytest.mark.timeout(150)
def test_fsdp_trains_and_saves_whole_weights(small, untrained):
    settings = [*small, "train=paper", "llm.thinking=null"]
    settings += ["llm.device=cuda", "train.fsdp=true", "train.save_steps=1"]
    settings += ["train.warmup.steps=2", "train.grpo.steps=2", "train.grpo.learning_rate=1e-3"]
    settings += ["+train.grpo.trainer.entropy_coef=0.1"]  # a gradient, though nothing is earned

    torchrun(1, "graphllm", *settings, timeout=120)

    shapes = [{k: v.shape for k, v in weights(f).items()} for f in (untrained, "run/model")]
    assert shapes[0] == shapes[1]
    assert not same_weights("run/warmup", untrained)
    assert not same_weights("run/model", "run/warmup")
