"""Every prompt holds all that its gold answer needs: each is solved again from its text alone.

The solvers use matrices, and so share nothing with the tasks' networkx calls.
"""

import re

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow, shortest_path

from tests.support.builders import ENCODERS, STRUCTURAL_TASKS, source, user_texts, workload


def read_prompt(text):
    scene = text[text.rindex("«GRAPH»\n") :]
    block = scene.split("«")[1]
    if listed := re.search(r"^Nodes: (.*)$", block, re.MULTILINE):
        nodes = listed[1].split(", ")
        edges = re.findall(r"\((\w+), (\w+)\)", block)
        lines = re.findall(r"Node (\w+) is linked to (.*)\.", block)
    else:
        lines = re.findall(r"^(\w+): (.*)$", block, re.MULTILINE)
        nodes, edges = [node for node, _ in lines], []
    edges += [(u, v) for u, around in lines if around != "(none)" for v in around.split(", ")]
    matrix = np.zeros((len(nodes), len(nodes)), dtype=np.int32)
    for u, v in edges:
        matrix[nodes.index(u), nodes.index(v)] = matrix[nodes.index(v), nodes.index(u)] = 1
    target = re.search(r"«TARGET_\w+» (.*)", scene)
    return matrix, [nodes.index(name) for name in target[1].split(",")] if target else []


def on_cycle(matrix, node):
    around, without = matrix[node].nonzero()[0], matrix.copy()
    without[node] = without[:, node] = 0
    return bool(np.isfinite(shortest_path(without)[np.ix_(around, around)]).sum() > len(around))


def distance(matrix, u, v):
    found = shortest_path(matrix)[u, v]
    return int(found) if np.isfinite(found) else "inf"


SOLVERS = {
    "cycle": on_cycle,
    "reachability": lambda matrix, u, v: distance(matrix, u, v) != "inf",
    "shortest_path": distance,
    "max_flow": lambda matrix, u, v: int(maximum_flow(csr_array(matrix), u, v).flow_value),
    "triangle_count": lambda matrix: int(np.trace(matrix @ matrix @ matrix)) // 6,
    "triangle_member": lambda matrix, *nodes: bool(matrix[np.ix_(nodes, nodes)].sum() == 6),
}


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("task", STRUCTURAL_TASKS)
def test_the_prompt_gives_the_gold(task, encoder):
    data = source("synthetic", families=["er", "ba", "path"], sizes=[8, 12, 55], per_size=4)
    work = workload(data, task)
    solved = []
    for text in user_texts(work, encoder):
        matrix, query = read_prompt(text)
        solved.append(SOLVERS[task](matrix, *query))
    golds = [instance.gold for instance in work.all_instances()]
    assert list(map(repr, solved)) == list(map(repr, golds))
    assert len(set(golds)) > 1
