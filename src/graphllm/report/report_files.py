"""The folder that `command=report` writes."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from graphllm.analysis.measures import MEASURES
from graphllm.analysis.results import Results
from graphllm.analysis.sections import Section
from graphllm.core.files import write_atomically
from graphllm.core.ownership import claim
from graphllm.report import table_files, tables
from graphllm.report.charts import accuracy_figure, chart_figure, charts_of
from graphllm.report.names import display_name
from graphllm.report.page.build import write_page
from graphllm.report.paper_table import PaperTable
from graphllm.report.plotting import save_figure
from graphllm.report.regraph_figures import regraph_figures
from graphllm.report.sentences.caveats import counted_causes, verdict_text
from graphllm.report.sentences.notes import report_notes
from graphllm.report.summary_table import SummaryTable

_NAMES = ["task", "dataset", "model", "arm", "seed"]
_FILES = ["metrics.json", "records.csv", "report.html", "plots"]
_FILES += [f"{stem}.{suffix}" for stem in ("table", "verdicts") for suffix in ("md", "tex", "csv")]


def write_report(out: Path, results: Results, summary: SummaryTable) -> None:
    """docs/verdicts.md lists the files."""
    frame, folders = results.frame, results.folders
    claim(out, _FILES)
    metrics = json.dumps(results.report_metrics, indent=2, allow_nan=False)
    write_atomically(out / "metrics.json", [metrics, "\n"])
    table, notes = summary.text_rows, list(summary.notes())
    table_files.write_markdown(out / "table.md", table, notes)
    write_atomically(out / "table.tex", [PaperTable(summary).text()])
    write_atomically(out / "table.csv", [summary.csv()])
    _write_verdicts(out / "verdicts", results)
    columns = list(dict.fromkeys(key for row in _record_rows(frame) for key in row))
    table_files.write_csv(out / "records.csv", columns, _record_rows(frame))
    write_plots(out / "plots", results.sections)
    write_page(
        out / "report.html",
        f"Report on {folders[0].name}" if len(folders) == 1 else f"Report on {len(folders)} runs",
        results,
        warnings=report_notes(results),
        summary=summary,
    )


def write_plots(folder: Path, sections: Sequence[Section]) -> None:
    by_model: dict[str, dict[str, Any]] = {}
    for section in sections:
        stem = re.sub(r"[^\w=-]+", "_", f"{section.task}-{section.dataset}")
        save_figure(accuracy_figure(section), folder / f"{stem}-accuracy")
        for chart in charts_of(section):
            save_figure(chart_figure(section, chart), folder / f"{stem}-{chart.name.split()[-1]}")
        for label, frame in section.frames.items():
            model, arm = frame["model"].iloc[0], frame["arm"].iloc[0]
            task = by_model.setdefault(model, {}).setdefault(section.task, {"arms": {}})
            task["arms"][arm] = section.metrics[label]
    for name, figure in regraph_figures(by_model):
        save_figure(figure, folder / name)


def _write_verdicts(stem: Path, results: Results) -> None:
    texts, numbers = [], []
    for section in results.sections:
        for one in section.comparisons:
            names = {"task": section.task, "dataset": section.dataset, "metric": one["metric"]}
            names |= {
                "contender": one["label"],
                "n": one["n"],
                "left out": counted_causes(one["left_out"]),
            }
            texts.append(names | tables.verdict_row(one) | {"verdict": verdict_text(one)})
            low, high = one["difference_ci"] or (None, None)
            plain = {key: one[key] for key in ("against", "difference", "p_value", "p_adjusted")}
            found = {"verdict": one["verdict"], "caveats": " ".join(one["caveats"])}
            numbers.append(names | plain | {"low": low, "high": high} | found)
    notes = ["Differences in a share are in points; p is adjusted by Holm's method."]
    table_files.write_markdown(stem.with_suffix(".md"), texts, notes)
    for_paper = [_with_display_names(row, results.settings.names) for row in texts]
    table_files.write_latex(stem.with_suffix(".tex"), for_paper, notes)
    table_files.write_csv(stem.with_suffix(".csv"), tables.columns_of(numbers), numbers)


def _with_display_names(row: dict[str, Any], names: dict[str, str] | None) -> dict[str, Any]:
    named = {
        key: display_name(row[key], names) for key in ("task", "dataset", "contender", "against")
    }
    return row | named | {"metric": MEASURES[row["metric"]].title}


def _record_rows(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    columns = (frame[name].tolist() for name in ("instance", "record", *_NAMES))
    for instance, record, *names in zip(*columns, strict=True):
        gold, prediction = instance.gold, record.prediction
        row = dict(zip(_NAMES, names, strict=True)) | {
            "instance": instance.id,
            "repeat": record.repeat,
            "size": instance.size,
            "query": ", ".join(instance.graph.node_names[node] for node in instance.query),
            "gold": None if gold is None else instance.describe(gold),
            "prediction": None if prediction is None else instance.describe(prediction),
            "outcome": record.outcome,
            "value": record.value,
            "reason": record.reason,
            "prompt_tokens": record.prompt_tokens,
            "reply": record.reply,
        }
        optional = {"id": instance.own_id, "covered": record.covered}
        row |= {key: value for key, value in optional.items() if value is not None}
        own = (instance.metadata or {}).items()
        yield row | {f"metadata.{key}" if key in row else key: value for key, value in own}
