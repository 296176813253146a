"""What a reader finds in a graph file, before repeats and self-loops are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from graphllm.errors import UserError

MAX_BYTES = 2**28
MAX_NODES = 10_000_000


@dataclass
class Content:
    """`ends` holds the two node indices of one edge after another.

    Attributes:
        directed: None if the file does not say.
        attributes: for each node attribute, its value by node index.
        set_aside: what the file holds and the graph does not.
    """

    names: list[str]
    ends: Sequence[int] | np.ndarray
    directed: bool | None = None
    attributes: dict[str, dict[int, Any]] = field(default_factory=dict)
    set_aside: list[str] = field(default_factory=list)


def fault(path: Path, line: int | None, cause: str) -> UserError:
    return UserError(f"{path}{f', line {line}' if line else ''}: {cause}")


def check_size(path: Path, num_nodes: int) -> None:
    if not 0 <= num_nodes <= MAX_NODES:
        raise fault(path, None, f"it declares {num_nodes:,} nodes; give at most {MAX_NODES:,}.")
