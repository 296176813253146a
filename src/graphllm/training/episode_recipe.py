"""The warm-up and GRPO for solvers, checked and ready, with no weights loaded."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from graphllm.config.training import OWN, TrainSettings
from graphllm.core.errors import UserError
from graphllm.hashing import digest
from graphllm.llm.local import LocalModel
from graphllm.training import checks
from graphllm.training.configs import grpo_config, steps_of, warmup_config
from graphllm.training.episodes.playing import Play, Question, waiting_calls
from graphllm.training.episodes.rollouts import EpisodeRollouts
from graphllm.training.episodes.warmup import warmup_rows
from graphllm.training.memory import StageSize
from graphllm.training.splits import TrainingData
from graphllm.training.stage import Stage
from graphllm.training.stopping import StopAtReward

_FIRST_PROMPTS_CHECKED = 256


def episode_stages(
    train: TrainSettings, data: TrainingData, model: LocalModel, checkpoints: Path
) -> Iterator[Stage]:
    assert data.solvers is not None
    questions = data.solvers.questions(model)
    checks.check_count(len(questions), train)
    rollouts = EpisodeRollouts(questions, model, train, data.reward)
    prompts = _first_prompts(questions[:: 1 + len(questions) // _FIRST_PROMPTS_CHECKED], model)
    lengths, most = list(map(len, model.chat.encode(prompts))), model.settings.max_new_tokens
    checks.check_lengths(lengths, train, most, model.context_window)
    # No turn's prompt is longer than the limit, so neither is an episode less its last reply.
    size = partial(
        StageSize,
        prompt_tokens=max(lengths),
        reply_tokens=train.max_prompt_tokens - max(lengths) + most,
    )

    if train.warmup.steps:
        sft = warmup_config(train, model.device, model.seed, checkpoints / "warmup")
        checks.check_optimizer(sft, train)
        checks.check_checkpoint(sft)
        callbacks = []
        if data.solvers.validation:
            validation = data.solvers.questions(model, data.solvers.validation)
            callbacks = [StopAtReward(train, validation, rollouts.rewards_of)]
        make_rows = partial(warmup_rows, questions, model, train)
        # The model's own episodes are sampled only once the stage runs.
        rows, later = ([], make_rows) if train.warmup.expert == OWN else (make_rows(), None)
        yield Stage(
            sft,
            rows,
            size("warmup", sft.max_steps),
            train,
            model.chat,
            callbacks=callbacks,
            make_rows=later,
        )

    if train.grpo.steps != 0:
        grpo = grpo_config(train, model.settings, model.device, model.seed, checkpoints / "grpo")
        checks.check_optimizer(grpo, train)
        checks.check_checkpoint(grpo)
        # With `wording`, a resumed run notices that its prompts have changed.
        wording = digest(prompts)[:16]
        places = [{"prompt": str(place), "wording": wording} for place in range(len(questions))]
        steps = steps_of(grpo, train, len(questions))
        yield Stage(grpo, places, size("grpo", steps), train, model.chat, lambda _: rollouts)


def _first_prompts(questions: Sequence[Question], model: LocalModel) -> list[str]:
    calls = list(waiting_calls(list(map(Play.of, questions))))
    if not calls:
        raise UserError("The solver never asks the model, so there is nothing to train; drop it.")
    return [model.render(call.request) for _, call in calls]
