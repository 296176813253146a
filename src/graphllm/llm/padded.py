"""Generation in padded batches through transformers, for the models that cannot be packed."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from transformers import LogitsProcessorList, PreTrainedModel

from graphllm.core.devices import without_cudnn_attention
from graphllm.llm.packed.architecture import longest_with_fixed_positions
from graphllm.llm.prefix import PAD
from graphllm.llm.sampling import next_tokens
from graphllm.llm.settings import LLMSettings


def generate_padded(
    model: PreTrainedModel,
    prompts: Sequence[list[int]],
    seeds: Sequence[int],
    settings: LLMSettings,
    batch_tokens: int,
) -> Iterator[tuple[int, list[int], bool]]:
    """As `generation.generate`, but a batch runs until its longest reply ends."""
    lengths = [len(prompt) + settings.max_new_tokens for prompt in prompts]
    if max(lengths, default=0) > longest_with_fixed_positions(model):
        batch_tokens = 1
    stops = set(model.generation_config.eos_token_id or ())
    for batch in batches_by_tokens(lengths, batch_tokens):
        rows = _write(model, [prompts[i] for i in batch], [seeds[i] for i in batch], settings)
        for index, written in zip(batch, rows, strict=True):
            end = next((i + 1 for i, token in enumerate(written) if token in stops), None)
            yield index, written[:end], end is not None


def batches_by_tokens(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices, longest first, so that rows x longest row stays within `budget`.

    A row that exceeds the budget by itself is a batch of one.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        rows = max(1, budget // lengths[order[start]])
        yield order[start : start + rows]
        start += rows


def _write(
    model: PreTrainedModel, prompts: list[list[int]], seeds: list[int], settings: LLMSettings
) -> list[list[int]]:
    generators = [torch.Generator(model.device).manual_seed(seed) for seed in seeds]

    def force_our_choice(_: Tensor, scores: Tensor) -> Tensor:
        chosen = next_tokens(scores, generators, settings)
        return torch.zeros_like(scores).scatter_(1, chosen[:, None], 1)

    width = max(map(len, prompts))
    tokens = [[PAD] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    with without_cudnn_attention():
        output = model.generate(
            torch.tensor(tokens, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
            max_new_tokens=settings.max_new_tokens,
            do_sample=False,
            logits_processor=LogitsProcessorList([force_our_choice]),
        )
    return output[:, width:].tolist()
