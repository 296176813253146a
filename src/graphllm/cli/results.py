"""Printing a run's results."""

from dataclasses import replace

from graphllm.analysis.results import Results
from graphllm.analysis.sections import Section
from graphllm.cli.heading import heading
from graphllm.report.search_tables import wording_rows
from graphllm.report.sentences.notes import notes_of
from graphllm.report.task_text import task_findings, task_table
from graphllm.report.terminal import paragraph, rows_table
from graphllm.store.spending import describe_spent


def print_run(results: Results, with_verdicts: bool = True) -> None:
    """Print the tables, verdicts and notes of one run, and where its files are."""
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
    print("", *map(paragraph, notes_of(results)), sep="\n")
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
