"""`command=report`: merge run folders into tables, plots and a page. It needs no model."""

from collections.abc import Sequence
from pathlib import Path

from graphllm.analysis.pivot import check_metrics
from graphllm.analysis.results import Results
from graphllm.config.identity import run_path
from graphllm.core.errors import UserError
from graphllm.hashing import digest
from graphllm.report.report_files import write_report
from graphllm.report.sentences.notes import report_notes, shard_notes
from graphllm.report.summary_table import SummaryTable
from graphllm.report.summary_text import summary_text
from graphllm.report.task_text import task_text
from graphllm.report.terminal import paragraph
from graphllm.run.experiment import Experiment
from graphllm.run.session import Session
from graphllm.store.find_runs import find_runs
from graphllm.store.stored import read_runs


def run(session: Session) -> None:
    experiment = session.experiment
    settings = experiment.settings.report
    notes: list[str] = []
    paths = find_runs(settings.runs or [str(run_path(experiment.settings))], warn=notes.append)
    out = _output_folder(experiment, paths)
    runs = read_runs(paths, leave_out=notes.append)
    results = Results(
        runs,
        distance_bins=experiment.settings.distance_bins,
        size_bins=experiment.settings.size_bins,
        breakdown=experiment.settings.breakdown,
        reading_notes=[*notes, *shard_notes(runs)],
        **settings.model_dump(exclude={"runs"}),
    )
    summary = SummaryTable(results)
    check_metrics(summary.cells, settings.metric)
    write_report(out, results, summary)

    for section in results.sections:
        title = f"{section.title}, {section.num_instances:,} instances"
        print("", paragraph(title), "", task_text(section, results.breakdown), sep="\n")
    if _adds_to_the_tasks_tables(results):
        print("", "Summary", "", summary_text(summary), sep="\n")
    print("", *map(paragraph, [*report_notes(results), *summary.unknown_names()]), sep="\n")
    print(f"Table: {out / 'table.tex'}", f"Report: {out / 'report.html'}", sep="\n")


def _adds_to_the_tasks_tables(results: Results) -> bool:
    settings = results.settings
    is_laid_out = settings.rows is not None or settings.columns is not None
    has_several = len(results.sections) > 1 or results.frame["seed"].nunique() > 1
    return is_laid_out or has_several or bool(settings.order or settings.only)


def _output_folder(experiment: Experiment, paths: Sequence[Path]) -> Path:
    """With no `report.runs`, `run_dir` is the run to report on. With them, it is the output."""
    settings = experiment.settings
    if not settings.report.runs:
        return run_path(settings) / "report"
    if settings.run_dir is None:
        names = sorted(str(path.resolve()) for path in paths)
        return Path("runs") / f"report-{digest(names, settings.report.changes())[:8]}"
    out = run_path(settings)
    if (out / "config.yaml").exists():
        raise UserError(f"run_dir {out} holds a run; give the report a folder of its own.")
    return out
