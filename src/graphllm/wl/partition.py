"""An ordered partition of nodes that can be split without renaming the classes around it."""

import torch
from torch import Tensor

from graphllm.wl.sequences import run_starts


class OrderedPartition:
    """Classes of nodes, laid out in order along the positions 0..N-1, one graph after another.

    A class is named by its last position. When it splits, its last part keeps that name, and so
    does every other class: a round costs as much as it changes.

    Attributes:
        name: [N] the class of each node.
        size: [N] the number of nodes in each class; 0 where a position names none.
    """

    def __init__(self, batch: Tensor, graph_size: Tensor) -> None:
        graph_end = graph_size.cumsum(0)
        self._graph_start = (graph_end - graph_size).index_select(0, batch)
        self.name = (graph_end - 1).index_select(0, batch)
        self.size = torch.bincount(self.name, minlength=len(batch))

    def split(self, nodes: Tensor, key: Tensor, bits: int) -> Tensor:
        """Order `nodes` within their classes by `key`, ahead of the members that are not listed.

        Args:
            nodes: [K] distinct nodes.
            key: [K] integers in [0, 2 ** bits).
            bits: the width of a key.

        Returns:
            The nodes whose class has a new name, in the order of those names.
        """
        ordered, order = (self.name.index_select(0, nodes) << bits | key).sort()
        nodes, old = nodes.index_select(0, order), ordered >> bits

        class_first, part_last = _end_of_run(old, last=False), _end_of_run(ordered, last=True)
        new = old - self.size.index_select(0, old) + 1 + part_last - class_first

        ones = torch.ones_like(new)
        self.size.scatter_add_(0, old, -ones).scatter_add_(0, new, ones)
        self.name.index_copy_(0, nodes, new)
        return nodes.masked_select(new != old)

    def class_size(self, nodes: Tensor | None = None) -> Tensor:
        """The size of the class of each of `nodes`, or of every node."""
        names = self.name if nodes is None else self.name.index_select(0, nodes)
        return self.size.index_select(0, names)

    def ranks(self) -> Tensor:
        """[N] the 0-based rank of each node's class within its graph."""
        in_use = (self.size > 0).long()
        before = in_use.cumsum(0) - in_use
        return before.index_select(0, self.name) - before.index_select(0, self._graph_start)


def _end_of_run(ascending: Tensor, last: bool) -> Tensor:
    """For each element, the first or last index of its run of equal values."""
    if ascending.is_cuda:  # one kernel, where the linear way takes eight with contended atomics
        return torch.searchsorted(ascending, ascending, right=last) - int(last)
    run = run_starts(ascending).cumsum(0) - 1
    index, reduce = torch.arange(len(run), device=run.device), "amax" if last else "amin"
    per_run = torch.zeros_like(index).scatter_reduce_(0, run, index, reduce, include_self=False)
    return per_run.index_select(0, run)
