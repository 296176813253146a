"""Guessing a reply's next tokens from what came before, so that one step can verify several.

A guess changes no reply: it counts only where it is the token that the model chooses anyway.
"""

from collections.abc import Sequence

import numpy as np

MOST_DRAFTED = 15
_SEARCHED_LENGTHS = (12, 8, 6, 4, 3, 2, 1)
# Matches of this length or more are taken to be equally reliable.
_LONGEST_MATCH = 16
_MEMORY = 0.99
# On a CPU, reading the weights for a step takes about as long as computing this many tokens.
_STEP_TOKENS = 16
# A GPU replays steps whose rows are of one length, and runs this many tokens as fast as one.
REPLAYED_TOKENS = 256
_REPLAYED_DRAFT = 3
_LEAST_REPLAYED_GAIN = 0.3


class Copier:
    """Finds where a sequence's end has stood before, and expects what followed there.

    Attributes:
        matched: the length of that end, or 0 if the last token is new.
    """

    def __init__(self, tokens: Sequence[int]) -> None:
        # One character for each token, so that `rfind` can search.
        self._text = "".join(map(chr, tokens))
        self._source = self.matched = 0
        self._search()

    def __len__(self) -> int:
        return len(self._text)

    def guess(self, count: int) -> list[int]:
        following = self._text[self._source : self._source + count] if self.matched else "\0"
        return list(map(ord, (following * count)[:count]))

    def add(self, token: int) -> bool:
        """Returns whether it was the token expected."""
        is_right = self.matched > 0 and ord(self._text[self._source]) == token
        self._text += chr(token)
        self._source, self.matched = (self._source + 1, self.matched + 1) if is_right else (0, 0)
        self._search()
        return is_right

    def _search(self) -> None:
        for length in _SEARCHED_LENGTHS:
            if length <= self.matched:
                return
            if (start := self._text.rfind(self._text[-length:], 0, -1)) >= 0:
                self._source, self.matched = start + length, length
                return


class Drafter:
    """Learns how often a match of each length goes on, and drafts as far as that pays.

    It learns from every token, drafted or not, so it backs off and comes back at no cost. It reads
    no clock, so a run's batches repeat.
    """

    def __init__(self, is_replayed: bool) -> None:
        self._is_replayed = is_replayed
        self._right, self._seen = [0.0] * (_LONGEST_MATCH + 1), [2.0] * (_LONGEST_MATCH + 1)

    def suits(self, num_rows: int) -> bool:
        return not self._is_replayed or num_rows * (1 + _REPLAYED_DRAFT) <= REPLAYED_TOKENS

    def learn(self, copier: Copier, token: int) -> None:
        length, is_right = min(copier.matched, _LONGEST_MATCH), copier.add(token)
        self._right[length] = _MEMORY * self._right[length] + is_right
        self._seen[length] = _MEMORY * self._seen[length] + 1

    def lengths(self, copiers: Sequence[Copier]) -> list[int]:
        """How many tokens to draft for each row of the next step."""
        matched = np.array([copier.matched for copier in copiers])[:, None]
        lengths = np.minimum(matched + np.arange(MOST_DRAFTED), _LONGEST_MATCH) * (matched > 0)
        chance = np.divide(self._right, self._seen)[lengths].cumprod(axis=1)
        if self._is_replayed:
            pays = chance[:, :_REPLAYED_DRAFT].sum(axis=1).mean() >= _LEAST_REPLAYED_GAIN
            return [_REPLAYED_DRAFT if pays else 0] * len(copiers)
        # A drafted token pays if its chance is above the tokens written for each token of time.
        rate = 0.0
        for _ in range(4):
            drafted = chance > rate
            time = _STEP_TOKENS + len(copiers) + drafted.sum()
            rate = (len(copiers) + chance[drafted].sum()) / time
        return (chance > rate).sum(axis=1).tolist()
