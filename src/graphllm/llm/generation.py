"""Free generation whose result does not depend on how the prompts are batched."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from transformers import (
    GenerationConfig,
    LogitsProcessorList,
    PreTrainedModel,
    TemperatureLogitsWarper,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

from graphllm.llm.prefix import (
    SharedPrefix,
    attends_to_all,
    batches_by_tokens,
    pad_left,
    rescales_positions,
)
from graphllm.llm.settings import LLMSettings


def keep_only_stop_tokens(model: PreTrainedModel, eos_token_id: int | None) -> None:
    """Drop the model's own sampling defaults, such as a repetition penalty, which would win."""
    own = model.generation_config.eos_token_id
    listed = [*(own if isinstance(own, list) else [own]), eos_token_id]
    stops = {token for token in listed if token is not None}
    model.generation_config = GenerationConfig(
        eos_token_id=sorted(stops) or None, pad_token_id=min(stops, default=0)
    )


@torch.inference_mode()
def generate(
    model: PreTrainedModel,
    prompts: Sequence[list[int]],
    seeds: Sequence[int],
    settings: LLMSettings,
    batch_tokens: int,
) -> Iterator[tuple[int, list[int], bool]]:
    """Yield each prompt's index, the tokens written, and whether the last of them is a stop."""
    lengths = [len(prompt) + settings.max_new_tokens for prompt in prompts]
    prefix = SharedPrefix(model, prompts) if attends_to_all(model, max(lengths)) else None
    shared = prefix.length if prefix else 0
    if rescales_positions(model, max(lengths)):
        batch_tokens = 1
    stops = set(model.generation_config.eos_token_id or ())

    for batch in batches_by_tokens(lengths, batch_tokens):
        # The padding goes between the prefix and the rest.
        rest, real = pad_left([prompts[index][shared:] for index in batch], model.device)
        start = rest.new_tensor(prompts[0][:shared]).expand(len(batch), -1)
        tokens = torch.cat([start, rest], dim=1)
        output = model.generate(
            tokens,
            attention_mask=torch.cat([torch.ones_like(start), real.long()], dim=1),
            max_new_tokens=settings.max_new_tokens,
            do_sample=False,
            logits_processor=_sampler(settings, [seeds[index] for index in batch], model.device),
            **(prefix.cache_for(len(batch)) if prefix else {}),
        )
        for index, written in zip(batch, output[:, tokens.size(1) :].tolist(), strict=True):
            end = next((i + 1 for i, token in enumerate(written) if token in stops), None)
            yield index, written[:end], end is not None


def _sampler(settings: LLMSettings, seeds: list[int], device: torch.device) -> LogitsProcessorList:
    steps = LogitsProcessorList()
    if settings.temperature:
        steps.append(TemperatureLogitsWarper(settings.temperature))
        if settings.top_k is not None:
            steps.append(TopKLogitsWarper(settings.top_k))
        if settings.top_p is not None and settings.top_p < 1:
            steps.append(TopPLogitsWarper(settings.top_p))
        steps.append(_GumbelNoise(seeds, device))
    return steps


class _GumbelNoise:
    """Turns the greedy choice into a sample, from a random stream for each row."""

    def __init__(self, seeds: list[int], device: torch.device) -> None:
        self._generators = [torch.Generator(device).manual_seed(seed) for seed in seeds]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        noise = torch.empty_like(scores)
        for row, generator in zip(noise, self._generators, strict=True):
            row.exponential_(generator=generator)
        return scores - noise.clamp_(min=torch.finfo(noise.dtype).tiny).log_()
