"""What a reader is told about a graph file, and what it finds there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from graphllm.data.text_files import file_error

MAX_BYTES = 2**28
MAX_NODES = 10_000_000


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file. None leaves it to the reader; see `read_graph`."""

    format: str | None = None
    columns: Sequence[str | int] | None = None
    header: bool | None = None
    weight: str | int | None = None
    relation: str | int | None = None
    multigraph: bool = False


@dataclass
class RawGraph:
    """A file's nodes and edges, before repeated edges and self-loops are dropped.

    Attributes:
        ends: the two node indices of one edge after another.
        directed: None if the file does not say.
        attributes: for each node attribute, its value by node index.
        edge_attributes: for each edge attribute, a value for each edge as the file has it.
        relations: each edge's relation, in a file of triples.
        edge_lines: each edge's line in the file, where that is known.
        lists_nodes: false if only the edges name the nodes, so that these have no order.
        set_aside: what the file holds and the graph does not.
    """

    names: list[str]
    ends: Sequence[int] | np.ndarray
    directed: bool | None = None
    attributes: dict[str, dict[int, Any]] = field(default_factory=dict)
    edge_attributes: dict[str, Sequence[Any] | np.ndarray] = field(default_factory=dict)
    edge_lines: Sequence[int] | None = None
    lists_nodes: bool = True
    set_aside: list[str] = field(default_factory=list)
    relations: Sequence[Any] | None = None


def check_node_count(path: Path, num_nodes: int) -> None:
    if not 0 <= num_nodes <= MAX_NODES:
        raise file_error(
            path, None, f"it declares {num_nodes:,} nodes; give at most {MAX_NODES:,}."
        )


def labels_or_ids(labels: Sequence[Any], ids: Sequence[Any]) -> list[str]:
    """The nodes' names: their labels if each has its own, and otherwise their ids."""
    is_usable = None not in labels and len(set(map(str, labels))) == len(labels)
    return list(map(str, labels if is_usable else ids))
