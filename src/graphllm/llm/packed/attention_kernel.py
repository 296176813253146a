"""Attention over the cache's slots as a Triton kernel, which reads them where they lie."""

from typing import Any

import triton
import triton.language as tl
from torch import Tensor

from graphllm.llm.packed.attention import Scoring
from graphllm.llm.packed.step import Step


def attend(step: Step, query: Tensor, keys: Tensor, values: Tensor, scoring: Scoring) -> Tensor:
    """As `TorchAttention`. Its launch depends only on shapes, so a CUDA graph can replay it."""
    count, heads, _ = query.shape
    output = query.new_empty(count, heads, values.size(2))
    constants = kernel_constants(step.most_tokens, query, values, scoring)
    tiles = triton.cdiv(step.most_tokens * constants["group"], constants["tile_rows"])
    attention_kernel[len(step.spans), keys.size(1), tiles](
        *(query.contiguous(), keys, values, output),
        *(step.bounds, step.slots, step.positions, step.seen_by, scoring.scale),
        **constants,
        num_stages=2,
    )
    return output


def kernel_constants(
    most_tokens: int, query: Tensor, values: Tensor, scoring: Scoring
) -> dict[str, Any]:
    """What the kernel is compiled for. The tiles fit the shared memory of any Ampere GPU."""
    key_width, (_, kv_heads, value_width) = query.size(2), values.shape
    tile_width = max(16, triton.next_power_of_2(max(key_width, value_width)))
    # In float32 the products take registers, and not the matrix units.
    tile_keys = 16 if query.element_size() > 2 else max(16, min(64, 8_192 // tile_width))
    return {
        "kv_heads": kv_heads,
        "group": query.size(1) // kv_heads,
        "key_width": key_width,
        "value_width": value_width,
        "window": scoring.window or 0,
        "softcap": scoring.softcap or 0.0,
        "decoding": most_tokens == 1,
        "tile_rows": 16 if most_tokens == 1 else tile_keys,
        "tile_keys": tile_keys,
        "tile_width": tile_width,
    }


# These are views of one array. Their alignment changes with each step, and must not recompile.
@triton.jit(do_not_specialize_on_alignment=["bounds", "slots", "positions", "seen_by"])
def attention_kernel(
    query: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    output: tl.tensor,
    bounds: tl.tensor,
    slots: tl.tensor,
    positions: tl.tensor,
    seen_by: tl.tensor,
    scale: tl.tensor,
    kv_heads: tl.constexpr,
    group: tl.constexpr,
    key_width: tl.constexpr,
    value_width: tl.constexpr,
    window: tl.constexpr,
    softcap: tl.constexpr,
    decoding: tl.constexpr,
    tile_rows: tl.constexpr,
    tile_keys: tl.constexpr,
    tile_width: tl.constexpr,
) -> None:
    """A tile's rows are pairs of a span's token and a head of one group. Softmax runs online."""
    span, kv_head = bounds + 4 * tl.program_id(0), tl.program_id(1)
    first_token, count = tl.load(span), tl.load(span + 1)
    first_slot, length = tl.load(span + 2), tl.load(span + 3)
    first_row = tl.program_id(2) * tile_rows
    if first_row >= count * group:
        return

    row, column = first_row + tl.arange(0, tile_rows), tl.arange(0, tile_width)[None, :]
    own = tl.minimum(row // group, count - 1)
    head = ((first_token + own).to(tl.int64) * kv_heads + kv_head) * group + row % group
    q = tl.load(query + head[:, None] * key_width + column, column < key_width, other=0)
    position = tl.load(positions + first_token + own)

    largest = tl.full([tile_rows], -1e30, tl.float32)
    total = tl.zeros([tile_rows], tl.float32)
    weighted = tl.zeros([tile_rows, tile_width], tl.float32)
    cached = length - count
    end = cached + tl.max(own) + 1
    for start in range(0, end, tile_keys):
        key = start + tl.arange(0, tile_keys)
        # Past the end the last slot repeats, since an unused one may hold NaN.
        slot = tl.load(slots + first_slot + tl.minimum(key, end - 1))
        place = (slot.to(tl.int64) * kv_heads + kv_head)[:, None]
        k = tl.load(keys + place * key_width + column, column < key_width, other=0)
        v = tl.load(values + place * value_width + column, column < value_width, other=0)
        scores = tl.dot(q, tl.trans(k), input_precision="ieee") * scale
        if softcap > 0:
            scores = softcap * (2 * tl.sigmoid(2 * scores / softcap) - 1)

        among_new, key_position = key - cached, key
        sees = among_new[None, :] <= own[:, None]
        if not decoding:
            is_new = (among_new >= 0) & (key < end)
            seen_until = among_new + tl.load(seen_by + first_token + among_new, is_new, other=0)
            sees = sees & (own[:, None] < tl.where(is_new, seen_until, count)[None, :])
            if window > 0:
                key_position = tl.load(positions + first_token + among_new, is_new, other=key)
        if window > 0:
            sees = sees & (position[:, None] - key_position[None, :] < window)
        scores = tl.where(sees, scores, float("-inf"))

        new_largest = tl.maximum(largest, tl.max(scores, 1))
        weights, decay = tl.exp(scores - new_largest[:, None]), tl.exp(largest - new_largest)
        total = total * decay + tl.sum(weights, 1)
        weighted = tl.dot(weights.to(v.dtype), v, weighted * decay[:, None], input_precision="ieee")
        largest = new_largest

    wanted = (row < count * group)[:, None] & (column < value_width)
    tl.store(output + head[:, None] * value_width + column, weighted / total[:, None], wanted)
