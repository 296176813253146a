"""Measure how near a whole run comes to the limit that a server's latency sets.

    python benchmarks/api_throughput.py

`python -m graphllm` runs against a loopback server that takes 100 ms for a reply, with 32
requests in flight. The time runs from the first request's arrival to the last reply.
"""

import argparse
import json
import random
import subprocess
import sys
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.fake_api import DROP, FakeAPI, completion, failure

LATENCY, IN_FLIGHT = 0.1, 32
FAULTS = [failure(429, headers={"Retry-After": "0.2"}), failure(500), failure(503), DROP]


def reply_to(messages: list[dict]) -> str:
    """The checksum shows whether each reply reaches its own record."""
    return f"Prompt {zlib.crc32(messages[-1]['content'].encode())}.\n«ANSWER» Yes"


def measure(graphs: int, fault_rate: float) -> str:
    rng, finished = random.Random(0), []

    def respond(body: dict, number: int) -> object:
        finished.append(time.perf_counter())
        faulty = rng.random() < fault_rate
        return rng.choice(FAULTS) if faulty else completion(reply_to(body["messages"]))

    with FakeAPI(LATENCY) as api, TemporaryDirectory() as folder:
        api.respond = respond
        settings = [
            *("experiment=graph_reasoning", "task=cycle", "encoder=[tlg_a,cl_owl]", "baseline=[]"),
            *("data.families=[er]", "data.sizes=[20]", f"data.per_size={graphs}"),
            *(f"llm.concurrency={IN_FLIGHT}", "wandb.mode=disabled", *api.overrides),
            *(f"run_dir={folder}/run", f"cache_dir={folder}/cache"),
        ]
        subprocess.run(
            [sys.executable, "-m", "graphllm", *settings], check=True, capture_output=True
        )
        records = map(json.loads, Path(folder, "run/records.jsonl").read_text().splitlines())
        answered = sum(record["reply"] == reply_to(record["prompt"]) for record in records)

    rate = answered / (finished[-1] - finished[0] + LATENCY)
    return (
        f"| {fault_rate:.0%} | {len(finished):,} | {answered:,} of {2 * graphs:,} | {rate:.0f} "
        f"| {rate / (IN_FLIGHT / LATENCY):.0%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark requests to a server.")
    parser.add_argument("--graphs", type=int, default=1600, help="each gives two prompts")
    args = parser.parse_args()
    print(
        "| faults | requests | replies kept | replies a second | of the limit |\n"
        + "|---" * 5
        + "|"
    )
    for fault_rate in (0, 0, 0, 0.1):  # thrice, since a busy CPU shows at once
        print(measure(args.graphs, fault_rate), flush=True)


if __name__ == "__main__":
    main()
