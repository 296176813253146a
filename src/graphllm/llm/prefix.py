"""Running the tokens that open every prompt once, and batching what follows them."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, PreTrainedModel

from graphllm.llm.chat import shared_length

# Padding is always masked, so any token will do.
PAD = 0


class SharedPrefix:
    """The keys and values of the prefix that `prompts` share.

    Each prompt keeps at least one token of its own, to give the logits that follow it.
    """

    def __init__(self, model: PreTrainedModel, prompts: Sequence[list[int]]) -> None:
        self.length = min(shared_length(prompts), min(map(len, prompts)) - 1)
        # transformers renamed this argument within the versions that are supported.
        parameters = inspect.signature(model.forward).parameters
        self._argument = "cache" if "cache" in parameters else "past_key_values"
        self._cache = DynamicCache()
        if self.length:
            tokens = torch.tensor([prompts[0][: self.length]], device=model.device)
            model(tokens, use_cache=True, logits_to_keep=1, **{self._argument: self._cache})

    def cache_for(self, rows: int) -> dict[str, Any]:
        """The model's keyword argument for a batch of `rows` prompts that begin with the prefix."""
        cache = DynamicCache()
        for index, layer in enumerate(self._cache.layers):
            keys, values = (x.expand(rows, -1, -1, -1) for x in (layer.keys, layer.values))
            cache.update(keys, values, index)
        return {self._argument: cache}


def attends_to_all(model: PreTrainedModel, num_tokens: int) -> bool:
    """Whether plain attention, under a mask of our choice, is all that mixes these many tokens.

    Sliding windows, ALiBi and recurrent layers count places in the batch rather than positions,
    so padding after a prefix, or options side by side, would change their results.
    """
    config = model.config.get_text_config()
    window = getattr(config, "sliding_window", None) or num_tokens
    layer_types = set(getattr(config, "layer_types", None) or ())
    return (
        model.is_backend_compatible()
        and not getattr(model, "_is_stateful", False)
        and layer_types <= {"full_attention", "sliding_attention"}
        and window >= num_tokens
        and not rescales_positions(model, num_tokens)
        and {"position_ids", "logits_to_keep"} <= set(inspect.signature(model.forward).parameters)
    )


def rescales_positions(model: PreTrainedModel, num_tokens: int) -> bool:
    """Whether a row this long switches its whole batch to other rotary frequencies (LongRoPE)."""
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    threshold = rope.get("original_max_position_embeddings", 0)
    return rope.get("rope_type") == "longrope" and num_tokens > threshold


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


def pad_left(rows: Sequence[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """[B, L] values, and a mask that is true on the real ones."""
    width = max(map(len, rows))
    values = torch.tensor([[PAD] * (width - len(row)) + row for row in rows], device=device)
    padding = torch.tensor([width - len(row) for row in rows], device=device)
    return values, torch.arange(width, device=device) >= padding[:, None]
