"""The difference between two arms on the same instances, where clusters are what is independent.

A metric is a function of counts that add up over instances. So each cluster is one vector of
counts for each arm, and resampling clusters is a matrix product. The results equal those of
scipy.stats, whose import alone takes longer than a small report.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from graphllm.analysis.intervals import CONFIDENCE

ALPHA = 0.05

_BOOTSTRAPS = 1999
_PERMUTATIONS = 4999
_VALUES_AT_ONCE = 2**22
_FEW_CLUSTERS = 4096
# A sum with random signs has at most this many times the normal tail (Bentkus and Dzindzalieva).
_TAIL_FACTOR = 3.18

# From [..., K] summed counts to [...] values of a metric.
Statistic = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Difference:
    """The first arm's metric less the second's.

    Where no drawn permutation was as extreme, `tail_p_value` can be a bound below `p_value`.
    """

    value: float
    interval: tuple[float, float]
    standard_error: float
    p_value: float
    tail_p_value: float | None = None


def accuracy(counts: np.ndarray) -> np.ndarray:
    """From the counts (right answers, instances). Any other sum gives its mean."""
    return counts[..., 0] / counts[..., 1]


def root_mean(counts: np.ndarray) -> np.ndarray:
    """From the counts (sum of squares, instances)."""
    return np.sqrt(accuracy(counts).clip(min=0))


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """From C counts each of right answers, predictions and golds; over the classes with golds."""
    right, predicted, gold = np.split(counts, 3, axis=-1)
    present = gold > 1e-9
    f1 = np.divide(2 * right, predicted + gold, out=np.zeros_like(right), where=present)
    return f1.sum(-1) / present.sum(-1)


def paired_difference(first: np.ndarray, second: np.ndarray, statistic: Statistic) -> Difference:
    """Compare two [clusters, K] arrays of counts. The same input gives the same result.

    The interval is a percentile bootstrap over clusters. The p-value is that of a two-sided
    permutation test which swaps the arms within whole clusters.
    """
    value = float(statistic(first.sum(0)) - statistic(second.sum(0)))
    p_values = _permutation_p_values(first, second, statistic)
    if len(first) < 2:
        return Difference(value, (-1.0, 1.0), 1.0, *p_values)

    draws = _few_resamples(len(first)) if len(first) <= _FEW_CLUSTERS else _resamples(len(first))
    weights = (own.astype(float) for own in draws)
    values = np.concatenate([statistic(own @ first) - statistic(own @ second) for own in weights])
    low, high = np.quantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    return Difference(value, (low, high), float(values.std(ddof=1)), *p_values)


def _resamples(count: int) -> Iterator[np.ndarray]:
    """Batches of [resamples, clusters]: how often the bootstrap draws each cluster."""
    rng = np.random.default_rng(0)
    for size in _batch_sizes(_BOOTSTRAPS, count):
        chosen = rng.integers(count, size=(size, count))
        yield np.stack([np.bincount(row, minlength=count) for row in chosen]).astype(np.uint8)


@lru_cache(maxsize=8)
def _few_resamples(count: int) -> list[np.ndarray]:
    """The draws depend only on the count, which the comparisons of a report mostly share."""
    return list(_resamples(count))


def _permutation_p_values(
    first: np.ndarray, second: np.ndarray, statistic: Statistic
) -> tuple[float, float | None]:
    # Swapping a cluster on which the arms agree changes nothing.
    shift = (second - first)[~np.isclose(first, second).all(1)]
    if len(shift) < 2:
        return 1.0, None
    totals = first.sum(0), second.sum(0)

    def gap(swapped: np.ndarray) -> np.ndarray:
        moved = swapped @ shift
        # Rounded, so that ties are ties.
        return np.abs(statistic(totals[0] + moved) - statistic(totals[1] - moved)).round(12)

    count = len(shift)
    observed = gap(np.zeros(count))
    if 2**count <= _PERMUTATIONS:
        every_swap = np.arange(2**count)[:, None] >> np.arange(count) & 1
        return float((gap(every_swap) >= observed).mean()), None
    rng, as_large = np.random.default_rng(0), 1  # the observed order counts as one
    squares = 0.0
    for size in _batch_sizes(_PERMUTATIONS, count):
        orders = rng.permuted(np.tile([0, 1], (size, count, 1)), axis=-1)
        gaps = gap(orders[..., 0])
        as_large, squares = as_large + int((gaps >= observed).sum()), squares + (gaps**2).sum()
    p_value = as_large / (_PERMUTATIONS + 1)
    if as_large > 1:
        return p_value, None
    z = observed / math.sqrt(squares / _PERMUTATIONS)
    return p_value, min(p_value, _TAIL_FACTOR * math.erfc(z / math.sqrt(2)) + 1e-300)


def _batch_sizes(total: int, width: int) -> Iterator[int]:
    most = max(1, _VALUES_AT_ONCE // width)
    return (min(most, total - start) for start in range(0, total, most))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()
