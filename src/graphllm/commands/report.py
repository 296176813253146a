"""`command=report`: merge run folders into tables, plots and a page. It needs no model."""

from collections.abc import Sequence
from pathlib import Path

from graphllm.analysis.notes import shard_notes
from graphllm.analysis.pivot import check_metrics
from graphllm.analysis.results import Results
from graphllm.config.identity import run_path
from graphllm.errors import UserError
from graphllm.hashing import digest
from graphllm.job import Job
from graphllm.report import tables
from graphllm.report.report_files import write_report
from graphllm.report.summary_table import SummaryTable
from graphllm.runs.finding import find_runs
from graphllm.runs.stored import read_runs


def run(job: Job) -> None:
    settings = job.settings.report
    notes: list[str] = []
    paths = find_runs(settings.runs or [str(run_path(job.settings))], warn=notes.append)
    out = _output_folder(job, paths)
    runs = read_runs(paths, leave_out=notes.append)
    results = Results(
        runs,
        distance_bins=job.settings.distance_bins,
        reading_notes=[*notes, *shard_notes(runs)],
        **settings.model_dump(exclude={"runs"}),
    )
    summary = SummaryTable(results)
    check_metrics(summary.cells, settings.metric)
    write_report(out, results, summary)

    print(f"\n{tables.table(summary.text_rows)}\n\n{' '.join(summary.notes())}")
    for section in results.sections:
        if section.comparisons:
            print(f"\n{section.title}\n\n{tables.verdicts_text(section.comparisons)}")
    print("", *results.report_notes, f"Report: {out / 'report.html'}", sep="\n")


def _output_folder(job: Job, paths: Sequence[Path]) -> Path:
    """With no `report.runs`, `run_dir` is the run to report on. With them, it is the output."""
    settings = job.settings
    if not settings.report.runs:
        return run_path(settings) / "report"
    if settings.run_dir is None:
        names = sorted(str(path.resolve()) for path in paths)
        return Path("runs") / f"report-{digest(names, settings.report.changes())[:8]}"
    out = run_path(settings)
    if (out / "config.yaml").exists():
        raise UserError(f"run_dir {out} holds a run; give the report a folder of its own.")
    return out
