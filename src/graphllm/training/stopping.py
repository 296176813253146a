"""Ending the warm-up early: a model that is always right gives GRPO no gradient."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch
from transformers import TrainerCallback

from graphllm.config.training import TrainSettings
from graphllm.llm.chat import ChatTokenizer
from graphllm.training.diagnosis import VALIDATION_REWARD
from graphllm.training.examples import Example
from graphllm.training.reward_functions import Reward


class StopAtReward(TrainerCallback):
    """Every `check_steps`, samples a reply to each validation prompt as GRPO would."""

    def __init__(
        self,
        train: TrainSettings,
        validation: Sequence[Example],
        reward: Reward,
        chat: ChatTokenizer,
        max_new_tokens: int,
    ) -> None:
        self._train = train
        self._validation = validation
        self._reward = reward
        self._chat = chat
        self._max_new_tokens = max_new_tokens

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

    def _try(self, model: Any, examples: Sequence[Example]) -> list[float]:
        chat, stops = self._chat, model.generation_config.eos_token_id
        stops = [stops] if isinstance(stops, int) else stops
        texts = [chat.render(example.messages) for example in examples]
        prompts = chat.encode(texts)
        width = max(map(len, prompts))
        tokens = [[stops[0]] * (width - len(prompt)) + prompt for prompt in prompts]
        mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
        written = model.generate(
            input_ids=torch.tensor(tokens, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
            max_new_tokens=self._max_new_tokens,
            do_sample=True,
            temperature=self._train.grpo.temperature,
            top_p=1.0,
            top_k=0,
            repetition_penalty=1.0,
            pad_token_id=stops[0],
            use_cache=True,
        )
        earned = []
        for example, text, reply in zip(examples, texts, written[:, width:].tolist(), strict=True):
            end = next((at for at, token in enumerate(reply) if token in stops), None)
            earned.append(
                self._reward(example, chat.decode_reply(text, reply[:end]), end is None)[0]
            )
        return earned
