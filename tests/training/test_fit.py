import re
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest
from transformers import Qwen3Config

pytest.importorskip("hydra")
pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm.store.tracking import Tracker
from graphllm.training.hardware import Hardware
from graphllm.training.memory import MemoryEstimate
from graphllm.training.monitor import Monitor
from graphllm.training.recipe import plan_stages
from graphllm.training.shape import ModelShape
from graphllm.training.splits import training_data
from tests.support.builders import experiment
from tests.support.models import save_tiny_model, tiny_tokenizer
from tests.support.peak_memory import peak_cpu_bytes
from tests.training.conftest import SMALL

PAPER = ["experiment=regraph_train", "train=paper", "llm.thinking=null"]
WARMUP_ONLY = ["train.warmup.steps=7", "train.grpo.steps=0", "train.save_steps=2"]


@pytest.fixture(scope="module")
def qwen3_8b(tmp_path_factory):
    """Its shape, with no weights."""
    folder = tmp_path_factory.mktemp("qwen3_8b")
    widths = {"hidden_size": 4096, "intermediate_size": 12288, "vocab_size": 151_936}
    heads = {"num_attention_heads": 32, "num_key_value_heads": 8, "head_dim": 128}
    Qwen3Config(num_hidden_layers=36, **widths, **heads).save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return folder


def leave_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: Mock(free=size))


def size_of(folder):
    return sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())


def test_the_shape_comes_from_the_config_alone(qwen3_8b):
    assert ModelShape.read(qwen3_8b, "8B").parameters == 8_190_735_360


@pytest.mark.parametrize("vllm", [False, True])
def test_the_papers_recipe_fits_four_gpus_as_the_docs_say(cli, qwen3_8b, vllm):
    settings = [f"llm.model={qwen3_8b}", f"train.grpo.vllm={vllm}", "train.estimate_gpus=4"]
    outcome = cli(*PAPER, *settings)
    [line] = outcome.err.splitlines()
    assert float(re.search(r"up to (\S+) GB", line)[1]) < 0.85 * 80
    assert line in (Path(__file__).parents[2] / "docs/training.md").read_text("utf-8")
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("gpus", "settings", "advice"),
    [
        (1, [], "set train.lora_rank=16, or use 4 GPUs under torchrun."),
        (4, ["train.fsdp=false"], "set train.fsdp=true, or use 8 GPUs"),
        (
            4,
            ["train.fsdp=false", "train.dtype=bfloat16", "train.optimizer=adamw_8bit"],
            "set train.fsdp=true train.optimizer=adamw_torch_fused,",
        ),
        (
            4,
            ["train.activation_checkpointing=false", "train.grpo.batch_size=8"],
            "set train.activation_checkpointing=true train.grpo.batch_size=1 ",
        ),
    ],
)
def test_what_cannot_fit_is_refused_with_advice_that_fits(cli, qwen3_8b, gpus, settings, advice):
    settings = [*PAPER, f"llm.model={qwen3_8b}", f"train.estimate_gpus={gpus}", *settings]
    error = cli(*settings, ok=False).error
    assert advice in error
    assert (
        "warning" not in cli(*settings, *re.findall(r"train\.\S+=\w+", error.split(", or")[0])).err
    )


def test_what_fits_with_short_replies_is_only_warned_of(cli, qwen3_8b):
    settings = ["train.estimate_gpus=4", "train.activation_checkpointing=false"]
    outcome = cli(*PAPER, f"llm.model={qwen3_8b}", *settings)
    assert re.search("may not fit .*; set train.activation_checkpointing=true", outcome.err)


@pytest.mark.parametrize("trial", [False, True])
def test_a_run_is_refused_before_it_looks_for_weights(cli, qwen3_8b, monkeypatch, trial):
    monkeypatch.setattr("graphllm.training.run.Hardware", Mock(of=lambda _: Hardware.h100s(1)))
    settings = [*SMALL, *PAPER[1:], f"llm.model={qwen3_8b}", f"train.trial={trial}"]
    assert "Training needs at least" in cli(*settings, ok=False).error
    assert "lacks its weights" in cli(*settings, "train.check_fit=false", ok=False).error
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    "settings",
    [
        ["train.grpo.beta=0.04", "train.grpo.batch_size=2", "train.grpo.accumulation=2"],
        ["train.lora_rank=8", "train.activation_checkpointing=true"],
        ["train.warmup.steps=2", "train.grpo.steps=0", "llm.max_new_tokens=80"],
    ],
    ids=["kl", "lora", "warmup"],
)
def test_the_estimate_is_near_the_measured_peak(small, tmp_path, settings):
    widths = {"hidden_size": 256, "intermediate_size": 768, "num_hidden_layers": 6}
    # In bfloat16, since the profiler would miss weights that are only mapped from their file.
    model = save_tiny_model(tmp_path / "wide", dtype="bfloat16", **widths)
    steps = ["train.warmup.steps=0", "train.grpo.steps=2", "llm.max_new_tokens=3"]
    run = experiment(*small, f"llm.model={model}", *steps, *settings, "train.trial=true")
    train = run.settings.train
    backend = run.new_backend()
    [stage] = plan_stages(train, training_data(run), backend, tmp_path)
    shape, hardware = ModelShape.read(model, "wide"), Hardware.of(backend.device)

    measured = peak_cpu_bytes(lambda: stage.run(model, None, Tracker()))

    estimate = MemoryEstimate(shape, train, hardware, stage.size)
    assert estimate.peak == pytest.approx(measured, rel=0.15)


def test_the_disk_estimate_is_near_the_fullest_moment(cli, small, tmp_path, monkeypatch):
    model = save_tiny_model(tmp_path / "wide", hidden_size=256, intermediate_size=768)
    settings = [*small, f"llm.model={model}", *WARMUP_ONLY]
    sizes, delete = [], shutil.rmtree

    def measure_and_delete(*args, **kwargs):
        sizes.append(size_of("run"))
        delete(*args, **kwargs)

    monkeypatch.setattr(shutil, "rmtree", measure_and_delete)
    cli(*settings)

    leave_free(monkeypatch, 0.95 * max(sizes))
    assert "of disk" in cli(*settings, "run_dir=other", ok=False).error
    leave_free(monkeypatch, max(sizes))
    cli(*settings, "run_dir=other")


def test_a_small_disk_is_refused_with_advice_that_fits(cli, small, untrained, monkeypatch):
    leave_free(monkeypatch, 2 * size_of(untrained))
    error = cli(*small, *WARMUP_ONLY, ok=False).error
    assert not Path("run").exists()

    monkeypatch.setattr(Monitor, "on_save", Mock(side_effect=AssertionError))
    cli(*small, *WARMUP_ONLY, re.search(r"train.save_steps=\d+", error)[0])


def test_a_resumed_run_counts_the_disk_that_it_has_used(cli, small, untrained, monkeypatch):
    def interrupt(self, args, state, control, **_):
        if state.global_step == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Monitor, "on_step_end", interrupt)
        cli(*small, *WARMUP_ONLY, ok=False)

    leave_free(monkeypatch, 0)
    assert "save_steps" not in cli(*small, *WARMUP_ONLY, ok=False).error
    leave_free(monkeypatch, 3 * size_of(untrained))  # for one more checkpoint
    assert "Resuming" in cli(*small, *WARMUP_ONLY).err
    leave_free(monkeypatch, 0)
    assert "Estimate" not in cli(*small, *WARMUP_ONLY).err
