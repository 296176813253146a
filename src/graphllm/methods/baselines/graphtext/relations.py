"""The ordered lists of nodes that become the leaves of a syntax tree."""

import re
from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from graphllm.data.sampling import neighbors_of
from graphllm.methods.baselines.graphtext.propagation import Propagation

RELATION = re.compile(r"spd(?P<distance>[0-3])|a(?P<steps>[0-4])x_sim|ppr")

_TELEPORT = 0.25
_TOLERANCE = 1e-4
_PAGERANK_NODES = 4


def related_nodes(relation: str, centre: int, graph: Propagation, limit: int) -> list[int]:
    """`spdK`: at distance K. `aKx_sim`: most alike in B^K X. `ppr`: by personalised PageRank."""
    match, adjacency = RELATION.fullmatch(relation), graph.view.adjacency
    assert match is not None
    if match["distance"]:
        return _shells(adjacency, centre, int(match["distance"]))[-1][:limit].tolist()
    if match["steps"]:
        similarity = graph.similarity(centre, int(match["steps"]))
        similarity[centre] = 0
        return _best(similarity, limit)
    near = np.concatenate(_shells(adjacency, centre, 2)[1:])
    rank = pagerank(adjacency, centre)
    scores = np.array([rank.get(node, 0.0) for node in near.tolist()])
    return near[_best(scores, min(limit, _PAGERANK_NODES))].tolist()


def pagerank(adjacency: csr_array, centre: int) -> dict[int, float]:
    """By pushing residuals (Andersen et al., 2006), at a cost that ignores the graph's size."""
    rank: dict[int, float] = defaultdict(float)
    residual = defaultdict(float, {centre: 1.0})
    starts, queue = adjacency.indptr, {centre: None}
    while queue:
        node = next(iter(queue))
        del queue[node]
        mass, around = residual.pop(node), neighbors_of(adjacency, node)
        rank[node] += _TELEPORT * mass
        for other in around:
            residual[other] += (1 - _TELEPORT) * mass / len(around)
            if residual[other] >= _TOLERANCE * (starts[other + 1] - starts[other]):
                queue[other] = None
    # What was never pushed would have kept at least this much where it lies.
    for node, mass in residual.items():
        rank[node] += _TELEPORT * mass
    return rank


def _shells(adjacency: csr_array, centre: int, distance: int) -> list[np.ndarray]:
    """The nodes at each distance up to `distance`, in ascending order."""
    shells = [np.array([centre])]
    for _ in range(distance):
        shells.append(np.setdiff1d(adjacency[shells[-1]].indices, np.concatenate(shells)))
    return shells


def _best(scores: np.ndarray, count: int) -> list[int]:
    """The places of the highest positive scores. Of equal ones the first wins."""
    floor = np.partition(scores, -count)[-count] if len(scores) > count else 0
    places = np.flatnonzero((scores >= floor) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")][:count].tolist()
