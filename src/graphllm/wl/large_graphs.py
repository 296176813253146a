"""Triton kernels that refine graphs of any size in about twenty launches a round.

One sort orders the nodes by their label and the first symbols of their message. A merge sort that
compares whole messages then orders the few nodes that tie.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from graphllm.core.devices import launching_on

_WORD_BITS = 63
NODES_PER_BLOCK = tl.constexpr(16)
SYMBOLS_PER_LOAD = tl.constexpr(8)


def label_large_graphs(edge_index: Tensor, batch: Tensor, num_rounds: int | None) -> Tensor:
    """As `ordered_wl`."""
    source, target = edge_index
    if num_rounds == 0 or len(target) == 0:
        return torch.zeros_like(batch)
    degree = torch.zeros_like(batch).index_add_(0, target, batch.new_ones(1).expand(len(target)))
    # All labels start equal, so the first round orders by degree. Labels run on across graphs.
    stride = len(target) + 1
    classes, label = degree.add(batch, alpha=stride).unique(return_inverse=True)
    num_classes, rounds = len(classes), 1
    first_label = label

    while num_classes < len(label) and rounds != num_rounds:
        if rounds > 1:
            # A node alone in its class is settled, and needs no message.
            size = torch.zeros_like(label).index_add_(0, label, torch.ones_like(label))
            unsettled = (size > 1).index_select(0, label)
            edges = unsettled.index_select(0, target).nonzero().view(-1)
            if len(edges) == 0:
                break
            source, target = source.index_select(0, edges), target.index_select(0, edges)
            degree = degree * unsettled
        before = num_classes
        with launching_on(label.device):
            label, num_classes = _refine_once(source, target, degree, label, num_classes)
        if num_classes == before:
            break
        rounds += 1

    if int(classes[0]) // stride == int(classes[-1]) // stride:
        return label
    # Each graph's labels start in its first class of the first round.
    lowest = torch.full_like(classes, len(label)).scatter_reduce_(0, first_label, label, "amin")
    return label - lowest.index_select(0, torch.searchsorted(classes // stride, batch))


def _refine_once(
    source: Tensor, target: Tensor, degree: Tensor, label: Tensor, num_classes: int
) -> tuple[Tensor, int]:
    """The next labels, which run from 0 with no gap, and how many there are."""
    count, bits = len(label), num_classes.bit_length()
    blocks = (triton.cdiv(count, NODES_PER_BLOCK.value),)
    # Sorting takes most of the time, and half as long on 32-bit keys.
    dtype = torch.int32 if count.bit_length() + bits < 32 else torch.int64
    keys = label.to(dtype).index_select(0, source).add_(target.to(dtype), alpha=1 << bits)
    # A node's message is the low bits of keys[end - degree : end].
    messages = (keys.sort().values, degree.cumsum(0), degree, bits)

    head = torch.empty_like(label)
    pack_heads[blocks](head, label, _WORD_BITS // bits - 1, count, *messages, num_warps=1)
    head, order = head.sort()
    first, end = torch.searchsorted(head, head), torch.searchsorted(head, head, right=True)
    merged = torch.empty_like(order)
    for level in range(int((end - first).max() - 1).bit_length()):
        merge_ties[blocks](merged, order, first, end, 1 << level, count, *messages, num_warps=1)
        order, merged = merged, order

    starts = torch.empty_like(order)
    mark_classes[blocks](starts, order, first, count, *messages, num_warps=1)
    rank = starts.cumsum(0)
    return torch.empty_like(label).index_copy_(0, order, rank), int(rank[-1]) + 1


@triton.jit(do_not_specialize=["num_symbols", "count", "bits"])
def pack_heads(
    head: tl.tensor,
    label: tl.tensor,
    num_symbols: tl.tensor,
    count: tl.tensor,
    keys: tl.tensor,
    message_end: tl.tensor,
    degree: tl.tensor,
    bits: tl.tensor,
) -> None:
    """Classmates have one degree, so a short message can be filled up with zeros."""
    node = tl.program_id(0) * NODES_PER_BLOCK + tl.arange(0, NODES_PER_BLOCK)
    real = node < count
    length = tl.load(degree + node, real, other=0)
    start = tl.load(message_end + node, real, other=0) - length
    word = tl.load(label + node, real, other=0)
    for place in range(num_symbols):
        key = tl.load(keys + start + place, place < length, other=0)
        word = (word << bits) | (key - (key >> bits << bits))
    tl.store(head + node, word, real)


@triton.jit(do_not_specialize=["run", "count", "bits"])
def merge_ties(
    merged: tl.tensor,
    order: tl.tensor,
    tie_first: tl.tensor,
    tie_end: tl.tensor,
    run: tl.tensor,
    count: tl.tensor,
    keys: tl.tensor,
    message_end: tl.tensor,
    degree: tl.tensor,
    bits: tl.tensor,
) -> None:
    """Within each tie, merge pairs of sorted runs: a node finds its place by binary search."""
    place = tl.program_id(0) * NODES_PER_BLOCK + tl.arange(0, NODES_PER_BLOCK)
    real = place < count
    node = tl.load(order + place, real, other=0)
    first, end = tl.load(tie_first + place, real, other=0), tl.load(tie_end + place, real, other=0)
    own_run = (place - first) // run
    is_second = own_run % 2
    other_first = tl.minimum(first + (own_run ^ 1) * run, end)
    low, high = other_first, tl.minimum(other_first + run, end)
    while tl.max(high - low) > 0:
        searching, middle = low < high, (low + high) // 2
        other = tl.load(order + middle, searching, other=0)
        # Of two equal nodes, that of the first run goes first.
        goes_before = _compare(other, node, searching, keys, message_end, degree, bits) < is_second
        low = tl.where(searching & goes_before, middle + 1, low)
        high = tl.where(searching & ~goes_before, middle, high)
    tl.store(merged + place - is_second * run + (low - other_first), node, real)


@triton.jit(do_not_specialize=["count", "bits"])
def mark_classes(
    starts: tl.tensor,
    order: tl.tensor,
    tie_first: tl.tensor,
    count: tl.tensor,
    keys: tl.tensor,
    message_end: tl.tensor,
    degree: tl.tensor,
    bits: tl.tensor,
) -> None:
    """1 where a node differs from the one before it."""
    place = tl.program_id(0) * NODES_PER_BLOCK + tl.arange(0, NODES_PER_BLOCK)
    real = place < count
    ties = real & (tl.load(tie_first + place, real, other=0) < place)
    node, before = tl.load(order + place, ties, other=0), tl.load(order + place - 1, ties, other=0)
    differs = _compare(before, node, ties, keys, message_end, degree, bits) != 0
    tl.store(starts + place, tl.where(ties, differs, place > 0).to(tl.int64), real)


@triton.jit
def _compare(
    a: tl.tensor,
    b: tl.tensor,
    wanted: tl.tensor,
    keys: tl.tensor,
    message_end: tl.tensor,
    degree: tl.tensor,
    bits: tl.tensor,
) -> tl.tensor:
    """-1, 0 or 1 as the message of `a` is below, equal to or above that of its classmate `b`."""
    left = tl.load(degree + a, wanted, other=0)
    a_end, b_end = (
        tl.load(message_end + a, wanted, other=0),
        tl.load(message_end + b, wanted, other=0),
    )
    column = tl.arange(0, SYMBOLS_PER_LOAD)[None, :]
    sign = tl.zeros([NODES_PER_BLOCK], tl.int32)
    while tl.max(left) > 0:
        inside = column < left[:, None]
        x = tl.load(keys + (a_end - left)[:, None] + column, inside, other=0)
        y = tl.load(keys + (b_end - left)[:, None] + column, inside, other=0)
        x, y = x - (x >> bits << bits), y - (y >> bits << bits)
        above = tl.min(tl.where(x > y, column, SYMBOLS_PER_LOAD), 1)
        below = tl.min(tl.where(x < y, column, SYMBOLS_PER_LOAD), 1)
        sign += (above < below).to(tl.int32) - (below < above).to(tl.int32)
        left = tl.where(sign == 0, left - SYMBOLS_PER_LOAD, 0)
    return sign
