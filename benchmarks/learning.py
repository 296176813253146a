"""Does GRPO teach a model to use tools where an expert's episodes do not?

    python benchmarks/learning.py [--out runs/learning]

A tiny model follows a chain of one to three relations, with a dependent call for each. The expert
covers only the chains of one and two. From the same warm-up, three methods get about the same
time. All are judged on new graphs, of the training size and of ten times that. It resumes.
"""

import argparse
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from graphllm import evaluate, load_results
from graphllm.analysis.intervals import accuracy_interval
from graphllm.data.multigraphs import as_multigraph
from graphllm.data.source import Sample, Source
from graphllm.hashing import seeded

SIZE, LARGE = 8, 80
EASY = {"train.warmup.max_turns": 3, "train.grpo.steps": 0}
METHODS = {
    "warm-up": EASY | {"train.warmup.steps": 1200},
    "more warm-up": EASY | {"train.warmup.steps": 900},
    "own successes": {
        "train.warmup.steps": 500,
        "train.warmup.expert": "own",
        "train.grpo.steps": 0,
    },
    "GRPO": {"train.warmup.steps": 0, "train.grpo.steps": 60},
}


class Mappings(Source):
    """One edge of each of four relations leaves each node. Names have two digits at any size."""

    def draw(self, split: str, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        graphs, questions = (per_size, 15) if split == "train" else (30, 3)
        for size, index in ((size, index) for size in sizes for index in range(graphs)):
            rng = seeded("mappings", split, size, index)
            names = list(map(str, rng.sample(range(10, 100), size)))
            graph = nx.empty_graph(names, nx.MultiDiGraph)
            for number in range(4):
                pairs = zip(names, rng.choices(names, k=size), strict=True)
                graph.add_edges_from(pairs, relation=f"r{number}")
            own = {"graph": as_multigraph(graph), "split": split, "size": size, "index": index}
            yield from (Sample(**own, repeat=repeat) for repeat in range(questions))


def run(out: Path, seed: int) -> dict[str, float]:
    """Train and judge each method. Returns the seconds that each has trained."""
    seconds = {}
    for name, own in METHODS.items():
        folder = out / f"seed{seed}" / name
        settings: dict[str, Any] = {"train": "tiny", "seed": seed, "train.reward": "correct", **own}
        settings |= {"train.warmup.stop_at_reward": None, "train.save_steps": 10_000}
        settings |= {
            "train.max_prompt_tokens": 256,
            "llm.max_new_tokens": 16,
            "wandb.mode": "disabled",
        }
        settings |= {
            "train.holdout.sizes": [LARGE],
            "train.holdout.limit": None,
            "solver.tools.max_turns": 4,
        }
        if name != "warm-up":
            settings["llm.model"] = str(folder.with_name("warm-up") / "model")
        data = Mappings(name="mappings", sizes=[SIZE], per_size=400, split="train")
        arms = {"task": "relation_chain", "solver": "tools", "encoder": []}
        evaluate("grpo", data=data, **arms, run_dir=folder, settings=settings)
        stages = json.loads((folder / "training.json").read_text())["stages"]
        seconds[name] = sum(stage["seconds"] for stage in stages.values())
    return seconds


def table(out: Path, seconds: pd.DataFrame) -> pd.DataFrame:
    """Accuracy, with each seed's. The interval is over the test graphs, with the seeds pooled."""
    rows = {}
    for name in METHODS:
        records = pd.concat(
            load_results(*out.glob(f"seed{seed}/{name}/*/trained-*")).frame.assign(seed=seed)
            for seed in seconds.index
        ).assign(correct=lambda frame: frame["outcome"] == "correct")
        rows[name] = {"seconds": f"{seconds[name].mean():.0f}"}
        for size, own in records.groupby("size"):
            for title, part in {"all": own, "three hops": own[own["distance"] == 3]}.items():
                graphs = [instance.cluster for instance in part["instance"]]
                low, high = accuracy_interval(part["correct"].tolist(), graphs)
                each = "/".join(f"{one:.0%}"[:-1] for one in part.groupby("seed")["correct"].mean())
                mean = part["correct"].mean()
                text = f"{100 * mean:.0f} ({100 * low:.0f} to {100 * high:.0f}; {each})"
                rows[name][f"{size} nodes, {title}"] = text
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare ways to train on episodes.")
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(args.seeds, get_context("spawn")) as jobs:
        seconds = pd.DataFrame(jobs.map(partial(run, args.out), range(args.seeds)))
    print(table(args.out, seconds).to_markdown())


if __name__ == "__main__":
    main()
