"""Finding the nodes that a question names."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches

from graphllm.core.errors import UserError

# From each node's name to its index.
NodeIndex = Mapping[str, int]

_MARKED = re.compile(r"(?<!\{query)\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")


def marked_names(question: str) -> list[str]:
    """Those in square brackets, as MetaQA marks them."""
    return list(dict.fromkeys(name.strip() for name in _MARKED.findall(question)))


def spelling_in(index: NodeIndex, name: str) -> str | None:
    """The graph's own name. Systems differ in how they compose an accent with its letter."""
    forms = (name, name.strip(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
    return next((form for form in forms if form in index), None)


def nearest_names(index: NodeIndex, name: str, cutoff: float = 0.6) -> list[str]:
    by_case = [other for other in index if other.casefold() == name.casefold()]
    return by_case[:3] or get_close_matches(name, index, 3, cutoff)


def node_named(index: NodeIndex, field: str, name: str) -> str:
    if (found := spelling_in(index, name)) is not None:
        return found
    nearest = ", ".join(map(repr, nearest_names(index, name)))
    fix = f"the nearest names are {nearest}" if nearest else "name one of the graph's"
    raise UserError(f"{field} has the unknown node {name!r}; {fix}.")
