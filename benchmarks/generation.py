"""Time generation beside plain transformers and, if it is installed, lm-eval's `hf` backend.

    pip install '.[benchmarks]'
    python benchmarks/generation.py [--model NAME] [--device cuda] [--workloads equal]

All run one model in float32 with greedy decoding, from text to text. In the environment of `make
test-servers`, vLLM and llama.cpp join in.
"""

import argparse
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import networkx as nx
import torch
from transformers import ContinuousBatchingConfig, GenerationConfig

from graphllm.llm.api import ServerModel
from graphllm.llm.base import Backend, Request
from graphllm.llm.drafts import Drafter
from graphllm.llm.feed import RequestFeed
from graphllm.llm.local import LocalModel

PEER_BATCH = 16
TASKS = ("cycle", "max_flow", "shortest_path", "triangle_count", "reachability", "triangle_member")
# How many of 32 prompts each task has. The model rambles on max_flow and triangle_member.
WORKLOADS = {"few-long": (4, 1, 5, 10, 11, 1), "many-long": (6, 6, 5, 5, 5, 5)}
WORKLOADS |= dict.fromkeys(["equal", "rewrite"], WORKLOADS["many-long"])
Method = Callable[[LocalModel, list[Request]], list[str]]


def load(model: str, device: str, counts: tuple[int, ...]) -> tuple[LocalModel, list[Request]]:
    """The backend, and so many prompts of each task."""
    # vLLM's CPU worker imports this script again, and cannot start once PyG has loaded numba.
    from tests.support import builders

    run = ["experiment=graph_reasoning", f"task=[{','.join(TASKS)}]", "encoder=no_wl"]
    run += ["data.sizes=[10]", "data.per_size=10", "min_distance=1", f"limit={max(counts)}"]
    run += [f"llm.model={model}", f"llm.device={device}", "llm.dtype=float32"]
    run += ["llm.max_new_tokens=128"]
    experiment = builders.experiment(*run)
    solver = builders.arm(experiment, "no_wl")
    by_task = (solver.requests(experiment.workload, task, "generate") for task in TASKS)
    return experiment.new_backend(), [*chain.from_iterable(map(islice, by_task, counts))]


def rewriting(llm: LocalModel) -> list[Request]:
    """Each asks for a graph with one edge more, after an example to follow."""

    def exchange(seed: int, size: int) -> list[dict[str, str]]:
        edges = ", ".join(f"{u}-{v}" for u, v in nx.gnm_random_graph(size, 2 * size, seed).edges)
        asked = {"role": "user", "content": f"Copy this graph, and add the edge 0-0: {edges}"}
        return [asked, {"role": "assistant", "content": f"{edges}, 0-0"}]

    return [Request([*exchange(0, 5), exchange(seed, 6 + seed % 7)[0]]) for seed in range(1, 33)]


def never_stop(llm: LocalModel) -> None:
    """With the stop tokens out of reach, every reply has the same length."""
    stops = torch.tensor(llm.model.generation_config.eos_token_id, device=llm.device)
    llm.model.generation_config.eos_token_id = None
    llm.model.lm_head.register_forward_hook(lambda _, x, y: y.index_fill_(-1, stops, -1e9))


def ours(llm: Backend, requests: list[Request]) -> list[str]:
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


def through(backend: Backend) -> Method:
    """Another backend, whose start is not timed."""
    list(backend.answer([Request([{"role": "user", "content": "Hello"}])]))
    return lambda _, requests: ours(backend, requests)


def without_drafts(llm: LocalModel, requests: list[Request]) -> list[str]:
    with patch.object(Drafter, "suits", return_value=False):
        return ours(llm, requests)


def six_turns(llm: LocalModel) -> None:
    """Of eight tokens each, on eight graphs of 150 edges."""
    llm.settings = llm.settings.model_copy(update={"max_new_tokens": 8})

    def play(turns: int, keeps: bool) -> tuple[float, list]:
        graphs = (nx.gnm_random_graph(60, 150, seed) for seed in range(8))
        chats = [
            [{"role": "user", "content": f"{graph.edges}\nIs it connected?"}] for graph in graphs
        ]
        llm.rest()
        start = time.perf_counter()
        for _ in range(turns):
            for index, reply in llm.answer(RequestFeed(map(Request, chats), list, keeps)):
                chats[index] = [
                    *chats[index],
                    reply.as_message(),
                    {"role": "user", "content": "Why?"},
                ]
        return time.perf_counter() - start, chats

    (one, _), (six, kept), (again, fresh) = play(1, True), play(6, True), play(6, False)
    print(
        f"One: {one:.1f} s. Six: {six:.1f} s, {six / one:.2f}x. With nothing kept: {again:.1f} s."
    )
    print(f"Same replies: {kept == fresh}\n")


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


def start_engines(llm: LocalModel, stack: ExitStack) -> dict[str, Method]:
    from tests.support import real_servers

    os.environ.update(real_servers.VLLM_ON_CPU, VLLM_WORKER_MULTIPROC_METHOD="spawn")
    folder = Path(stack.enter_context(TemporaryDirectory()))
    url = stack.enter_context(
        real_servers.llama_cpp(llm.weights_folder(), folder, 1024, PEER_BATCH)
    )
    served = llm.settings.model_copy(update={"base_url": url, "concurrency": PEER_BATCH})
    in_vllm = llm.settings.model_copy(update={"engine": "vllm", "context_window": 1024})
    return {"llama.cpp": through(ServerModel(served, 0)), "vLLM": through(LocalModel(in_vllm, 0))}


def main() -> None:
    methods = {
        "graphllm": ours,
        "no drafts": without_drafts,
        "generate": plain_generate,
        "generate_batch": generate_batch,
    }
    if find_spec("lm_eval"):
        methods["lm-eval"] = lm_eval
    parser = argparse.ArgumentParser(description="Benchmark generation.")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", nargs="+", choices=methods, default=list(methods))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--engines", action="store_true", help="add vLLM and llama.cpp")
    parser.add_argument("--turns", action="store_true", help="also time an episode's turns")
    parser.add_argument("--repeats", type=int, default=1, help="the best time of these counts")
    args = parser.parse_args()
    methods = {name: methods[name] for name in args.only}

    print(f"{args.model}, {args.device}, {torch.get_num_threads()} threads\n")
    stack, engines = ExitStack(), dict[str, Method]()
    for name in args.workloads:
        llm, requests = load(args.model, args.device, WORKLOADS[name])
        requests = rewriting(llm) if name == "rewrite" else requests
        if args.engines and not engines:
            engines = start_engines(llm, stack)
        prompts = llm.chat.encode([llm.render(request) for request in requests])
        prefixes = {tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))}
        print(f"{name}: {sum(map(len, prompts)):,} prompt tokens, {len(prefixes):,} prefixes")
        llm.model(torch.tensor(prompts[:1], device=llm.device))  # reads the weights from disk
        ours(llm, requests[:8])  # oneDNN compiles its kernels on first use
        if name == "equal":
            never_stop(llm)
        compare(llm, requests, methods | ({} if name == "equal" else engines), args.repeats)
    stack.close()
    if args.turns:
        six_turns(load(args.model, args.device, WORKLOADS["few-long"])[0])


if __name__ == "__main__":
    main()
