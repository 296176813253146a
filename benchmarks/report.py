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
from typing import Any
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from graphllm.cli import report
from graphllm.report import report_files
from graphllm.report.page.build import write_page
from tests.support.builders import experiment
from tests.support.folders import instance_row, record_row, write_run

ARMS = {"tlg_a": 0.5, "no_wl": 0.55, "l_owl": 0.6, "c_owl": 0.6, "cl_owl": 0.65}
PROMPT = [{"role": "user", "content": "0: 1, 2, 3\n" * 200}]


def measure(num_records: int, folder: Path) -> tuple[float, float, int]:
    """The seconds of the whole command and of its page, and the page's bytes."""
    rng = random.Random(0)
    instances = [instance_row(number) for number in range(num_records // len(ARMS))]
    records = [
        record_row(instance, arm, rng.random() < accuracy, prompt=PROMPT, decoding="generate")
        for arm, accuracy in ARMS.items()
        for instance in instances
    ]
    definitions = {arm: {"encoder": {"nodes": "own"}} for arm in ARMS}
    run = write_run(folder / "run", instances, records, arm_definitions=definitions)
    settings = experiment("command=report", f"report.runs=[{run}]", f"run_dir={folder / 'out'}")
    for_page = []

    def timed_page(*arguments: Any, **options: Any) -> None:
        before = time.process_time()
        write_page(*arguments, **options)
        for_page.append(time.process_time() - before)

    start = time.process_time()
    with redirect_stdout(io.StringIO()), patch.object(report_files, "write_page", timed_page):
        report.run(settings)
    return time.process_time() - start, sum(for_page), (folder / "out/report.html").stat().st_size


def main() -> None:
    print("| records | CPU time | against the first | of it, the page | page size |")
    print("|---|---|---|---|---|")
    first = None
    for num_records in (10_000, 100_000):
        with TemporaryDirectory() as scratch:
            seconds, for_page, size = measure(num_records, Path(scratch))
        first = first or seconds
        print(
            f"| {num_records:,} | {seconds:.1f} s | {seconds / first:.1f}x | "
            f"{for_page:.1f} s | {size / 1e6:.1f} MB |"
        )


if __name__ == "__main__":
    main()
