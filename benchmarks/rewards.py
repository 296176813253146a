"""Time ReGraph's reward on right replies about 32-node trees, and on hostile completions.

python benchmarks/rewards.py
"""

import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.tasks.workload import Workload
from graphllm.training.examples import examples_of
from graphllm.training.rewards import regraph_reward
from tests.support import builders
from tests.support.hostile import HOSTILE

REPEATS = 3


def seconds_for(completions: list[str], rows: list[dict[str, Any]]) -> tuple[float, list[float]]:
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        rewards = regraph_reward(completions, **columns)
        times.append(time.process_time() - start)
    return min(times), rewards


def main() -> None:
    trees = builders.source("trees", sizes=[32], vary_size=False, per_size=333)
    workload = Workload(trees, {name: builders.task(name) for name in builders.TREE_TASKS})
    prompters = [builders.prompter(trees, name, "regraph") for name in builders.FORMATS[:3]]
    examples = examples_of(workload, prompters)

    print("| completions for each prompt | completions | a second |\n|---|---|---|")
    for group in (1, 4):
        rows = [row for example in examples for row in [example.to_row()] * group]
        completions = [example.trace(seed) for example in examples for seed in range(group)]
        seconds, rewards = seconds_for(completions, rows)
        if set(rewards) != {1}:
            raise SystemExit("A right reply did not earn the whole reward")
        print(f"| {group} | {len(rows):,} | {len(rows) / seconds:,.0f} |", flush=True)

    rows = [examples[0].to_row(), examples[-1].to_row()]  # a count and a traversal
    times = {
        name: max(seconds_for([text], [row])[0] for row in rows) for name, text in HOSTILE.items()
    }
    slowest = max(times, key=times.__getitem__)
    print(
        f"\nSlowest of {len(times)} hostile completions: {slowest}, {1e3 * times[slowest]:.0f} ms"
    )


if __name__ == "__main__":
    main()
