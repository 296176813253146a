"""Time `ordered_wl` against plain Python and PyG's `WLConv`, and measure how it scales.

    python benchmarks/wl_labeler.py [--device cuda]

Needs only torch, PyG and networkx. Every method gets its input ready-made, and one CPU thread.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import torch
from figures import report
from torch import Tensor
from torch.profiler import ProfilerActivity, profile

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "src"))
from graphllm import ordered_wl

Adjacency = list[list[int]]


def small_graphs(scale: float) -> list[nx.Graph]:
    rng = random.Random(0)
    graphs = []
    for _ in range(round(2000 * scale)):
        n = rng.choice([10, 15, 20, 25, 30])
        graphs.append(nx.gnp_random_graph(n, 0.2, seed=rng))
        graphs.append(nx.barabasi_albert_graph(n, rng.randint(4, n - 1), seed=rng))
    return graphs


def large_graph(scale: float) -> list[nx.Graph]:
    return [nx.barabasi_albert_graph(round(169_343 * scale), 7, seed=0)]


def paths(scale: float) -> list[nx.Graph]:
    return [nx.path_graph(100)] * round(200 * scale)


WORKLOADS = {
    "4,000 ER and BA graphs": small_graphs,
    "BA, 169,343 nodes": large_graph,
    "200 paths of 100": paths,
}


def plain_python(neighbors: Adjacency) -> tuple[list[int], int]:
    """Algorithm 1. Returns the labels and the rounds run, with the one that changes nothing."""
    labels, rounds = [0] * len(neighbors), 0
    while True:
        rounds += 1
        messages = [
            (label, tuple(sorted([labels[u] for u in around])))
            for label, around in zip(labels, neighbors, strict=True)
        ]
        rank = {message: i for i, message in enumerate(sorted(set(messages)))}
        refined = [rank[message] for message in messages]
        if refined == labels:
            return labels, rounds
        labels = refined


def wl_conv(edge_index: Tensor, num_nodes: int, rounds: int) -> None:
    from torch_geometric.nn import WLConv

    labels = edge_index.new_zeros(num_nodes)
    for _ in range(rounds):
        labels = WLConv()(labels, edge_index)


def as_lists(graphs: list[nx.Graph]) -> list[Adjacency]:
    return [[list(graph[v]) for v in range(len(graph))] for graph in graphs]


def as_tensors(graphs: list[Adjacency], device: torch.device) -> tuple[Tensor, Tensor]:
    """One batch. Its edges are grouped by source node, as PyG's loaders give them."""
    edges: list[tuple[int, int]] = []
    batch: list[int] = []
    for index, graph in enumerate(graphs):
        first = len(batch)
        edges += [(first + u, first + v) for v, around in enumerate(graph) for u in around]
        batch += [index] * len(graph)
    return torch.tensor(edges, device=device).T.contiguous(), torch.tensor(batch, device=device)


def best_seconds(work: Callable[[], object], repeats: int, device: torch.device) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(work: Callable[[], object], device: torch.device) -> int:
    """The most tensor memory that `work` holds at once, its input aside."""
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        work()
        return torch.cuda.max_memory_allocated(device) - before
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as profiler:
        work()
    events = [e for e in profiler.profiler.kineto_results.events() if e.name() == "[memory]"]
    held = peak = 0
    for event in sorted(events, key=lambda e: e.start_ns()):
        held += event.nbytes()
        peak = max(peak, held)
    return peak


def measure(
    build: Callable[[float], list[nx.Graph]], device: torch.device, repeats: int, peers: bool
) -> dict[str, float]:
    cpu = torch.device("cpu")
    graphs = as_lists(build(1))
    edge_index, batch = as_tensors(graphs, device)
    ours = partial(ordered_wl, edge_index, batch)

    start = time.perf_counter()
    expected = [plain_python(graph) for graph in graphs]
    python = time.perf_counter() - start
    if ours().tolist() != [label for labels, _ in expected for label in labels]:
        raise SystemExit("ordered_wl disagrees with Algorithm 1")
    rounds = max(rounds for _, rounds in expected)

    # A GPU that has been idle takes more than a few calls to reach its clock rate.
    calls = repeats * (20 if device.type == "cuda" else 3)
    seconds, peak = best_seconds(ours, calls, device), peak_bytes(ours, device)
    figures = {"edges": edge_index.size(1) // 2, "rounds": rounds}
    figures |= {"ms": seconds * 1e3, "peak MB": peak / 1e6}
    if peers:
        again = best_seconds(lambda: [plain_python(graph) for graph in graphs], repeats, cpu)
        python = min(python, again)
        # WLConv is a Python loop over nodes, so the CPU is its faster device.
        conv = best_seconds(partial(wl_conv, edge_index.cpu(), len(batch), rounds), repeats, cpu)
        tenth = partial(ordered_wl, *as_tensors(as_lists(build(0.1)), device))
        figures |= {
            "over WLConv": conv / seconds,
            "time at 10x edges": seconds / best_seconds(tenth, calls, device),
            "memory at 10x edges": peak / peak_bytes(tenth, device),
        }
    figures["over Python"] = python / seconds
    return {name: round(value, 2) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the ordered WL labeler.")
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="the best time of these counts")
    parser.add_argument("--no-peers", action="store_true", help="run plain Python once, no more")
    parser.add_argument("--figures", type=Path, help="append each figure to this JSON lines file")
    args = parser.parse_args()
    torch.set_num_threads(1)

    name = torch.cuda.get_device_name(args.device) if args.device.type == "cuda" else "one thread"
    print(f"torch {torch.__version__}, {args.device} ({name})")
    for workload, build in WORKLOADS.items():
        figures = measure(build, args.device, args.repeats, not args.no_peers)
        report({"benchmark": "labeler", "workload": workload} | figures, args.figures)


if __name__ == "__main__":
    main()
