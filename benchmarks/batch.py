"""Time `command=export` and `command=import` on 10,000 and 100,000 replies.

python benchmarks/batch.py [COUNT ...]

Each command is a process of its own, and a run of 100 replies shows what starting one costs.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ENCODERS = ("tlg_a", "no_wl", "l_owl", "c_owl", "cl_owl")
SETTINGS = (
    *("data=synthetic", "data.families=[er]", "data.sizes=[12]", "task=cycle", "baseline=[]"),
    *(f"encoder=[{','.join(ENCODERS)}]", "llm=server", "llm.model=any", "wandb.mode=disabled"),
    *("run_dir=run", "cache_dir=cache"),
)
REASONING = "I follow the edges from each node in turn. " * 10


def measure(folder: Path, *overrides: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one command."""
    command = [sys.executable, "-m", "graphllm", *SETTINGS, *overrides]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def write_replies(folder: Path) -> int:
    """Answer the exported requests in a random order, and count them."""
    rng, ids = random.Random(0), []
    for file in folder.glob("run/requests*.jsonl"):
        with file.open() as lines:
            ids += [json.loads(line)["custom_id"] for line in lines]
    rng.shuffle(ids)
    with (folder / "replies.jsonl").open("w") as output:
        for custom_id in ids:
            message = {"content": f"{REASONING}\n«ANSWER» {rng.choice(['Yes', 'No'])}"}
            usage = {"prompt_tokens": 700, "completion_tokens": 110}
            body = {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
            row = {"custom_id": custom_id, "response": {"status_code": 200, "body": body}}
            output.write(json.dumps(row) + "\n")
    return len(ids)


def main() -> None:
    print("| replies | export | its memory | import | its memory |\n|---|---|---|---|---|")
    for count in map(int, sys.argv[1:] or (100, 10_000, 100_000)):
        with TemporaryDirectory() as scratch:
            folder, size = Path(scratch), f"data.per_size={count // len(ENCODERS)}"
            exported = measure(folder, size, "command=export")
            replies = write_replies(folder)
            imported = measure(folder, size, "command=import", "replies=replies.jsonl")
            assert json.loads((folder / "run/metrics.json").read_text())["missing"] == 0
        cells = (f"{seconds:.1f} s | {memory:,.0f} MB" for seconds, memory in (exported, imported))
        print(f"| {replies:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
