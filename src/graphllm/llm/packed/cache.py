"""The key-value cache of generation, which can outlast one batch."""

from collections.abc import Callable

from torch import Tensor
from transformers import PreTrainedModel

from graphllm.llm.packed.architecture import CacheShape
from graphllm.llm.packed.model import PackedModel
from graphllm.llm.packed.replay import ReplayedModel
from graphllm.llm.packed.slots import SlotAllocator
from graphllm.llm.packed.step import Span


class DecodingCache:
    """For at most `most_rows` sequences of at most `longest` tokens, in `capacity` slots."""

    def __init__(
        self, model: PreTrainedModel, shape: CacheShape, capacity: int, most_rows: int, longest: int
    ) -> None:
        self.longest = longest
        self.slots = SlotAllocator(capacity)
        packed = PackedModel(model, shape, capacity + 1, decoding=True)
        self.is_replayed = packed.uses_kernel and packed.device.type == "cuda"
        self.forward: Callable[[list[Span]], Tensor] = packed
        if self.is_replayed:
            self.forward = ReplayedModel(packed, most_rows, longest, spare_slot=capacity)
