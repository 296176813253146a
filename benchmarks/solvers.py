"""What programs and tool calls cost, and `experiment=scaling` with a scripted model.

python benchmarks/solvers.py
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from platformdirs import user_cache_path
from torch_geometric.data import Data

from graphllm.data.scaling import ScalingGraphs
from graphllm.methods.named_graph import named_networkx, packed_graph
from graphllm.methods.tools.calling import Tool, result_of
from graphllm.methods.tools.graph_tools import GRAPH_TOOLS, View
from graphllm.sandbox.pool import Limits, Sandbox

BFS = "answer = max(nx.single_source_shortest_path_length(G, '0').values())"
SCALING = """
import graphllm
from tests.support.programs import fenced, walker

def model(chat):
    text = chat[1]["content"]
    if "Python program" in text:
        return fenced("answer = G[query[0]].keys()" if "all neighbors" in text else "answer = 1")
    return walker(chat) if "all neighbors" in text and "<tool_call>" in text else "«ANSWER» 1"

settings = {"llm.context_window": 32768, "wandb.mode": "disabled"}
records = graphllm.evaluate("scaling", llm=model, settings=settings, run_dir="run").records
assert records.query("task == 'neighbors' and arm in ('code', 'tools')")["correct"].all()
"""


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median, after one call that warms up."""
    times = []
    for _ in range(1 + repeats):
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return median(times[1:])


def graph_of(size: int) -> Data:
    source = ScalingGraphs(name="scaling", sizes=[size], per_size=1)
    return next(source.draw("test", [size], 1)).graph


def programs(sandbox: Sandbox) -> None:
    def run(program: str, graph: Data) -> None:
        assert sandbox.run(program, packed_graph(graph), {}, True, Limits()).result().status == "ok"

    small, large = graph_of(30), graph_of(100_000)
    ours = seconds(lambda: run(BFS, small), 50)
    fresh = seconds(
        lambda: subprocess.run([sys.executable, "-c", "import networkx"], check=True), 9
    )
    print(f"A small program: {ours * 1e3:.1f} ms; a fresh Python: {fresh * 1e3:.0f} ms")

    nx = __import__("networkx")
    ours = seconds(lambda: run(BFS, large), 5)
    native = seconds(lambda: exec(BFS, {"nx": nx, "G": named_networkx(large)}), 5)
    print(f"BFS on 100,000 nodes, with building G: {ours:.2f} s; native: {native:.2f} s")
    repeated, built = f"for _ in range(20): {BFS}", named_networkx(large)
    ours = (seconds(lambda: run(repeated, large), 3) - ours) / 19
    native = seconds(lambda: exec(BFS, {"nx": nx, "G": built}), 19)
    print(f"The search alone: {ours * 1e3:.0f} ms; native: {native * 1e3:.0f} ms")


def tool_calls(size: int) -> None:
    view = View(graph_of(size), None, lambda node: {}, 50)
    tools = {one.__name__: Tool(one, "A tool.") for one in GRAPH_TOOLS}
    forms = {"neighbors": '{"node": "#"}', "node": '{"node": "#"}', "find": '{"text": "#"}'}
    forms["edge"] = '{"source": "#", "target": "0"}'
    calls = [
        {"function": {"name": name, "arguments": form.replace("#", str(node))}}
        for name, form in forms.items()
        for node in range(0, size, size // 1000)
    ]

    def call_all() -> None:
        assert all(result_of(call, tools, lambda _: view)[1] for call in calls)

    print(f"A tool call on {size:,} nodes: {seconds(call_all, 5) / len(calls) * 1e6:.0f} µs")


def scaling(sandbox: Path) -> None:
    paths = os.pathsep.join([str(Path(__file__).resolve().parents[1]), *sys.path])
    with TemporaryDirectory() as folder:
        own = {"PYTHONPATH": paths, "GRAPHLLM_SANDBOX": str(sandbox), "GRAPHLLM_CACHE": folder}
        began = perf_counter()
        job = subprocess.Popen(
            [sys.executable, "-c", SCALING],
            cwd=folder,
            env=os.environ | own,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(job.pid, 0)
        assert status == 0
        stored = sum(file.stat().st_size for file in Path(folder, "run").rglob("*"))
        page = Path(folder, "run/report.html").stat().st_size
    print(
        f"experiment=scaling: {perf_counter() - began:.0f} s, {usage.ru_maxrss / 1e3:,.0f} MB "
        f"at most, and a folder of {stored / 1e6:.1f} MB with a page of {page / 1e6:.1f} MB"
    )


def main() -> None:
    folder = Path(
        os.environ.get("GRAPHLLM_SANDBOX") or user_cache_path("graphllm") / "replies/sandbox"
    )
    programs(sandbox := Sandbox(folder))
    sandbox.close()
    for size in (2_000, 200_000):
        tool_calls(size)
    scaling(folder)


if __name__ == "__main__":
    main()
