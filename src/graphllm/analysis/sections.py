"""The analysis of one task on one data set: each arm's metrics, and the verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import pandas as pd

from graphllm.analysis.breakdowns import OWN_DIMENSIONS, groups_of
from graphllm.analysis.failures import Failures
from graphllm.analysis.flips import flip_rates
from graphllm.analysis.frame import POOLED, grouped
from graphllm.analysis.measures import MEASURES, value_of
from graphllm.analysis.metrics import Bins, arm_metrics, group_order
from graphllm.analysis.trade_offs import costs_of, crossovers
from graphllm.analysis.verdicts import Comparison, compare
from graphllm.config.report import DEFAULT_MARGIN
from graphllm.core.errors import UserError, suggest
from graphllm.tasks.kinds import shared_kind


@dataclass(frozen=True)
class Section:
    """`frames` and `metrics` are by label: an arm's name, or with several models "model / arm".

    `chosen` are the metrics of `report.metric` that this task has, or else accuracy.
    """

    task: str
    dataset: str
    frames: dict[str, pd.DataFrame]
    metrics: dict[str, dict[str, Any]]
    comparisons: list[Comparison]
    chosen: Sequence[str] = ("accuracy",)

    @property
    def metric(self) -> str:
        """The one that a summary in few words is about."""
        return self.chosen[0]

    def value(self, label: str, metric: str) -> float | None:
        """Over all seeds together, or None where the arm has no such metric."""
        return value_of(metric, self.metrics[label], self.frames[label])

    @property
    def share(self) -> str:
        """The share of right answers that charts and breakdowns show."""
        return "solved" if self.metric == "solved" else "accuracy"

    @cached_property
    def failures(self) -> Failures:
        """Those on `metric`."""
        return Failures(pd.concat(self.frames.values()), self.metric)

    @cached_property
    def costs(self) -> dict[str, dict[str, Any]]:
        return costs_of(self.frames)

    @cached_property
    def crossovers(self) -> list[dict[str, Any]]:
        """Between each arm or model and its reference."""
        labels = {
            (own["model"].iloc[0], own["arm"].iloc[0]): one for one, own in self.frames.items()
        }
        pairs = []
        for one in self.comparisons:
            reference = one | {one["of"]: one["against"]}
            pairs.append((one["label"], labels[reference["model"], reference["arm"]]))
        return list(crossovers(self.frames, list(dict.fromkeys(pairs))))

    def leads(self, label: str, others: Iterable[str]) -> bool:
        """Whether it is at least as good on `metric` as each other, also with failures counted."""
        gain = MEASURES[self.metric].gain
        figures = {
            name: figure
            for name in (label, *others)
            if (figure := self.value(name, self.metric)) is not None
            or self.failures.among(self.frames[name].index)
        }
        if (own := figures.get(label)) is None:
            return False
        bounds = {
            name: self.failures.bounds(self.frames[name].index, figure or 0.0)
            for name, figure in figures.items()
        }
        return all(
            (figure is None or gain(own) >= gain(figure))
            and bounds[label].is_at_least(bounds[name])
            for name, figure in figures.items()
            if name != label
        )

    @property
    def num_instances(self) -> int:
        return len(set().union(*(frame["id"].tolist() for frame in self.frames.values())))

    @property
    def title(self) -> str:
        task = "All tasks" if self.task == POOLED else self.task
        return f"{task} on {'all data sets' if self.dataset == POOLED else self.dataset}"


def analyze(
    frame: pd.DataFrame,
    against: str | None = None,
    bins: Bins | None = None,
    wanted: Sequence[str] = ("accuracy",),
    margin: float = DEFAULT_MARGIN,
    breakdown: Sequence[str] = (),
) -> list[Section]:
    """`against` names an arm or a model. By default the first of each is the reference.

    There are verdicts on accuracy, on macro-F1 and on the `wanted` metrics, where a task has them,
    and on the share solved where a prompt was too long.
    """
    arms, models = list(frame["arm"].unique()), list(frame["model"].unique())
    check_reference(against, [*arms, *models])
    dimensions = ["arm", "model"] if against is None else ["arm" if against in arms else "model"]

    def label(model: str, arm: str) -> str:
        if len(models) == 1:
            return arm
        return model if arm == POOLED else f"{model} / {arm}"

    sections = []
    for (task, dataset), own in frame.groupby(["task", "dataset"], sort=False):
        frames = {label(*names): part for names, part in own.groupby(["model", "arm"], sort=False)}
        rows = grouped(own.itertuples(), ["model", "arm"])
        metrics = {label(*names): metrics_of(part, own, bins) for names, part in rows.items()}
        for name in (one for one in breakdown if one not in OWN_DIMENSIONS):
            groups = groups_of(name, own["instance"].tolist())
            for names, part in rows.items() if groups else ():
                metrics[label(*names)]["by"][name] = _by_group(part, own, groups)
        chosen = [
            metric
            for metric in wanted
            if any(value_of(metric, metrics[name], frames[name]) is not None for name in frames)
        ] or ["accuracy"]
        has_classes = own["base_task"].nunique() == 1 and own["answer_type"].iloc[0].has_classes
        always = ["accuracy", "macro_f1"] if has_classes else ["accuracy"]
        if (own["outcome"] == "too_long").any():
            always.append("solved")
        comparisons = [
            {"label": label(one["model"], one["arm"]), "of": dimension, **one}
            for dimension in dimensions
            for one in compare(
                own, dimension, against, list(dict.fromkeys([*always, *chosen])), margin=margin
            )
        ]
        sections.append(Section(task, dataset, frames, metrics, comparisons, chosen))
    return sections


def _by_group(rows: Sequence[Any], frame: pd.DataFrame, groups: dict[str, str]) -> dict[str, Any]:
    parts = defaultdict(list)
    for row in rows:
        if row.id in groups:
            parts[groups[row.id]].append(row)
    return {
        name: metrics_of(parts[name], frame, None, False) for name in sorted(parts, key=group_order)
    }


def check_reference(against: str | None, names: Sequence[str]) -> None:
    if against is not None and against not in names:
        raise UserError(f"report.against={against} is no arm or model; {suggest(against, names)}")


def metrics_of(
    rows: Sequence[Any],
    frame: pd.DataFrame,
    bins: Bins | None = None,
    breakdowns: bool = True,
) -> dict[str, Any]:
    """The metrics of some of `frame.itertuples()`, as metrics.json has them for one arm."""
    # In a fixed order, so that shards and resumed runs add up to the very same floats.
    rows = sorted(rows, key=attrgetter("id", "seed", "repeat", "prompt"))
    kind = shared_kind(list({row.base_task: row.answer_type for row in rows}.values()))
    pairs = [(row.instance, row.record) for row in rows]
    metrics = arm_metrics(pairs, kind, bins, breakdowns)
    if any(instance.variant_of for instance, _ in pairs):
        metrics["flips"] = flip_rates(frame.loc[[row.Index for row in rows]])
    if rows[0].given and rows[0].arm != POOLED:
        metrics["given"] = rows[0].given
    return metrics
