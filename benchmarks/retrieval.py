"""Questions about one large graph with an instant model, and PageRank against networkx.

    python benchmarks/retrieval.py

Each run is a fresh process, from its files to its page. Its times are CPU times.
"""

import argparse
import csv
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.knowledge import random_triples, two_hop_questions

TRIPLES, QUESTIONS = 90_000, 300
RUN = """
import sys, graphllm
settings = {"data.graph": "kg.tsv", "data.path": "q.csv", "wandb.mode": "disabled"}
solver = graphllm.Retrieve(encoder={"layout": "triples"}, select=sys.argv[1])
arms = {"encoder": [], "baseline": [], "solver": solver, "llm": lambda _: "«ANSWER» Entity 1"}
covered = graphllm.evaluate(**arms, settings=settings, run_dir="run").records["covered"].mean()
print(f"{covered:.0%}")
"""


def measure(num_triples: int, num_questions: int, select: str) -> str:
    triples = random_triples(num_triples)
    with TemporaryDirectory() as folder:
        Path(folder, "kg.tsv").write_text("".join("\t".join(one) + "\n" for one in triples))
        with Path(folder, "q.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["id", "question", "answer"])
            writer.writeheader()
            writer.writerows(two_hop_questions(triples, num_questions))
        command = [sys.executable, "-c", RUN, select]
        job = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(job.pid, 0)
        assert status == 0
        assert job.stdout is not None
        stored = sum(file.stat().st_size for file in Path(folder, "run").rglob("*"))
        covered = job.stdout.read().decode().strip()
    seconds = usage.ru_utime + usage.ru_stime
    return (
        f"| {num_triples:,} | {num_questions:,} | {select} | {seconds:.0f} s "
        f"| {usage.ru_maxrss / 1e3:,.0f} MB | {stored / 1e6:.1f} MB | {covered} |"
    )


def compare_pagerank(device: str) -> None:
    import networkx as nx
    import numpy as np
    import torch

    from graphllm.data.edge_table import edge_table
    from graphllm.data.multigraphs import as_multigraph
    from graphllm.methods.retrieval.pagerank import PageRank

    edges = edge_table(as_multigraph(random_triples(TRIPLES)))
    queries = [[node] for node in range(QUESTIONS)]
    began = process_time()
    pagerank = PageRank(edges, torch.device(device))
    ours = np.concatenate([pagerank(queries[at : at + 32]) for at in range(0, QUESTIONS, 32)])
    seconds = process_time() - began

    graph = nx.empty_graph(edges.num_nodes)
    graph.add_edges_from(zip(edges.source.tolist(), edges.target.tolist(), strict=True))
    began = process_time()
    for [node] in queries:
        nx.pagerank(graph, personalization={node: 1})
    theirs = process_time() - began
    for node in range(10):  # networkx's default tolerance is too loose to settle a ranking
        exact = nx.pagerank(graph, personalization={node: 1}, tol=1e-15, max_iter=1000)
        assert np.argsort(-ours[node])[:200].tolist() == sorted(exact, key=exact.get)[::-1][:200]
    print(f"PageRank for {QUESTIONS} questions: {seconds:.1f} s, against networkx's {theirs:.1f} s")
    print(f"That is {theirs / seconds:.0f}x, with the same first 200 nodes for ten questions.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="leave out the tenfold runs")
    cases = [(TRIPLES, QUESTIONS, select) for select in ("bfs", "pagerank", "similar")]
    if not parser.parse_args().small:
        cases += [(10 * TRIPLES, QUESTIONS, "pagerank"), (TRIPLES, 10 * QUESTIONS, "pagerank")]
    print("| triples | questions | select | CPU time | memory | run folder | covered |")
    print("|---" * 7 + "|")
    for case in cases:
        print(measure(*case), flush=True)
    compare_pagerank("cpu")


if __name__ == "__main__":
    main()
