"""Numbering the names in a long stream, in the order in which they first appear."""

from array import array
from collections import defaultdict
from itertools import count

import numpy as np
import pandas as pd

_WORD_BYTES = 8


class Numbering:
    """Short ASCII names, which most large graphs have, are kept as machine words.

    A dict of millions of strings misses the cache on every lookup, and so is not linear in time.
    """

    def __init__(self) -> None:
        self._words = bytearray()
        self._index: dict[str, int] = {}
        self._numbers = array("q")

    def add(self, names: list[str]) -> None:
        fits = max(map(len, names), default=0) <= _WORD_BYTES and "".join(names).isascii()
        if fits and not self._index:
            self._words += np.array(names, dtype=f"S{_WORD_BYTES}").tobytes()
            return
        if not self._index:
            earlier, numbers = self.result()
            self._numbers.frombytes(numbers.tobytes())
            self._index = defaultdict(count(len(earlier)).__next__, zip(earlier, count()))
        self._numbers.extend(map(self._index.__getitem__, names))

    def result(self) -> tuple[list[str], np.ndarray]:
        """The distinct names, and the number of each name that was added."""
        if self._index:
            return list(self._index), np.frombuffer(self._numbers, dtype=np.int64)
        numbers, words = pd.factorize(np.frombuffer(self._words, dtype=np.uint64))
        return words.view(f"S{_WORD_BYTES}").astype(str).tolist(), numbers.astype(
            np.int64, copy=False
        )
