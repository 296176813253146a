from importlib.util import find_spec
from pathlib import Path

import pytest
import torch

pytest.importorskip("hydra")
pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm import UserError
from graphllm.store.tracking import Tracker
from graphllm.training.configs import grpo_config
from graphllm.training.diagnosis import diagnose
from graphllm.training.recipe import plan_stages
from graphllm.training.splits import training_data
from tests.support import builders
from tests.support.builders import experiment
from tests.support.models import TEMPLATE, save_tiny_model


@pytest.mark.parametrize("processes", [1, 4])
def test_the_papers_preset_builds_its_trainer_config(processes, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("WORLD_SIZE", str(processes))
        settings = experiment("experiment=regraph_train", "train=paper").settings
        assert settings.train.grpo.prompts_per_step == processes

    config = grpo_config(settings.train, settings.llm, torch.device("cpu"), 0, Path("out"))

    assert (settings.llm.model, settings.train.max_prompt_tokens) == ("Qwen/Qwen3-8B", 1024)
    assert (settings.data.sizes, settings.data.per_size) == ((8, 16, 32), 500)
    expected = {
        "optim": "adamw_torch_fused",
        "learning_rate": 1e-6,
        "num_train_epochs": 1,
        "max_steps": -1,
        "per_device_train_batch_size": 2,
        "gradient_accumulation_steps": 2,
        "max_completion_length": 6144,
        "chat_template_kwargs": {"enable_thinking": True},
        "loss_type": "grpo",
        "beta": 0.04,
        "model_init_kwargs": {"device_map": None},
        "top_p": 1.0,
        "top_k": 0,
        "vllm_importance_sampling_mode": "token_truncate",
    }
    assert {name: getattr(config, name) for name in expected} == expected


def test_vllm_sleeps_between_rollouts():
    settings = experiment(
        "experiment=regraph_train", "train=paper", "train.grpo.vllm=true"
    ).settings
    config = grpo_config(settings.train, settings.llm, torch.device("cpu"), 0, Path("out"))
    assert (config.use_vllm, config.vllm_enable_sleep_mode) == (True, True)


@pytest.mark.parametrize(
    ("overrides", "folder"),
    [
        ([], "e26e9f44"),
        (["train.dtype=bfloat16", "train.optimizer=adamw_8bit", "train.fsdp=false"], "f20e2d79"),
    ],
    ids=["sbatch", "torchrun"],
)
def test_the_papers_recipe_finds_the_folders_of_the_first_release(overrides, folder):
    path = experiment("experiment=regraph_train", "train=paper", *overrides).folder().path
    assert path.name.endswith(folder)


def test_a_gpu_that_the_trainer_would_not_use_is_refused():
    settings = experiment("experiment=regraph_train").settings
    with pytest.raises(UserError, match="CUDA_VISIBLE_DEVICES=1"):
        grpo_config(settings.train, settings.llm, torch.device("cuda:1"), 0, Path("out"))


def missing(package):
    return pytest.mark.skipif(find_spec(package) is not None, reason=f"{package} is installed")


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["train.grpo.batch_size=3"], "multiple of train.grpo.group_size=4"),
        pytest.param(["train.optimizer=adamw_8bit"], "bitsandbytes", marks=missing("bitsandbytes")),
        pytest.param(["train.grpo.vllm=true"], "needs vLLM", marks=missing("vllm")),
        (["train.optimizer=adamv"], "TRL refuses the settings"),
        (["+train.grpo.trainer.max_prompt_length=9"], "max_prompt_length"),
        (["train.max_prompt_tokens=10"], "over train.max_prompt_tokens=10; raise it to"),
        (["llm.max_new_tokens=4090"], "exceed the model's context of 4096"),
        (["llm.max_new_tokens=9"], "A warm-up trace has"),
        (
            ["data.per_size=10", "train.grpo.batch_size=8"],
            "A step takes 2 prompts, and there are 1",
        ),
        (["+train.grpo.trainer.logging_steps=9"], "set by the run itself"),
        (["+train.warmup.trainer.save_steps=0"], "set by the run itself"),
        (["+train.grpo.trainer.use_vllm=true"], "set by the run itself"),
        (["train.fsdp=true"], "needs GPUs and torchrun"),
        (["data.split=test"], "test side"),
        (["encoder=tlg_a"], "in a known format"),
        (["task=reformulate", "prompt.rewrite.block=none"], "earns 0 and junk 0"),
        (["prompt.instruction.generate=Answer"], "which the prompt does not mention"),
        (["train.warmup.steps=0", "train.grpo.steps=0"], "nothing to train"),
    ],
)
def test_settings_that_cannot_work_are_refused_first(cli, small, monkeypatch, overrides, cause):
    monkeypatch.setattr("graphllm.training.stage.load_weights", None)
    assert cause in cli(*small, "train.warmup.steps=2", *overrides, ok=False).error
    assert not Path("run").exists()


def test_training_needs_a_recipe_and_a_local_model(cli, api):
    assert "needs a recipe" in cli("command=train", ok=False).error
    assert "behind an API" in cli("experiment=regraph_train", *api.overrides, ok=False).error


def test_the_recipe_and_the_encoders_name_the_folder():
    def folder(*overrides):
        return experiment("experiment=regraph_train", *overrides).folder().path

    changes = ["train.reward=accuracy", "train.grpo.steps=9", "encoder=edge_list", "train=paper"]
    assert len({folder(), *map(folder, changes)}) == 5
    assert folder("train.save_steps=1", "train.trial=true") == folder()


@pytest.mark.parametrize("opening", ["", "<think>\n"])
def test_both_trainers_get_the_tokens_that_evaluation_sends(small, tmp_path, monkeypatch, opening):
    model = save_tiny_model(
        tmp_path / "m", template=TEMPLATE.replace("[assistant]", f"[a]{opening}")
    )
    steps = ["train.warmup.steps=1", "train.warmup.rewrite_share=0", "train.grpo.steps=1"]
    run = experiment(*small, *steps, f"llm.model={model}", "data.per_size=1", "train.trial=true")
    backend = run.new_backend()
    solver, chat = builders.arm(run, "edge_list"), backend.chat
    [request] = solver.requests(run.workload, "node_count", "generate")
    [expected] = chat.encode([backend.render(request)])
    warmup, grpo = plan_stages(run.settings.train, training_data(run), backend, tmp_path)

    tokens, in_loss = warmup.rows[0].values()
    assert (tokens[: in_loss.index(1)], tokens.count(0)) == (expected, 1)
    assert chat.tokenizer.decode(tokens).count("<think>") == 1
    scorer = grpo.make_scorer([1])
    columns = {name: [value] * 2 for name, value in grpo.rows[0].items()}
    replies = [tokens[len(expected) :], tokens[len(expected) : -5]]
    logged = {}
    earned = scorer(
        replies, None, prompts=columns["prompt"], log_metric=logged.__setitem__, **columns
    )
    assert logged.pop("reward_seconds") > 0
    assert (earned, logged) == ([1, 0], {"accuracy": 0.5, "rewrite_score": 1})

    sent, generate = [], type(backend.model).generate

    def spy(self, input_ids, **settings):
        sent.extend(input_ids.tolist())
        return generate(self, input_ids, **settings)

    monkeypatch.setattr(type(backend.model), "generate", spy)
    grpo.run(model, None, Tracker())
    assert sent == [expected] * 4


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        ({"reward": 1, "accuracy": 1, "rewrite_score": 1}, "larger data.sizes"),
        ({"reward": 0, "accuracy": 0, "rewrite_score": 1}, "no answer was right"),
        ({"reward": 0, "accuracy": 0.5, "rewrite_score": 0}, "no reply rewrote"),
        ({"reward": 0.5, "accuracy": 0.5, "rewrite_score": 1}, "raise train.grpo.temperature"),
    ],
)
def test_the_diagnosis_of_groups_with_no_variance(step, advice):
    flat = step | {"frac_reward_zero_std": 1}
    assert advice in dict(diagnose([flat] * 10))["no_variance"]
    assert dict(diagnose([flat] * 9 + [flat | {"frac_reward_zero_std": 0.5}])) == {}


def test_a_vllm_that_disagrees_is_reported():
    key = "sampling/importance_sampling_ratio/mean"
    assert [list(dict(diagnose([{key: ratio}]))) for ratio in (0.99, 0.6)] == [
        [],
        ["vllm_mismatch"],
    ]
