"""Time `command=report` on 10,000 and 100,000 records, and weigh its page.

python benchmarks/report.py
"""

import io
import random
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.commands import report
from tests.support.builders import job
from tests.support.folders import instance_row, record_row, write_run

ARMS = {"tlg_a": 0.5, "no_wl": 0.55, "l_owl": 0.6, "c_owl": 0.6, "cl_owl": 0.65}
PROMPT = [{"role": "user", "content": "0: 1, 2, 3\n" * 200}]


def measure(num_records: int, folder: Path) -> tuple[float, int]:
    rng = random.Random(0)
    instances = [instance_row(number) for number in range(num_records // len(ARMS))]
    records = [
        record_row(instance, arm, rng.random() < accuracy, prompt=PROMPT, decoding="generate")
        for arm, accuracy in ARMS.items()
        for instance in instances
    ]
    definitions = {arm: {"encoder": {"nodes": "own"}} for arm in ARMS}
    run = write_run(folder / "run", instances, records, arm_definitions=definitions)
    settings = job("command=report", f"report.runs=[{run}]", f"run_dir={folder / 'out'}")
    start = time.process_time()
    with redirect_stdout(io.StringIO()):
        report.run(settings)
    return time.process_time() - start, (folder / "out/report.html").stat().st_size


def main() -> None:
    print("| records | CPU time | against the first | page |\n|---|---|---|---|")
    first = None
    for num_records in (10_000, 100_000):
        with TemporaryDirectory() as scratch:
            seconds, size = measure(num_records, Path(scratch))
        first = first or seconds
        print(
            f"| {num_records:,} | {seconds:.1f} s | {seconds / first:.1f}x | {size / 1e6:.1f} MB |"
        )


if __name__ == "__main__":
    main()
