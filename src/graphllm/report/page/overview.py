"""Every task's main metric at a glance: a row for each task and model, a column for each arm."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from graphllm.analysis.measures import MEASURES
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Verdict
from graphllm.report import latex
from graphllm.report.page.series import Role, Series
from graphllm.report.sentences.caveats import why_no_figure
from graphllm.report.sentences.closing import Namer
from graphllm.report.table_files import rows_as_csv

_SIGNS = {("arm", "better"): "▲", ("arm", "worse"): "▼"}
_SIGNS |= {("model", "better"): "△", ("model", "worse"): "▽"}
_SIGNS |= {("arm", "equivalent"): "=", ("model", "equivalent"): "≈"}
_LATEX_SIGNS = {
    "=": "=",
    "≈": r"\approx",
    "▲": r"\uparrow",
    "▼": r"\downarrow",
    "△": r"\bigtriangleup",
    "▽": r"\bigtriangledown",
}


class Mark(NamedTuple):
    sign: str
    finding: str
    meaning: str


class Cell(NamedTuple):
    text: str
    marks: list[Mark]
    is_best: bool


class Row(NamedTuple):
    number: int
    title: str
    section: Section
    model: str
    cells: dict[str, Cell]
    reference: str | None


def overview(
    sections: Sequence[Section], series: Mapping[str, Series], titles: Sequence[str], name_of: Namer
) -> dict[str, Any] | None:
    """Tasks that were put to other arms get a block of their own, and leave no empty cells."""
    rows = [
        row
        for number, section in enumerate(sections)
        for row in _rows(number, titles[number], section, series, name_of)
    ]
    if len(rows) < 2:
        return None
    arms: dict[str, Series] = {}
    for one in sorted(series.values(), key=lambda one: one.role):
        arms.setdefault(one.arm, one)
    blocks = defaultdict(list)
    for row in rows:
        asked = frozenset(arm for arm in row.cells if arms[arm].role != Role.NO_MODEL)
        blocks[row.section.metric, row.reference, asked].append(row)
    several_models = len({row.model for row in rows}) > 1
    views = [_block(own, arms) for own in blocks.values()]
    compared = (one for section in sections for one in section.comparisons)
    models = {name_of(one["against"]) for one in compared if one["of"] == "model"}
    as_latex = "\n".join(_as_latex(view, several_models, name_of) for view in views)
    return {
        "blocks": views,
        "several_models": several_models,
        "compares_arms": any(row.reference for row in rows),
        "reference_models": sorted(models),
        "has_gaps": any(len(row.cells) < len(one["arms"]) for one in views for row in one["rows"]),
        "copies": {"LaTeX": as_latex, "CSV": _as_csv(rows, name_of)},
    }


def _rows(
    number: int, title: str, section: Section, series: Mapping[str, Series], name_of: Namer
) -> Iterator[Row]:
    compared = [one for one in section.comparisons if one["metric"] == section.metric]
    for model in dict.fromkeys(series[label].model for label in section.frames):
        cells = {}
        labels = [label for label in section.frames if series[label].model == model]
        leaders = [label for label in labels if section.leads(label, labels)]
        for label in labels:
            marks = [
                _mark(one, name_of)
                for one in compared
                if one["label"] == label and one["verdict"] != Verdict.UNCLEAR
            ]
            score = section.value(label, section.metric)
            own = section.metrics[label]
            absent = "none" if own["n"] else why_no_figure(own["outcomes"])
            text = absent if score is None else MEASURES[section.metric].text(score)
            cells[series[label].arm] = Cell(text, marks, label in leaders and leaders != labels)
        references = (c["against"] for c in compared if c["of"] == "arm" and c["model"] == model)
        yield Row(number, title, section, name_of(model), cells, next(references, None))


def _mark(comparison: Mapping[str, Any], name_of: Namer) -> Mark:
    verdict, reference = comparison["verdict"], name_of(comparison["against"])
    meaning = f"{verdict} {'to' if verdict == Verdict.EQUIVALENT else 'than'} {reference}"
    return Mark(_SIGNS[comparison["of"], verdict], verdict, meaning)


def _block(rows: Sequence[Row], arms: Mapping[str, Series]) -> dict[str, Any]:
    columns = [one for arm, one in arms.items() if any(arm in row.cells for row in rows)]
    return {
        "metric": rows[0].section.metric,
        "reference": rows[0].reference,
        "arms": [one.arm for one in columns],
        "groups": [(role, list(own)) for role, own in groupby(columns, lambda one: one.role)],
        "rows": rows,
    }


def _as_latex(block: Mapping[str, Any], several_models: bool, name_of: Namer) -> str:
    def text(cell: Cell | None) -> str:
        if cell is None:
            return "--"
        signs = "".join(_LATEX_SIGNS[mark.sign] for mark in cell.marks)
        figure = f"\\textbf{{{cell.text}}}" if cell.is_best else cell.text
        return f"{figure}\\rlap{{$^{{{signs}}}$}}" if signs else figure

    width = 2 if several_models else 1
    heading = [*["Task", "Model"][:width], *map(name_of, block["arms"])]
    body = [
        [*map(latex.escape, (row.title, row.model)[:width])]
        + [text(row.cells.get(arm)) for arm in block["arms"]]
        for row in block["rows"]
    ]
    note = f"{MEASURES[block['metric']].title}. Bold is the best of a row. An arrow marks a clear"
    note += f" difference from {name_of(block['reference'] or 'the reference')}"
    note += ", and a triangle one between models." if several_models else "."
    styles = "l" * width + "r" * len(block["arms"])
    lines = [latex.line(map(latex.escape, heading))], list(map(latex.line, body))
    return latex.comments([note]) + latex.tabular(styles, *lines)


def _as_csv(rows: Sequence[Row], name_of: Namer) -> str:
    """A line for each cell."""
    return rows_as_csv(
        [
            {"task": row.title, "model": row.model, "arm": name_of(arm)}
            | {"metric": row.section.metric, "value": cell.text}
            | {"verdict": "; ".join(mark.meaning for mark in cell.marks)}
            for row in rows
            for arm, cell in row.cells.items()
        ]
    )
