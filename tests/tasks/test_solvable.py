"""Every prompt holds all that its gold answer needs: each is solved again from its text alone.

The solvers use matrices, and so share nothing with the tasks' networkx calls.
"""

from functools import cache
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow, shortest_path

from graphllm import UserError
from graphllm.data.graphs import make_graph
from graphllm.data.source import Sample, Source
from graphllm.encoders.api import encoder_from_preset
from graphllm.hashing import seeded
from tests.support.builders import ENCODERS, FORMATS, source, user_texts, workload
from tests.support.prompts import GENERAL_LAYOUTS, NAMINGS, ORDERS, composed, read_prompt


def on_cycle(matrix, node):
    around, without = matrix[node].nonzero()[0], matrix.copy()
    without[node] = without[:, node] = 0
    return bool(np.isfinite(shortest_path(without)[np.ix_(around, around)]).sum() > len(around))


def distance(matrix, u, v):
    found = shortest_path(matrix)[u, v]
    return int(found) if np.isfinite(found) else "inf"


# These tasks say that they are about an undirected graph, and get its symmetric matrix.
UNDIRECTED_SOLVERS = {
    "cycle": on_cycle,
    "reachability": lambda matrix, u, v: distance(matrix, u, v) != "inf",
    "shortest_path": distance,
    "max_flow": lambda matrix, u, v: int(maximum_flow(csr_array(matrix), u, v).flow_value),
    "triangle_count": lambda matrix: int(np.trace(matrix @ matrix @ matrix)) // 6,
    "triangle_member": lambda matrix, *nodes: bool(matrix[np.ix_(nodes, nodes)].sum() == 6),
}
# These count what the prompt shows, and get a matrix with one entry for each of its edges.
COUNTING_SOLVERS = {
    "node_count": len,
    "edge_count": lambda matrix: int(matrix.sum()),
    "node_degree": lambda matrix, node: int(matrix[node].sum() + matrix[:, node].sum()),
}


def solve(task, text):
    graph, target = read_prompt(text)
    matrix = nx.to_numpy_array(graph, dtype=np.int32)
    query = [list(graph).index(name) for name in target]
    if task in UNDIRECTED_SOLVERS:
        return UNDIRECTED_SOLVERS[task](matrix | matrix.T, *query)
    return COUNTING_SOLVERS[task](matrix if graph.is_directed() else np.triu(matrix), *query)


class OppositeArcs(Source):
    """Directed graphs that start with a pair of opposite edges."""

    def draw(self, split, sizes, per_size):
        for size in sizes:
            for index in range(per_size):
                others = seeded(size, index).sample(
                    list(permutations(range(size), 2)), size + index
                )
                edges = dict.fromkeys([(0, 1), (1, 0), *others])
                graph = make_graph(edges, [f"n{node}" for node in range(size)], directed=True)
                yield Sample(graph=graph, split=split, size=size, index=index)


DATA = {
    "undirected": source("synthetic", families=["er", "ba", "path"], sizes=[8, 12, 55], per_size=2),
    "opposite arcs": OppositeArcs(name="arcs", sizes=[6, 9], per_size=6),
    "trees": source("trees", sizes=[8], per_size=4),
    "paths": source("synthetic", families=["path"], sizes=[5, 6], per_size=2),
}
FORESTS = ("trees", "paths")
# Each layout takes another order and naming, which between them cover all.
EVERY_ENCODER = {name: encoder_from_preset(name) for name in [*ENCODERS, *FORMATS, "composed"]} | {
    f"composed {layout}": composed(
        layout,
        order=ORDERS[turn % len(ORDERS)],
        nodes=NAMINGS[turn % len(NAMINGS)],
        annotations=["degree"],
    )
    for turn, layout in enumerate([*GENERAL_LAYOUTS, "ascii_tree"], start=1)
}


@cache
def questions(data, task):
    return workload(DATA[data], task)


def may_refuse(name, data, task):
    """Only a layout that cannot hold the graphs may, or a count of edges that the text merges."""
    if name.endswith(("ascii_tree", "edge_list")):
        return data not in FORESTS
    merges_arcs = data == "opposite arcs" and "direction" not in EVERY_ENCODER[name].shows
    return merges_arcs and task in ("edge_count", "node_degree")


@pytest.mark.parametrize("name", EVERY_ENCODER)
@pytest.mark.parametrize("task", [*UNDIRECTED_SOLVERS, *COUNTING_SOLVERS])
def test_the_prompt_gives_the_gold(task, name):
    for data in DATA:
        if task == "triangle_member" and data in FORESTS:
            continue  # a forest has no triangle to ask about
        work = questions(data, task)
        try:
            texts = user_texts(work, EVERY_ENCODER[name])
        except UserError:
            if may_refuse(name, data, task):
                continue
            raise
        golds = [instance.gold for instance in work.all_instances()]
        assert golds
        assert [repr(solve(task, text)) for text in texts] == list(map(repr, golds))


@pytest.mark.parametrize("task", [*UNDIRECTED_SOLVERS, *COUNTING_SOLVERS])
def test_no_constant_answer_would_pass(task):
    data = "opposite arcs" if task in COUNTING_SOLVERS else "undirected"
    assert len({instance.gold for instance in questions(data, task).all_instances()}) > 1
