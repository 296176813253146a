"""Which token's keys and values lie where in the cache."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphllm.llm.chat import shared_length

Slots = NDArray[np.int32]

_NO_SLOTS: Slots = np.empty(0, np.int32)


class _Kept(NamedTuple):
    slots: Slots
    prompt_length: int


class SlotAllocator:
    """Gives each token a slot. A sequence shares those of its common prefix with the last one.

    When sequences come in sorted order, every distinct prefix is thus computed and stored once.
    A finished sequence can be kept for its episode's next turn. Its slots count as free, and the
    oldest are the first to be given away.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = self.num_free = capacity
        self._users, self._keepers = np.zeros((2, capacity), np.int32)
        self._empty = list(reversed(range(capacity)))
        self._last_tokens: list[int] = []
        self._last_slots = _NO_SLOTS
        self._kept: dict[tuple[int, ...], _Kept] = {}
        self._sorted_kept: list[tuple[int, ...]] = []

    def num_new(self, tokens: list[int]) -> int:
        """How many of `tokens` would have to run. The last always does, for its logits."""
        return len(tokens) - len(self._known_prefix(tokens)[0])

    def num_needed(self, tokens: list[int]) -> int:
        """By how much `place` would lower `num_free`, at most."""
        return len(tokens) - int(np.count_nonzero(self._users[self._known_prefix(tokens)[0]]))

    def place(self, tokens: list[int]) -> Slots:
        """A slot for each token, of which the last `num_new(tokens)` are yet to be filled."""
        shared, kept = self._known_prefix(tokens)
        self._use(shared)
        if kept is not None and len(shared) >= self._kept[kept].prompt_length:
            self._evict(kept)  # its episode has gone on
        self.forget_last()
        slots = np.concatenate([shared, self.take(len(tokens) - len(shared))])
        self._use(slots)
        self._last_tokens, self._last_slots = list(tokens), slots
        return slots

    def take(self, count: int) -> Slots:
        while len(self._empty) < count:
            self._evict(next(iter(self._kept)))
        slots = np.array([self._empty.pop() for _ in range(count)], np.int32)
        self._users[slots] = 1
        self.num_free -= count
        return slots

    def release(self, slots: Slots) -> None:
        self._users[slots] -= 1
        unused = slots[self._users[slots] == 0]
        self.num_free += len(unused)
        self._empty += unused[self._keepers[unused] == 0][::-1].tolist()

    def keep(self, tokens: Iterable[int], slots: Slots, prompt_length: int) -> None:
        """Call it before `release`."""
        if (key := tuple(tokens)) not in self._kept:
            self._keepers[slots] += 1
            self._kept[key] = _Kept(slots, prompt_length)
            insort(self._sorted_kept, key)

    def forget_last(self) -> None:
        """Stop keeping the last sequence for the next to share."""
        self.release(self._last_slots)
        self._last_tokens, self._last_slots = [], _NO_SLOTS

    def _known_prefix(self, tokens: list[int]) -> tuple[Slots, tuple[int, ...] | None]:
        """The slots of the longest, and the kept sequence that has them."""
        best, source = self._last_slots[: shared_length([self._last_tokens, tokens])], None
        if self._kept:
            place = bisect_left(self._sorted_kept, key := tuple(tokens))
            for kept in self._sorted_kept[max(0, place - 1) : place + 1]:
                if (length := shared_length([kept, key])) >= len(best):
                    best, source = self._kept[kept].slots[:length], kept
        return best[: len(tokens) - 1], source

    def _use(self, slots: Slots) -> None:
        self.num_free -= int(np.count_nonzero(self._users[slots] == 0))
        self._users[slots] += 1

    def _evict(self, key: tuple[int, ...]) -> None:
        slots = self._kept.pop(key).slots
        del self._sorted_kept[bisect_left(self._sorted_kept, key)]
        self._keepers[slots] -= 1
        self._empty += slots[(self._keepers[slots] == 0) & (self._users[slots] == 0)][::-1].tolist()
