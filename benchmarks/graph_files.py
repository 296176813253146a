"""Time `read_graph` on 100,000 and 1,000,000 edges, and measure its memory.

python benchmarks/graph_files.py
"""

import random
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from graphllm import read_graph


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def main() -> None:
    print("| edges | CPU time | against the first | memory beyond the imports |\n|---|---|---|---|")
    rng, imports, first = random.Random(0), peak_bytes(), None
    for count in (100_000, 1_000_000):
        with TemporaryDirectory() as scratch:
            path, nodes, times = Path(scratch, "edges.csv"), count // 7, []
            with path.open("w") as file:
                file.write("source,target\n")
                file.writelines(
                    f"{rng.randrange(nodes)},{rng.randrange(nodes)}\n" for _ in range(count)
                )
            for _ in range(3):
                start = time.process_time()
                read_graph(path)
                times.append(time.process_time() - start)
        first = first or min(times)
        memory = (peak_bytes() - imports) / 1e6
        print(f"| {count:,} | {min(times):.2f} s | {min(times) / first:.1f}x | {memory:.0f} MB |")


if __name__ == "__main__":
    main()
