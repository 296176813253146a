"""Running programs side by side, while the caller goes on."""

import json
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Lock, Timer
from typing import Any

from graphllm.core.errors import UserError
from graphllm.core.indexed_log import IndexedLog
from graphllm.hashing import digest
from graphllm.sandbox.interpreter import built_interpreter, child_environment, interpreter_version
from graphllm.sandbox.results import MOST_ANSWER, MOST_OUTPUT, ProgramResult, result_of

_MOST_WORKERS = 8
# Fuel ends a program long before its deadline, unless single instructions are slow.
_LEAST_SECONDS = 60
_FUEL_PER_SECOND = 2e8
# A program that is quicker than this is run again, and a slower one's result is kept.
_FUEL_WORTH_KEEPING = 500_000_000
_GRAPH_BYTES_WORTH_KEEPING = 200_000


@dataclass(frozen=True)
class Limits:
    """`fuel` is in instructions, and `memory` in MB. The default deadline follows the fuel."""

    fuel: int = 50_000_000_000
    memory: int = 1024
    seconds: float | None = None


@dataclass(frozen=True)
class PackedGraph:
    """A graph as the JSON text that guest/guest_values.py reads."""

    text: str

    @cached_property
    def digest(self) -> str:
        return digest(self.text)


class Sandbox:
    """Args:
    folder: where the interpreter is, or is to be built.
    results: where slow programs' results are kept, so that a resumed run does not repeat them.
    """

    def __init__(self, folder: Path, results: Path | None = None) -> None:
        self._folder, self._lock = folder, Lock()
        self._results = results and IndexedLog(results)
        self._threads: ThreadPoolExecutor | None = None
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._num_workers = min(cores or 1, _MOST_WORKERS)
        self._idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()
        self._workers: set[subprocess.Popen[str]] = set()

    def run(
        self,
        program: str,
        graph: PackedGraph,
        values: dict[str, Any],
        networkx: bool,
        limits: Limits,
    ) -> Future[ProgramResult]:
        """The program finds the graph's variables, and `values`."""
        job = {"program": program, "values": json.dumps(values), "networkx": networkx}
        job |= {"fuel": limits.fuel, "memory": limits.memory * 2**20}
        job |= {
            "most_output": MOST_OUTPUT,
            "most_answer": MOST_ANSWER,
            "most_text": 4 * MOST_ANSWER,
        }
        seconds = limits.seconds or _LEAST_SECONDS + limits.fuel / _FUEL_PER_SECOND
        self._threads = self._threads or ThreadPoolExecutor(self._num_workers, "sandbox")
        return self._threads.submit(self._result, json.dumps(job), graph, seconds)

    def close(self) -> None:
        """Stop all programs and processes. A later `run` starts new ones."""
        if self._threads is not None:
            self._threads.shutdown(wait=False, cancel_futures=True)
        self._threads, self._idle = None, SimpleQueue()
        for worker in list(self._workers):
            self._stop(worker)

    def _result(self, job: str, graph: PackedGraph, seconds: float) -> ProgramResult:
        key = digest(self._version, job, graph.digest)[:32]
        with self._lock:
            kept = self._results and self._results.get(key)
        reply = json.loads(kept) if kept else self._ask(job, graph, seconds)
        is_slow = (
            reply["fuel"] > _FUEL_WORTH_KEEPING or len(graph.text) > _GRAPH_BYTES_WORTH_KEEPING
        )
        if self._results and is_slow and not kept and reply.get("stopped") != "timeout":
            with self._lock, suppress(OSError):  # it only saves time
                self._results.put(key, json.dumps(reply).encode())
        return result_of(reply)

    def _ask(self, job: str, graph: PackedGraph, seconds: float) -> dict[str, Any]:
        worker, line = self._worker(), ""
        assert worker.stdin is not None
        assert worker.stdout is not None
        is_late = Event()

        def stop() -> None:
            is_late.set()
            worker.kill()

        deadline = Timer(seconds, stop)
        deadline.daemon = True
        deadline.start()
        with suppress(OSError, ValueError):
            print(job, graph.text, sep="\n", file=worker.stdin, flush=True)
            line = worker.stdout.readline()
        deadline.cancel()
        if line.endswith("\n") and not is_late.is_set():
            self._idle.put(worker)
            return json.loads(line)
        self._stop(worker)
        if is_late.is_set():
            return {"stopped": "timeout", "fuel": 0}
        raise UserError(
            f"The sandbox's process ended with status {worker.returncode}; give the job more "
            f"memory, or if it fails at once, delete {self._interpreter}."
        )

    def _worker(self) -> subprocess.Popen[str]:
        with suppress(Empty):
            return self._idle.get_nowait()
        with self._lock:
            command = [
                sys.executable,
                "-P",
                "-m",
                "graphllm.sandbox.worker",
                str(self._interpreter),
            ]
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        worker = subprocess.Popen(
            command, **pipes, stderr=subprocess.DEVNULL, text=True, env=child_environment()
        )
        self._workers.add(worker)
        return worker

    def _stop(self, worker: subprocess.Popen[str]) -> None:
        self._workers.discard(worker)
        worker.kill()
        worker.wait()

    @cached_property
    def _interpreter(self) -> Path:
        return built_interpreter(self._folder)

    @cached_property
    def _version(self) -> str:
        return interpreter_version()
