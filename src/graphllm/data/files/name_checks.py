"""Names that may be slips. A name is always taken exactly as it is written."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from graphllm.data.files.cells import MISSING, is_number
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.text_files import file_error

log = logging.getLogger(__name__)

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_RUN_TOGETHER = re.compile(r"\d+(?:[,;]| +#.*|\s+\d+)")
# numpy and R write exact ids with a small e.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
# Marks between thousands, and decimals that are zero.
_NUMBER_FORMAT = re.compile(r"[,'\u2019\s](?=\d{3}\b)|[.,]0{1,2}$")


def warn_of_similar_names(names: Iterable[str], path: Path, what: str) -> None:
    """Warn of the first two names that differ only in case, blanks or Unicode form."""
    seen: dict[str, str] = {}
    for name in names:
        plain = name if name.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", name))
        if "  " in plain:
            plain = " ".join(plain.split())
        if (other := seen.setdefault(plain.casefold().rstrip("."), name)) != name:
            log.warning(f"{path.name}: {other!a} and {name!a} look alike, and are two {what}.")
            return


def refuse_missing_values(names: list[str], path: Path) -> None:
    """As a node, an NA among numbers would join all the rows that lack an end."""
    words = (name for name in names if not is_number(name))
    word = next(words, None)
    if word is None or not any(map(is_number, names)):
        return
    if all(other.lower() in MISSING for other in chain([word], words)):
        raise file_error(
            path,
            None,
            f"{word} stands among numbers; if it marks a missing value, remove its rows, and if "
            "it names a node, give data.format=edges or data.format=adjacency.",
        )


def refuse_odd_names(names: list[str], table: GraphTable, is_declared: bool) -> None:
    """Refuse a name that is more likely an accident."""
    if odd := _odd_number(names) or _odd_text(names, is_declared):
        raise file_error(table.path, table.line_with(odd[0]), odd[1])


def _odd_number(names: list[str]) -> tuple[str, str] | None:
    if name := next(filter(_RUN_TOGETHER.fullmatch, names), None):
        return name, f"a node would be called {name!r}; use one separator throughout."
    numbers = {name for name in names if name.isdecimal()}
    for name in (name for name in names if name[0].isdecimal() and name not in numbers):
        if _ROUNDED.fullmatch(name):
            return name, f"{name} looks like an id that a spreadsheet rounded; save ids as text."
        if (plain := _NUMBER_FORMAT.sub("", name)) in numbers:
            return name, f"{plain} and {name} may be one node or two; spell each one way."
    return None


def _odd_text(names: list[str], is_declared: bool) -> tuple[str, str] | None:
    joined = "".join(names)
    if "\n" in joined:
        name = next(name for name in names if "\n" in name)
        return name, "a quote is out of place, since a name spans lines; close the quote."
    if "(" in joined and not is_declared:
        opened = [name for name in names if re.match(r"\([\w'\"(-][^)]*$", name)]
        if opened:
            cause = f"a node would be called {opened[0]!r}, which seems part of a tuple"
            return opened[0], f"{cause}; put tabs between the two nodes, and no brackets around."
    return None
