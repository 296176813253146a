"""How often the verdicts find a difference, where there is none and where there is one.

python benchmarks/verdicts.py [--runs 1000]
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.analysis import paired
from tests.support.simulation import cluster_counts, simulate

CASES = [(200, 1, 0.6, 0.6), (34, 6, 0.6, 0.6), (200, 1, 0.7, 0.55), (34, 6, 0.7, 0.55)]


def mcnemar(right: np.ndarray) -> float:
    wins, losses = int((right[0] > right[1]).sum()), int((right[0] < right[1]).sum())
    return binomtest(wins, wins + losses).pvalue if wins + losses else 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate the paired test.")
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print(
        "| graphs | questions on each | true gap | called different | by McNemar's test "
        "| interval holds the gap |\n" + "|---" * 6 + "|"
    )
    for graphs, per_graph, first, second in CASES:
        rng, counts = np.random.default_rng(0), np.zeros(3)
        for _ in range(runs):
            right = simulate(rng, graphs, per_graph, [first, second])
            found = paired.paired_difference(*cluster_counts(right), paired.accuracy)
            holds = found.interval[0] - 1e-9 <= first - second <= found.interval[1] + 1e-9
            counts += found.p_value < paired.ALPHA, mcnemar(right) < paired.ALPHA, holds
        shares = " | ".join(f"{count / runs:.1%}" for count in counts)
        print(f"| {graphs} | {per_graph} | {100 * (first - second):.0f} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
