"""Choosing each row's next token from a random stream of its own."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import TopPLogitsWarper

from graphllm.llm.settings import LLMSettings


def next_tokens(
    logits: Tensor, generators: Sequence[torch.Generator], settings: LLMSettings
) -> Tensor:
    """[B] from [B, vocabulary]. Gumbel noise turns the greedy choice into a sample."""
    if not settings.temperature:
        return logits.argmax(1)
    scores = logits.float() / settings.temperature
    noise = torch.empty_like(scores)
    for row, generator in zip(noise, generators, strict=True):
        row.exponential_(generator=generator)

    tokens = None
    if settings.top_k is not None:
        # Top-p then sorts these few, and not the vocabulary.
        scores, tokens = scores.topk(min(settings.top_k, scores.size(1)))
        noise = noise.gather(1, tokens)
    if settings.top_p is not None and settings.top_p < 1:
        scores = TopPLogitsWarper(settings.top_p)(None, scores)
    best = (scores - noise.clamp_(min=torch.finfo(noise.dtype).tiny).log_()).argmax(1)
    return best if tokens is None else tokens.gather(1, best[:, None])[:, 0]
