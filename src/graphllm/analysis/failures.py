"""What a metric would be if the records that it leaves out were counted.

An arm that could not do an instance, since its prompt was too long or it gave no number, gets the
metric's worst value there. A request that failed could have gone either way. A finding stands only
if it holds at both ends, so no arm gains by its own failures, or by those of a server.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from graphllm.analysis.measures import MEASURES, OF_OUTCOMES, measured
from graphllm.analysis.pairing import Pairs
from graphllm.tasks.kinds import Option


class Bounds(NamedTuple):
    """A figure with its failures counted, as `Measure.gain` gives it, so that more is better."""

    worst: float
    best: float

    def is_at_least(self, other: "Bounds") -> bool:
        return self.worst >= other.best or math.isclose(self.worst, other.best, rel_tol=1e-12)


class Failures:
    """The records of a frame that have no result on one metric.

    Attributes:
        causes: "too_long", "error" or "no_number", by the record's index in the frame.
    """

    def __init__(self, frame: pd.DataFrame, metric: str) -> None:
        self._metric = metric
        self.frame = frame if metric in OF_OUTCOMES else measured(frame, metric)
        scored = self.frame["scored"]
        lacking = ~scored if metric in OF_OUTCOMES else self.frame["measure"].isna()
        self.causes = self.frame["outcome"].where(~scored, "no_number")[lacking]
        if len(self.causes):
            self._unlucky, self._lucky = self._completed(False), self._completed(True)

    def extremes(self, own: pd.DataFrame, reference: pd.DataFrame) -> list[Pairs]:
        """Two parts of `frame`, paired as is worst for the first, and as is best.

        There are none where no failure bears on the pairs. An instance that neither side could do
        favours neither.
        """
        mine, theirs = self._bearing_on(own, reference)
        if not (self.among(mine) or self.among(theirs)):
            return []
        return [
            Pairs(self._unlucky.loc[mine], self._lucky.loc[theirs]),
            Pairs(self._lucky.loc[mine], self._unlucky.loc[theirs]),
        ]

    def among(self, index: Sequence[Hashable] | pd.Index) -> Counter[str]:
        return (
            Counter(self.causes[self.causes.index.isin(index)]) if len(self.causes) else Counter()
        )

    def bounds(self, index: Sequence[Hashable] | pd.Index, figure: float) -> Bounds:
        """Of the records with this index, whose `figure` leaves out their failures."""
        gain = MEASURES[self._metric].gain
        if not self.among(index):
            return Bounds(gain(figure), gain(figure))
        inside = self.frame.index.isin(index)
        return Bounds(*(gain(self._figure(one[inside])) for one in (self._unlucky, self._lucky)))

    def _bearing_on(self, own: pd.DataFrame, reference: pd.DataFrame) -> list[pd.Index]:
        if self.causes.empty:
            return [own.index, reference.index]
        unable = self.causes.index[self.causes != "error"]
        sides = [pd.MultiIndex.from_frame(side[["id", "pool"]]) for side in (own, reference)]
        able = [sides[0][~own.index.isin(unable)], sides[1][~reference.index.isin(unable)]]
        counted = sides[0].intersection(sides[1]).intersection(able[0].append(able[1]))
        return [own.index[sides[0].isin(counted)], reference.index[sides[1].isin(counted)]]

    def _completed(self, is_lucky: bool) -> pd.DataFrame:
        """The frame with a result for each failure. With luck, a failed request has the best."""
        frame, index = self.frame.assign(scored=True), self.causes.index
        is_best = (self.causes == "error") & is_lucky
        if self._metric in OF_OUTCOMES:
            frame.loc[index, "outcome"] = is_best.map({True: "correct", False: "wrong"})
        else:
            worst, best = self._ends()
            frame.loc[index, "measure"] = is_best.map({True: best, False: worst})
        if self._metric == "macro_f1":
            self._fill_in_classes(frame, is_best)
        return frame

    def _ends(self) -> tuple[float, float]:
        """The worst and the best that one record can add to the metric."""
        measure = MEASURES[self._metric]
        if measure.is_bounded:
            return (1.0, 0.0) if measure.lower_is_better else (0.0, 1.0)
        # There is no worst, so this one outweighs all other records together.
        largest = max(1.0, self.frame["measure"].fillna(0).max())
        return largest * (len(self.frame) + 1) ** (0.5 if self._metric == "rmse" else 1), 0.0

    def _fill_in_classes(self, frame: pd.DataFrame, is_right: pd.Series) -> None:
        """A wrong answer is the rarest other class, whose precision it harms the most."""
        for _, task in frame.groupby(["base_task", "dataset"]):
            if not task["answer_type"].iloc[0].has_classes:
                continue
            golds = Counter(instance.gold for instance in task["instance"])
            rarest = sorted(golds, key=golds.__getitem__)
            for row in task[task.index.isin(is_right.index)].itertuples():
                gold = row.instance.gold
                wrong = next((name for name in rarest if name != gold), None)
                answer = gold if is_right[row.Index] else wrong
                frame.at[row.Index, "record"] = replace(
                    row.record, prediction=answer, outcome=row.outcome
                )

    def _figure(self, frame: pd.DataFrame) -> float:
        if self._metric == "macro_f1":
            golds = [instance.gold for instance in frame["instance"]]
            has_classes = all(kind.has_classes for kind in frame["answer_type"])
            return (
                Option().metrics(golds, [*frame["record"]])["macro_f1"] if has_classes else math.nan
            )
        values = frame["outcome"] == "correct" if self._metric == "accuracy" else frame["measure"]
        return math.sqrt((values**2).mean()) if self._metric == "rmse" else float(values.mean())
