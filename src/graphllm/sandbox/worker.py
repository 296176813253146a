"""Runs programs, each in a new interpreter: `python -m graphllm.sandbox.worker FILE`.

It reads two lines for each, the job and the graph, and writes one with the result. As a process it
can be stopped at a deadline, and it takes nothing else with it if it fails.
"""

import json
import sys
from typing import Any

from wasmtime import Engine, Store, WasmtimeError
from wasmtime.component import Component, Linker

from graphllm.sandbox.engine import make_engine

_UNLIMITED_FUEL = 2**62


def run(engine: Engine, interpreter: Component, job: dict[str, Any], graph: str) -> dict[str, Any]:
    with Store(engine) as store:
        store.set_limits(memory_size=job["memory"])
        store.set_fuel(_UNLIMITED_FUEL)  # loading the graph is not the program's work
        instance = Linker(engine).instantiate(store, interpreter)

        def call(name: str, *arguments: Any) -> Any:
            function = instance.get_func(store, name)
            assert function is not None
            result = function(store, *arguments)
            function.post_return(store)
            return result

        try:
            is_loaded = call("load", graph, job["values"], job["networkx"])
        except WasmtimeError:
            is_loaded = False
        if not is_loaded:
            return {"stopped": "graph_too_large", "fuel": 0}
        store.set_fuel(job["fuel"])
        try:
            text = call("run", json.dumps(job["program"]), job["most_output"], job["most_answer"])
            result = {"text": text[: job["most_text"]]}
        except WasmtimeError as error:
            result = {"stopped": "no_fuel" if store.get_fuel() == 0 else _cause_of(error)}
        return result | {"fuel": job["fuel"] - store.get_fuel()}


def _cause_of(error: WasmtimeError) -> str:
    return "recursion" if "call stack exhausted" in str(error) else "trap"


def main() -> None:
    engine = make_engine()
    interpreter = Component.deserialize_file(engine, sys.argv[1])
    while job := sys.stdin.readline():
        print(
            json.dumps(run(engine, interpreter, json.loads(job), sys.stdin.readline())), flush=True
        )


if __name__ == "__main__":
    main()
