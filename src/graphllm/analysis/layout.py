"""What goes down and across a table, and in which order."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import pandas as pd

from graphllm.analysis.frame import POOLED
from graphllm.analysis.metrics import group_order

# What a verdict is about. A table that leaves one of them out pools it.
MAIN_DIMENSIONS = ("model", "arm", "dataset", "task")
_PARTS = ("seed", "size", "family", "distance", "target")


class Layout:
    """By default models and arms go down, and data sets and tasks across.

    Attributes:
        pooled: the main dimensions that vary, but go neither down nor across.
        parts: the table's dimensions, such as size, that divide an arm's records on a task.
    """

    def __init__(
        self, frame: pd.DataFrame, rows: Sequence[str] | None, columns: Sequence[str] | None
    ) -> None:
        varying = [name for name in MAIN_DIMENSIONS if frame[name].nunique() > 1]
        chosen = [*(rows or ()), *(columns or ())]
        free = [d for d in MAIN_DIMENSIONS if d in (*varying, "arm") and d not in chosen]
        self.down = [d for d in free if d in ("model", "arm")] if rows is None else list(rows)
        self.across = [d for d in free if d not in self.down] if columns is None else list(columns)
        self.dimensions = self.down + self.across
        self.pooled = [name for name in varying if name not in self.dimensions]
        self.parts = [name for name in self.dimensions if name in _PARTS]

    def splits(self, totals: bool) -> Iterator[list[str]]:
        """The `parts` by which cells are divided: all, and for totals every smaller choice too."""
        fewest = 0 if totals else len(self.parts)
        for count in range(len(self.parts), fewest - 1, -1):
            yield from map(list, combinations(self.parts, count))


def is_named(value: object, name: str) -> bool:
    """Whether the user's `name` means this label: "cl_owl" also means "cl_owl (hops=2)"."""
    return str(value) == name or str(value).startswith(f"{name} (")


def keep_only(cells: pd.DataFrame, dimensions: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    """In each dimension that has one of the `names`, drop the cells of all other values."""
    kept = pd.Series(True, index=cells.index)
    for dimension in dimensions:
        named = cells[dimension].map(lambda value: any(is_named(value, one) for one in names))
        if named.any():
            kept &= named
    return cells[kept]


def places(cells: pd.DataFrame, dimensions: list[str], order: Sequence[str] = ()) -> Any:
    """Each cell's place along one axis.

    The names in `order` come first. Then numbers ascend, other names keep the order of the
    records, and a total is last.
    """

    def rank(values: pd.Series) -> pd.Series:
        def key(value: Any) -> tuple:
            exact = (place for place, name in enumerate(order) if str(value) == name)
            loose = (place for place, name in enumerate(order) if is_named(value, name))
            ascends = isinstance(value, int) or values.name in ("distance", "size")
            number = group_order(str(value))[0] if ascends else float("inf")
            is_total = value == POOLED and values.name in _PARTS
            return next(exact, next(loose, len(order))), is_total, number

        ranked = sorted(values.unique().tolist(), key=key)
        return values.map({value: place for place, value in enumerate(ranked)})

    return cells[dimensions].apply(rank).groupby(dimensions).ngroup() if dimensions else 0
