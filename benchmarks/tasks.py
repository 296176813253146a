"""Time each task of experiment=algorithms, and score its controls.

    python benchmarks/tasks.py

Times are CPU time, and the best of several counts.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.cli.garbage import collect_old_garbage_rarely
from graphllm.data.source import Source
from graphllm.methods.base import Baseline
from graphllm.methods.controls import Majority, Shortcut
from graphllm.run.experiment import Experiment
from graphllm.tasks.base import Task
from graphllm.tasks.grading import grade_answer, grade_reply
from graphllm.tasks.workload import Workload
from tests.support import builders

GRAPHS_AT_LARGEST_SIZE = 10


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def draw_graphs(source: Source, name: str, task: Task) -> None:
    list(source.for_task(name, task).draw(source.split, source.sizes, source.per_size))


def replies_a_second(experiment: Experiment, name: str) -> float:
    """Reading and verifying right replies, each of which passes every check of the verifier."""
    task, instances = experiment.workload.tasks[name], experiment.workload.instances[name]
    answers = builders.arm(experiment, "cl_owl_directed").answers
    replies = [(answers.solution(task, instance), instance) for instance in instances]

    def grade_all() -> None:
        if not all(grade_reply(reply, task, instance).correct for reply, instance in replies):
            raise SystemExit(f"A right reply to {name} was graded wrong")

    return len(replies) / seconds(grade_all)


def accuracy(control: Baseline, workload: Workload, name: str) -> str:
    task = workload.tasks[name]
    if not control.applies_to(task):
        return ""
    answers = zip(workload.instances[name], control.predict(workload, name), strict=True)
    return f"{fmean(grade_answer(task, *pair).correct for pair in answers):.0%}"


def slowest_gold(name: str, task: Task, size: int) -> float:
    """The slowest of several graphs, with the time to make it."""
    sources = (
        builders.source("algorithms", sizes=[size], per_size=1, seed=seed)
        for seed in range(GRAPHS_AT_LARGEST_SIZE)
    )
    return max(seconds(partial(Workload, source, {name: task}), 1) for source in sources)


def long_prompt(edges: int) -> tuple[float, float]:
    """The seconds to generate a tree with its question and gold, and to write their prompt."""
    source = builders.source("synthetic", families=["tree"], sizes=[edges + 1], per_size=1)
    draw = partial(builders.workload, source, "nodes_at_depth")
    return seconds(draw, 5), seconds(partial(builders.requests, draw(), "tlg_a_directed"), 5)


def main() -> None:
    collect_old_garbage_rarely()  # as the command line does
    experiment = builders.experiment("experiment=algorithms")
    source, workload = experiment.source, experiment.workload
    print("| task | majority | shortcut | draw with golds, over graphs alone | replies a second |")
    print("|---|---|---|---|---|")
    for name, task in workload.tasks.items():
        graphs = seconds(partial(draw_graphs, source, name, task))
        whole = seconds(partial(Workload, source, {name: task}))
        controls = " | ".join(accuracy(one, workload, name) for one in (Majority(), Shortcut()))
        rate = replies_a_second(experiment, name)
        print(f"| `{name}` | {controls} | {whole / graphs:.1f}x | {rate:,.0f} |", flush=True)

    print("\n| NP-hard task | largest size | slowest gold |\n|---|---|---|")
    for name, task in workload.tasks.items():
        if size := getattr(task, "largest_size", None):
            print(f"| `{name}` | {size} | {slowest_gold(name, task, size):.2f} s |", flush=True)

    print("\n| nodes_at_depth | 10,000 edges | 100,000 edges | ratio |\n|---|---|---|---|")
    steps = ("tree, question and gold", "prompt")
    for step, small, large in zip(steps, long_prompt(10_000), long_prompt(100_000), strict=True):
        print(f"| {step} | {small:.3f} s | {large:.3f} s | {large / small:.1f}x |")


if __name__ == "__main__":
    main()
