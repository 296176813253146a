"""Filling the page's template. Jinja escapes every value, and the script writes only text."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from graphllm.analysis.frame import NO_MODEL
from graphllm.analysis.measures import MEASURES
from graphllm.analysis.results import Results
from graphllm.analysis.verdicts import FEWEST_CLUSTERS
from graphllm.core.files import write_atomically
from graphllm.core.versions import installed_version
from graphllm.report import tables
from graphllm.report.names import display_name
from graphllm.report.page.choices import OUTCOME_WORDS, choices
from graphllm.report.page.commands import report_command
from graphllm.report.page.copies import copies_of
from graphllm.report.page.extras import extras_of
from graphllm.report.page.gallery import as_script, gallery
from graphllm.report.page.overview import overview
from graphllm.report.page.privacy import Redactor
from graphllm.report.page.questions import question_of
from graphllm.report.page.runs import run_views
from graphllm.report.page.sections import section_view
from graphllm.report.page.series import Role, series_of
from graphllm.report.paper_table import PaperTable
from graphllm.report.sentences.closing import Namer
from graphllm.report.sentences.finding import finding
from graphllm.report.summary_table import SummaryTable

MOST_PAGE_BYTES = 14_000_000
_FEWEST_INSTANCE_BYTES = 500_000
_HERE = Path(__file__).parent


def write_page(
    path: Path,
    title: str,
    results: Results,
    *,
    warnings: Sequence[str] = (),
    summary: SummaryTable | None = None,
) -> None:
    """`summary` is a report's own table, in the layout that the user chose."""
    name_of, redact = partial(display_name, names=results.settings.names), Redactor(results.runs)
    series = series_of(results, name_of)
    sections = [
        section_view(section, series, name_of, results.breakdown)
        | {"question": question_of(section, results.runs)}
        for section in results.sections
    ]
    controls = [label for label, one in series.items() if one.role != Role.METHOD]
    modelless = [label for label, one in series.items() if one.role == Role.NO_MODEL]
    has_one_dataset = len({section.dataset for section in results.sections}) == 1
    titles = [section["short_title" if has_one_dataset else "title"] for section in sections]
    data = {
        "sections": [
            {"key": redact(section["key"]), "title": redact(title)}
            for section, title in zip(sections, titles, strict=True)
        ],
        "series": {redact(label): redact(one.name) for label, one in series.items()},
        "outcomes": OUTCOME_WORDS,
    }
    render = partial(
        _template().render,
        title=title,
        finding=finding(results, controls, modelless, name_of),
        facts=_facts(results, name_of),
        warnings=[redact.message(warning) for warning in warnings],
        overview=overview(results.sections, series, titles, name_of),
        table=summary and _table(summary, results),
        arms=list({one.arm: one for one in series.values()}.values()),
        series=series,
        extras=extras_of(results),
        sections=sections,
        columns={
            column
            for section in sections
            for row in (section["results"][0][1], *chain(*section["more_tables"]))
            for column in row
        },
        total=sum(section["instances"] for section in sections),
        runs=run_views(results.runs),
        report_command=summary and report_command(results),
        margin=results.settings.margin,
        version=installed_version("graphllm") or "",
        name_of=name_of,
        redact=redact,
    )

    def filled(spare_bytes: int) -> tuple[str, int]:
        instances = gallery(results, redact, spare_bytes)
        script = as_script(data | {"instances": instances})
        options = choices(instances, sections, series)
        return render(choices=options, shown=len(instances), data=Markup(script)), len(script)

    html, for_instances = filled(MOST_PAGE_BYTES)
    # With very many tasks and arms, the instances give way to their tables and charts.
    if (excess := len(html.encode(errors="replace")) - MOST_PAGE_BYTES) > 0:
        html, _ = filled(max(for_instances - excess, _FEWEST_INSTANCE_BYTES))
    write_atomically(path, [html])


def _facts(results: Results, name_of: Namer) -> dict[str, str]:
    frame, facts = results.frame, {}
    for noun, column in {"model": "model", "data set": "dataset", "seed": "seed"}.items():
        values = [value for value in frame[column].unique() if value != NO_MODEL]
        facts[noun if len(values) < 2 else f"{noun}s"] = ", ".join(map(name_of, values)) or "none"
    sizes = frame["size"].unique()
    nodes = " to ".join(map(str, sorted({min(sizes), max(sizes)})))
    return facts | {"nodes in a graph": nodes, "replies": f"{len(frame):,}"}


def _table(summary: SummaryTable, results: Results) -> dict[str, Any]:
    paper = PaperTable(summary)
    return {
        "rows": paper.screen_rows(),
        "notes": " ".join(paper.notes()),
        "is_chosen": results.settings.rows is not None or results.settings.columns is not None,
        "copies": {"LaTeX": paper.text(), "CSV": summary.csv()},
    }


@pass_context
def _redacted(context: Context, value: Any) -> Any:
    """Every text that a template prints passes through here, also that of an extra section."""
    return context["redact"](value) if type(value) is str else value


@pass_context
def _link(context: Context, **filters: str) -> str:
    """The address of the list of instances under these filters."""
    shown = {name: context["redact"](value) for name, value in filters.items()}
    return f"#{urlencode(shown, errors='replace')}"


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_redacted,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": tables.percent,
        "thousands": "{:,}".format,
    }
    environment.globals |= {"measures": MEASURES, "fewest_clusters": FEWEST_CLUSTERS, "link": _link}
    environment.globals["copies_of"] = copies_of
    return environment.get_template("page.html")
