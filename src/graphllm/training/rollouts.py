"""Between TRL and a reward: reading completions from their tokens, as evaluation does."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from statistics import fmean
from typing import Any

from graphllm.llm.chat import ChatTokenizer
from graphllm.training.diagnosis import ACCURACY, REWARD_SECONDS, REWRITE_SCORE
from graphllm.training.examples import Example
from graphllm.training.reward_functions import Reward


class RolloutScorer:
    """The reward function that the trainer calls.

    TRL's own decoding drops special tokens, which may include `</think>`, and does not say which
    completions were cut off. The column `instance` holds a place in `examples`, so that a task
    judges by the very graph that it posed, with all its attributes.

    Attributes:
        latest: the prompts, completions and rewards of this process's last call.
    """

    def __init__(
        self,
        reward: Reward,
        examples: Sequence[Example],
        chat: ChatTokenizer,
        stop_tokens: Collection[int],
    ) -> None:
        self.__name__ = reward.name  # TRL logs a reward under its function's name
        self.latest: list[dict[str, Any]] = []
        self._reward = reward
        self._examples = examples
        self._chat = chat
        self._stop_tokens = stop_tokens

    def __call__(
        self,
        completion_ids: Sequence[list[int]],
        completions: object,
        instance: Sequence[int],
        log_metric: Callable[[str, float], None],
        **_: Any,
    ) -> list[float]:
        started = time.perf_counter()
        prompts = {at: self._chat.render(self._examples[at].messages) for at in set(instance)}
        self.latest, grades = [], []
        for at, ids in zip(instance, completion_ids, strict=True):
            example, cut = self._examples[at], not ids or ids[-1] not in self._stop_tokens
            text = self._chat.decode_reply(prompts[at], ids if cut else ids[:-1])
            earned, grade = self._reward(example, text, cut)
            grades.append(grade)
            asked = {"task": example.instance.task, "gold": json.dumps(example.instance.gold)}
            self.latest.append(
                asked | {"prompt": prompts[at], "completion": text, "reward": earned}
            )

        log_metric(ACCURACY, fmean(one.correct for one in grades))
        log_metric(REWRITE_SCORE, fmean(one.rewrite.score if one.rewrite else 0 for one in grades))
        log_metric(REWARD_SECONDS, time.perf_counter() - started)
        return [one["reward"] for one in self.latest]
