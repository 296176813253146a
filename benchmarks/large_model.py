"""Time scoring and generation on a GPU, with a random model of Qwen3-8B's shape.

    python benchmarks/large_model.py [--only scoring] [--figures FILE]
    python benchmarks/large_model.py --tiny --device cpu    # a rehearsal

Random weights have the real ones' speed and memory, and need no download.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from figures import report
from scoring import padded_batch
from transformers import (
    AutoModelForCausalLM,
    ContinuousBatchingConfig,
    GenerationConfig,
    PreTrainedModel,
    Qwen3Config,
)

from graphllm.core.devices import free_memory, without_cudnn_attention
from graphllm.llm.generation import generate, keep_only_stop_tokens
from graphllm.llm.packed.model import default_batch_tokens
from graphllm.llm.scoring import score_options
from graphllm.llm.settings import LLMSettings

QWEN3_8B = {
    **{"vocab_size": 151_936, "hidden_size": 4096, "intermediate_size": 12_288},
    **{"num_hidden_layers": 36, "num_attention_heads": 32, "num_key_value_heads": 8},
    **{"head_dim": 128, "max_position_embeddings": 40_960},
}
TINY = QWEN3_8B | {
    **{"vocab_size": 4096, "hidden_size": 128, "intermediate_size": 128},
    **{"num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16},
}
SAMPLING = {"temperature": 0.6, "top_p": 0.95, "top_k": 20}
STOP = 4000
Figures = Iterator[dict[str, Any]]
Prompts = list[list[int]]


def counting_model(shape: dict[str, int], device: torch.device) -> PreTrainedModel:
    """After token t it writes t + 1, so a prompt's last token sets the length of its reply."""
    torch.manual_seed(0)
    dtype = torch.bfloat16 if device.type == "cuda" else torch.float32
    with device:
        model = AutoModelForCausalLM.from_config(Qwen3Config(**shape), dtype=dtype)
    model.eval().requires_grad_(False)
    # An embedding this large outweighs what the layers add to it.
    embedding = model.get_input_embeddings().weight.normal_(std=30)
    model.lm_head.weight.copy_(embedding.roll(1, 0) * (2 / shape["hidden_size"]))
    keep_only_stop_tokens(model, STOP)
    return model


def random_prompts(count: int, shared: int, own: tuple[int, int]) -> Prompts:
    rng = random.Random(count)
    prefix = rng.choices(range(STOP), k=shared)
    return [prefix + rng.choices(range(STOP), k=rng.randint(*own)) for _ in range(count)]


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """`work` must read its result back, which waits for the GPU."""
    free_memory()
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def matmul_rate(model: PreTrainedModel) -> float:
    """Operations a second on random square matrices, in the best of five short bursts."""
    size, repeats = 2 * model.config.hidden_size, 20
    a, b = torch.randn(2, size, size, device=model.device, dtype=model.dtype)

    def burst() -> float:
        return [a @ b for _ in range(repeats)][-1][0, 0].item()

    def seconds() -> float:
        start = time.perf_counter()
        burst()
        return time.perf_counter() - start

    return 2 * size**3 * repeats / min(seconds() for _ in range(6))


def scoring(model: PreTrainedModel) -> Figures:
    """Only operations that no method could save count: the layers' products, for each prefix."""
    peak = matmul_rate(model)
    yield {"benchmark": "matrix product", "TFLOP/s": round(peak / 1e12, 1)}
    options = [list(range(10 * i, 10 * i + size)) for i, size in enumerate([2, 2, 3, 2, 4, 3, 1])]
    per_token = 2 * sum(p.numel() for p in model.model.layers.parameters() if p.dim() == 2)

    def ours(prompts: Prompts) -> list[list[float]]:
        found = score_options(model, prompts, [options] * len(prompts), default_batch_tokens(model))
        return [scores for _, scores in sorted(found)]

    def plain(prompts: Prompts) -> list[list[float]]:
        with without_cudnn_attention():
            batches = (prompts[start : start + 4] for start in range(0, len(prompts), 4))
            return [row for batch in batches for row in padded_batch(model, batch, options)]

    for name, method, count in [("graphllm", ours, 512), ("padded batches", plain, 16)]:
        prompts = random_prompts(count, 450, (160, 180))
        method(prompts[:4])
        _, seconds = timed(partial(method, prompts))
        tokens = 450 + sum(len(p) - 450 + sum(len(o) - 1 for o in options) for p in prompts)
        yield {
            **{"benchmark": "scoring", "method": name, "prompts": count},
            **{"seconds": round(seconds, 2), "prompts a second": round(count / seconds, 1)},
            "share of the matrix product's rate": round(per_token * tokens / seconds / peak, 3),
        }


def ours(model: PreTrainedModel, prompts: Prompts, most: int) -> list[int]:
    settings = LLMSettings(model="random", max_new_tokens=most, **SAMPLING)
    replies = generate(model, prompts, range(len(prompts)), settings, default_batch_tokens(model))
    return [len(tokens) for _, tokens, _ in replies]


def plain_generate(model: PreTrainedModel, prompts: Prompts, most: int) -> list[int]:
    """All prompts in one batch, and with no cuDNN, which would slow it."""
    width = max(map(len, prompts))
    tokens = torch.tensor([[-1] * (width - len(p)) + p for p in prompts], device=model.device)
    inputs = {"input_ids": tokens.clamp(min=0), "attention_mask": (tokens >= 0).long()}
    with without_cudnn_attention():
        output = model.generate(**inputs, max_new_tokens=most, do_sample=True, **SAMPLING)
    return [row.index(STOP) + 1 for row in output[:, width:].tolist()]


def generate_batch(model: PreTrainedModel, prompts: Prompts, most: int) -> list[int]:
    config = GenerationConfig(max_new_tokens=most, eos_token_id=STOP, do_sample=True, **SAMPLING)
    pages = sum(1 + (len(prompt) + most) // 256 for prompt in prompts)
    cache = ContinuousBatchingConfig(num_blocks=2 * pages, max_batch_tokens=2048)
    with without_cudnn_attention():
        results = model.generate_batch(prompts, config, cache)
    return [len(result.generated_tokens) for result in results.values()]


def generation(
    method: Callable[[PreTrainedModel, Prompts, int], list[int]],
    count: int,
    most: int,
    model: PreTrainedModel,
) -> Figures:
    """Replies are spread evenly from a twentieth of `most` tokens to all of them."""
    lengths = torch.linspace(most // 20, most, count).long().tolist()
    prompts = random_prompts(count, 150, (100, 300))
    prompts = [[*prompt, STOP - length] for prompt, length in zip(prompts, lengths, strict=True)]
    method(model, [[*prompt, STOP - 2] for prompt in prompts[:2]], 2)
    found, seconds = timed(partial(method, model, prompts, most))
    if sorted(found) != lengths:
        raise SystemExit(f"{method.__name__} wrote replies of other lengths than it was to")
    yield {
        **{"benchmark": "generation", "method": "graphllm" if method is ours else method.__name__},
        **{"prompts": count, "replies": f"{lengths[0]} to {most}", "seconds": round(seconds, 1)},
        "tokens a second": round(sum(lengths) / seconds),
    }


def turns(model: PreTrainedModel) -> Figures:
    """Replies of eight tokens on 64 prompts of 4,000, with the cache kept between turns."""
    settings = LLMSettings(model="random", max_new_tokens=8)

    def play(count: int) -> None:
        prompts, kept = random_prompts(64, 0, (4000, 4000)), []
        for _ in range(count):
            prompts = [[*prompt, *[5] * 20, STOP - 8] for prompt in prompts]
            for index, tokens, _ in generate(
                model, list(prompts), range(64), settings, budget, list, kept
            ):
                prompts[index] = prompts[index] + tokens

    budget = max(default_batch_tokens(model), 64 * 4300)
    one, six = (timed(partial(play, count))[1] for count in (1, 6))
    yield {
        "benchmark": "turns",
        "one": round(one, 1),
        "six": round(six, 1),
        "ratio": round(six / one, 2),
    }


def drafts(model: PreTrainedModel) -> Figures:
    """Each reply of 400 tokens stands in its prompt."""
    prompts = [
        [*one, *range(STOP - 400, STOP), STOP - 400] for one in random_prompts(54, 0, (9, 9))
    ]
    found, seconds = timed(partial(ours, model, prompts, 400))
    if found != [400] * len(prompts):
        raise SystemExit("Drafted replies have other lengths than they were to")
    yield {"benchmark": "drafts", "tokens a second": round(sum(found) / seconds)}


BENCHMARKS: dict[str, Callable[[PreTrainedModel], Figures]] = {
    "scoring": scoring,
    "long": partial(generation, ours, 54, 2000),
    "many": partial(generation, ours, 512, 2000),
    "drafts": drafts,
    "turns": turns,
    "short": partial(generation, ours, 54, 400),
    "generate": partial(generation, plain_generate, 54, 400),
    "generate_batch": partial(generation, generate_batch, 54, 400),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark a model of Qwen3-8B's shape.")
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--tiny", action="store_true", help="use a tiny model instead")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--figures", type=Path, help="append each figure to this JSON lines file")
    args = parser.parse_args()

    model = counting_model(TINY if args.tiny else QWEN3_8B, args.device)
    for name in args.only:
        for figures in BENCHMARKS[name](model):
            report(figures, args.figures)


if __name__ == "__main__":
    main()
