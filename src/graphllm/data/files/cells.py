"""What the text of one cell stands for."""

import math
import re
from collections.abc import Iterable

MISSING = frozenset({"", "-", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
TRUTH_VALUES = {"true": 1.0, "false": 0.0}


def is_number(cell: str) -> bool:
    """Whether it is written in digits, with a decimal point or comma if any."""
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether it may stand in a column of numbers: a number, an infinity or a word such as NA."""
    return is_number(cell) or cell.lower() in MISSING or cell.lower() in ("inf", "-inf")


def is_id(cell: str) -> bool:
    """Whether it is a whole number from 0 up, also as `1.0` or `1.000e+00`."""
    return cell.isdecimal() or ((value := number(cell)) >= 0 and value.is_integer())


def number(cell: str) -> float:
    """Its value, or NaN if it is no number."""
    return float(cell.replace(",", ".")) if is_number(cell) else math.nan


def matrix_entry(cell: str) -> float:
    """As `number`, but a cell that stands for no edge gives 0, and True gives 1."""
    if is_number(cell):
        return float(cell.replace(",", "."))
    return 0.0 if is_value(cell) else TRUTH_VALUES.get(cell.lower(), math.nan)


def all_differ(cells: Iterable[object]) -> bool:
    listed = list(cells)
    return len(set(listed)) == len(listed)


def counts_up(cells: list[str], start: int) -> bool:
    """Whether these are row numbers from `start` on."""
    return all(cell == str(place) for place, cell in enumerate(cells, start))
