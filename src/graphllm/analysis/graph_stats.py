"""Statistics of graphs and of their WL refinement."""

from collections.abc import Sequence
from statistics import fmean, pstdev

import networkx as nx
import torch
from torch_geometric.data import Data

from graphllm.data.graphs import batch_of, diameter, to_networkx
from graphllm.wl.colors import Palette
from graphllm.wl.labels import labels_by_round


def spread(values: Sequence[float]) -> dict[str, float]:
    return {"mean": fmean(values), "sd": pstdev(values), "min": min(values), "max": max(values)}


def shape_stats(graphs: Sequence[Data]) -> dict[str, dict[str, float]]:
    rows = [
        (g.number_of_edges(), 2 * g.number_of_edges() / len(g), diameter(g), nx.density(g))
        for g in map(to_networkx, graphs)
    ]
    names = ("edges", "degree", "diameter", "density")
    return dict(zip(names, map(spread, zip(*rows, strict=True)), strict=True))


def refinement_stats(graphs: Sequence[Data], palette: Palette) -> dict[str, dict[str, float]]:
    """Rounds are counted as Algorithm 1 runs them, with the last one that changes nothing."""
    edge_index, batch = batch_of(graphs)
    spans = torch.full((len(graphs),), -1)
    rounds = torch.zeros_like(spans)
    for labels in labels_by_round(edge_index, batch):
        before, spans = spans, spans.scatter_reduce(0, batch, labels, "amax")
        rounds += spans > before
    colors = [len({palette.name(i, span) for i in range(span + 1)}) for span in spans.tolist()]
    return {
        "rounds": spread(rounds.tolist()),
        "labels": spread((spans + 1).tolist()),
        "colors": spread(colors),
    }
