"""A model's dimensions, from its config alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from transformers import AutoConfig

from graphllm.core.errors import first_line
from graphllm.llm.checkpoint import unloadable
from graphllm.llm.weights import auto_class


@dataclass(frozen=True)
class ModelShape:
    """Counts of parameters, and the widths of one token's activations.

    Attributes:
        embedding: parameters of the input embedding, or of the head, which has as many.
        linear: parameters of the layers' matrices.
        lora_per_rank: parameters of an adapter of rank 1 on all those matrices.
        queries, keys: widths over all heads.
    """

    parameters: int
    embedding: int
    linear: int
    lora_per_rank: int
    layers: int
    hidden: int
    queries: int
    keys: int
    feed_forward: int

    @classmethod
    def read(cls, folder: Path, name: str) -> Self:
        """Errors call the model `name`."""
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            with torch.device("meta"):
                model = auto_class(config).from_config(config, trust_remote_code=False)
        except Exception as error:  # a mistyped field raises the Hub's own validation errors
            raise unloadable(name, first_line(error)) from None
        embedding, head = model.get_input_embeddings().weight, model.get_output_embeddings().weight
        matrices = [
            weight
            for weight in model.parameters()
            if weight.dim() >= 2 and weight is not embedding and weight is not head
        ]
        text = config.get_text_config()
        heads = getattr(text, "num_attention_heads", 1)
        head_width = getattr(text, "head_dim", None) or text.hidden_size // heads
        return cls(
            parameters=sum(weight.numel() for weight in model.parameters()),
            embedding=embedding.numel(),
            linear=sum(weight.numel() for weight in matrices),
            lora_per_rank=sum(sum(weight.shape) for weight in matrices),
            layers=text.num_hidden_layers,
            hidden=text.hidden_size,
            queries=heads * head_width,
            keys=(getattr(text, "num_key_value_heads", None) or heads) * head_width,
            feed_forward=getattr(text, "intermediate_size", None) or 4 * text.hidden_size,
        )
