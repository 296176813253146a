"""Time small commands against importing PyG, and the reopening of a large finished run.

    python benchmarks/start_up.py

Each figure is the CPU time of a fresh process and its children. With PYTHONPATH set to the src/
of another checkout, it measures that one. Replies are made up, so only the tokenizer is fetched.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
from collections.abc import Iterator, Sequence
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.llm.base import Backend, Reply, Request
from tests.support.fake_api import FakeAPI

GRAPHLLM = ["-m", "graphllm"]
LARGE = ["experiment=regraph_qa"]
SMALL_COMMANDS = {
    "import torch_geometric": ["-c", "import torch_geometric"],
    "preview of one instance": [*GRAPHLLM, "command=preview", "limit=1"],
    "report on 64 records": [*GRAPHLLM, "command=report"],
    "rerun of a finished run": GRAPHLLM,
}


def made_up_replies(backend: Backend, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
    """Each differs from the others, and a third of the written ones hold a graph to be read."""
    for index, request in enumerate(requests):
        rng, tokens = random.Random(str(request)), backend.count_tokens(request)
        if request.options:
            scores = {option: -rng.random() for option in request.options}
            yield index, Reply(max(scores, key=scores.__getitem__), "stop", tokens, 0, scores)
            continue
        thought = f"I count {rng.randrange(10**6)} ways to go through the nodes."
        if rng.random() < 1 / 3:
            edges = ", ".join(f"({rng.randrange(node)}, {node})" for node in range(1, 12))
            thought += f" <graph>{edges}</graph>"
        text = f"<think>{thought}</think>\n<answer>{rng.randrange(1, 9)}</answer>"
        yield index, Reply(text, "stop", tokens, len(text) // 3)


def finish_run(overrides: list[str]) -> None:
    from graphllm.__main__ import main

    sys.argv = ["graphllm", *overrides]
    with (
        patch("graphllm.llm.local.LocalModel.prepare"),
        patch("graphllm.llm.local.LocalModel.answer", made_up_replies),
        patch("graphllm.llm.api.OpenAIModel.answer", made_up_replies),
        Path(os.devnull).open("w") as sys.stdout,
    ):
        main()


def cpu_seconds(arguments: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(commands: dict[str, list[str]], rounds: int) -> dict[str, list[float]]:
    """The commands take turns, so that a busy spell slows them all."""
    times = [[cpu_seconds(command) for command in commands.values()] for _ in range(rounds)]
    return dict(zip(commands, map(list, zip(*times, strict=True)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the start-up of commands.")
    parser.add_argument("--rounds", type=int, default=3, help="the median counts")
    parser.add_argument("--small", action="store_true", help="leave out the large runs")
    args = parser.parse_args()

    with TemporaryDirectory() as scratch, FakeAPI() as api:
        os.chdir(scratch)
        os.environ.update(GRAPHLLM_CACHE=f"{scratch}/cache", WANDB_MODE="offline")
        os.environ.update(WANDB_CACHE_DIR=scratch, WANDB_DATA_DIR=scratch)
        large = {} if args.small else {"local model": LARGE, "server": [*LARGE, *api.overrides]}
        for overrides in [[], *large.values()]:
            filling = get_context("spawn").Process(target=finish_run, args=(overrides,))
            filling.start()
            filling.join()
            if filling.exitcode:
                sys.exit(filling.exitcode)
        reruns = {f"24,300 prompts, {name}": [*GRAPHLLM, *run] for name, run in large.items()}
        times = measure(SMALL_COMMANDS | reruns, args.rounds)

    reference = median(times["import torch_geometric"])
    print("| command | CPU time | range | against the import |\n|---|---|---|---|")
    for name, own in times.items():
        print(
            f"| {name} | {median(own):.1f} s | {min(own):.1f} to {max(own):.1f} s "
            f"| {median(own) / reference:.2f}x |"
        )


if __name__ == "__main__":
    main()
