"""Printing a run's results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graphllm.analysis.notes import run_notes
from graphllm.analysis.results import Results
from graphllm.analysis.sections import Section
from graphllm.cli.heading import heading
from graphllm.report.search_tables import wording_rows
from graphllm.report.task_text import task_findings, task_table
from graphllm.report.terminal import paragraph, rows_table
from graphllm.run.in_memory import run_in_memory, tracking_rows
from graphllm.run.job import Job
from graphllm.store.records import Record
from graphllm.store.spending import Spending, describe_spent
from graphllm.store.stored import StoredRun


def print_run(results: Results, with_verdicts: bool = True) -> None:
    """Print the tables, verdicts and notes of one run, and where its files are."""
    _print(results, results.notes, with_verdicts)


def summarize(
    job: Job, records: Sequence[Record], missing: int, spending: Spending
) -> dict[str, Any]:
    """The content of metrics.json, less what each arm was given."""
    return Results.of_run(_as_run(job, records, missing, spending.to_dict())).metrics


def print_results(
    job: Job, metrics: dict[str, Any], records: Sequence[Record], spending: Spending
) -> None:
    """As `print_run`, from what `summarize` returns."""
    run = _as_run(job, records, metrics["missing"], spending.to_dict())
    _print(Results.of_run(run), run_notes(records, metrics["missing"]))


def record_rows(job: Job, records: Sequence[Record]) -> Iterator[dict[str, Any]]:
    """The rows of the run's table in wandb."""
    return tracking_rows(_as_run(job, records))


def _as_run(
    job: Job, records: Sequence[Record], missing: int = 0, spent: Mapping[str, Any] | None = None
) -> StoredRun:
    config = job.description({}, with_model=False)
    return run_in_memory(
        job.folder.path, config, job.workload, {}, records, missing=missing, spent=spent or {}
    )


def _print(results: Results, notes: Iterable[str], with_verdicts: bool = True) -> None:
    [run], metrics = results.runs, results.metrics
    sections = {section.task: section for section in results.sections}
    for task, part in metrics["tasks"].items():
        if section := sections.get(task):
            model = _with_decoding(metrics["model"], section)
            title = heading(task, section.dataset, part["instances"], part["skipped"], model)
            shown = section if with_verdicts else replace(section, comparisons=[])
            blocks = ["\n".join(map(paragraph, title.splitlines()))]
            blocks.append(task_table(shown, run.config["breakdown"]))
            if "wordings" in part:
                blocks.append(rows_table(wording_rows(part["wordings"])))
            if with_verdicts:
                blocks.append(task_findings(section))
            print("", "\n\n".join(blocks), sep="\n")
    print("", *map(paragraph, notes), sep="\n")
    if metrics["spent"]["requests"]:
        print(paragraph(f"Spent: {describe_spent(metrics['spent'])}"))
    for figure in sorted(run.path.glob("plots/*.png")):
        print(f"Plot: {figure}")
    if (page := run.path / "report.html").is_file():
        print(f"Report: {page}")
    print(f"Run folder: {run.path}", flush=True)


def _with_decoding(model: str | None, section: Section) -> str | None:
    """Where the arms' modes differ, the table has them."""
    modes = {own["decoding"] for own in section.metrics.values()} - {None}
    return f"{model}, decoding={modes.pop()}" if model and len(modes) == 1 else model
