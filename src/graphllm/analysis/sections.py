"""The analysis of one task on one data set: each arm's metrics, and the verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphllm.analysis.flips import flip_rates
from graphllm.analysis.metrics import arm_metrics
from graphllm.analysis.rows import POOLED, Row, grouped, values_of
from graphllm.analysis.verdicts import Comparison, compare
from graphllm.errors import UserError, suggest


@dataclass(frozen=True)
class Section:
    """`rows` and `metrics` are by series: an arm, or with several models "model / arm"."""

    task: str
    dataset: str
    rows: dict[str, list[Row]]
    metrics: dict[str, dict[str, Any]]
    comparisons: list[Comparison]

    @property
    def num_instances(self) -> int:
        return len({row.instance.id for rows in self.rows.values() for row in rows})

    @property
    def title(self) -> str:
        task = "All tasks" if self.task == POOLED else self.task
        return f"{task} on {'all data sets' if self.dataset == POOLED else self.dataset}"


def analyze(
    rows: Sequence[Row], against: str | None = None, distance_bins: Sequence[int] | None = None
) -> list[Section]:
    """`against` names an arm or a model. By default the first of each is the reference."""
    arms, models = values_of(rows, "arm"), values_of(rows, "model")
    check_reference(against, [*arms, *models])
    kinds = ["arm", "model"] if against is None else ["arm" if against in arms else "model"]

    def series_name(row: Row) -> str:
        if len(models) == 1:
            return row.arm
        return row.model if row.arm == POOLED else f"{row.model} / {row.arm}"

    sections = []
    for (task, dataset), own in grouped(rows, ["task", "dataset"]).items():
        series = {series_name(part[0]): part for part in grouped(own, ["model", "arm"]).values()}
        comparisons = []
        for kind in kinds:
            contests = [(part, against or next(iter(part))) for part in _contests(own, kind)]
            comparisons += [
                {"series": series_name(row), "of": kind, **comparison}
                for row, comparison in compare([c for c in contests if c[1] in c[0]])
            ]
        metrics = {name: metrics_of(part, distance_bins) for name, part in series.items()}
        sections.append(Section(task, dataset, series, metrics, comparisons))
    return sections


def check_reference(against: str | None, names: Sequence[str]) -> None:
    if against is not None and against not in names:
        raise UserError(f"report.against={against} is no arm or model; {suggest(against, names)}")


def metrics_of(rows: Sequence[Row], distance_bins: Sequence[int] | None = None) -> dict[str, Any]:
    # In a fixed order, so that shards and resumed runs add up to the very same floats.
    rows = sorted(rows, key=lambda row: (row.instance.id, row.seed, row.record.repeat))
    types = {row.answer_type for row in rows}
    several_tasks = len({row.instance.task for row in rows}) > 1
    # Of several tasks together, only what needs no common scale is reported.
    answer_type = "nodes" if several_tasks and types != {"number"} else types.pop()
    metrics = arm_metrics([(row.instance, row.record) for row in rows], answer_type, distance_bins)
    if any(row.instance.variant_of for row in rows):
        metrics["flips"] = flip_rates(rows)
    if rows[0].given and rows[0].arm != POOLED:
        metrics["given"] = rows[0].given
    return metrics


def _contests(rows: Sequence[Row], kind: str) -> list[dict[str, list[Row]]]:
    """The arms of each model, or the models in each arm that asks one."""
    if kind == "model":
        rows = [row for row in rows if row.asks_model]
    groups = grouped(rows, ["model" if kind == "arm" else "arm"]).values()
    return [{name: part for (name,), part in grouped(group, [kind]).items()} for group in groups]
