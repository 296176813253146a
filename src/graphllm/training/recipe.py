"""The stages of a training run, checked and ready, with no weights loaded."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from pathlib import Path

from graphllm.config.training import TrainSettings
from graphllm.llm.local import LocalModel
from graphllm.training import checks
from graphllm.training.configs import grpo_config, steps_of, warmup_config
from graphllm.training.episode_recipe import episode_stages
from graphllm.training.examples import tokenize_traces, warmup_examples
from graphllm.training.memory import StageSize
from graphllm.training.rollouts import RolloutScorer
from graphllm.training.splits import TrainingData
from graphllm.training.stage import Stage
from graphllm.training.stopping import StopAtReward, rewards_of


def plan_stages(
    train: TrainSettings,
    data: TrainingData,
    model: LocalModel,
    checkpoints: Path,
) -> Iterator[Stage]:
    """The warm-up, then GRPO, each unless it has no steps."""
    if data.solvers:
        yield from episode_stages(train, data, model, checkpoints)
        return
    llm, chat, seed = model.settings, model.chat, model.seed
    questions, formats = data.questions, data.formats

    def check_lengths(messages: Sequence[list[dict[str, str]]]) -> int:
        """Returns the longest prompt's."""
        lengths = [len(tokens) for tokens in chat.encode([*map(chat.render, messages)])]
        checks.check_lengths(lengths, train, llm.max_new_tokens, model.context_window)
        return max(lengths)

    if train.warmup.steps:
        sft = warmup_config(train, model.device, seed, checkpoints / "warmup")
        checks.check_optimizer(sft, train)
        checks.check_checkpoint(sft)
        steps, per_step, callbacks = train.warmup.steps, train.warmup.sequences_per_step, []
        if data.validation:
            # `steps` is only a bound now, so the trainer goes over one epoch's traces again.
            steps = min(steps, ceil(len(questions) / per_step))
            earn = partial(
                rewards_of, data.reward, chat, llm.max_new_tokens, train.grpo.temperature
            )
            callbacks = [StopAtReward(train, data.validation, earn)]
        share = train.warmup.rewrite_share
        examples = warmup_examples(data.workload, questions, steps * per_step, share, formats, seed)
        prompt = check_lengths([example.messages for example in examples])
        traces = tokenize_traces(examples, formats, chat, llm.max_new_tokens, seed)
        longest = max(len(trace["input_ids"]) for trace in traces)
        size = StageSize("warmup", sft.max_steps, prompt, longest - prompt)
        yield Stage(sft, traces, size, train, chat, callbacks=callbacks)

    if train.grpo.steps != 0:
        checks.check_vllm(train)
        grpo = grpo_config(train, llm, model.device, seed, checkpoints / "grpo")
        checks.check_optimizer(grpo, train)
        checks.check_checkpoint(grpo)
        prompt = check_lengths([example.messages for example in questions])
        rows = [example.to_row(place) for place, example in enumerate(questions)]
        make_scorer = partial(RolloutScorer, data.reward, questions, chat)
        size = StageSize("grpo", steps_of(grpo, train, len(questions)), prompt, llm.max_new_tokens)
        yield Stage(grpo, rows, size, train, chat, make_scorer)
