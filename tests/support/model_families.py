"""Tiny models with the traits of real families. The templates are our own."""

import json

import torch
from transformers import (
    AutoModelForImageTextToText,
    Gemma3Config,
    Mistral3Config,
)

from tests.support.models import TEMPLATE, tiny_network, tiny_tokenizer

END = "<end_of_turn>"
OWN_END = TEMPLATE.replace("{{ eos_token }}", END + "\n\n")
DATED = "{{ 'Today is ' + strftime_now('%d %B %Y') }}" + TEMPLATE
CHANNELS = (
    "{% for m in messages %}<|start|>{{ m.role }}"
    "{% if m.role == 'assistant' %}<|channel|>final{% endif %}<|message|>{{ m.content }}"
    "{{ eos_token }}{% endfor %}{% if add_generation_prompt %}<|start|>assistant{% endif %}"
)
_LAYERS = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
_TEXT = _LAYERS | {"vocab_size": 504, "num_key_value_heads": 1, "head_dim": 8}
_TEXT |= {"max_position_embeddings": 4096, "initializer_range": 0.3}
_VISION = _LAYERS | {"image_size": 8, "patch_size": 4}


def opening_with(tag):
    return TEMPLATE.replace("[assistant]{% endif %}", "[assistant]" + tag + "{% endif %}")


def save_with_own_end(folder, network=None):
    """Its config does not list the token that ends a turn."""
    tokenizer = tiny_tokenizer(OWN_END)
    tokenizer.add_tokens([END], special_tokens=True)
    tokenizer.save_pretrained(folder)
    (network or tiny_network(vocab_size=504)).save_pretrained(folder)
    return folder


def save_with_vision(folder, family):
    parts = {"text_config": dict(_TEXT), "image_token_index": 1000}
    if family == "gemma3":
        config = Gemma3Config(**parts, vision_config=dict(_VISION), mm_tokens_per_image=4)
    else:
        config = Mistral3Config(**parts, vision_config=dict(_VISION))
    torch.manual_seed(0)
    save_with_own_end(folder, AutoModelForImageTextToText.from_config(config))
    for name in ("preprocessor_config.json", "processor_config.json"):
        (folder / name).write_text(json.dumps({"file": name}))
    return folder
