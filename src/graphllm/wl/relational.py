"""Ordered Weisfeiler-Leman labels that tell relations and directions apart."""

import numpy as np


def relational_wl(
    source: np.ndarray,
    target: np.ndarray,
    relation: np.ndarray,
    num_nodes: int,
    directed: bool,
    num_rounds: int | None = None,
) -> list[int]:
    """As `ordered_wl`, where a node hears (relation, direction, label) along each of its edges.

    Args:
        source, target, relation: [E] each edge once. Relations are numbered in the order of their
            names, so that the labels do not depend on how the graph is stored.
    """
    hearer, speaker = np.concatenate([source, target]), np.concatenate([target, source])
    kind = np.concatenate([2 * relation, 2 * relation + directed]) + 2
    bounds = 8 * np.sort(hearer).searchsorted(np.arange(num_nodes + 1))
    spans = list(map(slice, bounds[:-1].tolist(), bounds[1:].tolist()))
    labels = [0] * num_nodes
    for _ in range(num_nodes if num_rounds is None else num_rounds):
        symbols = kind * num_nodes + np.array(labels, dtype=np.int64)[speaker]
        # Big-endian bytes compare as the tuples of their numbers do.
        heard = symbols[np.lexsort((symbols, hearer))].astype(">i8").tobytes()
        messages = list(zip(labels, map(heard.__getitem__, spans), strict=True))
        rank = {message: place for place, message in enumerate(sorted(set(messages)))}
        if len(rank) == max(labels, default=-1) + 1:
            break
        labels = list(map(rank.__getitem__, messages))
    return labels
