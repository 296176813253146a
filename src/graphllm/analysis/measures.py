"""The metrics that a report can show: which way is better, and what each record adds to one."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from graphllm.analysis.flips import flip_records
from graphllm.analysis.rewrites import rewrite_values
from graphllm.store.records import Record
from graphllm.tasks.kinds import Number
from graphllm.tasks.kinds.number import absolute_error, relative_error


@dataclass(frozen=True)
class Measure:
    """`digits` are the decimals of a metric that is not shown in percent.

    A metric that `is_bounded` lies between 0 and 1, and any other has no upper limit.
    """

    title: str
    digits: int | None = None
    lower_is_better: bool = False
    about: Literal["correctness", "stability", "text"] = "correctness"
    is_bounded: bool = True

    @property
    def in_percent(self) -> bool:
        return self.digits is None

    def text(self, value: float, sign: str = "") -> str:
        if self.digits is None:
            return f"{100 * value:{sign}z.1f}"
        return f"{value:{sign}z.{self.digits}f}" if abs(value) < 1e7 else f"{value:{sign}.1e}"

    def signed(self, difference: float) -> str:
        return self.text(difference, "+")

    def gain(self, difference: float) -> float:
        """Positive where the difference is for the better."""
        return -difference if self.lower_is_better else difference


MEASURES = {
    "accuracy": Measure("accuracy"),
    "solved": Measure("share solved"),
    "macro_f1": Measure("macro-F1"),
    "value": Measure("value"),
    "feasible": Measure("feasible"),
    "mae": Measure("MAE", digits=2, lower_is_better=True, is_bounded=False),
    "rmse": Measure("RMSE", digits=2, lower_is_better=True, is_bounded=False),
    "relative_error": Measure("relative error", digits=3, lower_is_better=True),
    "scaled_error": Measure("scaled error", digits=3, lower_is_better=True),
    "prompt_tokens": Measure(
        "prompt tokens", digits=0, lower_is_better=True, about="text", is_bounded=False
    ),
    "completion_tokens": Measure(
        "reply tokens", digits=0, lower_is_better=True, about="text", is_bounded=False
    ),
    "reasoning_tokens": Measure(
        "reasoning tokens", digits=0, lower_is_better=True, about="text", is_bounded=False
    ),
    "turns": Measure("turns", digits=1, lower_is_better=True, about="text", is_bounded=False),
    "cost": Measure(
        "cost in dollars", digits=6, lower_is_better=True, about="text", is_bounded=False
    ),
    "rewrites.rate": Measure("rewrite rate", about="text"),
    "rewrites.exact": Measure("exact rewrites", about="text"),
    "rewrites.reward": Measure("reward", about="text"),
    "flips.variants.rate": Measure("variant flips", lower_is_better=True, about="stability"),
    "flips.repeats.rate": Measure("repeat flips", lower_is_better=True, about="stability"),
}
# The metrics that are compared by the records' outcomes, with no column `measure`.
OF_OUTCOMES = ("accuracy", "macro_f1")
# Those that an arm's entry in metrics.json may lack.
OF_RECORDS = ("scaled_error", "reasoning_tokens", "turns", "cost")


def value_of(metric: str, summary: Mapping[str, Any], frame: pd.DataFrame) -> float | None:
    """A metric of the records in `frame`, whose entry in metrics.json is `summary`."""
    if metric not in OF_RECORDS:
        return stored_value(metric, summary)
    mean = measured(frame, metric)["measure"].mean()
    return None if math.isnan(mean) else float(mean)


def stored_value(metric: str, summary: Mapping[str, Any]) -> float | None:
    """From an arm's entry in metrics.json, which has `value` only if that is not the accuracy."""
    if metric == "value":
        return summary.get("value", summary["accuracy"])
    found: Any = summary
    for key in metric.split("."):
        found = (found or {}).get(key)
    return found


def measured(frame: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The records that a metric is about, with each one's share of it as the column `measure`.

    The metric is that column's mean, or for "rmse" its root mean square. It is NaN where a record
    is not scored, or where a numeric answer is no finite number. Macro-F1 is no such mean.
    `scored` then says whether the record counts for this metric.
    """
    if metric.startswith("flips."):
        return flip_records(frame, metric.split(".")[1])
    frame = _records_with(frame, metric)
    if metric == "cost":
        return frame.assign(measure=frame["cost"].where(frame["scored"]))
    if metric == "solved":
        frame = frame.assign(scored=frame["outcome"] != "error")
    elif metric == "prompt_tokens":
        frame = frame.assign(scored=True)  # a prompt has its length whatever became of it
    numeric = [isinstance(kind, Number) for kind in frame["answer_type"].tolist()]
    if metric != "scaled_error":
        # As in `shared_kind`: only numbers have a common scale.
        numeric = [all(numeric)] * len(numeric)
    of_record = _of_record(metric)
    columns = (frame[name].tolist() for name in ("instance", "record", "scored"))
    values = [
        of_record(record, instance.gold, is_number) if scored else math.nan
        for instance, record, scored, is_number in zip(*columns, numeric, strict=True)
    ]
    return frame.assign(measure=pd.Series(values, index=frame.index, dtype=float))


def _records_with(frame: pd.DataFrame, metric: str) -> pd.DataFrame:
    def in_groups(dimension: str, has: Callable[[Record], object]) -> pd.DataFrame:
        holders = frame[dimension][[bool(has(record)) for record in frame["record"].tolist()]]
        return frame[frame[dimension].isin(set(holders))]

    if metric == "feasible":
        return in_groups("base_task", lambda record: record.feasible is not None)
    if metric.startswith("rewrites."):
        return in_groups("arm", lambda record: record.rewrite)
    if metric == "cost":
        return frame[frame["cost"].notna() & frame["asks_model"]]
    if metric.endswith("_tokens") or metric == "turns":
        return frame.loc[[record.has_prompt for record in frame["record"].tolist()]]
    return frame


def _of_record(metric: str) -> Callable[[Record, Any, bool], float | None]:
    """A function of a record, its gold, and whether the answer is a number."""
    if metric in ("mae", "rmse", "relative_error", "scaled_error"):
        error = absolute_error if metric in ("mae", "rmse") else relative_error
        return lambda record, gold, is_number: (
            error(record.prediction, gold) if is_number else not record.correct
        )
    if metric.startswith("rewrites."):
        return lambda record, *_: rewrite_values(record)[metric.removeprefix("rewrites.")]
    if metric == "feasible":
        return lambda record, *_: bool(record.feasible or record.correct)
    if metric == "value":
        return lambda record, *_: record.correct if record.value is None else record.value
    field = "correct" if metric in ("accuracy", "solved") else metric
    return lambda record, *_: getattr(record, field) or 0
