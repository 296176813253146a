"""Time loading 10,000 and 100,000 questions, golds included, and measure the peak memory.

python benchmarks/questions.py
"""

import json
import random
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from graphllm.run.from_python import experiment_from_python

SMALL, LARGE = 10_000, 100_000
ASKED = [
    {"task": "reachability", "query": [0, 1]},
    {"task": "node_degree", "query": [2]},
    {"question": "Is {query[0]} a leaf?", "query": [3], "answer": True},
]


def write_questions(path: Path, count: int) -> Path:
    """Each line has a graph of its own, with 10 nodes and up to 15 edges."""
    rng, nodes = random.Random(0), list(range(10))
    with path.open("w") as file:
        for number in range(count):
            graph = {"nodes": nodes, "edges": [rng.sample(nodes, 2) for _ in range(15)]}
            file.write(json.dumps(graph | ASKED[number % len(ASKED)]) + "\n")
    return path


def seconds_to_load(path: Path, count: int) -> float:
    start = time.process_time()
    experiment = experiment_from_python({"data": "questions"}, {"data.path": str(path)}, None)
    assert len(experiment.workload.all_instances()) == count
    return time.process_time() - start


def main() -> None:
    with TemporaryDirectory() as scratch:
        # The first, tiny file pays for the imports.
        _, small, large = (
            seconds_to_load(write_questions(Path(scratch, f"{count}.jsonl"), count), count)
            for count in (10, SMALL, LARGE)
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"| {SMALL:,} questions | {LARGE:,} questions | ratio | peak memory |\n|---|---|---|---|")
    print(f"| {small:.1f} s | {large:.1f} s | {large / small:.1f}x | {peak / 1e9:.2f} GB |")


if __name__ == "__main__":
    main()
