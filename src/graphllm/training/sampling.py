"""Sampling from the model that is being trained."""

from collections.abc import Sequence
from typing import Any

import torch


def sample_replies(
    model: Any, prompts: Sequence[list[int]], max_new_tokens: int, temperature: float
) -> list[list[int]]:
    """Each ends with its stop token, unless it was cut off."""
    stops = model.generation_config.eos_token_id
    stops = [stops] if isinstance(stops, int) else stops
    width = max(map(len, prompts))
    tokens = [[stops[0]] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    written = model.generate(
        input_ids=torch.tensor(tokens, device=model.device),
        attention_mask=torch.tensor(mask, device=model.device),
        max_new_tokens=max_new_tokens,
        do_sample=True,
        temperature=temperature,
        top_p=1.0,
        top_k=0,
        repetition_penalty=1.0,
        pad_token_id=stops[0],
        use_cache=True,
    )
    return [
        reply[: next((at + 1 for at, token in enumerate(reply) if token in stops), None)]
        for reply in written[:, width:].tolist()
    ]
