"""Loading a causal language model, whole or not at all."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, PreTrainedModel
from transformers.utils import logging as transformers_logging

from graphllm.errors import first_line
from graphllm.llm.checkpoint import unloadable
from graphllm.llm.generation import keep_only_stop_tokens


def load_weights(folder: Path, dtype: str, eos_token_id: int | None, name: str) -> PreTrainedModel:
    """The model in `folder`, on the CPU, less its own sampling defaults. Errors call it `name`."""
    transformers_logging.disable_progress_bar()
    try:
        model, report = AutoModelForCausalLM.from_pretrained(
            folder, dtype=getattr(torch, dtype), trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise unloadable(name, first_line(error)) from None
    if report["missing_keys"]:
        # transformers would go on with random values in their place.
        raise unloadable(name, f"it lacks the weights {min(report['missing_keys'])}")
    keep_only_stop_tokens(model, eos_token_id)
    return model
