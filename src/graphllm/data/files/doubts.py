"""Signs, in the names that an edge list gave, that a part of it was misread."""

import re

from graphllm.data.files.cells import is_number
from graphllm.data.files.content import Content, fault
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.table import Row

_RUN_TOGETHER = re.compile(r"\d+(?:[,;]| +#.*|\s+\d+)")
# numpy and R write exact ids with a small e.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
# Marks between thousands, and decimals that are zero.
_NUMBER_FORMAT = re.compile(r"[,'\u2019\s](?=\d{3}\b)|[.,]0{1,2}$")


def refuse_possible_header(content: Content, row: Row, table: GraphTable) -> None:
    """Refuse a first row whose two names never come again, and differ in kind from an edge's."""
    names, ends = content.names, content.ends
    if ends[1] != 1 or 1 in ends[2:]:
        return
    is_alone = 0 not in ends[2:]
    counts = [str(len(names) - 1 - is_alone), str(len(ends) // 2 - 1)]
    are_words = not any(map(is_number, names[:2])) or names[0].count(" ") > 1
    # pandas numbers columns that have no title.
    are_numbers_above_words = names[:2] == ["0", "1"] and not any(map(is_number, names[2:]))
    are_counts = names[:2] == counts and len(ends) > 12
    if are_counts or (is_alone and (are_words or are_numbers_above_words)):
        cause = f"{names[0]}, {names[1]} is a header or an edge"
        raise fault(table.path, row[0], f"{cause}; give data.header=true or data.header=false.")


def refuse_odd_names(names: list[str], table: GraphTable, is_declared: bool) -> None:
    """Refuse a name that is more likely an accident."""
    if odd := _odd_number(names) or _odd_text(names, is_declared):
        raise fault(table.path, table.line_with(odd[0]), odd[1])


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
