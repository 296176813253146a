"""Names that may be slips. A name is always taken exactly as it is written."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from graphllm.data.files.cells import MISSING, is_number
from graphllm.data.files.content import fault

log = logging.getLogger(__name__)

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def warn_of_lookalikes(names: Iterable[str], path: Path, what: str) -> None:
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
        raise fault(
            path,
            None,
            f"{word} stands among numbers; if it marks a missing value, remove its rows, and if "
            "it names a node, give data.format=edges or data.format=adjacency.",
        )
