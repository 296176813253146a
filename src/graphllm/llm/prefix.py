"""Running the tokens that open every prompt once, for passes that need gradients."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, PreTrainedModel

from graphllm.llm.chat import shared_length
from graphllm.llm.packed.architecture import (
    longest_with_fixed_positions,
    mixes_by_attention_alone,
    sliding_window,
)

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
    """Whether each of these many tokens attends to all before it, and nothing else mixes them."""
    longest = min(sliding_window(model), longest_with_fixed_positions(model))
    return mixes_by_attention_alone(model) and num_tokens <= longest
