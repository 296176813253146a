"""Ending the warm-up early: a model that is always right gives GRPO no gradient."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from transformers import TrainerCallback

from graphllm.config.training import TrainSettings
from graphllm.llm.chat import ChatTokenizer
from graphllm.training.diagnosis import VALIDATION_REWARD
from graphllm.training.examples import Example
from graphllm.training.reward_functions import Reward
from graphllm.training.sampling import sample_replies


class StopAtReward(TrainerCallback):
    """Every `check_steps`, tries each validation question as GRPO would.

    Args:
        earn: gives a model's rewards on some of the questions.
    """

    def __init__(
        self,
        train: TrainSettings,
        validation: Sequence[Any],
        earn: Callable[[Any, Any], list[float]],
    ) -> None:
        self._train, self._validation, self._try = train, validation, earn

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        warmup, logs = self._train.warmup, given["logs"]
        if "loss" not in logs or state.global_step % warmup.check_steps:
            return
        model, size = given["model"].eval(), self._train.grpo.batch_size
        # With a stream of its own, a check changes nothing in the training around it.
        with torch.random.fork_rng(devices=[model.device] if model.device.type == "cuda" else []):
            torch.manual_seed(args.seed)
            starts = range(0, len(self._validation), size)
            earned = [
                r for at in starts for r in self._try(model, self._validation[at : at + size])
            ]
        model.train()
        state.log_history[-1][VALIDATION_REWARD] = fmean(earned)
        if fmean(earned) >= (warmup.stop_at_reward or 0):
            # A run that resumed from this step's checkpoint would go on past it.
            control.should_training_stop, control.should_save = True, False


def rewards_of(
    reward: Reward,
    chat: ChatTokenizer,
    max_new_tokens: int,
    temperature: float,
    model: Any,
    examples: Sequence[Example],
) -> list[float]:
    texts = [chat.render(example.messages) for example in examples]
    replies = sample_replies(model, chat.encode(texts), max_new_tokens, temperature)
    stops, earned = np.atleast_1d(model.generation_config.eos_token_id), []
    for example, text, reply in zip(examples, texts, replies, strict=True):
        cut = reply[-1] not in stops
        earned.append(
            reward(example, chat.decode_reply(text, reply if cut else reply[:-1]), cut)[0]
        )
    return earned
