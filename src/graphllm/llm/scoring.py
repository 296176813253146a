"""The summed log-probability of each option after a prompt."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from graphllm.core.devices import without_cudnn_attention
from graphllm.llm.packed.architecture import cache_shape
from graphllm.llm.packed.model import PackedModel, step_tokens
from graphllm.llm.packed.slots import SlotAllocator
from graphllm.llm.packed.step import Span


@torch.inference_mode()
def score_options(
    model: PreTrainedModel,
    prompts: Sequence[list[int]],
    options: Sequence[list[list[int]]],
    batch_tokens: int,
) -> Iterator[tuple[int, list[float]]]:
    """Yield each prompt's index and the scores of its options, a batch at a time.

    Each distinct prefix of the prompts runs once. A prompt ends in the tree of its options, under
    a mask that lets each option see only its own prefix.
    """
    shape = cache_shape(model)
    trees = [_option_tree(tuple(map(tuple, tails))) for tails in options]
    lengths = [len(prompt) + len(tree.tokens) for prompt, tree in zip(prompts, trees, strict=True)]
    order = sorted(range(len(prompts)), key=prompts.__getitem__)

    if packable := [index for index in order if lengths[index] <= shape.longest]:
        budget = min(batch_tokens, step_tokens(model))
        # A batch stops within one prompt of its budget, and keeps the last of the batch before.
        capacity = budget + 2 * max(lengths[index] for index in packable)
        packed, slots = PackedModel(model, shape, capacity), SlotAllocator(capacity)
        waiting = iter(packable)
        while batch := dict(_next_batch(waiting, prompts, trees, slots, budget)):
            scores = _sum_by_option(packed(list(batch.values())), [trees[i] for i in batch])
            for span in batch.values():
                slots.release(span.slots)
            yield from zip(batch, scores, strict=True)

    for index in order:
        if lengths[index] > shape.longest:
            yield index, [_score_alone(model, prompts[index], tail) for tail in options[index]]


class _OptionTree:
    """The distinct prefixes of the options, T in all. A last token is never an input.

    Attributes:
        tokens: [T] the token that ends each prefix.
        depths: [T] the length of each prefix.
        subtree_sizes: [T] how many prefixes start with each.
        steps: for each option and each of its tokens, the place that predicts it (0 is the end of
            the prompt, and i + 1 is prefix i) and the token itself.
    """

    def __init__(self, options: tuple[tuple[int, ...], ...]) -> None:
        prefixes = sorted({option[:end] for option in options for end in range(1, len(option))})
        place = {prefix: index for index, prefix in enumerate([(), *prefixes])}
        self.tokens = [prefix[-1] for prefix in prefixes]
        self.depths = [len(prefix) for prefix in prefixes]
        self.subtree_sizes = [sum(b[: len(a)] == a for b in prefixes) for a in prefixes]
        self.steps = [[(place[o[:i]], token) for i, token in enumerate(o)] for o in options]


_option_tree = lru_cache(maxsize=256)(_OptionTree)


def _next_batch(
    waiting: Iterator[int],
    prompts: Sequence[list[int]],
    trees: list[_OptionTree],
    slots: SlotAllocator,
    budget: int,
) -> Iterator[tuple[int, Span]]:
    for index in waiting:
        prompt, tree = prompts[index], trees[index]
        tokens = prompt[-slots.num_new(prompt) :] + tree.tokens
        places = np.concatenate([slots.place(prompt), slots.take(len(tree.tokens))])
        yield index, Span(tokens, places, tree.depths, tree.subtree_sizes)
        budget -= len(tokens)
        if budget <= 0:
            return


def _sum_by_option(logits: Tensor, trees: list[_OptionTree]) -> list[list[float]]:
    steps, first = [], 0
    for tree in trees:
        steps += [(first + place, token) for option in tree.steps for place, token in option]
        first += 1 + len(tree.tokens)
    row, token = torch.tensor(steps).to(logits.device).T
    found = iter(logits.log_softmax(1, torch.float32)[row, token].tolist())
    return [[sum(islice(found, len(option))) for option in tree.steps] for tree in trees]


def _score_alone(model: PreTrainedModel, prompt: list[int], option: list[int]) -> float:
    tokens = torch.tensor([prompt + option], device=model.device)
    with without_cudnn_attention():
        logits = model(tokens[:, :-1], use_cache=False).logits[0, -len(option) :]
    return logits.float().log_softmax(-1).gather(1, tokens[0, len(prompt) :, None]).sum().item()
