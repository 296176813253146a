"""`command=report`: merge run folders into tables, plots and a page. It needs no model."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from graphllm.analysis.merging import merge
from graphllm.analysis.rows import Row, values_of
from graphllm.analysis.run_settings import confounders
from graphllm.analysis.sections import Section, analyze
from graphllm.commands.job import Job
from graphllm.config.identity import run_path
from graphllm.errors import UserError
from graphllm.files import write_atomically
from graphllm.hashing import digest
from graphllm.report import table_files, tables
from graphllm.report.charts import accuracy_figure, chart_figure, charts_of
from graphllm.report.page.build import write_page
from graphllm.report.pivot import Pivot
from graphllm.report.plotting import save_figure
from graphllm.report.regraph_figures import regraph_figures
from graphllm.runs.finding import find_runs
from graphllm.runs.folder import FORMAT
from graphllm.runs.stored import StoredRun, read_run

_FACTS = {"models": "model", "data": "dataset", "seeds": "seed"}


def run(job: Job) -> None:
    settings = job.settings.report
    warnings: list[str] = []
    paths = find_runs(settings.runs or [str(run_path(job.settings))], warn=warnings.append)
    out = _output_folder(job, paths)
    runs, unread = _read_all(paths)
    rows = merge(runs, warnings.append)
    if not rows:
        raise UserError("These runs have no records yet; run their commands first.")

    pivot = Pivot(rows, settings)
    for dimension in {"arm", "model"}.intersection(pivot.pooled):
        if settings.against in values_of(rows, dimension):
            raise UserError(
                f"report.against={settings.against} is pooled with the other {dimension}s; add "
                f"{dimension} to report.rows."
            )
    bins = job.settings.distance_bins or runs[0].config.get("distance_bins")
    sections = analyze(pivot.rows, settings.against, bins)
    warnings += [*unread, *_warnings(runs, sections, settings.against)]

    out.mkdir(parents=True, exist_ok=True)
    _write_metrics(out / "metrics.json", [stored.path for stored in runs], sections)
    _write_tables(out, pivot, sections)
    table_files.write_csv(out / "records.csv", [*_record_line(rows[0])], map(_record_line, rows))
    _write_plots(out / "plots", sections)
    facts = {name: ", ".join(values_of(rows, key)) for name, key in _FACTS.items()}
    write_page(
        out / "report.html",
        f"Report on {paths[0].name}" if len(paths) == 1 else f"Report on {len(paths)} runs",
        sections,
        facts=facts | {"records": f"{len(rows):,}"},
        warnings=warnings,
        table=pivot.table(),
        table_notes=list(pivot.notes()),
    )

    print(f"\n{tables.table(pivot.table())}\n\n{' '.join(pivot.notes())}")
    for section in sections:
        if section.comparisons:
            print(f"\n{section.title}\n\n{tables.verdicts_text(section.comparisons)}")
    print("", *warnings, f"Report: {out / 'report.html'}", sep="\n")


def _read_all(paths: Sequence[Path]) -> tuple[list[StoredRun], list[str]]:
    """The runs that can be read, and a line for each of the others."""
    runs, errors = [], []
    for path in paths:
        try:
            runs.append(read_run(path))
        except UserError as error:
            errors.append(error)
    if not runs:
        raise errors[0]
    return runs, [f"Left out: {error}" for error in errors]


def _output_folder(job: Job, paths: Sequence[Path]) -> Path:
    """With no `report.runs`, `run_dir` is the run to report on. With them, it is the output."""
    settings = job.settings
    if not settings.report.runs:
        return run_path(settings) / "report"
    if settings.run_dir is None:
        names = sorted(str(path.resolve()) for path in paths)
        choices = settings.report.model_dump(exclude={"runs"})
        return Path("runs") / f"report-{digest(names, choices)[:8]}"
    out = run_path(settings)
    if (out / "config.yaml").exists():
        raise UserError(f"run_dir {out} holds a run; give the report a folder of its own.")
    return out


def _warnings(
    runs: Sequence[StoredRun], sections: Sequence[Section], against: str | None
) -> Iterator[str]:
    if differing := confounders(runs):
        yield f"The runs also differ in {', '.join(differing)}, which may explain a difference."
    for stored in runs:
        if not stored.finished:
            yield f"{stored.path} is unfinished; its {len(stored.records):,} records so far count."
    for parent, count in {(r.path.parent, r.num_shards) for r in runs if r.num_shards}:
        found = sum(r.path.parent == parent and r.num_shards == count for r in runs)
        if found < count:
            yield f"Only {found} of the {count} shards of {parent} are in this report."
    for section in sections:
        if against and not section.comparisons:
            yield f"Nothing in {section.title} can be compared with {against}."
        elif len(section.rows) > 1 and not section.comparisons:
            yield f"{section.title} has no verdict, as no two rows share a model or an arm."
        asked = [{row.instance.id for row in rows} for rows in section.rows.values()]
        if any(first.isdisjoint(second) for first, second in combinations(asked, 2)):
            yield (
                f"Some runs of {section.title} share no instances, so they are not compared; give "
                "them the same data settings and data.seed."
            )


def _write_metrics(path: Path, runs: Sequence[Path], sections: Sequence[Section]) -> None:
    """As a run's. With several data sets, a task is called "task on dataset"."""
    several = len({section.dataset for section in sections}) > 1
    tasks = {
        section.title if several else section.task: {
            "instances": section.num_instances,
            "arms": section.metrics,
            "comparisons": section.comparisons,
        }
        for section in sections
    }
    content = {"format": FORMAT, "runs": list(map(str, runs)), "tasks": tasks}
    write_atomically(path, [json.dumps(content, indent=2, allow_nan=False), "\n"])


def _write_tables(out: Path, pivot: Pivot, sections: Sequence[Section]) -> None:
    shown, plain = [], []
    for section in sections:
        for one in section.comparisons:
            names = {"task": section.task, "dataset": section.dataset, "metric": one["metric"]}
            names |= {"contender": one["series"], "n": one["n"], "left out": tables.left_out(one)}
            shown.append(names | tables.verdict_row(one))
            low, high = one["difference_ci"] or (None, None)
            numbers = {key: one[key] for key in ("against", "difference", "p_value", "p_adjusted")}
            plain.append(names | numbers | {"low": low, "high": high, "verdict": one["verdict"]})
    for name, rows, lines, notes in [
        ("table", pivot.table(), pivot.records(), list(pivot.notes())),
        ("verdicts", shown, plain, ["Differences are in points; p is adjusted by Holm's method."]),
    ]:
        table_files.write_markdown(out / f"{name}.md", rows, notes)
        table_files.write_latex(out / f"{name}.tex", rows, notes)
        table_files.write_csv(out / f"{name}.csv", tables.columns_of(lines), lines)


def _record_line(row: Row) -> dict[str, Any]:
    instance, record = row.instance, row.record
    return {name: getattr(row, name) for name in ("task", "dataset", "model", "arm", "seed")} | {
        "instance": instance.id,
        "repeat": record.repeat,
        "size": instance.size,
        "query": ", ".join(instance.graph.node_names[node] for node in instance.query),
        "gold": None if instance.gold is None else instance.describe(instance.gold),
        "prediction": None if record.prediction is None else instance.describe(record.prediction),
        "outcome": record.outcome,
        "prompt_tokens": record.prompt_tokens,
        "reply": record.reply,
    }


def _write_plots(folder: Path, sections: Sequence[Section]) -> None:
    by_model: dict[str, dict[str, Any]] = {}
    for section in sections:
        stem = re.sub(r"[^\w=-]+", "_", f"{section.task}-{section.dataset}")
        save_figure(accuracy_figure(section), folder / f"{stem}-accuracy")
        for chart in charts_of(section):
            save_figure(chart_figure(section, chart), folder / f"{stem}-{chart.name.split()[-1]}")
        for name, (row, *_) in section.rows.items():
            task = by_model.setdefault(row.model, {}).setdefault(section.task, {"arms": {}})
            task["arms"][row.arm] = section.metrics[name]
    for name, figure in regraph_figures(by_model):
        save_figure(figure, folder / name)
