"""What a table's copy buttons put on the clipboard."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphllm.report.latex import rows_as_latex
from graphllm.report.table_files import rows_as_csv
from graphllm.report.tables import MISSING

_INTERVAL = "95% interval"


def copies_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """By format. The rows hold text, and the CSV has it as plain numbers."""
    return {"LaTeX": rows_as_latex(rows), "CSV": rows_as_csv([_as_numbers(row) for row in rows])}


def _as_numbers(row: Mapping[str, Any]) -> dict[str, Any]:
    name, *others = row.items()
    cells = dict([name])
    for column, text in others:
        if column == _INTERVAL:
            low, _, high = str(text).partition(" to ")
            cells |= {"low": _number(low), "high": _number(high)}
        else:
            cells[column] = _number(text)
    return cells


def _number(text: Any) -> Any:
    if text == MISSING:
        return None
    return float(text) if re.fullmatch(r"[-+][\d.]+", str(text)) else text
