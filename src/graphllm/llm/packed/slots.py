"""Which token's keys and values lie where in the cache."""

import numpy as np
from numpy.typing import NDArray

from graphllm.llm.chat import shared_length

Slots = NDArray[np.int32]


class SlotAllocator:
    """Gives each token a slot. A sequence shares those of its common prefix with the last one.

    When sequences come in sorted order, every distinct prefix is thus computed and stored once.
    """

    def __init__(self, capacity: int) -> None:
        self._users = np.zeros(capacity, np.int32)
        self._free = list(reversed(range(capacity)))
        self._last_tokens: list[int] = []
        self._last_slots: Slots = np.empty(0, np.int32)

    @property
    def num_free(self) -> int:
        return len(self._free)

    def num_new(self, tokens: list[int]) -> int:
        """How many of `tokens` would have to run. The last always does, for its logits."""
        return max(1, len(tokens) - shared_length([self._last_tokens, tokens]))

    def place(self, tokens: list[int]) -> Slots:
        """A slot for each token, of which the last `num_new(tokens)` are yet to be filled."""
        num_new = self.num_new(tokens)
        shared = self._last_slots[: len(tokens) - num_new]
        self._users[shared] += 1
        self.forget_last()
        slots = np.concatenate([shared, self.take(num_new)])
        self._users[slots] += 1
        self._last_tokens, self._last_slots = list(tokens), slots
        return slots

    def take(self, count: int) -> Slots:
        slots = np.array([self._free.pop() for _ in range(count)], np.int32)
        self._users[slots] = 1
        return slots

    def release(self, slots: Slots) -> None:
        self._users[slots] -= 1
        self._free += slots[self._users[slots] == 0][::-1].tolist()

    def forget_last(self) -> None:
        """Stop keeping the last sequence for the next to share."""
        self.release(self._last_slots)
        self._last_tokens, self._last_slots = [], self._last_slots[:0]
