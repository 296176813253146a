"""The two ways of laying a node's surroundings out as a sequence of vectors."""

from collections.abc import Iterator

import networkx as nx
import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from graphllm.data.sampling import neighbors_of
from graphllm.hashing import seeded
from graphllm.methods.baselines.views import View

PAD = -1
OVERVIEW_HOPS = 4
DETAIL_HOPS = 2
FAN_OUT = 10
DETAIL_SLOTS = 1 + FAN_OUT + FAN_OUT**2

# [slots, F] vectors, and [slots] whether each stands for a node and is no padding.
Layout = tuple[Tensor, Tensor]


def hop_overview(view: View, features: Tensor) -> Iterator[Layout]:
    """For each target, its rows of X, SX, ..., S^4 X, where S = D^-1/2 A D^-1/2."""
    size = len(view.nodes)
    edges, weight = gcn_norm(view.edge_index, num_nodes=size, add_self_loops=False)
    smooth = torch.sparse_coo_tensor(edges, weight, (size, size), check_invariants=False)
    x = view.rows(features)
    hops = [x[view.targets]]
    for _ in range(OVERVIEW_HOPS):
        x = smooth @ x
        hops.append(x[view.targets])
    for vectors in torch.stack(hops, dim=1):
        yield vectors, torch.ones(len(vectors), dtype=torch.bool)


def neighborhood_detail(
    view: View, target: int, features: Tensor, positions: Tensor, seed: int
) -> Layout:
    """Each slot of the target's tree: its node's vector, then its row of `positions`."""
    slots = torch.tensor(detail_slots(view, target, seed))
    real = slots != PAD
    return torch.cat([features[view.nodes[slots]] * real[:, None], positions], dim=1), real


def detail_slots(view: View, target: int, seed: int) -> list[int]:
    """A full tree of two hops in level order. Slot c's parent is slot (c - 1) // 10."""
    rng, slots = seeded("detail", seed, int(view.nodes[target])), [target]
    for parent in range(DETAIL_SLOTS // FAN_OUT):
        around = [] if slots[parent] == PAD else neighbors_of(view.adjacency, slots[parent])
        children = rng.sample(around, FAN_OUT) if len(around) > FAN_OUT else around
        slots += children + [PAD] * (FAN_OUT - len(children))
    return slots


def laplacian_positions() -> Tensor:
    """[111, 111] the eigenvectors of the tree's normalised Laplacian.

    Its eigenvalues repeat, so they are not unique: a projector is saved along with its own.
    """
    laplacian = nx.normalized_laplacian_matrix(nx.balanced_tree(FAN_OUT, DETAIL_HOPS))
    return torch.from_numpy(np.linalg.eigh(laplacian.toarray())[1]).float()
