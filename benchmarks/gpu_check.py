"""Check graphllm on this machine's GPU within eight minutes, with no network and no weights.

    python benchmarks/gpu_check.py [--out FOLDER]

It runs the tests marked `cuda`, then the benchmarks of the labeler, of two GRPO steps on a 1.7B
model and of an 8B model. It needs pytest, pytest-timeout and hypothesis, but graphllm need not be
installed. The folder gets the whole log, and a line in figures.jsonl for each result as soon as it
is known.
"""

import argparse
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import torch
from figures import report

ROOT = Path(__file__).resolve().parents[1]
SECONDS_IN_ALL, SECONDS_A_TEST = 475, 90
MODEL_NEEDS = ("transformers", "pydantic", "omegaconf", "hydra")
GRPO_NEEDS = ("trl", "peft", "datasets", "accelerate")
MODEL_BYTES, GRPO_BYTES = 40e9, 45e9


def parts(figures: Path) -> Iterator[tuple[str, int, list[str], str | None]]:
    """Each part's name, its limit in seconds, Python's arguments, and why it cannot run."""
    tests = ["-m", "pytest", "-m", "cuda", "--gpu-check", f"--timeout={SECONDS_A_TEST}"]
    tests += ["-v", "--tb=short", "--durations=5"]
    if find_spec("xdist"):
        # A signal cannot stop a test that waits for the GPU. This ends its worker, and names it.
        tests += [f"--numprocesses={min(6, os.cpu_count() or 1)}", "--timeout-method=thread"]
    yield "tests", 240, tests, lacking("pytest", "pytest_timeout", "hypothesis")

    output = ["--device=cuda", f"--figures={figures}"]
    yield "labeler", 60, ["benchmarks/wl_labeler.py", "--no-peers", *output], lacking("networkx")

    grpo = ["benchmarks/training_memory.py", "--models", "1.7B", "--reply-tokens=100", *output]
    yield "1.7B GRPO", 180, grpo, too_small(GRPO_BYTES) or lacking(*MODEL_NEEDS, *GRPO_NEEDS)

    obstacle = too_small(MODEL_BYTES) or lacking(*MODEL_NEEDS)
    yield "8B model", SECONDS_IN_ALL, ["benchmarks/large_model.py", *output], obstacle


def too_small(needed: float) -> str | None:
    has = torch.cuda.get_device_properties(0).total_memory
    return f"needs a GPU of {needed / 1e9:.0f} GB" if has < needed else None


def lacking(*packages: str) -> str | None:
    missing = [name for name in packages if find_spec(name) is None]
    return f"needs {', '.join(missing)}" if missing else None


def run(arguments: list[str], seconds: float, log: Path) -> str:
    """Show and log the output of Python with these arguments, and say how it ended."""
    path = os.pathsep.join(filter(None, [str(ROOT / "src"), os.environ.get("PYTHONPATH")]))
    settings = {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1", "HF_HUB_OFFLINE": "1"}
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=ROOT,
        env={"OMP_NUM_THREADS": "2"} | os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )

    def stop() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)  # on which torchrun stops its own workers
            time.sleep(2)
            os.killpg(process.pid, signal.SIGKILL)

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        with log.open("ab", buffering=0) as file:
            for line in process.stdout:
                file.write(line)
                print(line.decode(errors="replace"), end="", flush=True)
        endings = {0: "passed", -signal.SIGTERM: "out of time", -signal.SIGKILL: "killed"}
        return endings.get(process.wait(), "failed")
    finally:
        timer.cancel()
        stop()


def main() -> None:
    start = time.monotonic()
    parser = argparse.ArgumentParser(description="Test and benchmark graphllm on a GPU.")
    parser.add_argument("--out", type=Path, default=Path("runs/gpu-check"))
    out = parser.parse_args().out.resolve()
    if not torch.cuda.is_available():
        sys.exit("error: torch sees no GPU; `make test-emulated` checks the GPU code without one.")
    out.mkdir(parents=True, exist_ok=True)
    figures, log = out / "figures.jsonl", out / "log.txt"
    for file in (figures, log):
        file.write_text("")
    report({"gpu": torch.cuda.get_device_name(), "torch": torch.__version__}, figures)

    outcomes = {}
    for name, limit, arguments, obstacle in parts(figures):
        began = time.monotonic()
        seconds = min(limit, start + SECONDS_IN_ALL - began)
        outcomes[name] = f"skipped: {obstacle}" if obstacle else run(arguments, seconds, log)
        line = {"part": name, "outcome": outcomes[name], "seconds": round(time.monotonic() - began)}
        report(line, figures)

    print("", *(f"{name}: {outcome}" for name, outcome in outcomes.items()), sep="\n")
    print(f"{time.monotonic() - start:.0f} s in all. Figures: {figures}")
    sys.exit(any(not outcome.startswith(("passed", "skipped")) for outcome in outcomes.values()))


if __name__ == "__main__":
    main()
