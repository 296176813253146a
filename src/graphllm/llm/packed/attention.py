"""Attention over the cache's slots in plain torch, for any device."""

from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.functional import embedding, scaled_dot_product_attention

from graphllm.llm.packed.step import Span, Step

# What so few rows gather stays in the processor's cache, and the allocator reuses its memory.
_ROWS_ON_CPU = 6
_SHORT_SPAN = 16


@dataclass(frozen=True)
class Scoring:
    """How a layer scores a query against a key.

    Attributes:
        window: a query sees only keys that are fewer positions back than this.
        softcap: scores are squashed into this range with a tanh.
    """

    scale: float
    window: int | None = None
    softcap: float | None = None


class TorchAttention:
    """Gathers each span's keys and values. Adjacent short spans run as a batch."""

    def __init__(self, step: Step) -> None:
        self._groups: list[_Group] = []
        first, most_rows = 0, _ROWS_ON_CPU if step.tokens.is_cpu else len(step.spans)
        for is_short, adjacent in groupby(step.spans, lambda span: len(span.tokens) <= _SHORT_SPAN):
            spans = list(adjacent)
            rows = most_rows if is_short else 1
            for group in (spans[start : start + rows] for start in range(0, len(spans), rows)):
                self._groups.append(_Group(step, group, step.bounds[first : first + len(group)]))
                first += len(group)

    def __call__(self, query: Tensor, keys: Tensor, values: Tensor, scoring: Scoring) -> Tensor:
        """[T, heads, width] from a query of that shape, and a layer's [slots, kv heads, width]."""
        queries = query.split([group.num_tokens for group in self._groups])
        pairs = zip(self._groups, queries, strict=True)
        return torch.cat([group.attend(own, keys, values, scoring) for group, own in pairs])


class _Group:
    """B spans, each of at most Q new tokens and at most K in all."""

    def __init__(self, step: Step, spans: list[Span], bounds: Tensor) -> None:
        counts, longest = (
            [len(span.tokens) for span in spans],
            max(len(span.slots) for span in spans),
        )
        self.num_tokens, most = sum(counts), max(counts)
        first_token, count, first_slot, length = bounds.long()[:, :, None].unbind(1)
        place, key = (torch.arange(size, device=bounds.device) for size in (most, longest))
        # A short span repeats its last token, and its last slot, since an unused one may hold NaN.
        own = place.minimum(count - 1)
        self._slots = step.slots[(first_slot + key.minimum(length - 1))[:, None]].long()
        self._padding: tuple[Tensor, Tensor] | None = None
        if min(counts) < most:
            real = [row * most + i for row, size in enumerate(counts) for i in range(size)]
            padded = (first_token + own - first_token[0]).flatten()
            self._padding = padded, torch.tensor(real, device=bounds.device)

        key_among_new = key - (length - count)
        is_new, token = (
            key_among_new >= 0,
            first_token + key_among_new.clamp(min=0).minimum(count - 1),
        )
        end = torch.where(is_new, key_among_new + step.seen_by[token], count)
        self._sees = (key_among_new[:, None] <= own[:, :, None]) & (own[:, :, None] < end[:, None])
        self._query_position = step.positions[first_token + own][:, :, None]
        self._key_position = torch.where(is_new, step.positions[token], key)[:, None]
        self._by_layer_kind: dict[tuple[int, int, int | None], tuple[Tensor, Tensor]] = {}

    def attend(self, query: Tensor, keys: Tensor, values: Tensor, scoring: Scoring) -> Tensor:
        (rows, most, _), (_, heads, width), kv_heads = self._sees.shape, query.shape, keys.size(1)
        is_short, group = most <= _SHORT_SPAN, heads // kv_heads
        kind = kv_heads, group if is_short and most > 1 else 1, scoring.window
        if kind not in self._by_layer_kind:
            self._by_layer_kind[kind] = self._places_and_bias(*kind, query.dtype)
        places, bias = self._by_layer_kind[kind]
        key, value = (embedding(places, cache.flatten(0, 1)) for cache in (keys, values))
        if not is_short:
            key, value = (x.repeat_interleave(group, dim=0) for x in (key, value))
            return _attention(query.transpose(0, 1), key, value, bias, scoring, True).transpose(
                0, 1
            )
        # The heads that share a key stand in for tokens, so that each key is read once.
        padded = query if self._padding is None else query[self._padding[0]]
        grouped = (
            padded.reshape(rows, most, kv_heads, -1).transpose(1, 2).reshape(len(places), -1, width)
        )
        # For so few queries a CPU is faster without the fused kernel.
        fused = not (query.is_cpu and query.dtype == torch.float32)
        output = _attention(grouped, key, value, bias, scoring, fused)
        output = (
            output.reshape(rows, kv_heads, most, -1).transpose(1, 2).reshape(rows * most, heads, -1)
        )
        return output if self._padding is None else output[self._padding[1]]

    def _places_and_bias(
        self, kv_heads: int, repeats: int, window: int | None, dtype: torch.dtype
    ) -> tuple[Tensor, Tensor]:
        """[B x kv heads, K] rows of the flattened cache, and what to add to their scores."""
        sees = self._sees
        if window is not None:
            sees = sees & (self._query_position - self._key_position < window)
        bias = torch.zeros_like(sees, dtype=dtype).masked_fill_(~sees, -torch.inf)
        bias = bias.repeat_interleave(repeats, 1) if repeats > 1 else bias
        places = self._slots * kv_heads + torch.arange(kv_heads, device=sees.device)[:, None]
        return places.flatten(0, 1), bias if len(bias) == 1 else bias.repeat_interleave(kv_heads, 0)


def _attention(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor, scoring: Scoring, fused: bool
) -> Tensor:
    if scoring.softcap is not None:
        scores = (query @ key.mT * (scoring.scale / scoring.softcap)).tanh() * scoring.softcap
        return (scores + bias).softmax(-1) @ value
    if fused:
        query, key, value, bias = query[None], key[None], value[None], bias[None]
        return scaled_dot_product_attention(query, key, value, bias, scale=scoring.scale)[0]
    return torch.baddbmm(bias, query, key.mT, alpha=scoring.scale).softmax(-1).bmm(value)
