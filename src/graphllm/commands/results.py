"""Printing a run's results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from graphllm.analysis.notes import run_notes
from graphllm.analysis.results import Results
from graphllm.commands.heading import heading
from graphllm.job import Job
from graphllm.report import tables
from graphllm.report.search_tables import wording_rows
from graphllm.runs.in_memory import run_in_memory, tracking_rows
from graphllm.runs.records import Record
from graphllm.runs.spending import Spending, describe_spent
from graphllm.runs.stored import StoredRun


def print_run(results: Results, with_verdicts: bool = True) -> None:
    """Print the tables, verdicts and notes of one run, and where its files are."""
    _print(results.runs[0], results.metrics, results.notes, with_verdicts)


def summarize(
    job: Job, records: Sequence[Record], missing: int, spending: Spending
) -> dict[str, Any]:
    """The content of metrics.json, less what each arm was given."""
    return Results.of_run(_as_run(job, records, missing, spending.to_dict())).metrics


def print_results(
    job: Job, metrics: dict[str, Any], records: Sequence[Record], spending: Spending
) -> None:
    """As `print_run`, from what `summarize` returns."""
    metrics = metrics | {"spent": spending.to_dict()}
    _print(_as_run(job, records), metrics, run_notes(records, metrics["missing"]))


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


def _print(
    run: StoredRun, metrics: Mapping[str, Any], notes: Iterable[str], with_verdicts: bool = True
) -> None:
    dataset = next(iter(run.instances.values())).dataset
    for task, part in metrics["tasks"].items():
        if arms := part["arms"]:
            blocks = [heading(task, dataset, part["instances"], part["skipped"], metrics["model"])]
            blocks.append(tables.results_table(arms))
            more = (tables.rewrite_rows(arms), tables.flip_rows(arms))
            blocks += [tables.table(rows) for rows in more if rows]
            blocks += [tables.breakdown_table(arms, d) or "" for d in run.config["breakdown"]]
            if "wordings" in part:
                blocks.append(tables.table(wording_rows(part["wordings"])))
            if with_verdicts:
                blocks.append(tables.verdicts_text(part.get("comparisons", ())))
            print("", "\n\n".join(filter(None, blocks)), sep="\n")
    print("", *notes, sep="\n")
    if metrics["spent"]["requests"]:
        print(f"Spent: {describe_spent(metrics['spent'])}")
    if figures := sorted(run.path.glob("plots/*.png")):
        print(f"Plots: {', '.join(map(str, figures))}")
    if (page := run.path / "report.html").is_file():
        print(f"Report: {page}")
    print(f"Run folder: {run.path}", flush=True)
