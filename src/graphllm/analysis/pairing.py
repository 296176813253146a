"""The records of two arms, or of two models, on the instances that both have scored."""

from typing import Any

import numpy as np
import pandas as pd

from graphllm.analysis import paired


class Pairs:
    """Each pair weighs 1, which its repeats and seeds share. Side 1 is the reference.

    Attributes:
        instances: that of each pair. Where arms or models are pooled, one is in several pairs.
        left_out: how many instances are in no pair, for each reason.
        num_clusters: how many independent groups the pairs form.
    """

    def __init__(self, own: pd.DataFrame, reference: pd.DataFrame) -> None:
        columns = ["id", "pool", "instance", "record", "outcome", "scored"]
        both = pd.concat([own[columns], reference[columns]], ignore_index=True)
        side = np.repeat([0, 1], [len(own), len(reference)])
        # Numbered in sorted order, so that the resampling does not depend on that of the records.
        pair = both.groupby(["id", "pool"]).ngroup().to_numpy()
        on_both_sides = np.isin(pair, pair[side == 0]) & np.isin(pair, pair[side == 1])
        failed = on_both_sides & ~both["scored"].to_numpy()
        kept = on_both_sides & ~np.isin(pair, pair[failed])

        self.left_out: dict[str, int] = {}
        if failed.any():
            first = both[failed].drop_duplicates(["id", "pool"])
            self.left_out |= first.groupby("outcome", sort=False)["id"].nunique().to_dict()
        if not on_both_sides.all():
            self.left_out["missing"] = both["id"][~on_both_sides].nunique()

        self._frame, self._side = both[kept], side[kept]
        _, firsts, self._pair = np.unique(pair[kept], return_index=True, return_inverse=True)
        self.instances = self._frame["instance"].iloc[firsts].tolist()
        self._cluster, clusters = _codes([(one.dataset, one.cluster) for one in self.instances])
        self.num_clusters = len(clusters)
        self._num_records = self._sums(np.ones(len(self._frame)))

    @property
    def num_instances(self) -> int:
        return len({instance.id for instance in self.instances})

    def count(self, outcome: str) -> list[int]:
        """How many records of each side have this outcome."""
        return np.bincount(self._side[self._has(outcome)], minlength=2).tolist()

    def shares(self, *outcomes: str) -> np.ndarray:
        """[2, pairs]: the share of each side's records that have one of these outcomes."""
        return self._sums(self._has(*outcomes)) / self._num_records

    def difference(self, metric: str) -> paired.Difference:
        """In "accuracy" or "macro_f1", from the reference."""
        own, reference = self._class_counts() if metric == "macro_f1" else self._accuracy_counts()
        return paired.paired_difference(own, reference, getattr(paired, metric))

    def _accuracy_counts(self) -> np.ndarray:
        """[2, clusters, 2]: right answers and instances."""
        sizes = np.bincount(self._cluster)
        right = (np.bincount(self._cluster, own) for own in self.shares("correct"))
        return np.stack([np.column_stack([own, sizes]) for own in right])

    def _class_counts(self) -> np.ndarray:
        """[2, clusters, 3 x classes]: right answers, predictions and golds of each class."""
        gold, classes = _codes([instance.gold for instance in self.instances])
        counts = np.zeros((2, self.num_clusters, 3, len(classes)))
        for side, right in enumerate(self.shares("correct")):
            np.add.at(counts, (side, self._cluster, 0, gold), right)
            np.add.at(counts, (side, self._cluster, 2, gold), 1)
        predicted = np.array(
            [classes.get(r.prediction, -1) for r in self._frame["record"].tolist()]
        )
        known = predicted >= 0
        sides, pairs = self._side[known], self._pair[known]
        weights = 1 / self._num_records[sides, pairs]
        np.add.at(counts, (sides, self._cluster[pairs], 1, predicted[known]), weights)
        return counts.reshape(2, self.num_clusters, -1)

    def _has(self, *outcomes: str) -> np.ndarray:
        return self._frame["outcome"].isin(outcomes).to_numpy()

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each record to [2, pairs] sums."""
        count = len(self.instances)
        return np.bincount(self._side * count + self._pair, values, 2 * count).reshape(2, count)


def _codes(values: list[Any]) -> tuple[np.ndarray, dict[Any, int]]:
    """A number for each value, by first appearance, and the table of those numbers."""
    table = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.array([table[value] for value in values], dtype=int), table
