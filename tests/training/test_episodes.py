"""Training on the episodes of solvers."""

import json
from pathlib import Path

import pytest

from graphllm import Solver, load_results
from graphllm.llm.local import LocalModel
from graphllm.training.episodes.playing import Play
from graphllm.training.episodes.rollouts import EpisodeRollouts
from graphllm.training.episodes.warmup import warmup_rows
from graphllm.training.splits import training_data
from tests.support import builders
from tests.support.real_servers import SMOL
from tests.training.conftest import same_weights, stages

DATA = [
    "experiment=grpo",
    "data.families=[tree]",
    "data.sizes=[8]",
    "data.per_size=24",
    "encoder=[]",
]
TINY = [*DATA, "task=neighbors", "train=tiny", "train.holdout.limit=2", "train.grpo.batch_size=8"]
TINY += [
    "train.warmup.steps=2",
    "train.grpo.steps=2",
    "train.warmup.check_steps=2",
    "llm.max_new_tokens=12",
]


@pytest.mark.parametrize("solver", ["tools", "code"])
def test_both_stages_run_and_the_models_are_judged_on_larger_graphs(cli, solver, device):
    cli(
        *TINY,
        f"solver={solver}",
        f"llm.device={device}",
        "train.holdout.sizes=[30]",
        "train.turn_price=0.1",
        "run_dir=run",
    )
    log = stages()["grpo"]["log"][0]
    assert log["reward"] == pytest.approx(log["accuracy"] - 0.1 * log["turns"], abs=0.1)
    assert "validation_reward" in stages()["warmup"]["log"][-1]
    records = load_results("run").records
    assert set(zip(records["model"], records["arm"], records["size"], strict=True)) == {
        (model, solver, size) for model in ("base", "warmup", "trained") for size in (8, 30)
    }


def test_lora_resumes_as_if_unbroken(cli, monkeypatch):
    line = [*TINY, "solver=tools", "train.judge=false", "train.lora_rank=2", "train.save_steps=1"]
    line += ["train.token_price=0.001"]
    cli(*line, "run_dir=whole")
    rollout = EpisodeRollouts.rollout

    def interrupted(self, prompts, trainer):
        if trainer.state.global_step == 1:
            raise KeyboardInterrupt
        return rollout(self, prompts, trainer)

    with monkeypatch.context() as patched:
        patched.setattr(EpisodeRollouts, "rollout", interrupted)
        cli(*line, "run_dir=run", ok=False)
    assert "Resuming grpo" in cli(*line, "run_dir=run").err
    assert same_weights("run/model", "whole/model")
    assert not same_weights("run/model", "run/warmup")


@pytest.mark.real_model
def test_a_rollouts_tokens_are_evaluations_and_only_the_models_own_have_loss(monkeypatch):
    experiment = builders.experiment(*DATA, "task=neighbors", "solver=tools", f"llm.model={SMOL}")
    data, model, train = (
        training_data(experiment),
        experiment.new_backend(),
        experiment.settings.train,
    )
    questions = data.solvers.questions(model)[:1]
    [row] = warmup_rows(questions, model, train)
    own = [
        token
        for token, is_own in zip(row["input_ids"], row["completion_mask"], strict=True)
        if is_own
    ]
    call, answer, rest = model.chat.tokenizer.decode(own).split("<|im_end|>")
    assert (call[:11], answer[:8], rest) == ("<tool_call>", "«ANSWER»", "")

    # The same replies, sampled in a rollout and given to evaluation.
    replies = iter(model.chat.encode([f"{call}<|im_end|>", f"{answer}<|im_end|>"]))
    monkeypatch.setattr(
        "graphllm.training.episodes.rollouts.sample_replies", lambda *_: [next(replies)]
    )
    [play] = EpisodeRollouts(questions, model, train, data.reward)._play(None, questions)
    assert play.sequences == [(row["input_ids"], row["completion_mask"])]

    sent = []

    def generate(_, prompts, *more):
        sent.append(prompts[0])
        yield 0, model.chat.encode([[call, answer][len(sent) - 1] + "<|im_end|>"])[0], True

    monkeypatch.setattr("graphllm.llm.generation.generate", generate)
    monkeypatch.setattr(LocalModel, "model", None)
    monkeypatch.setattr(LocalModel, "batch_tokens", 1)
    episode = Play.of(questions[0]).episode
    while not episode.record:
        for one in episode.unanswered:
            [(_, one.reply)] = model.answer([one.request])
        episode.advance()
    starts = [
        at
        for at in range(1, len(row["input_ids"]))
        if row["completion_mask"][at - 1 : at + 1] == [0, 1]
    ]
    assert sent == [row["input_ids"][:start] for start in starts]
    assert episode.record.correct


def test_a_turn_that_the_template_rewrites_starts_a_sequence():
    play = Play(None, None)
    for prompt, reply in [([1], [2]), ([1, 2, 3], [4]), ([1, 9, 3, 4, 5], [6])]:
        play.add(prompt, reply)
    assert [one.mask for one in play.sequences] == [[0, 1, 0, 1], [0, 0, 0, 0, 0, 1]]


def twice(chat, instance):
    return f"«ANSWER» {instance.gold}"


class Silent(Solver):
    def solve(self, problem):
        return "«ANSWER» 1"


def test_a_users_solver_and_expert_and_then_the_models_own_successes(cli):
    Path("mine/solver").mkdir(parents=True)
    Path("mine/solver/mine.yaml").write_text("mine: {_target_: tests.support.solvers.Rethink}")
    Path("mine/solver/silent.yaml").write_text(f"silent: {{_target_: {__name__}.Silent}}")
    line = ["--config-dir=mine", *TINY, "task=node_count", "solver=mine", "train.judge=false"]
    line += ["train.warmup.stop_at_reward=null"]
    assert "no scripted expert for mine" in cli(*line, ok=False).error
    cli(*line, f"train.warmup.expert={__name__}.twice", "train.warmup.steps=60", "run_dir=run")
    assert stages()["grpo"]["log"][0]["turns"] == 2

    own = ["train.warmup.expert=own", "train.grpo.steps=0"]
    cli(*line, *own, "llm.model=run/model", "run_dir=own")
    assert json.loads(Path("own/training.json").read_text())["stages"]["warmup"]["steps"] == 2
    assert "episodes is right" in cli(*line, *own, "llm.model=run/base", ok=False).error
    assert (
        "never asks the model"
        in cli(*line, *own, "llm.model=run/base", "solver=silent", ok=False).error
    )


def test_the_memory_estimate_covers_a_whole_episode(cli):
    def estimate(tokens):
        out = cli(
            *TINY,
            "solver=tools",
            "train.estimate_gpus=1",
            f"train.max_prompt_tokens={tokens}",
            "train.grpo.batch_size=512",
        ).out
        return max(float(line.split()[-2]) for line in out.splitlines() if line.startswith("grpo"))

    assert estimate(4000) > 2 * estimate(1000)


@pytest.mark.real_model
@pytest.mark.parametrize("solver", ["tools", "code"])
def test_smollm2_takes_both_steps_and_its_export_is_evaluated(cli, solver):
    steps = ["train.warmup.steps=1", "train.warmup.batch_size=1", "train.grpo.steps=1"]
    steps += ["train.grpo.batch_size=2", "train.grpo.group_size=2", "train.lora_rank=2"]
    line = [*DATA, "task=node_degree", f"solver={solver}", "llm.max_new_tokens=32"]
    cli(*line, *steps, "train.judge=false", "run_dir=run")
    cli(
        *line,
        "command=evaluate",
        "data.split=test",
        "limit=1",
        "llm.model=run/model",
        "run_dir=judged",
    )
    assert [stage["steps"] for stage in stages().values()] == [1, 1]
    assert load_results("judged").records["turns"].min() >= 1
