"""Loading a causal language model, whole or not at all."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    PreTrainedModel,
)
from transformers.quantizers import AutoHfQuantizer
from transformers.utils import logging as transformers_logging

from graphllm.core.errors import UserError, first_line
from graphllm.llm.checkpoint import unloadable
from graphllm.llm.generation import keep_only_stop_tokens

# Causal language models on text alone, which transformers lists only among those that take images.
_LISTED_WITH_IMAGES = {"mistral3"}


def auto_class(config: Any) -> Any:
    is_listed_apart = config.model_type in _LISTED_WITH_IMAGES
    return AutoModelForImageTextToText if is_listed_apart else AutoModelForCausalLM


def check_loadable(config: Any, name: str, on_this_machine: bool = True) -> None:
    """Refuse what the config alone shows, so that no weights are downloaded in vain.

    Args:
        on_this_machine: false where the weights are only fetched, as on a node with no GPU.
    """
    is_known = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING
    if not is_known and config.model_type not in _LISTED_WITH_IMAGES:
        raise unloadable(name, f"{config.model_type} is no causal language model")
    parts = (config, config.get_text_config())
    quantization = next(filter(None, (getattr(c, "quantization_config", 0) for c in parts)), None)
    if quantization is None:
        return
    try:
        quantizer = AutoHfQuantizer.from_config(deepcopy(quantization), pre_quantized=True)
        quantizer.validate_environment(device_map=None, weights_only=True)
    except (ImportError, ValueError, RuntimeError) as error:
        if on_this_machine or not isinstance(error, RuntimeError):
            raise UserError(
                f"llm.model={name} is quantized, and cannot load here ({first_line(error)}); give "
                "its unquantized version, or serve it and use llm=server."
            ) from None


def load_weights(
    folder: Path,
    dtype: str,
    stop_tokens: Sequence[int | None],
    name: str,
    cards: dict[int, int] | None = None,
) -> PreTrainedModel:
    """The model in `folder`, less its own sampling defaults. Errors call it `name`.

    It is on the CPU, or its layers are shared out over `cards`, which gives each GPU's bytes.
    """
    spread = {"device_map": "balanced", "max_memory": cards} if cards else {}
    transformers_logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model, report = auto_class(config).from_pretrained(
            folder,
            dtype=getattr(torch, dtype),
            trust_remote_code=False,
            output_loading_info=True,
            **spread,
        )
    except (OSError, ImportError, ValueError, RuntimeError, SafetensorError) as error:
        raise unloadable(name, first_line(error)) from None
    if report["missing_keys"]:
        # transformers would go on with random values in their place.
        raise unloadable(name, f"it lacks the weights {min(report['missing_keys'])}")
    keep_only_stop_tokens(model, *stop_tokens)
    return model
