"""The difference between two arms on the same instances, where clusters are what is independent.

A metric is a function of counts that add up over instances. So each cluster is one vector of
counts for each arm, and resampling clusters is a matrix product.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from graphllm.analysis.intervals import CONFIDENCE

ALPHA = 0.05
POWER = 0.8
SMALLEST_GAP = 0.03

_BOOTSTRAPS = 1999
_PERMUTATIONS = 4999
_VALUES_AT_ONCE = 2**22

# From [..., K] summed counts to [...] values of a metric.
Statistic = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Difference:
    """The first arm's metric less the second's."""

    value: float
    interval: tuple[float, float]
    standard_error: float
    p_value: float


def accuracy(counts: np.ndarray) -> np.ndarray:
    """From the counts (right answers, instances)."""
    return counts[..., 0] / counts[..., 1]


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
    p_value = _permutation_p_value(first, second, statistic)
    if len(first) < 2:
        return Difference(value, (-1.0, 1.0), 1.0, p_value)

    def resampled(chosen: np.ndarray, axis: int) -> np.ndarray:
        times = np.stack([np.bincount(row, minlength=len(first)) for row in np.atleast_2d(chosen)])
        values = statistic(times @ first) - statistic(times @ second)
        return values.reshape(chosen.shape[:-1])

    result = stats.bootstrap(
        (np.arange(len(first)),),
        resampled,
        n_resamples=_BOOTSTRAPS,
        batch=max(1, _VALUES_AT_ONCE // len(first)),
        confidence_level=CONFIDENCE,
        method="percentile",
        random_state=np.random.default_rng(0),
    )
    low, high = result.confidence_interval
    return Difference(value, (float(low), float(high)), float(result.standard_error), p_value)


def _permutation_p_value(first: np.ndarray, second: np.ndarray, statistic: Statistic) -> float:
    # Swapping a cluster on which the arms agree changes nothing.
    shift = (second - first)[~np.isclose(first, second).all(1)]
    if len(shift) < 2:
        return 1.0
    totals = first.sum(0), second.sum(0)

    def gap(signs: np.ndarray, axis: int) -> np.ndarray:
        moved = (signs < 0) @ shift
        # Rounded, so that ties are ties.
        return np.abs(statistic(totals[0] + moved) - statistic(totals[1] - moved)).round(12)

    result = stats.permutation_test(
        (np.ones(len(shift)),),
        gap,
        permutation_type="samples",
        alternative="greater",
        n_resamples=_PERMUTATIONS,
        batch=max(1, _VALUES_AT_ONCE // len(shift)),
        random_state=np.random.default_rng(0),
    )
    return float(result.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()


def instances_needed(difference: Difference, instances: int, comparisons: int) -> int:
    """To find a true gap of `SMALLEST_GAP` with `POWER`, to two figures, if the noise stays."""
    # Arms that differ by the gap disagree at least that often, however alike they look here.
    variance = max(instances * difference.standard_error**2, SMALLEST_GAP)
    z = stats.norm.isf(ALPHA / comparisons / 2) + stats.norm.ppf(POWER)
    return int(float(f"{variance * (z / SMALLEST_GAP) ** 2:.2g}"))
