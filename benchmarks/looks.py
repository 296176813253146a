"""How often verdicts are false under early stopping and repeated looks, and what stopping saves.

    python benchmarks/looks.py [--runs 1000]

A plan is 1,750 pairs. With three arms they are on 350 graphs, and a run is false if any arm is.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.analysis.looks import Look
from tests.support.simulation import (
    arms_and_reference,
    disagreeing,
    looking_again,
    stopping_early,
    verdicts_at,
)

PAIRS, GRAPHS, DISAGREEMENT = 1750, 350, 0.2


def report(name: str, runs: int, trial: Callable[[np.random.Generator], object]) -> None:
    values = np.array([trial(np.random.default_rng(seed)) for seed in range(runs)], float)
    means, errors = np.atleast_1d(values.mean(0), values.std(0) / runs**0.5)
    figures = ", ".join(
        f"{mean:.1%} ± {error:.1%}" for mean, error in zip(means, errors, strict=True)
    )
    print(f"| {name} | {runs} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate repeated looks.")
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs

    def alike(rng: np.random.Generator) -> list[np.ndarray]:
        return arms_and_reference(rng, GRAPHS, PAIRS // GRAPHS, [0, 0, 0])

    def at_margin(rng: np.random.Generator, pairs: int, rate: float) -> bool:
        arms = [disagreeing(rng, pairs // 2, 0.03, rate).repeat(2, axis=2) for _ in range(3)]
        return "equivalent" in verdicts_at(arms, [pairs // 2] * 3, [Look()] * 3)

    def gaining(rng: np.random.Generator, gain: float) -> list[float]:
        arms = [disagreeing(rng, PAIRS, gain, DISAGREEMENT)]
        [verdict], [spent] = stopping_early(arms)
        return [verdict == "differs", verdicts_at(arms, [PAIRS], [Look()]) == ["differs"], spent]

    print("| case | runs | share ± its standard error |\n|---|---|---|")
    report(
        "false difference, stopping early",
        runs,
        lambda rng: "differs" in stopping_early(alike(rng))[0],
    )
    report(
        "false difference, 35 looks",
        runs // 4,
        lambda rng: "differs" in looking_again(alike(rng), 35),
    )
    for pairs, rate in [(600, 0.03), (PAIRS, 0.06)]:
        name = f"false equivalent, {pairs} pairs that disagree on {rate:.0%}"
        report(name, runs, lambda rng, own=(pairs, rate): at_margin(rng, *own))
    for gain in (0.03, 0.1):
        name = f"a gain of {gain:.0%}: found early, found by the fixed design, spent"
        report(name, runs // 4, lambda rng, gain=gain: gaining(rng, gain))


if __name__ == "__main__":
    main()
