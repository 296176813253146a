"""Ordered Weisfeiler-Leman labels (CL-OWL, Algorithm 1) for a batch of graphs."""

from collections.abc import Iterator
from itertools import islice
from numbers import Integral

import torch
from torch import Tensor
from torch_geometric.utils import to_undirected

from graphllm.core.devices import runs_triton
from graphllm.core.errors import UserError
from graphllm.wl.edges import (
    as_edge_index,
    as_graph_ids,
    check_graph_ids,
    check_node_count,
    check_node_ids,
    id_range,
)
from graphllm.wl.partition import OrderedPartition
from graphllm.wl.sequences import rank_sequences, run_starts

_FEW_EDGES = 2**15


def ordered_wl(
    edge_index: Tensor,
    batch: Tensor | None = None,
    *,
    num_nodes: int | None = None,
    num_rounds: int | None = None,
) -> Tensor:
    r"""Label each node with its rank under ordered Weisfeiler-Leman refinement.

    .. math::
        \ell_v^{(t+1)} = \mathrm{rank}\left(\ell_v^{(t)},
        \mathrm{sort}\{\!\{\ell_u^{(t)} : u \in \mathcal{N}(v)\}\!\}\right)

    Messages compare as Python tuples do. Ranks start at 0 in each graph, so a graph's labels do
    not depend on the rest of the batch. The result is exact, and takes O(N + E) memory.

    Args:
        edge_index: [2, E] each undirected edge in one direction or in both, in any order. A tensor
            or an array of any integer dtype.
        batch: [N] the graph of each node. Default: one graph.
        num_nodes: N. Default: the length of `batch`, or else the largest node id plus one.
        num_rounds: stop after this many rounds. Default: when nothing changes.

    Returns:
        [N] int64 labels on the device of `edge_index`.
    """
    if num_rounds is not None and (not isinstance(num_rounds, Integral) or num_rounds < 0):
        raise UserError(f"num_rounds is {num_rounds}; give 0 or more, or None to converge.")
    edge_index, batch = _checked(edge_index, batch, num_nodes)
    if num_rounds is not None and num_rounds > len(batch):
        num_rounds = None  # each round before the last splits a class
    if runs_triton(edge_index.device):
        from graphllm.wl.large_graphs import label_large_graphs
        from graphllm.wl.small_graphs import label_small_graphs

        labels = label_small_graphs(edge_index, batch, num_rounds)
        return label_large_graphs(edge_index, batch, num_rounds) if labels is None else labels
    stop = None if num_rounds is None else num_rounds + 1
    *_, partition = islice(_refine(edge_index, batch), stop)
    return partition.ranks()


def labels_by_round(
    edge_index: Tensor, batch: Tensor | None = None, *, num_nodes: int | None = None
) -> Iterator[Tensor]:
    """Yield the labels of `ordered_wl` at the start, and after each round that changes any."""
    for partition in _refine(*_checked(edge_index, batch, num_nodes)):
        yield partition.ranks()


def _refine(edge_index: Tensor, batch: Tensor) -> Iterator[OrderedPartition]:
    """Yield one partition again and again: at the start, and after each round that splits it."""
    graph_size = torch.bincount(batch)
    partition = OrderedPartition(batch, graph_size)
    yield partition

    # All labels start equal, so the first round orders by degree.
    source, target = edge_index
    degree = torch.bincount(target, minlength=len(batch))
    key_bits = len(target).bit_length()
    moved = partition.split(torch.arange(len(batch), device=batch.device), degree, key_bits)

    # Classmates had equal messages last round, so their counts of neighbours in the last part of
    # a split class follow from their counts in its other parts. Only those parts, the nodes that
    # moved, need to send. More neighbours in an earlier part make a smaller message, which is why
    # symbols and keys count downwards, and why a node that hears nothing stays last.
    rounds = 1
    while len(moved):
        yield partition
        symbol = _descending_symbols(partition, moved, batch, len(graph_size))
        largest, smallest_class = torch.stack(
            [symbol.max(), partition.class_size(moved).min()]
        ).tolist()
        # A node alone in its class is settled. After one round too few are for this to pay.
        if smallest_class == 1 and rounds > 1:
            unsettled = (partition.class_size() > 1).index_select(0, target).nonzero().view(-1)
            source, target = source.index_select(0, unsettled), target.index_select(0, unsettled)

        bits = largest.bit_length()
        nodes, length, symbols = _gather_messages(source, target, moved, symbol, bits, len(batch))
        if len(nodes) == 0:
            return
        rank = rank_sequences(symbols, length, degree.index_select(0, nodes), bits)
        moved = partition.split(nodes, len(symbols) - rank, key_bits)
        rounds += 1


def _descending_symbols(
    partition: OrderedPartition, moved: Tensor, batch: Tensor, num_graphs: int
) -> Tensor:
    """Number the moved classes down to 1 within each graph: narrow symbols pack better."""
    rank = run_starts(partition.name.index_select(0, moved)).cumsum(0)
    graph = batch.index_select(0, moved)
    last = rank.new_zeros(num_graphs).scatter_reduce_(0, graph, rank, "amax")
    return last.index_select(0, graph) - rank + 1


def _gather_messages(
    source: Tensor, target: Tensor, moved: Tensor, symbol: Tensor, bits: int, num_nodes: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the nodes that hear from `moved`, how many symbols each hears, and those, falling."""
    # Sorting takes most of the time, and half as long on 32-bit keys.
    dtype = torch.int32 if num_nodes.bit_length() + bits < 32 else torch.int64
    sent = torch.zeros(num_nodes, dtype=dtype, device=source.device)
    sent = sent.index_copy_(0, moved, symbol.to(dtype)).index_select(0, source)
    edges = sent.nonzero().view(-1)

    mask = (1 << bits) - 1
    keys = target.index_select(0, edges).to(dtype).bitwise_left_shift_(bits)
    keys = keys.add_(mask).sub_(sent.index_select(0, edges)).sort().values
    nodes, length = torch.unique_consecutive(keys >> bits, return_counts=True)
    return nodes.long(), length, keys.bitwise_not_().bitwise_and_(mask)


def _checked(
    edge_index: Tensor, batch: Tensor | None, num_nodes: int | None
) -> tuple[Tensor, Tensor]:
    """Return both as int64 tensors on one device. On a GPU a bad index would kill the process."""
    edge_index = as_edge_index(edge_index)
    summary = [*id_range(edge_index), _imbalance(edge_index)]
    if batch is not None:
        batch = as_graph_ids(batch).to(edge_index.device)
        summary += id_range(batch)
    lowest, highest, imbalance, *graph_ids = torch.stack(summary).tolist()  # one host sync for all

    if num_nodes is None:
        num_nodes = highest + 1 if batch is None else len(batch)
    if not hasattr(num_nodes, "__index__"):
        raise UserError(f"num_nodes is {num_nodes!r}; give a whole number.")
    check_node_ids(lowest, highest, num_nodes)
    check_node_count(num_nodes)
    if imbalance:
        edge_index = to_undirected(edge_index, num_nodes=num_nodes)
    if batch is None:
        return edge_index, edge_index.new_zeros(num_nodes)

    if len(batch) != num_nodes:
        raise UserError(f"batch has shape {list(batch.shape)}; give one graph id for each node.")
    check_graph_ids(graph_ids[0], graph_ids[1], num_nodes)
    if not batch.index_select(0, edge_index[0]).equal(batch.index_select(0, edge_index[1])):
        raise UserError("An edge joins two graphs of the batch; give both its ends one graph id.")
    return edge_index, batch


def _imbalance(edge_index: Tensor) -> Tensor:
    """A checksum in which each edge cancels its reverse, so it is 0 for an undirected graph.

    Unlike a count of degrees, it is safe before the ids have been checked.
    """
    source, target = edge_index
    if len(source) > _FEW_EDGES:  # so many ids hardly ever balance by chance
        return source.sum() - target.sum()
    # The constant is an arbitrary odd one, and overflow does no harm.
    return (source + target).add_(0x1E3779B97F4A7C15).pow_(3).mul_(source - target).sum()
