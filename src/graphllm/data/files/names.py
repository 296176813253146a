"""Warnings about names that may be slips. A name is always taken exactly as it is written."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from graphllm.data.files.cells import MISSING, is_number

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


def warn_of_missing_values(names: list[str], path: Path) -> None:
    """Warn of a node called NA, NaN or the like, where all other nodes are numbers."""
    words = (name for name in names if not is_number(name))
    word = next(words, None)
    if word is not None and all(other.lower() in MISSING for other in chain([word], words)):
        log.warning(
            f"{path.name}: {word} stands among numbers, and is read as a node's name; if it marks "
            "a missing value, remove its rows."
        )
