"""Episodes as the rollouts of TRL's GRPOTrainer, through its `rollout_func` and `env_mask`."""

import json
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import torch
from trl.models import unwrap_model_for_generation

from graphllm.config.training import TrainSettings
from graphllm.core.errors import UserError
from graphllm.hashing import seeded
from graphllm.llm.local import LocalModel
from graphllm.training.diagnosis import ACCURACY
from graphllm.training.episodes.playing import Play, Question, Tokens, Turn, play_out
from graphllm.training.reward_functions import Reward
from graphllm.training.sampling import sample_replies


class EpisodeRollouts:
    """`rollout` plays the episodes, and the object itself is then the trainer's reward function.

    Attributes:
        latest: the prompts, completions and rewards of this process's last call.
    """

    def __init__(
        self, questions: Sequence[Question], model: LocalModel, train: TrainSettings, reward: Reward
    ) -> None:
        self.__name__ = reward.name  # TRL logs a reward under its function's name
        self.latest: list[dict[str, Any]] = []
        self._questions, self._model, self._train, self._reward = questions, model, train, reward
        self._plays: list[Play] = []

    def rollout(self, prompts: Sequence[str], trainer: Any) -> dict[str, Any]:
        """A prompt is a question's place. TRL repeats it for each member of its group."""
        accelerator = trainer.accelerator

        def any_left(has_own: bool) -> bool:
            """Under FSDP every process must take part in each forward pass."""
            own = torch.tensor(float(has_own), device=accelerator.device)
            return bool(accelerator.reduce(own, "sum"))

        with unwrap_model_for_generation(trainer.model_wrapped, accelerator) as network:
            questions = [self._questions[int(place)] for place in prompts]
            self._plays = self._play(network, questions, any_left)
        rng = seeded("sequence", trainer.args.seed, trainer.state.global_step)
        chosen = [_one_sequence(play, rng) for play in self._plays]
        starts = [one.mask.index(1) for one in chosen]
        return {
            "prompt_ids": [one.ids[:start] for one, start in zip(chosen, starts, strict=True)],
            "completion_ids": [one.ids[start:] for one, start in zip(chosen, starts, strict=True)],
            "env_mask": [one.mask[start:] for one, start in zip(chosen, starts, strict=True)],
            "logprobs": None,
        }

    def __call__(self, log_metric: Callable[[str, float], None], **_: Any) -> list[float]:
        records = [play.episode.record for play in self._plays if play.episode.record]
        log_metric(ACCURACY, fmean(record.correct for record in records))
        log_metric("turns", fmean(record.turns for record in records))
        self.latest = [
            {"task": play.episode.player.task, "gold": json.dumps(play.episode.instance.gold)}
            | {
                "prompt": _text(record.prompt),
                "completion": _text(record.messages()[len(record.prompt) :]),
            }
            | {"reward": self._earned(play)}
            for play, record in zip(self._plays, records, strict=True)
        ]
        return [one["reward"] for one in self.latest]

    def rewards_of(self, network: Any, questions: Sequence[Question]) -> list[float]:
        return list(map(self._earned, self._play(network, questions)))

    def _play(
        self, network: Any, questions: Sequence[Question], any_left: Callable[[bool], bool] = bool
    ) -> list[Play]:
        sampling = self._model.settings.max_new_tokens, self._train.grpo.temperature

        def write(turns: Sequence[Turn]) -> list[list[int]]:
            prompts = [turn.tokens for turn in turns] or [self._model.stop_tokens[:1]]
            return sample_replies(network, prompts, *sampling)[: len(turns)]

        plays = list(map(Play.of, questions))
        play_out(plays, self._model, write, self._train.max_prompt_tokens, any_left)
        return plays

    def _earned(self, play: Play) -> float:
        episode, train = play.episode, self._train
        assert episode.record is not None
        assert episode.grade is not None
        tokens = episode.record.prompt_tokens + episode.record.completion_tokens
        price = (train.turn_price or 0) * episode.record.turns + (train.token_price or 0) * tokens
        return self._reward.of(episode.record.reply or "", episode.instance, episode.grade) - price


def _one_sequence(play: Play, rng: Any) -> Tokens:
    """TRL takes one for each rollout. Drawn by its share of the model's tokens, it is unbiased."""
    if not play.sequences:
        raise UserError(
            f"An episode of {play.episode.player.arm} has no reply to learn from; raise "
            "train.max_prompt_tokens, or have the solver ask the model on every instance."
        )
    return rng.choices(play.sequences, [sum(one.mask) for one in play.sequences])[0]


def _text(messages: Sequence[dict[str, Any]]) -> str:
    return "\n".join(f"[{one['role']}] {one['content']}" for one in messages)
