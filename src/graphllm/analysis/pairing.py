"""The records of two arms, or of two models, on the instances that both have scored."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphllm.analysis import paired
from graphllm.analysis.looks import Look


class Pairs:
    """Each pair weighs 1, which its repeats and seeds share. Side 1 is the reference.

    If the frames have the column `measure`, only the records that have one are paired.

    Attributes:
        instances: that of each pair. Where arms or models are pooled, one is in several pairs.
        left_out: how many instances are in no pair, for each reason.
        num_clusters: how many independent groups the pairs form.
        look: that of the side which has been seen less.
    """

    def __init__(self, own: pd.DataFrame, reference: pd.DataFrame) -> None:
        # Arrays, since a report has hundreds of comparisons and each pandas call has its price.
        def column(name: str) -> np.ndarray:
            return np.concatenate([own[name].to_numpy(), reference[name].to_numpy()])

        ids, outcomes = column("id"), column("outcome")
        side = np.repeat([0, 1], [len(own), len(reference)])
        # Numbered in sorted order, so that the resampling does not depend on that of the records.
        pools = column("pool")
        pair = pd.factorize(ids, sort=True)[0] * (pools.max() + 1) + pools
        on_both_sides = np.isin(pair, pair[side == 0]) & np.isin(pair, pair[side == 1])
        failed = np.flatnonzero(on_both_sides & ~column("scored"))
        kept = on_both_sides & ~np.isin(pair, pair[failed])

        failed = failed[np.unique(pair[failed], return_index=True)[1]]  # the first of each pair
        reasons = {why: failed[outcomes[failed] == why] for why in outcomes[failed]}
        reasons["missing"] = np.flatnonzero(~on_both_sides)
        fractions = column("fraction")[~np.isnan(column("fraction"))]
        looks = (int(one["look"].max()) if len(one) else 1 for one in (own, reference))
        self.look = Look(min(looks), float(fractions.min()) if len(fractions) else None)
        if len(fractions):
            del reasons["missing"]  # stopping early leaves them unasked on purpose
        self._measures = np.empty(0)
        if "measure" in own:
            measures = column("measure")
            has = kept & ~np.isnan(measures)
            both = (
                has
                & np.isin(pair, pair[has & (side == 0)])
                & np.isin(pair, pair[has & (side == 1)])
            )
            reasons["no_number"] = np.flatnonzero(kept & ~np.isin(pair, pair[both]))
            kept, self._measures = both, measures[both]
        self.left_out = {why: len(set(ids[at])) for why, at in reasons.items() if len(at)}

        self._side, self._outcomes, self._records = (
            side[kept],
            outcomes[kept],
            column("record")[kept],
        )
        _, firsts, self._pair = np.unique(pair[kept], return_index=True, return_inverse=True)
        self.instances = column("instance")[kept][firsts].tolist()
        self._cluster, clusters = _codes([(one.dataset, one.cluster) for one in self.instances])
        self.num_clusters = len(clusters)
        self._num_records = self._sums(np.ones(len(self._side)))

    @property
    def num_instances(self) -> int:
        return len({instance.id for instance in self.instances})

    @property
    def effective_clusters(self) -> float:
        """As many of equal size would weigh the same (Kish)."""
        sizes = np.bincount(self._cluster)
        return float(sizes.sum() ** 2 / (sizes**2).sum())

    def count(self, outcome: str) -> list[int]:
        """How many records of each side have this outcome."""
        return np.bincount(self._side[self._has(outcome)], minlength=2).tolist()

    def shares(self, *outcomes: str) -> np.ndarray:
        """[2, pairs]: the share of each side's records that have one of these outcomes."""
        return self._sums(self._has(*outcomes)) / self._num_records

    def difference(self, metric: str) -> paired.Difference:
        """From the reference. Any metric but accuracy and macro-F1 is taken from `measure`."""
        if metric == "macro_f1":
            own, reference = self._class_counts()
            return paired.paired_difference(own, reference, paired.macro_f1)
        values = self._has("correct") if metric == "accuracy" else self._measures
        # Scaled to at most 1, since the test rounds its statistics to find ties.
        scale = max(1.0, float(values.max()))
        values = (values / scale) ** (2 if metric == "rmse" else 1)
        own, reference = self._counts(self._sums(values) / self._num_records)
        statistic = paired.root_mean if metric == "rmse" else paired.accuracy
        found = paired.paired_difference(own, reference, statistic)
        low, high = (scale * end for end in found.interval)
        error = scale * found.standard_error
        return replace(found, value=scale * found.value, interval=(low, high), standard_error=error)

    def _counts(self, means: np.ndarray) -> np.ndarray:
        """From [2, pairs] means to [2, clusters, 2] sums and instances."""
        sizes = np.bincount(self._cluster)
        return np.stack([np.column_stack([np.bincount(self._cluster, m), sizes]) for m in means])

    def _class_counts(self) -> np.ndarray:
        """[2, clusters, 3 x classes]: right answers, predictions and golds of each class."""
        gold, classes = _codes([instance.gold for instance in self.instances])
        predicted = np.array([classes.get(record.prediction, -1) for record in self._records])
        width, weights = len(classes), 1 / self._num_records[self._side, self._pair]

        def tally(clusters: np.ndarray, codes: np.ndarray, values: np.ndarray | None) -> np.ndarray:
            sums = np.bincount(clusters * width + codes, values, self.num_clusters * width)
            return sums.reshape(-1, width)

        sides = []
        for side, right in enumerate(self.shares("correct")):
            own = (self._side == side) & (predicted >= 0)
            predictions = tally(self._cluster[self._pair[own]], predicted[own], weights[own])
            golds = tally(self._cluster, gold, None)
            sides.append(np.hstack([tally(self._cluster, gold, right), predictions, golds]))
        return np.stack(sides)

    def _has(self, *outcomes: str) -> np.ndarray:
        return np.isin(self._outcomes, outcomes)

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each record to [2, pairs] sums."""
        count = len(self.instances)
        return np.bincount(self._side * count + self._pair, values, 2 * count).reshape(2, count)


def _codes(values: list[Any]) -> tuple[np.ndarray, dict[Any, int]]:
    """A number for each value, by first appearance, and the table of those numbers."""
    table = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.array([table[value] for value in values], dtype=int), table
