"""Filling the page's template. Jinja escapes every value, and the script writes only text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from graphllm.analysis.metrics import group_order
from graphllm.analysis.results import Results
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import as_shown
from graphllm.files import write_atomically
from graphllm.report import tables
from graphllm.report.charts import Chart, charts_of, dodge
from graphllm.report.page.extras import extras_of
from graphllm.report.page.gallery import as_script, gallery
from graphllm.report.plotting import color
from graphllm.runs.records import Record
from graphllm.tasks.instance import Instance
from graphllm.versions import installed_version

_HERE = Path(__file__).parent
_FACTS = {"models": "model", "data": "dataset", "seeds": "seed"}
_MOST_ANSWERS = 12
_OTHER = "other"


def write_page(
    path: Path,
    title: str,
    results: Results,
    *,
    warnings: Sequence[str] = (),
    table: Sequence[Mapping[str, str]] = (),
    table_notes: Sequence[str] = (),
) -> None:
    """`table` is the report's own, in the layout that the user chose."""
    sections, frame = results.sections, results.frame
    facts = {name: ", ".join(frame[column].unique()) for name, column in _FACTS.items()}
    instances, total = gallery(sections)
    html = _template().render(
        title=title,
        facts=facts | {"records": f"{len(frame):,}"},
        extras=extras_of(results),
        warnings=warnings,
        table=table,
        table_notes=table_notes,
        sections=[_section(section) for section in sections],
        shown=len(instances),
        total=total,
        data=Markup(as_script(instances)),
        version=installed_version("graphllm") or "",
    )
    write_atomically(path, [html])


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": tables.percent, "thousands": "{:,}".format}
    return environment.get_template("page.html")


def _section(section: Section) -> dict[str, Any]:
    comparisons = [as_shown(comparison) for comparison in section.comparisons]
    compared = [c for c in comparisons if c["difference_ci"]]
    verdicts = [
        {"text": tables.verdict_row(comparison), "left_out_text": tables.left_out(comparison)}
        | comparison
        for comparison in comparisons
    ]
    return {
        "title": section.title,
        "instances": section.num_instances,
        "colors": {name: color(index) for index, name in enumerate(section.metrics)},
        "verdicts": {
            metric: [verdict for verdict in verdicts if verdict["metric"] == metric]
            for metric in dict.fromkeys(verdict["metric"] for verdict in verdicts)
        },
        "reach": max([0.05, *(abs(end) for c in compared for end in c["difference_ci"])]),
        "results": list(
            zip(tables.result_rows(section.metrics), section.metrics.values(), strict=True)
        ),
        "more_tables": [
            rows
            for make in (tables.rewrite_rows, tables.flip_rows)
            if (rows := make(section.metrics))
        ],
        "charts": [_chart(chart) for chart in charts_of(section)],
        "confusion": _confusion(section),
    }


def _chart(chart: Chart) -> dict[str, Any]:
    """With x from 0 to 1."""
    if chart.ticks:
        low, high = -0.5, len(chart.ticks) - 0.5
        every = 1 + len(chart.ticks) // 12
        ticks: Sequence[tuple[float, str]] = list(enumerate(chart.ticks))[::every]
    else:
        places = [x for points in chart.series.values() for x, _ in points]
        values = MaxNLocator(5, integer=True).tick_values(0.95 * min(places), 1.05 * max(places))
        low, high, ticks = values[0], values[-1], [(x, f"{x:,.0f}") for x in values]
    return {
        "name": chart.name,
        "ticks": [((x - low) / (high - low), label) for x, label in ticks],
        "series": {
            name: [((x + dodge(chart, index) - low) / (high - low), one) for x, one in points]
            for index, (name, points) in enumerate(chart.series.items())
        },
    }


def _confusion(section: Section) -> dict[str, Any] | None:
    """Counts of gold against answer for each arm, with the rarer answers as "other"."""
    scored = {name: frame[frame["scored"]] for name, frame in section.frames.items()}
    instances = [one for frame in scored.values() for one in frame["instance"].tolist()]
    if len({instance.task for instance in instances}) != 1 or instances[0].gold is None:
        return None
    if next(iter(section.frames.values()))["answer_type"].iloc[0].names_nodes:
        return None
    golds = Counter(instance.describe(instance.gold) for instance in instances)
    options = instances[0].options or ()
    frequent = [gold for gold, _ in golds.most_common(_MOST_ANSWERS)]
    frequent += [
        option for option in options if option not in golds and len(options) <= _MOST_ANSWERS
    ]

    def cell(instance: Instance, record: Record) -> tuple[str, ...]:
        texts = map(instance.describe, (instance.gold, record.prediction))
        return tuple(text if text in (*frequent, "no answer") else _OTHER for text in texts)

    counts = {
        name: Counter(map(cell, frame["instance"].tolist(), frame["record"].tolist()))
        for name, frame in scored.items()
    }
    seen = {key for own in counts.values() for key in own}
    order = [*sorted(frequent, key=group_order), _OTHER, "no answer"]
    return {
        "golds": [name for name in order if any(gold == name for gold, _ in seen)],
        "answers": [name for name in order if any(name in key for key in seen)],
        "counts": counts,
    }
