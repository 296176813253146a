"""Between TRL and a reward: reading completions from their tokens, as evaluation does."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Any

from graphllm.config.training import TrainSettings
from graphllm.llm.chat import ChatTokenizer
from graphllm.tasks.base import Task
from graphllm.training.diagnosis import ACCURACY, REWRITE_SCORE
from graphllm.training.rewards import REWARDS, grade_all


class RolloutScorer:
    """The reward function that the trainer calls.

    TRL's own decoding drops special tokens, which may include `</think>`, and does not say which
    completions were cut off.

    Attributes:
        latest: the prompts, completions and rewards of this process's last call.
    """

    def __init__(
        self,
        train: TrainSettings,
        tasks: Mapping[str, Task],
        chat: ChatTokenizer,
        stop_tokens: Collection[int],
    ) -> None:
        self.__name__ = train.reward  # TRL logs a reward under its function's name
        self.latest: list[dict[str, Any]] = []
        self._train = train
        self._tasks = tasks
        self._chat = chat
        self._stop_tokens = stop_tokens

    def __call__(
        self, completion_ids: Sequence[list[int]], completions: object, **columns: Any
    ) -> list[float]:
        cut = [not ids or ids[-1] not in self._stop_tokens for ids in completion_ids]
        prompts = [self._chat.render(messages) for messages in columns["prompts"]]
        texts = [
            self._chat.decode_reply(prompt, ids if was_cut else ids[:-1])
            for prompt, ids, was_cut in zip(prompts, completion_ids, cut, strict=True)
        ]
        names = columns["task"]
        columns |= {
            "task": [self._tasks[n] for n in names],
            "cut": cut,
            "copies": self._train.copies,
        }
        grades = list(grade_all(texts, **columns))
        rewards = list(map(REWARDS[self._train.reward], grades))

        columns["log_metric"](ACCURACY, fmean(one.correct for one in grades))
        scores = [one.rewrite.score if one.rewrite else 0 for one in grades]
        columns["log_metric"](REWRITE_SCORE, fmean(scores))
        self.latest = [
            {"task": name, "gold": gold, "prompt": prompt, "completion": text, "reward": reward}
            for name, gold, prompt, text, reward in zip(
                names, columns["gold"], prompts, texts, rewards, strict=True
            )
        ]
        return rewards
