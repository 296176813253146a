"""Does GRPO teach a model to use tools where an expert's episodes do not?

    python benchmarks/learning.py [--out runs/learning]

A tiny model follows a chain of two relations, with a dependent call for each. On an easy graph the
relations commute, and the expert follows them in either order. On a hard graph the order matters,
and the expert has no episodes. From the same warm-up, three methods get about the same time. All
are judged on new graphs, of the training size and of ten times that. The command resumes.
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
from graphllm.data.graphs import shown_names
from graphllm.data.multigraphs import as_multigraph
from graphllm.data.source import Sample, Source
from graphllm.hashing import seeded
from graphllm.llm.base import Message
from graphllm.llm.tool_calls import tool_call, written_calls
from graphllm.tasks.instance import Instance
from graphllm.tasks.relations import follow

SIZE, LARGE, RELATIONS = 9, 90, 8
COMMON = {
    "train": "tiny",
    "task.relation_chain.lengths": [2],
    "solver.tools.max_turns": 3,
    "llm.max_new_tokens": 16,
    "wandb.mode": "disabled",
    "train.reward": "correct",
    "train.max_prompt_tokens": 256,
    "train.save_steps": 10_000,
    "train.holdout.sizes": [LARGE],
    "train.holdout.limit": None,
    "train.warmup.expert": "learning.expert",
    "train.warmup.stop_at_reward": None,
    "train.grpo.steps": 0,
}
METHODS = {
    "warm-up": {"train.warmup.steps": 900},
    "more warm-up": {"train.warmup.steps": 900},
    "own successes": {"train.warmup.steps": 900, "train.warmup.expert": "own"},
    "GRPO": {"train.warmup.steps": 0, "train.grpo.steps": 60},
}


class Permutations(Source):
    """Each relation permutes the nodes, whose names have two digits at any size."""

    def draw(self, split: str, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        graphs, questions = (per_size, 15) if split == "train" else (80, 2)
        for size, index in ((size, index) for size in sizes for index in range(graphs)):
            rng, family = seeded("permutations", split, size, index), ("easy", "hard")[index % 2]
            names = list(map(str, rng.sample(range(10, 100), size)))
            graph = nx.empty_graph(names, nx.MultiDiGraph)
            for number, shift in enumerate(rng.sample(range(1, size), RELATIONS)):
                # Rotations of one circle commute.
                ends = (
                    names[shift:] + names[:shift] if family == "easy" else rng.sample(names, size)
                )
                graph.add_edges_from(zip(names, ends, strict=True), relation=f"r{number}")
            own = {"split": split, "family": family, "size": size, "index": index}
            shared = as_multigraph(graph)
            yield from (Sample(graph=shared, **own, repeat=repeat) for repeat in range(questions))


def expert(chat: list[Message], instance: Instance) -> str:
    if instance.family == "hard":
        return ""
    relations = seeded("order", instance.id).sample((instance.params or {})["relations"], 2)
    made = sum(message["role"] == "assistant" for message in chat)
    [node] = follow(instance.as_networkx(), instance.query[0], relations[:made])
    name = shown_names(instance.graph)[node]
    if made == len(relations):
        return f"«ANSWER» {name}"
    return written_calls([tool_call("neighbors", {"node": name, "relation": relations[made]}, 0)])


def run(out: Path, seed: int) -> dict[str, float]:
    """Train and judge each method. Returns the seconds that each has trained."""
    seconds = {}
    for name, own in METHODS.items():
        folder = out / f"seed{seed}" / name
        settings: dict[str, Any] = COMMON | own | {"seed": seed}
        if name != "warm-up":
            settings["llm.model"] = str(folder.with_name("warm-up") / "model")
        data = Permutations(name="permutations", sizes=[SIZE], per_size=600, split="train")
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
        for (size, family), part in records.groupby(["size", "family"]):
            graphs = [instance.cluster for instance in part["instance"]]
            low, high = accuracy_interval(part["correct"].tolist(), graphs)
            each = "/".join(f"{100 * one:.0f}" for one in part.groupby("seed")["correct"].mean())
            mean = part["correct"].mean()
            text = f"{100 * mean:.0f} ({100 * low:.0f} to {100 * high:.0f}; {each})"
            rows[name][f"{family}, {size} nodes"] = text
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
