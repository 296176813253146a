"""A target's neighbourhood, joined to a task node and to a node for each class."""

from enum import IntEnum
from random import Random

import torch
from scipy.sparse import csr_array
from torch_geometric.data import Data

from graphllm.data.sampling import induced_edges, neighbors_of
from graphllm.methods.baselines.views import View

HOPS = 2
MOST_NODES_PER_HOP = 100


class EdgeType(IntEnum):
    LINK = 0
    TARGET_TO_TASK = 1
    TASK_TO_CLASS = 2
    TASK_TO_TARGET = 3
    CLASS_TO_TASK = 4


def prompted_graph(view: View, target: int, num_classes: int, rng: Random) -> Data:
    """The target comes first, then its neighbourhood, the task node and the classes.

    Returns:
        A graph with `edge_type`, `source_node` (for the nodes of the neighbourhood), and `prompt`
        (for every node: -1 in the neighbourhood, 0 for the task, and 1 + c for class c).
    """
    nodes = _neighborhood(view.adjacency, target, rng)
    links = induced_edges(view.adjacency, nodes)
    task = len(nodes)
    classes = range(task + 1, task + 1 + num_classes)
    edges = [
        *((u, v, EdgeType.LINK) for u, v in links),
        *((v, u, EdgeType.LINK) for u, v in links),
        (0, task, EdgeType.TARGET_TO_TASK),
        *((task, node, EdgeType.TASK_TO_CLASS) for node in classes),
        (task, 0, EdgeType.TASK_TO_TARGET),
        *((node, task, EdgeType.CLASS_TO_TASK) for node in classes),
    ]
    columns = torch.tensor(edges).T
    return Data(
        edge_index=columns[:2],
        edge_type=columns[2],
        source_node=view.nodes[nodes],
        prompt=torch.arange(-task, num_classes + 1).clamp(min=-1),
        num_nodes=task + 1 + num_classes,
    )


def _neighborhood(adjacency: csr_array, target: int, rng: Random) -> list[int]:
    nodes, frontier = [target], [target]
    for _ in range(HOPS):
        reached = {other for node in frontier for other in neighbors_of(adjacency, node)}
        frontier = sorted(reached.difference(nodes))
        if len(frontier) > MOST_NODES_PER_HOP:
            frontier = rng.sample(frontier, MOST_NODES_PER_HOP)
        nodes += frontier
    return nodes
