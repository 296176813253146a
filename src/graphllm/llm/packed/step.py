"""The input of one forward pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from torch import Tensor

from graphllm.llm.packed.slots import Slots


@dataclass(frozen=True, slots=True)
class Span:
    """The new tokens of one sequence. They may end in a tree, listed depth first.

    Attributes:
        tokens: the new tokens, with the tree's last.
        slots: those of the whole sequence, with the new tokens' last.
        depths: how far each token of the tree lies from the last token before the tree.
        subtree_sizes: the number of tokens that attend to each of those, with itself.
    """

    tokens: list[int]
    slots: Slots
    depths: Sequence[int] = ()
    subtree_sizes: Sequence[int] = ()

    @classmethod
    def with_draft(cls, token: int, draft: list[int], slots: Slots) -> "Span":
        """A draft is a tree with no branch."""
        return cls([token, *draft], slots, range(1, len(draft) + 1), range(len(draft), 0, -1))

    @property
    def is_decoding(self) -> bool:
        """Whether it is one token, and any tree."""
        return len(self.tokens) == 1 + len(self.depths)


def pack(spans: Sequence[Span]) -> Slots:
    """All that `Step` holds in one array, so that one copy takes it to the device."""
    tokens: list[int] = []
    positions: list[int] = []
    seen_by: list[int] = []
    outputs: list[int] = []
    bounds: list[int] = []
    first_slots = accumulate((len(span.slots) for span in spans), initial=0)
    for span, first_slot in zip(spans, first_slots, strict=False):
        count, length, tree = len(span.tokens), len(span.slots), len(span.depths)
        bounds += (len(tokens), count, first_slot, length)
        tokens += span.tokens
        positions += range(length - count, length - tree)
        positions += (length - tree - 1 + depth for depth in span.depths)
        seen_by += range(count, tree, -1)
        seen_by += span.subtree_sizes
        outputs += range(len(tokens) - tree - 1, len(tokens))
    return np.concatenate(
        [
            np.array([*bounds, *tokens, *positions, *seen_by, *outputs], np.int32),
            *(span.slots[-len(span.tokens) :] for span in spans),
            *(span.slots for span in spans),
        ]
    )


class Step:
    """Views of a packed array on the device, for S spans with T new tokens in all.

    Attributes:
        bounds: [S, 4] each span's start and count in `tokens`, then its start and count in `slots`.
        tokens, positions, new_slots: [T].
        seen_by: [T] token i is seen by the tokens i to i + seen_by[i] - 1.
        outputs: the tokens whose logits are wanted: each tree, and the token before it.
        slots: those of all spans, end to end.
    """

    def __init__(self, spans: Sequence[Span], packed: Tensor) -> None:
        self.spans = spans
        self.most_tokens = max(len(span.tokens) for span in spans)
        count = sum(len(span.tokens) for span in spans)
        sizes = [4 * len(spans), count, count, count, sum(1 + len(s.depths) for s in spans), count]
        bounds, tokens, self.positions, self.seen_by, outputs, new_slots, self.slots = packed.split(
            [*sizes, len(packed) - sum(sizes)]
        )
        self.bounds = bounds.view(-1, 4)
        self.tokens, self.outputs, self.new_slots = tokens.long(), outputs.long(), new_slots.long()
