"""A model with a cache of slots, which runs any mix of prompts and single tokens in one pass."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel

from graphllm.core.devices import launching_on, runs_triton, without_cudnn_attention
from graphllm.llm.packed.architecture import CacheShape, cache_shape, run_with_attention
from graphllm.llm.packed.attention import Scoring, TorchAttention
from graphllm.llm.packed.layers import faster_forwards, using
from graphllm.llm.packed.step import Span, Step, pack

# Enough to keep the matrix units busy. More would only delay replies and take memory.
_STEP_TOKENS = {"cpu": 512, "gpu": 8_192}
_SHARE_OF_FREE_MEMORY = 0.8
_BYTES_OFF_CUDA = 2**31
_MOST_TOKENS_OFF_CUDA = 32_768
# A padded batch also copies its cache, and holds activations for all its tokens at once.
_PADDED_TOKENS = {"cpu": 8_192, "gpu": 65_536}


def default_batch_tokens(model: PreTrainedModel) -> int:
    """How many tokens' keys and values fit beside the loaded weights."""
    token_bytes = cache_shape(model).numbers_per_token * model.dtype.itemsize
    if not token_bytes:
        return padded_tokens(model)
    if model.device.type != "cuda":
        return min(_MOST_TOKENS_OFF_CUDA, _BYTES_OFF_CUDA // token_bytes)
    torch.cuda.empty_cache()
    free, _ = torch.cuda.mem_get_info(model.device)
    return max(1, int(_SHARE_OF_FREE_MEMORY * free / token_bytes))


def step_tokens(model: PreTrainedModel) -> int:
    """A forward pass takes no further prompt once it has this many tokens."""
    return _STEP_TOKENS[_kind(model)]


def padded_tokens(model: PreTrainedModel) -> int:
    return _PADDED_TOKENS[_kind(model)]


def _kind(model: PreTrainedModel) -> str:
    return "cpu" if model.device.type == "cpu" else "gpu"


class PackedModel:
    """Holds the keys and values of `capacity` tokens. The caller decides which go where."""

    def __init__(
        self, model: PreTrainedModel, shape: CacheShape, capacity: int, decoding: bool = False
    ) -> None:
        self.device = model.device
        self.uses_kernel = runs_triton(self.device)
        self._model = model
        self._forwards = faster_forwards(model, decoding)
        empty = partial(torch.empty, dtype=model.dtype, device=self.device)
        self._cache = [(empty(capacity, *k), empty(capacity, *v)) for k, v in shape.layers]

    def __call__(self, spans: Sequence[Span]) -> Tensor:
        """[outputs, vocabulary] logits, as `Step.outputs` lists them."""
        return self.run(Step(spans, torch.from_numpy(pack(spans)).to(self.device)))

    def run(self, step: Step) -> Tensor:
        layers, attention = iter(self._cache), self._attention(step)

        def attend(query: Tensor, key: Tensor, value: Tensor, options: dict[str, Any]) -> Tensor:
            keys, values = next(layers)
            # Written first, so that a span can read a prefix that an earlier one brings.
            keys.index_copy_(0, step.new_slots, key.to(keys))
            values.index_copy_(0, step.new_slots, value.to(values))
            scale = options.get("scaling") or query.size(2) ** -0.5
            scoring = Scoring(scale, options.get("sliding_window"), options.get("softcap"))
            return attention(query.to(keys), keys, values, scoring)

        with without_cudnn_attention(), launching_on(self.device), using(self._forwards):
            return run_with_attention(
                self._model, attend, step.tokens, step.positions.long(), step.outputs
            )

    def _attention(self, step: Step) -> Callable[[Tensor, Tensor, Tensor, Scoring], Tensor]:
        if not self.uses_kernel:
            return TorchAttention(step)
        from graphllm.llm.packed.attention_kernel import attend

        return partial(attend, step)
