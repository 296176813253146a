"""Time generation beside plain transformers and, if it is installed, lm-eval's `hf` backend.

    pip install '.[benchmarks]'
    python benchmarks/generation.py [--model NAME] [--device cuda] [--workloads equal]

All run one loaded model in float32 with greedy decoding, from text to text.
"""

import argparse
import time
from collections.abc import Callable
from copy import deepcopy
from importlib.util import find_spec
from itertools import chain, islice

import torch
from transformers import ContinuousBatchingConfig, GenerationConfig

from graphllm.llm.base import Request
from graphllm.llm.local import LocalModel
from tests.support import builders

PEER_BATCH = 16
TASKS = ("cycle", "max_flow", "shortest_path", "triangle_count", "reachability", "triangle_member")
# How many of 32 prompts each task has. The model rambles on max_flow and triangle_member.
WORKLOADS = {"few-long": (4, 1, 5, 10, 11, 1), "many-long": (6, 6, 5, 5, 5, 5)}
WORKLOADS["equal"] = WORKLOADS["many-long"]
Method = Callable[[LocalModel, list[Request]], list[str]]


def load(model: str, device: str, counts: tuple[int, ...]) -> tuple[LocalModel, list[Request]]:
    """The backend, and so many prompts of each task."""
    run = ["experiment=graph_reasoning", f"task=[{','.join(TASKS)}]", "encoder=no_wl"]
    run += ["data.sizes=[10]", "data.per_size=10", "min_distance=1", f"limit={max(counts)}"]
    run += [f"llm.model={model}", f"llm.device={device}", "llm.dtype=float32"]
    run += ["llm.max_new_tokens=128"]
    experiment = builders.experiment(*run)
    solver = builders.arm(experiment, "no_wl")
    by_task = (solver.requests(experiment.workload, task, "generate") for task in TASKS)
    return experiment.new_backend(), [*chain.from_iterable(map(islice, by_task, counts))]


def never_stop(llm: LocalModel) -> None:
    """With the stop tokens out of reach, every reply has the same length."""
    stops = torch.tensor(llm.model.generation_config.eos_token_id, device=llm.device)
    llm.model.generation_config.eos_token_id = None
    llm.model.lm_head.register_forward_hook(lambda _, x, y: y.index_fill_(-1, stops, -1e9))


def ours(llm: LocalModel, requests: list[Request]) -> list[str]:
    replies = dict(llm.answer(requests))
    return [replies[index].text for index in range(len(requests))]


def plain_generate(llm: LocalModel, requests: list[Request]) -> list[str]:
    """In batches of prompts of like length."""
    tokenizer, texts = llm.chat.tokenizer, [llm.render(request) for request in requests]
    order, replies = sorted(range(len(texts)), key=lambda index: len(texts[index])), {}
    for start in range(0, len(order), PEER_BATCH):
        batch = order[start : start + PEER_BATCH]
        inputs = tokenizer(
            [texts[index] for index in batch],
            add_special_tokens=False,
            padding=True,
            padding_side="left",
            return_tensors="pt",
        ).to(llm.device)
        output = llm.model.generate(**inputs, max_new_tokens=llm.settings.max_new_tokens)
        for index, tokens in zip(batch, output[:, inputs.input_ids.size(1) :], strict=True):
            replies[index] = decode(llm, tokens.tolist())
    return [replies[index] for index in range(len(texts))]


def generate_batch(llm: LocalModel, requests: list[Request]) -> list[str]:
    """The continuous batching of transformers."""
    prompts = llm.chat.encode([llm.render(request) for request in requests])
    stops = llm.model.generation_config.eos_token_id or -1
    config = GenerationConfig(max_new_tokens=llm.settings.max_new_tokens, eos_token_id=stops)
    cache = ContinuousBatchingConfig(num_blocks=3 * len(prompts), max_batch_tokens=512)
    results = deepcopy(llm.model).generate_batch(prompts, config, cache).values()
    replies = {tuple(result.prompt_ids): result.generated_tokens for result in results}
    return [decode(llm, replies[tuple(prompt)]) for prompt in prompts]


def lm_eval(llm: LocalModel, requests: list[Request]) -> list[str]:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    peer = HFLM(llm.model, tokenizer=llm.chat.tokenizer, batch_size=PEER_BATCH, add_bos_token=False)
    most = llm.settings.max_new_tokens
    options = {"until": [], "max_gen_toks": most, "do_sample": False}
    if not llm.model.generation_config.eos_token_id:
        options["min_new_tokens"] = most
    asked = [
        Instance("generate_until", {}, (llm.render(request), options), index)
        for index, request in enumerate(requests)
    ]
    return peer.generate_until(asked, disable_tqdm=True)


def decode(llm: LocalModel, tokens: list[int]) -> str:
    stops = llm.model.generation_config.eos_token_id or ()
    end = next((place for place, token in enumerate(tokens) if token in stops), None)
    return llm.chat.tokenizer.decode(tokens[:end])


def compare(
    llm: LocalModel, requests: list[Request], methods: dict[str, Method], repeats: int
) -> None:
    times: dict[str, list[float]] = {name: [] for name in methods}
    replies = {}
    # Taking turns spreads a shared machine's slow spells over all.
    for _ in range(repeats):
        for name, method in methods.items():
            start = time.perf_counter()
            replies[name] = method(llm, requests)
            times[name].append(time.perf_counter() - start)
    first = next(iter(methods))
    lengths = [len(tokens) for tokens in llm.chat.encode(replies[first])]
    print(f"Replies of {min(lengths)} to {max(lengths)} tokens, {sum(lengths):,} in all\n")
    print(f"| method | time | against {first} | same replies |\n" + "|---" * 4 + "|")
    for name, taken in times.items():
        same = sum(a == b for a, b in zip(replies[name], replies[first], strict=True))
        ratio = min(taken) / min(times[first])
        print(f"| {name} | {min(taken):.1f} s | {ratio:.2f}x | {same} of {len(requests)} |")
    print(flush=True)


def main() -> None:
    methods = {"graphllm": ours, "generate": plain_generate, "generate_batch": generate_batch}
    if find_spec("lm_eval"):
        methods["lm-eval"] = lm_eval
    parser = argparse.ArgumentParser(description="Benchmark generation.")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", nargs="+", choices=methods, default=list(methods))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--repeats", type=int, default=1, help="the best time of these counts")
    args = parser.parse_args()
    methods = {name: methods[name] for name in args.only}

    print(f"{args.model}, {args.device}, {torch.get_num_threads()} threads\n")
    for name in args.workloads:
        llm, requests = load(args.model, args.device, WORKLOADS[name])
        prompts = llm.chat.encode([llm.render(request) for request in requests])
        prefixes = {tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))}
        print(f"{name}: {sum(map(len, prompts)):,} prompt tokens, {len(prefixes):,} prefixes")
        llm.model(torch.tensor(prompts[:1], device=llm.device))  # reads the weights from disk
        if name == "equal":
            never_stop(llm)
        compare(llm, requests, methods, args.repeats)


if __name__ == "__main__":
    main()
