"""What a verdict must allow for where the data are looked at more than once.

`stop_early` plans five looks, with O'Brien and Fleming's boundary. A run that grows has looks that
nobody planned. Its first is an ordinary test, and all later ones share a further 1% of error.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from graphllm.analysis.paired import ALPHA, Difference

BLOCKS = 5
_ALPHA_OF_LATER_LOOKS = 0.01
_GRID = 200
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Look:
    """Attributes:
    number: 1, and one more for each time that fewer of these instances have been seen.
    fraction: under `stop_early`, the share of the planned instances that have been asked.
    """

    number: int = 1
    fraction: float | None = None

    def p_value(self, difference: Difference) -> float:
        """One that stays valid, however many of the looks before it were taken."""
        if self == Look():
            return difference.p_value
        p = difference.tail_p_value or difference.p_value
        if self.fraction is not None and p < 1:
            p = _chance_of_crossing(_z(max(p, 1e-300)) * math.sqrt(self.fraction))
        return min(1.0, p / self._share)

    def critical_z(self, level: float) -> float:
        """How many standard errors an interval needs, to miss with at most this chance."""
        if self.fraction is None:
            return _z(level * self._share)
        return _boundary(level * self._share) / math.sqrt(self.fraction)

    @property
    def _share(self) -> float:
        """Of `ALPHA`. The sum of 1 / k(k - 1) from 2 on is 1."""
        k = self.number
        return 1.0 if k == 1 else _ALPHA_OF_LATER_LOOKS / ALPHA / (k * (k - 1))


def safe_interval(
    difference: Difference, look: Look, level: float = ALPHA, clusters: float | None = None
) -> tuple[float, float]:
    """The bootstrap's interval, widened for the look and the level.

    For a share, give the effective number of `clusters`. Resampling knows nothing of disagreements
    too rare to have been seen, so Wilson's bound on those, z^2 / clusters, is added in quadrature.
    """
    z, value = look.critical_z(level), difference.value
    unseen = 0.0 if clusters is None else z**2 / clusters
    low, high = (math.hypot((end - value) * z / _z(ALPHA), unseen) for end in difference.interval)
    if clusters is None:
        return value - low, value + high
    return max(-1.0, value - low), min(1.0, value + high)


def equivalence_level(comparisons: int) -> float:
    """Only one end of an interval can give a false `equivalent`, so each has half of this."""
    return min(ALPHA, 2 * ALPHA / comparisons)


def instances_to_decide(
    difference: Difference, instances: int, comparisons: int, gap: float, look: Look
) -> int:
    """In all, to tell `gap` from none four times in five, if the noise stays."""
    # Arms that differ by the gap disagree at least that often, however alike they look here.
    variance = max(instances * difference.standard_error**2, gap)
    z = _NORMAL.inv_cdf(0.8) + look.critical_z(ALPHA / comparisons)
    return math.ceil(variance * (z / gap) ** 2)


def _z(two_sided: float) -> float:
    return -_NORMAL.inv_cdf(two_sided / 2)


@lru_cache(maxsize=4096)
def _chance_of_crossing(bound: float) -> float:
    """That a Brownian motion on [0, 1] is beyond +-`bound` at one of `BLOCKS` even looks."""
    if bound < 1e-6:
        return 1.0
    step, width = BLOCKS**-0.5, 2 * bound / _GRID
    places = np.linspace(width / 2 - bound, bound - width / 2, _GRID)

    def density(moves: np.ndarray) -> np.ndarray:
        return np.exp(-0.5 * (moves / step) ** 2) * width / (step * math.sqrt(2 * math.pi))

    # Both ends are alike, so erfc, which is twice the chance of one, counts the two.
    leaving = np.array([math.erfc((bound - x) / step / math.sqrt(2)) for x in places])
    crossed, inside = math.erfc(bound / step / math.sqrt(2)), density(places)
    moves = density(places[:, None] - places)
    for _ in range(BLOCKS - 1):
        crossed, inside = crossed + float(inside @ leaving), moves @ inside
    return min(1.0, crossed)


@lru_cache(maxsize=256)
def _boundary(level: float) -> float:
    low, high = 0.0, 10.0
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_of_crossing(middle) > level else (low, middle)
    return high
