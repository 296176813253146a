"""Random prompts, and what plain transformers makes of them one at a time."""

import random

import torch

from graphllm.llm.generation import generate, keep_only_stop_tokens
from graphllm.llm.settings import LLMSettings

OPTIONS = [[5], [6, 7, 8], [6, 7, 9], [6, 10], [11, 7, 8, 12]]


def make_prompts(shared, lengths=(1, 9, 4, 17, 9), seed=0):
    rng = random.Random(seed)
    prefix = rng.choices(range(2, 500), k=shared)
    return [prefix + rng.choices(range(2, 500), k=length) for length in lengths]


@torch.inference_mode()
def plain_logits(model, tokens):
    return model(torch.tensor([tokens], device=model.device), use_cache=False).logits[0]


def plain_score(model, prompt, option):
    log_probs = plain_logits(model, prompt + option).float().log_softmax(-1)
    return sum(log_probs[len(prompt) - 1 + i, token].item() for i, token in enumerate(option))


def plain_greedy(model, prompt, most=8, stops=(1,)):
    reply = []
    while len(reply) < most and not (reply and reply[-1] in stops):
        reply.append(int(plain_logits(model, prompt + reply)[-1].argmax()))
    return reply


def stream(model, prompts, budget=10_000, seeds=None, stops=(1,), late=None, kept=None, **settings):
    model.generation_config.eos_token_id = list(stops)
    keep_only_stop_tokens(model, None)
    chosen = LLMSettings(model="tiny", **{"max_new_tokens": 8} | settings)
    return generate(model, prompts, seeds or range(len(prompts)), chosen, budget, late, kept)


def written(*arguments, **settings):
    return [tokens for _, tokens, _ in sorted(stream(*arguments, **settings))]


def count_tokens_run(model):
    """A list that gains the size of each forward pass."""
    sizes = []
    model.get_input_embeddings().register_forward_hook(lambda _, x, y: sizes.append(x[0].numel()))
    return sizes


def distinct_prefixes(prompts):
    return len({tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))})
