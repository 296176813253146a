"""Putting our own attention into a transformers model, and finding out whether that is sound."""

import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, PreTrainedModel

# Takes a layer's query, key and value as [T, heads, width], and transformers' other arguments.
Attend = Callable[[Tensor, Tensor, Tensor, dict[str, Any]], Tensor]

_NAME = "graphllm_packed"
_attend: ContextVar[Attend] = ContextVar(_NAME)
_NOT_IMPLEMENTED = ("attention_mask", "s_aux", "position_bias", "indices")


@dataclass(frozen=True)
class CacheShape:
    """What a model's attention layers store for each token.

    Attributes:
        layers: for each layer, the [heads, width] of a key and of a value.
        longest: the most tokens that a packed sequence may have. 0 if none can be packed.
    """

    layers: list[tuple[torch.Size, torch.Size]]
    longest: int

    @property
    def numbers_per_token(self) -> int:
        return sum(key.numel() + value.numel() for key, value in self.layers)


def run_with_attention(
    model: PreTrainedModel, attend: Attend, tokens: Tensor, positions: Tensor, outputs: Tensor
) -> Tensor:
    """The logits at `outputs`, of one row of tokens that only `attend` mixes."""
    config, usual = model.config, model.config._attn_implementation
    config._attn_implementation, previous = _NAME, _attend.set(attend)
    try:
        return model(
            tokens[None], position_ids=positions[None], logits_to_keep=outputs, use_cache=False
        ).logits[0]
    finally:
        config._attn_implementation = usual
        _attend.reset(previous)


@torch.inference_mode()
def cache_shape(model: PreTrainedModel) -> CacheShape:
    """Run one token, and watch what the model asks of its attention."""
    is_spread = len({parameter.device for parameter in model.parameters()}) > 1
    if is_spread or not mixes_by_attention_alone(model):
        return CacheShape([], 0)
    layers, calls = [], []

    def watch(query: Tensor, key: Tensor, value: Tensor, options: dict[str, Any]) -> Tensor:
        layers.append((key.shape[1:], value.shape[1:]))
        calls.append(options)
        return query.new_zeros(*query.shape[:2], value.size(2))

    zero = torch.zeros(1, dtype=torch.long, device=model.device)
    run_with_attention(model, watch, zero, zero, zero)
    if not calls or any(call.get(name) is not None for call in calls for name in _NOT_IMPLEMENTED):
        return CacheShape([], 0)
    longest = longest_with_fixed_positions(model)
    if not any(call.get("sliding_window") for call in calls):
        # Some models have a window only in the mask, which our attention does not get.
        longest = min(longest, sliding_window(model))
    return CacheShape(layers, longest)


def mixes_by_attention_alone(model: PreTrainedModel) -> bool:
    """False for ALiBi and recurrent layers, which count places in the row and not positions."""
    layer_types = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
    return (
        model.is_backend_compatible()
        and not getattr(model, "_is_stateful", False)
        and layer_types <= {"full_attention", "sliding_attention"}
        and {"position_ids", "logits_to_keep"} <= set(inspect.signature(model.forward).parameters)
    )


def sliding_window(model: PreTrainedModel) -> int:
    config = model.config.get_text_config()
    if set(getattr(config, "layer_types", None) or ()) == {"full_attention"}:
        return sys.maxsize
    return getattr(config, "sliding_window", None) or sys.maxsize


def longest_with_fixed_positions(model: PreTrainedModel) -> int:
    """A longer sequence switches its whole batch to other rotary frequencies (LongRoPE)."""
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return rope.get("original_max_position_embeddings", 0)
    return sys.maxsize


def _dispatch(
    _: object, query: Tensor, key: Tensor, value: Tensor, attention_mask: Any, **options: Any
) -> tuple[Tensor, None]:
    query, key, value = (x[0].transpose(0, 1) for x in (query, key, value))
    output = _attend.get()(query, key, value, options | {"attention_mask": attention_mask})
    return output[None], None


AttentionInterface.register(_NAME, _dispatch)
