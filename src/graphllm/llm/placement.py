"""How many GPUs a model needs, from its config alone, so that a refusal comes before a download."""

from dataclasses import dataclass
from typing import Any

import torch

from graphllm.core.errors import UserError
from graphllm.llm.settings import LLMSettings

# vLLM's default. The rest is for activations and CUDA itself.
_USABLE_SHARE = 0.9
# Our own engine makes do with whatever the weights leave.
_MOST_SHARE_OF_WEIGHTS = 0.97


@dataclass(frozen=True)
class ModelSize:
    """In bytes: all the weights, and the keys and values of one token."""

    weights: int
    per_token: int
    heads: int


@dataclass(frozen=True)
class Placement:
    """`copies` of the model run side by side, each over `spread` GPUs."""

    spread: int = 1
    copies: int = 1


def size_of(config: Any, dtype: str) -> ModelSize | None:
    """None for a quantized model, whose size only its files tell."""
    from graphllm.llm.weights import auto_class

    text = config.get_text_config()
    if any(getattr(part, "quantization_config", None) for part in (config, text)):
        return None
    with torch.device("meta"):
        model = auto_class(config).from_config(config)
    heads, number = getattr(text, "num_attention_heads", 1), getattr(torch, dtype).itemsize
    width = getattr(text, "head_dim", None) or text.hidden_size // heads
    # A layer with a window, or with no attention, keeps little.
    kinds = getattr(text, "layer_types", None) or ["full_attention"] * text.num_hidden_layers
    per_layer = 2 * (getattr(text, "num_key_value_heads", None) or heads) * width * number
    weights = sum(parameter.numel() for parameter in model.parameters()) * number
    return ModelSize(weights, kinds.count("full_attention") * per_layer, heads)


def card_sizes(device: torch.device) -> list[int]:
    """The memory of each GPU from `device` on."""
    if device.type != "cuda":
        return []
    cards = range(device.index or 0, torch.cuda.device_count())
    return [torch.cuda.get_device_properties(card).total_memory for card in cards]


def place(
    settings: LLMSettings, size: ModelSize | None, context: int, cards: list[int]
) -> Placement:
    """vLLM needs room for one whole `context`, and splits the heads evenly."""
    gpus, is_vllm = settings.gpus or 1, settings.engine == "vllm"
    if gpus > max(1, len(cards)):
        raise UserError(
            f"llm.gpus={gpus}, but this job has {len(cards)} GPUs; ask SLURM for that many, or "
            "lower llm.gpus."
        )
    if size is None or not cards:
        return Placement(spread=gpus)
    card = min(cards[:gpus]) * (_USABLE_SHARE if is_vllm else _MOST_SHARE_OF_WEIGHTS)
    needed = size.weights + is_vllm * context * size.per_token
    splits = [n for n in range(1, 129) if not (is_vllm and size.heads % n)]
    enough = [n for n in splits if n * card >= needed] or [-int(-needed // card)]
    if (spread := next((n for n in enough if gpus % n == 0), None)) is None:
        fix = f"set llm.gpus={enough[0]}"
        if (
            is_vllm
            and gpus in splits
            and (room := int(gpus * card - size.weights) // size.per_token) >= 2048
        ):
            fix += f", or llm.context_window={room // 1024 * 1024}"
        beside = f" with a context of {context:,} tokens" * is_vllm
        raise UserError(
            f"{settings.model} needs {needed / 1e9:.0f} GB{beside}, which cannot be laid out on "
            f"{gpus} GPU{'s' * (gpus > 1)} of {cards[0] / 1e9:.0f} GB; {fix}."
        )
    if is_vllm:
        return Placement(spread, gpus // spread)
    if gpus > 1 and spread == 1:
        raise UserError(
            f"{settings.model} fits one GPU, and only vLLM runs copies; add llm.engine=vllm, or "
            "give each GPU a job with shard.count."
        )
    return Placement(spread=gpus)
