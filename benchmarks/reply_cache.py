"""Fill a reply cache from processes that are killed as they write, and read it back.

    python benchmarks/reply_cache.py [--folder ON_A_NETWORK_DISK]

It fails if a reply whose `put` returned is lost. Times are CPU times.
"""

import argparse
import itertools
import resource
import sys
import tracemalloc
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time, sleep
from typing import Any

from graphllm.llm.base import Reply
from graphllm.store.reply_cache import ReplyCache

WRITERS = 8
ROUNDS = 5


def reply_to(job: int, number: int) -> Reply:
    return Reply(f"Reply {number} of job {job}. " * 20, "stop", 500, 150)


def write(folder: Path, job: int, counts: Any) -> None:
    cache = ReplyCache(folder, f"address {job}")
    for number in itertools.count():
        cache.put(str(number), reply_to(job, number))
        counts[job] = number + 1


def fill(folder: Path, replies: int) -> list[int]:
    """Returns how many replies each job had put when it was killed."""
    context = get_context("fork")
    counts = context.RawArray("q", WRITERS * ROUNDS)
    for done in range(ROUNDS):
        jobs = range(done * WRITERS, (done + 1) * WRITERS)
        writers = [context.Process(target=write, args=(folder, job, counts)) for job in jobs]
        for writer in writers:
            writer.start()
        for job, writer in zip(jobs, writers, strict=True):
            while sum(counts) < replies * (job + 1) / len(counts) and writer.is_alive():
                sleep(0.005)
            writer.kill()
            writer.join()
    return list(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the reply cache.")
    parser.add_argument("--replies", type=int, default=100_000)
    parser.add_argument("--folder", help="where the temporary cache goes")
    args = parser.parse_args()

    with TemporaryDirectory(dir=args.folder) as scratch:
        folder = Path(scratch)
        counts = fill(folder, args.replies)
        writers = resource.getrusage(resource.RUSAGE_CHILDREN)
        files = sum(path.is_file() for path in folder.rglob("*"))

        tracemalloc.start()
        start = process_time()
        ReplyCache(folder, "address 0").get("0")
        opening, (_, memory) = process_time() - start, tracemalloc.get_traced_memory()
        tracemalloc.stop()

        start, lost = process_time(), 0
        for job, count in enumerate(counts):
            cache = ReplyCache(folder, f"address {job}")
            lost += sum(cache.get(str(number)) != reply_to(job, number) for number in range(count))
        reading = process_time() - start

    total = sum(counts)
    print(f"{total:,} replies of {len(counts)} killed jobs: {files} files, {lost} lost")
    print(f"storing a reply: {(writers.ru_utime + writers.ru_stime) / total * 1e3:.2f} ms")
    print(f"reading a reply: {reading / total * 1e3:.2f} ms")
    print(f"opening it and reading one: {opening * 1e3:.0f} ms, {memory / 1e6:.1f} MB at most")
    sys.exit(lost > 0)


if __name__ == "__main__":
    main()
