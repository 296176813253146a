"""Time the rewards: on right replies, on hostile completions, and as a share of a GRPO step.

python benchmarks/rewards.py
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.tasks.workload import Workload
from graphllm.training.examples import examples_of
from graphllm.training.monitor import Monitor
from graphllm.training.rewards import regraph_reward
from graphllm.training.rollouts import RolloutScorer
from graphllm.training.run import train_model
from tests.support import builders
from tests.support.hostile import HOSTILE

REPEATS = 3
# The tiny model has the cheapest steps, so the rewards weigh most there. After this warm-up its
# replies are well formed, and so reach the graph reader and the verifiers.
STEPS = ["train.warmup.steps=150", "train.warmup.stop_at_reward=null", "train.grpo.steps=10"]
RUNS = {
    "regraph": ["experiment=regraph_tiny", "data.per_size=500"],
    "value": [
        *("experiment=grpo", "train=tiny", "task=[route,coloring,spanning_tree]"),
        *("encoder=edge_list", "data=algorithms", "data.sizes=[7]", "data.per_size=100"),
    ],
}


def seconds_for(completions: list[str], rows: list[dict[str, Any]]) -> tuple[float, list[float]]:
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        rewards = regraph_reward(completions, **columns)
        times.append(time.process_time() - start)
    return min(times), rewards


def step_and_reward_seconds(overrides: list[str]) -> tuple[float, float]:
    """The mean CPU time of a GRPO step, and of all that turns its tokens into rewards."""
    clock: dict[str, list[float]] = {"begin": [], "end": [], "reward": []}
    score = RolloutScorer.__call__

    def timed(*args: Any, **columns: Any) -> list[float]:
        start = time.process_time()
        rewards = score(*args, **columns)
        clock["reward"].append(time.process_time() - start)
        return rewards

    def note(name: str) -> Any:
        hook = getattr(Monitor, f"on_step_{name}")
        return lambda *args, **kw: clock[name].append(time.process_time()) or hook(*args, **kw)

    with (
        TemporaryDirectory() as folder,
        patch.object(RolloutScorer, "__call__", timed),
        patch.object(Monitor, "on_step_begin", note("begin")),
        patch.object(Monitor, "on_step_end", note("end")),
    ):
        run = builders.experiment(*overrides, *STEPS, "wandb.mode=disabled", f"run_dir={folder}")
        train_model(run, run.folder())
    steps = len(clock["reward"])
    total = sum(clock["end"][-steps:]) - sum(clock["begin"][-steps:])
    return total / steps, sum(clock["reward"]) / steps


def main() -> None:
    trees = builders.source("trees", sizes=[32], vary_size=False, per_size=333)
    workload = Workload(trees, {name: builders.task(name) for name in builders.TREE_TASKS})
    solvers = [builders.encoder_solver(trees, name, "regraph") for name in builders.FORMATS[:3]]
    examples = examples_of(workload, solvers)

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

    print("\n| reward | a step | its rewards | share |\n|---|---|---|---|")
    for name, overrides in RUNS.items():
        step, reward = step_and_reward_seconds(overrides)
        print(f"| {name} | {1e3 * step:.0f} ms | {1e3 * reward:.1f} ms | {reward / step:.1%} |")


if __name__ == "__main__":
    main()
