"""The summed log-probability of each option after a prompt."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch
from torch import Tensor
from transformers import PreTrainedModel

from graphllm.llm.prefix import SharedPrefix, attends_to_all, batches_by_tokens, pad_left


@torch.inference_mode()
def score_options(
    model: PreTrainedModel,
    prompts: Sequence[list[int]],
    options: Sequence[list[list[int]]],
    batch_tokens: int,
) -> Iterator[tuple[int, list[float]]]:
    """Yield each prompt's index and the scores of its options, a batch at a time.

    The prefix that all prompts share runs once. The rest of a prompt runs once too, in one row
    with the tree of its options, under a mask that lets each option see only its own beginning.
    """
    trees = [_option_tree(tuple(map(tuple, tails))) for tails in options]
    lengths = [len(prompt) + len(tree.tokens) for prompt, tree in zip(prompts, trees, strict=True)]
    if not attends_to_all(model, max(lengths)):
        for index, prompt in enumerate(prompts):
            yield index, [_score_alone(model, prompt, tail) for tail in options[index]]
        return

    prefix = SharedPrefix(model, prompts)
    for batch in batches_by_tokens(lengths, batch_tokens):
        rests = [prompts[index][prefix.length :] for index in batch]
        scores = _score_batch(model, prefix, rests, [trees[index] for index in batch])
        yield from zip(batch, scores, strict=True)


class _OptionTree:
    """The distinct beginnings of the options, T in all. A last token is never an input.

    Attributes:
        tokens: [T] the token that ends each beginning.
        depths: [T] the length of each beginning.
        sees: [T, T] whether the second beginning is part of the first.
        steps: [2, S] for each token of each option, the place that predicts it (0 is the end of
            the prompt, and i + 1 is beginning i) and the token itself.
    """

    def __init__(self, options: tuple[tuple[int, ...], ...]) -> None:
        beginnings = sorted({option[:end] for option in options for end in range(1, len(option))})
        place = {beginning: index for index, beginning in enumerate([(), *beginnings])}
        self.tokens = [beginning[-1] for beginning in beginnings]
        self.depths = [len(beginning) for beginning in beginnings]
        self.sees = torch.tensor(
            [[a[: len(b)] == b for b in beginnings] for a in beginnings], dtype=torch.bool
        ).view(len(beginnings), len(beginnings))
        steps = [(place[option[:i]], token) for option in options for i, token in enumerate(option)]
        self.steps = torch.tensor(steps).T
        self._lengths = [len(option) for option in options]

    def sum_by_option(self, step_scores: Tensor) -> list[float]:
        return [part.sum().item() for part in step_scores.cpu().split(self._lengths)]


_option_tree = lru_cache(maxsize=256)(_OptionTree)


def _score_batch(
    model: PreTrainedModel, prefix: SharedPrefix, rests: list[list[int]], trees: list[_OptionTree]
) -> list[list[float]]:
    rows = list(zip(rests, trees, strict=True))
    tokens, real = pad_left([rest + tree.tokens for rest, tree in rows], model.device)
    offsets = [
        [*range(len(rest)), *(len(rest) - 1 + d for d in tree.depths)] for rest, tree in rows
    ]
    positions = pad_left(offsets, model.device)[0] + prefix.length

    logits = model(
        tokens,
        attention_mask=_attention_mask(real, trees, prefix.length, model.dtype),
        position_ids=positions,
        logits_to_keep=1 + max(len(tree.tokens) for tree in trees),
        **prefix.cache_for(len(rows)),
    ).logits
    scores = []
    for row, tree in zip(logits, trees, strict=True):
        log_probs = row[-1 - len(tree.tokens) :].float().log_softmax(-1)
        place, token = tree.steps.to(model.device)
        scores.append(tree.sum_by_option(log_probs[place, token]))
    return scores


def _attention_mask(
    real: Tensor, trees: list[_OptionTree], prefix_length: int, dtype: torch.dtype
) -> Tensor:
    """[B, 1, L, prefix + L], to be added to the attention logits."""
    rows, width = real.shape
    sees = real[:, None, :].expand(rows, width, width).tril()
    for row, tree in enumerate(trees):
        start = width - len(tree.tokens)
        sees[row, start:, start:] = tree.sees
    # Padding attends to itself: a row with nothing to attend to gives NaN in some kernels.
    sees.diagonal(dim1=1, dim2=2).fill_(True)
    mask = torch.zeros(rows, 1, width, prefix_length + width, dtype=dtype, device=real.device)
    mask[:, 0, :, prefix_length:].masked_fill_(~sees, torch.finfo(dtype).min)
    return mask


def _score_alone(model: PreTrainedModel, prompt: list[int], option: list[int]) -> float:
    tokens = torch.tensor([prompt + option], device=model.device)
    logits = model(tokens[:, :-1], use_cache=False).logits[0, -len(option) :]
    return logits.float().log_softmax(-1).gather(1, tokens[0, len(prompt) :, None]).sum().item()
