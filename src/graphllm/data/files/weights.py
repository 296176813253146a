"""A file's edge weights. Bad ones become NaN, since only some tasks need weights at all."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from graphllm.core.errors import UserError, suggest
from graphllm.data.files.cells import number
from graphllm.data.files.raw_graph import RawGraph
from graphllm.data.text_files import file_error

# 1,200 is 1.2 in one country and 1200 in another.
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass
class Weights:
    """`values` has a weight for each edge of the simple graph, or is None if the file has none.

    Attributes:
        error: why a task cannot use them, or None if it can.
        set_aside: the file's other edge attributes.
    """

    values: np.ndarray | None
    error: UserError | None
    set_aside: list[str]


def read_weights(
    raw: RawGraph, name: str | int | None, first_copy: np.ndarray, path: Path
) -> Weights:
    """`first_copy` has each written edge's first copy, or -1 for a self-loop."""
    key = _weight_attribute(raw, name, path)
    others = [other for other in raw.edge_attributes if other != key]
    if key is None:
        fix = f"data.weight={others[0]}" if others else "data.weight a column's title or number"
        cause = f"the task needs weights, and no column or attribute is called weight; give {fix}."
        return Weights(None, file_error(path, None, cause), others)

    written = raw.edge_attributes[key]
    values = _numbers(written)
    is_link = first_copy >= 0
    differs = is_link & (values != values[first_copy])  # also where either is NaN
    bad = np.flatnonzero(differs | (is_link & (values < 0)))
    error = None
    if len(bad):
        place = int(bad[0])
        line = raw.edge_lines[place] if raw.edge_lines else None
        error = file_error(
            path, line, _why_unusable(raw, written, values, place, int(first_copy[place]))
        )
    values[first_copy[differs]] = math.nan
    return Weights(values[first_copy == np.arange(len(values))], error, others)


def _weight_attribute(raw: RawGraph, name: str | int | None, path: Path) -> str | None:
    """The key of the edge attribute that holds the weights."""
    wanted, keys = "weight" if name is None else str(name), list(raw.edge_attributes)
    key = wanted if wanted in keys else next((k for k in keys if k.lower() == wanted.lower()), None)
    if key is None and name is not None:
        raise file_error(
            path, None, f"data.weight={name} is no edge attribute; {suggest(wanted, keys)}"
        )
    return key


def _numbers(written: Sequence[Any] | np.ndarray) -> np.ndarray:
    """Each value as a finite float, or else NaN."""
    if isinstance(written, np.ndarray):
        values = written.astype(np.float64)
    else:
        cells = list(map(str, written))
        distinct = dict.fromkeys(cells, math.nan)
        has_commas = any("," in cell and not math.isnan(number(cell)) for cell in distinct)
        for cell in distinct:
            if not (has_commas and _THOUSANDS_OR_DECIMALS.fullmatch(cell)):
                distinct[cell] = number(cell.strip())
        values = np.fromiter(map(distinct.__getitem__, cells), np.float64, len(cells))
    return np.where(np.isfinite(values), values, math.nan)


def _why_unusable(
    raw: RawGraph,
    written: Sequence[Any] | np.ndarray,
    values: np.ndarray,
    place: int,
    first: int,
) -> str:
    u, v = (raw.names[node] for node in raw.ends[2 * place : 2 * place + 2])
    edge, cell = f"the edge from {u} to {v}", written[place]
    if cell is None or not str(cell).strip():
        return f"{edge} has no weight; give each edge one."
    if math.isnan(values[place]) and _THOUSANDS_OR_DECIMALS.fullmatch(str(cell)):
        return f"the weight {cell} may hold thousands or decimals; write 1200 or 1.2."
    if math.isnan(values[place]):
        return f"{edge} has the weight {str(cell)!r}; give a finite number."
    if values[place] < 0:
        return f"{edge} has the negative weight {cell}; give weights of 0 or more."
    cause = f"{edge} has two weights, {written[first]} and {cell}; keep one"
    if raw.ends[2 * first] != raw.ends[2 * place] and raw.directed is not False:
        return f"{cause}, or keep both directions with data.whole=true data.directed=true."
    return f"{cause}."
