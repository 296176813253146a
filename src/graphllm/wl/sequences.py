"""Exact lexicographic ranking of many integer sequences of unequal length."""

import torch
from torch import Tensor

_WORD_BITS = 63
# Bounds the scratch space that a short sequence takes while it is packed.
_MAX_SYMBOLS_PER_WORD = 12
# Among more sequences than this some will tie, and looking for that would only cost time.
_FEW = 20_000


def rank_sequences(symbols: Tensor, length: Tensor, capacity: Tensor, bits: int) -> Tensor:
    """Give each sequence an integer that orders it as Python orders tuples.

    Runs of symbols are packed into int64 words, and the words are ranked. The ranks are shorter
    sequences in the same order, so repeating this leaves one rank for each sequence after
    O(log capacity) levels and O(T + S) work in all.

    Args:
        symbols: [T] all sequences, end to end, with values in [1, 2 ** bits).
        length: [S] the length of each sequence, at least 1.
        capacity: [S] an upper bound on `length`. A sequence leaves the loop when its capacity is
            used up, so only results for sequences of equal capacity can be compared.
        bits: the width of a symbol, at most 31.

    Returns:
        [S] integers in [1, T].
    """
    result = torch.empty_like(length)
    pending = torch.arange(len(length), device=length.device)
    start = length.cumsum(0) - length
    while True:
        per_word = min(_WORD_BITS // bits, _MAX_SYMBOLS_PER_WORD)
        words, start, length = _pack(symbols, start, length, per_word, bits)
        symbols, bits = _dense_rank(words), len(words).bit_length()
        first = symbols.index_select(0, start)
        result.index_copy_(0, pending, first)

        capacity = _ceil_div(capacity, per_word)
        longer = (capacity > 1).nonzero().view(-1)
        # Long sequences mostly differ early, and then the rest of them cannot matter.
        if len(longer) < _FEW and len(first.index_select(0, longer).unique()) == len(longer):
            break
        pending, start, length, capacity = (
            column.index_select(0, longer) for column in (pending, start, length, capacity)
        )
    return result


def _pack(
    symbols: Tensor, start: Tensor, length: Tensor, per_word: int, bits: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the words, and each sequence's first word and number of words."""
    num_words = _ceil_div(length, per_word)
    first_word = num_words.cumsum(0) - num_words
    owner = torch.repeat_interleave(num_words, output_size=int(num_words.sum()))
    offset = torch.arange(0, len(owner) * per_word, per_word, device=owner.device)
    offset += (start - first_word * per_word).index_select(0, owner)

    windows = torch.nn.functional.pad(symbols, (0, per_word - 1)).unfold(0, per_word, 1)
    shifts = torch.arange((per_word - 1) * bits, -1, -bits, device=owner.device)
    words = windows.index_select(0, offset).long().bitwise_left_shift_(shifts).sum(1)

    # A last word has read into the next sequence. Zeros there make a prefix sort first.
    overrun = (offset + per_word - (start + length).index_select(0, owner)).clamp_(min=0) * bits
    return words >> overrun << overrun, first_word, num_words


def _dense_rank(values: Tensor) -> Tensor:
    """Ranks from 1, equal for equal values. Unlike `torch.unique`, it never waits for the host."""
    ordered, order = values.sort()
    return torch.empty_like(order).index_copy_(0, order, run_starts(ordered).cumsum(0))


def run_starts(values: Tensor) -> Tensor:
    """Mark each element that differs from the one before it."""
    starts = torch.ones_like(values, dtype=torch.bool)
    torch.ne(values[1:], values[:-1], out=starts[1:])
    return starts


def _ceil_div(values: Tensor, divisor: int) -> Tensor:
    return (values + (divisor - 1)) // divisor
