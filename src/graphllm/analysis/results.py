"""The results of one run or of several, which everything that shows them is made from."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, get_args

import pandas as pd

from graphllm.analysis import views
from graphllm.analysis.breakdowns import check_breakdown
from graphllm.analysis.frame import pool
from graphllm.analysis.layout import Layout
from graphllm.analysis.merging import merge
from graphllm.analysis.metrics import group_name
from graphllm.analysis.pivot import pivot
from graphllm.analysis.sections import analyze
from graphllm.analysis.wordings import by_wording
from graphllm.config.report import Dimension, Metric, ReportSettings
from graphllm.core.errors import UserError, suggest
from graphllm.core.presets import checking
from graphllm.store.search_file import read_search
from graphllm.store.stored import StoredRun

METRICS_FORMAT = 2

Dimensions = str | Sequence[str] | None


class Results:
    """Records, metrics and verdicts, as data. report/results.py adds the words for users.

    Args:
        reading_notes: what was found amiss while the runs were read.
        folder: that of the training run whose judged models `runs` are.
        report: the config's `report` section, such as `against`, `metric`, `rows` and `columns`.
            What varies and is in neither rows nor columns is pooled.

    Attributes:
        settings: `report`, checked.
        frame: the merged records, as analysis/frame.py describes them.
        overruled: by the places of two runs, the answers of the first that the second replaces.
        sections: the metrics and verdicts of each task on each data set.
    """

    def __init__(
        self,
        runs: Sequence[StoredRun],
        *,
        distance_bins: Sequence[int] | None = None,
        size_bins: Sequence[int] | None = None,
        breakdown: Sequence[str] = (),
        reading_notes: Iterable[str] = (),
        folder: Path | None = None,
        **report: Any,
    ) -> None:
        if not any(run.records for run in runs):
            raise UserError("These runs have no records yet; run their commands first.")
        trainings = {run.judging and run.judging.folder for run in runs}
        self.runs = list(runs)
        self._folder = folder or (trainings.pop() if len(trainings) == 1 else None)
        self.reading_notes = list(reading_notes)
        self.frame, self.overruled = merge(runs)
        with checking("report"):
            self.settings = ReportSettings(**self._with_settings_of_training(report))
        against = self.settings.against
        self.layout = Layout(self.frame, self.settings.rows, self.settings.columns)
        for dimension in {"arm", "model"}.intersection(self.layout.pooled):
            if against in set(self.frame[dimension]):
                raise UserError(
                    f"report.against={against} is pooled with the other {dimension}s; add "
                    f"{dimension} to report.rows."
                )
        bins = {"distance": distance_bins, "size": size_bins}
        self._bins = {key: own or runs[0].config.get(f"{key}_bins") for key, own in bins.items()}
        breakdown = [breakdown] if isinstance(breakdown, str) else breakdown
        check_breakdown(breakdown, self.frame["instance"].tolist() if breakdown else ())
        self.breakdown = list(breakdown or runs[0].config.get("breakdown") or ())
        pooled = pool(self.frame, self.layout.pooled)
        self._metrics = self.settings.metric
        if self._metrics == ("accuracy",) and self.share == "solved":
            # Accuracy is then over other instances for each arm.
            self._metrics = ("solved", "accuracy")
        self.sections = analyze(
            pooled, against, self._bins, self._metrics, self.settings.margin, self.breakdown
        )

    def _with_settings_of_training(self, report: dict[str, Any]) -> dict[str, Any]:
        """Where all runs are judged alike, what `report` leaves at its default is as they were."""
        stored = [run.judging and run.judging.report for run in self.runs]
        if not stored[0] or any(other != stored[0] for other in stored):
            return report
        defaults = ReportSettings().model_dump()
        changes = {key: own for key, own in report.items() if (key, own) not in defaults.items()}
        kept = {key: own for key, own in stored[0].items() if key in defaults}
        if changes.keys() & {"rows", "columns"}:
            kept |= {"rows": None, "columns": None}
        settings = ReportSettings(**kept | changes)
        pooled = Layout(self.frame, settings.rows, settings.columns).pooled
        shown = {"arm", "model"}.difference(pooled)
        if not any(kept["against"] in set(self.frame[dimension]) for dimension in shown):
            kept["against"] = None
        return kept | changes

    @classmethod
    def of_run(cls, run: StoredRun, reading_notes: Iterable[str] = (), **changes: Any) -> Self:
        """The results of one run, with the reference, metrics and names of its own settings."""
        stored = run.config.get("report") or {}
        report = {
            key: stored[key]
            for key in ("metric", "margin", "names", "order", "intervals")
            if key in stored
        }
        # A run that was stopped early may not have reached its reference.
        if any(run.base_arm(record.arm) == stored.get("against") for record in run.records):
            report["against"] = stored["against"]
        return cls([run], reading_notes=reading_notes, **report | changes)

    def binned(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The records with each size and distance replaced by its range, as tables show it."""
        ranges = {key: partial(group_name, bins=own) for key, own in self._bins.items() if own}
        return frame.assign(**{key: frame[key].map(own) for key, own in ranges.items()})

    @property
    def shown_metrics(self) -> list[str]:
        """Those of `report.metric` that some task has, or else accuracy.

        Where a prompt was too long, the share solved comes before the default, accuracy.
        """
        found = {metric for section in self.sections for metric in section.chosen}
        return [metric for metric in self._metrics if metric in found] or ["accuracy"]

    @property
    def folders(self) -> list[Path]:
        return [run.path for run in self.runs]

    @property
    def folder(self) -> Path | None:
        """The run's folder, or None if there are several. After training, it holds `model/`."""
        return self._folder or (self.runs[0].path if len(self.runs) == 1 else None)

    @cached_property
    def records(self) -> pd.DataFrame:
        """A row for each graded reply."""
        return views.records_view(self.frame)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each arm or model against its reference, on each metric."""
        return views.comparisons_view(self.sections)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """A row for each task and arm that asks a model; see `trade_offs.costs_of`."""
        return pd.DataFrame(
            {"task": section.task, "dataset": section.dataset, "arm": label, **own}
            for section in self.sections
            for label, own in section.costs.items()
        )

    @cached_property
    def crossovers(self) -> pd.DataFrame:
        """A row for each arm that overtakes another as graphs grow, with the size."""
        rows = [
            {"task": own.task, "dataset": own.dataset, **one}
            for own in self.sections
            for one in own.crossovers
        ]
        return pd.DataFrame(rows, columns=["task", "dataset", "arm", "overtakes", "size"])

    @cached_property
    def by_wording(self) -> list[dict[str, Any]]:
        """For each of `sections`, what analysis/wordings.py finds."""
        return [by_wording(section) for section in self.sections]

    @property
    def search(self) -> dict[str, Any] | None:
        """The content of search.json, if these are the results of one search."""
        return read_search(self.folder) if self.folder else None

    def table(
        self,
        rows: Dimensions = None,
        columns: Dimensions = None,
        metric: str | Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Metrics as numbers, with NaN where no run has a result. Seeds are averaged.

        `metric` is one name or a list, and by default that of `report.metric`.
        `rows` and `columns` each take one or several of "model", "arm", "dataset", "task",
        "prompt", "seed", "size", "family", "distance" and "target". By default models and arms go
        down, and data sets and tasks across.
        """
        down, across = _dimensions("rows", rows), _dimensions("columns", columns)
        chosen = [*(down or ()), *(across or ())]
        if len(set(chosen)) < len(chosen):
            raise UserError("rows and columns repeat a name; give each once.")
        if metric is None:
            # The table's shape must not depend on whether some prompt was too long.
            metric = [
                one for one in self.shown_metrics if one in self.settings.metric
            ] or "accuracy"
        metrics = list(metric) if isinstance(metric, list | tuple) else [metric]
        for name in metrics:
            _check_name("metric", name, get_args(Metric))
        with checking():
            settings = ReportSettings.model_validate(
                {"metric": metrics, "order": self.settings.order}
            )
        return pivot(self.binned(self.frame), Layout(self.frame, down, across), settings)

    @property
    def metrics(self) -> dict[str, Any]:
        """The content of metrics.json: a run's for one run, and a report's for several."""
        if len(self.runs) > 1:
            return self.report_metrics
        [run], analyzed = self.runs, {section.task: section for section in self.sections}
        stored = run.metrics.get("tasks") or {}
        tasks = {
            name: {
                "instances": sum(one.task == name for one in run.instances.values()),
                "skipped": stored.get(name, {}).get("skipped", {}),
                "arms": analyzed[name].metrics if name in analyzed else {},
                "comparisons": analyzed[name].comparisons if name in analyzed else [],
            }
            for name in dict.fromkeys([*stored, *run.answer_types])
        }
        for name, task in tasks.items():
            if grading := run.grading(name):
                task["grading"] = grading
            if "rejected_answers" in stored.get(name, {}):
                task["rejected_answers"] = stored[name]["rejected_answers"]
        for section, found in zip(self.sections, self.by_wording, strict=True):
            if found:
                tasks[section.task]["wordings"] = found
        return {
            "format": METRICS_FORMAT,
            "model": next(iter(self.frame["model"][self.frame["asks_model"]]), None),
            "missing": run.num_missing,
            "spent": run.metrics.get("spent"),
            "tasks": tasks,
        }

    @property
    def report_metrics(self) -> dict[str, Any]:
        """A report's metrics.json. With several data sets, a task is called "task on dataset"."""
        several = len({section.dataset for section in self.sections}) > 1
        tasks = {
            section.title if several else section.task: {
                "instances": section.num_instances,
                "arms": section.metrics,
                "comparisons": section.comparisons,
            }
            for section in self.sections
        }
        return {"format": METRICS_FORMAT, "runs": list(map(str, self.folders)), "tasks": tasks}

    @property
    def share(self) -> str:
        """The share of right answers that is over the same instances for every arm."""
        return "solved" if (self.frame["outcome"] == "too_long").any() else "accuracy"


def _dimensions(argument: str, names: Dimensions) -> list[str] | None:
    if names is None:
        return None
    listed: list[Any] = list(names) if isinstance(names, list | tuple) else [names]
    for name in listed:
        _check_name(argument, name, get_args(Dimension))
    return listed


def _check_name(argument: str, name: object, choices: Sequence[str]) -> None:
    if not isinstance(name, str) or name not in choices:
        raise UserError(f"{argument}={name!r} is unknown; {suggest(str(name), choices)}")
