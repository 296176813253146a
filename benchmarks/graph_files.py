"""Time `read_graph` on 100,000 and 1,000,000 edges, and measure its memory.

python benchmarks/graph_files.py [--names "node number {}"]
"""

import argparse
import random
import resource
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from graphllm import read_graph

SMALL, LARGE = 100_000, 1_000_000


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def write_edges(path: Path, count: int, names: str) -> Path:
    rng, nodes = random.Random(0), count // 7
    with path.open("w") as file:
        file.write("source,target\n")
        for _ in range(count):
            file.write(",".join(names.format(rng.randrange(nodes)) for _ in range(2)) + "\n")
    return path


def seconds_per_read(path: Path, reads: int) -> float:
    start = time.process_time()
    for _ in range(reads):
        read_graph(path)
    return (time.process_time() - start) / reads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", default="{}", help="how a node's number becomes its name")
    parser.add_argument("--rounds", type=int, default=9)
    options, imports = parser.parse_args(), peak_bytes()
    with TemporaryDirectory() as scratch:
        files = {
            n: write_edges(Path(scratch, f"{n}.csv"), n, options.names) for n in (SMALL, LARGE)
        }
        # In turns and for equally long, so that a slow spell of the machine hits both alike.
        rounds = [
            [seconds_per_read(path, LARGE // count) for count, path in files.items()]
            for _ in range(options.rounds)
        ]
    small, large = map(median, zip(*rounds, strict=True))
    ratios = [second / first for first, second in rounds]
    print(f"| names | {SMALL:,} edges | {LARGE:,} edges | ratio | memory beyond the imports |")
    print(
        f"|---|---|---|---|---|\n| `{options.names.format(123)}` | {small:.2f} s | {large:.2f} s "
        f"| {median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f}) "
        f"| {(peak_bytes() - imports) / 1e6:.0f} MB |"
    )


if __name__ == "__main__":
    main()
