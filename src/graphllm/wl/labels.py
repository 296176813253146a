"""Ordered Weisfeiler-Leman labels (CL-OWL, Algorithm 1) for a batch of graphs."""

from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor

from graphllm.devices import runs_triton
from graphllm.errors import UserError
from graphllm.wl.partition import OrderedPartition
from graphllm.wl.sequences import rank_sequences, run_starts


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
        edge_index: [2, E] each undirected edge in both directions, in any order.
        batch: [N] the graph of each node. Default: one graph.
        num_nodes: N. Default: the length of `batch`, or else the largest node id plus one.
        num_rounds: stop after this many rounds. Default: when nothing changes.

    Returns:
        [N] int64 labels on the device of `edge_index`.
    """
    if num_rounds is not None and num_rounds < 0:
        raise UserError(f"num_rounds is {num_rounds}; give 0 or more, or None to converge.")
    edge_index, batch = _checked(edge_index, batch, num_nodes)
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
    if edge_index.dim() != 2 or len(edge_index) != 2:
        raise UserError(f"edge_index has shape {list(edge_index.shape)}; give shape [2, E].")
    if edge_index.is_floating_point() and edge_index.numel():
        raise UserError(f"edge_index has dtype {edge_index.dtype}; give integer node ids.")
    if hasattr(edge_index, "as_tensor"):  # PyG's EdgeIndex, whose rows are not plain tensors
        edge_index = edge_index.as_tensor()
    edge_index = edge_index.long()
    lowest, highest = torch.stack(edge_index.aminmax()).tolist() if edge_index.numel() else (0, -1)

    if num_nodes is None:
        num_nodes = highest + 1 if batch is None else len(batch)
    if lowest < 0 or highest >= num_nodes:
        raise UserError(
            f"edge_index names nodes {lowest} to {highest}, but there are {num_nodes} nodes; "
            "number them from 0 to num_nodes - 1."
        )
    if batch is None:
        return edge_index, edge_index.new_zeros(num_nodes)

    if batch.shape != (num_nodes,):
        raise UserError(f"batch has shape {list(batch.shape)}; give one graph id for each node.")
    batch = batch.to(edge_index)
    if not batch.index_select(0, edge_index[0]).equal(batch.index_select(0, edge_index[1])):
        raise UserError("An edge joins two graphs of the batch; give both its ends one graph id.")
    return edge_index, batch
