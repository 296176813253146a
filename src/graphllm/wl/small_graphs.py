"""A Triton kernel that refines each small graph of a batch from start to end in one GPU block.

The tensor code launches dozens of kernels a round and waits for the host in between. On small
graphs that, and not the work, is what takes the time.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from graphllm.core.devices import launching_on

MAX_NODES = 128
_WARPS = {32: 1, 64: 4, 128: 8}


def label_small_graphs(edge_index: Tensor, batch: Tensor, num_rounds: int | None) -> Tensor | None:
    """As `ordered_wl`. None unless each graph is a run of at most `MAX_NODES` nodes in `batch`."""
    if len(batch) == 0:
        return None
    num_graphs = int(batch[-1]) + 1
    if len(batch) > MAX_NODES * num_graphs:
        return None
    start = torch.searchsorted(
        batch.contiguous(), torch.arange(num_graphs + 1, device=batch.device)
    )
    largest, unsorted = torch.stack([start.diff().max(), (batch[1:] < batch[:-1]).any()]).tolist()
    if unsorted or largest > MAX_NODES:
        return None

    # Each node gets a row that counts its edges from each node of its own graph.
    width = min(size for size in _WARPS if size >= largest)
    source, target = edge_index
    cell = source.add(target, alpha=width).sub_(start[batch][source])
    adjacency = torch.zeros(len(batch) * width, dtype=torch.int32, device=batch.device)
    adjacency.index_add_(0, cell, adjacency.new_ones(1).expand(len(cell)))

    labels = torch.empty_like(batch)
    rounds = width if num_rounds is None else min(num_rounds, width)
    with launching_on(batch.device):
        _refine[(num_graphs,)](adjacency, start, labels, rounds, width, num_warps=_WARPS[width])
    return labels


@triton.jit(do_not_specialize=["rounds"])
def _refine(
    adjacency: tl.tensor,
    start: tl.tensor,
    labels: tl.tensor,
    rounds: tl.tensor,
    width: tl.constexpr,
) -> None:
    """A class is named by the number of nodes before it, so splitting one renames no other."""
    first = tl.load(start + tl.program_id(0))
    node = tl.arange(0, width)
    real = node < tl.load(start + tl.program_id(0) + 1) - first
    cells = adjacency + (first + node[:, None]) * width + node[None, :]
    links = tl.load(cells, mask=real[:, None], other=0)

    # All labels start equal, so the first round orders by degree. Padding goes last.
    degree = tl.sum(links, 1)
    stride = tl.max(degree) + 1
    name = _count_smaller(tl.where(real, tl.where(rounds > 0, degree, 0), stride))
    size = _count_equal(name)
    changed = real

    # Classmates have one degree, so the one with more neighbours in the first class on which they
    # differ has the smaller message. They can differ only on classes that changed last round.
    done = 1
    sender = tl.min(tl.where(changed, name, width))
    while (done < rounds) & (sender < width):
        old = name
        while sender < width:
            heard = tl.sum(tl.where(old[None, :] == sender, links, 0), 1)
            name = _count_smaller(name * stride - heard)
            sender = tl.min(tl.where(changed & (old > sender), old, width))
        new_size = _count_equal(name)
        changed = new_size != size
        size = new_size
        sender = tl.min(tl.where(changed, name, width))
        done += 1

    in_use = tl.max((name[None, :] == node[:, None]).to(tl.int32), 1)
    rank = tl.sum(tl.where(node[None, :] < name[:, None], in_use[None, :], 0), 1)
    tl.store(labels + first + node, rank, mask=real)


@triton.jit
def _count_smaller(key: tl.tensor) -> tl.tensor:
    return tl.sum((key[None, :] < key[:, None]).to(tl.int32), 1)


@triton.jit
def _count_equal(key: tl.tensor) -> tl.tensor:
    return tl.sum((key[None, :] == key[:, None]).to(tl.int32), 1)
