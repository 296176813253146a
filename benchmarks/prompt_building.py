"""Measure how building prompts scales.

    python benchmarks/prompt_building.py

Each size runs in a fresh process. It draws ER and BA graphs of 10 to 30 nodes, poses a cycle
question on each, labels them, and holds every `cl_owl` prompt in memory at once.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from graphllm.core.presets import build, load_preset
from graphllm.encoders.api import encoder_from_preset
from graphllm.methods.labeler import Labeler
from graphllm.methods.prompting import EncoderSolver
from graphllm.methods.settings import PromptSettings
from graphllm.tasks.structural import Cycle
from graphllm.tasks.workload import Workload

CELLS = 10  # two families of five sizes
BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def build_prompts(count: int) -> tuple[int, float, float]:
    """The prompts built, the seconds taken, and the process's peak memory in GB."""
    start = time.perf_counter()
    source = build("data", load_preset("data", "synthetic") | {"per_size": count // CELLS})
    settings = PromptSettings(prompt=load_preset("prompt", "default"))
    solver = EncoderSolver(encoder_from_preset("cl_owl"), settings, Labeler(source, settings.wl))
    prompts = list(solver.requests(Workload(source, {"cycle": Cycle()}), "cycle", "generate"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_PER_RSS_UNIT / 1e9
    return len(prompts), time.perf_counter() - start, peak


def main() -> None:
    print(
        "| prompts | time | against the first | peak memory, imports included |\n|---|---|---|---|"
    )
    first = None
    for count in (10_000, 100_000):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            built, seconds, peak = pool.submit(build_prompts, count).result()
        first = first or seconds
        print(
            f"| {built:,} | {seconds:.1f} s | {seconds / first:.1f}x | {peak:.2f} GB |", flush=True
        )


if __name__ == "__main__":
    main()
