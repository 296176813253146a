"""One task's part of the page: what was asked, the verdicts, and the figures behind them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from matplotlib.ticker import MaxNLocator

from graphllm.analysis.frame import POOLED
from graphllm.analysis.measures import MEASURES
from graphllm.analysis.pairing import Pairs
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Comparison
from graphllm.report import tables
from graphllm.report.charts import Chart, charts_of, dodge
from graphllm.report.page.confusion import confusion
from graphllm.report.page.copies import copies_of
from graphllm.report.page.series import Role, Series, distinct_labels
from graphllm.report.sentences.caveats import counted_causes, remarks
from graphllm.report.sentences.closing import Namer, closing_sentence, listed
from graphllm.report.sentences.trade_offs import trade_off_sentences
from graphllm.tasks.instance import Instance

# As a reader who has not seen metrics.json would call them.
_HEADINGS = {"n": "replies (n)", "too_long": "too long", "error": "failed"}


def section_view(
    section: Section, series: Mapping[str, Series], name_of: Namer, breakdown: Sequence[str]
) -> dict[str, Any]:
    labels = sorted(distinct_labels(section), key=lambda label: series[label].role)
    results = tables.result_rows(section.metrics, with_solved="solved" in section.chosen)
    rows = dict(zip(section.metrics, results, strict=True))
    columns = [name for name in tables.columns_of(list(rows.values())) if name != "arm"]
    cells = {
        label: {_HEADINGS.get(name, name): rows[label].get(name, "-") for name in columns}
        for label in labels
    }
    metrics = dict.fromkeys([*section.chosen, *(one["metric"] for one in section.comparisons)])
    more = [
        [_named(row, series) for row in make(section.metrics)]
        for make in (
            tables.rewrite_rows,
            tables.retrieval_rows,
            tables.episode_rows,
            tables.flip_rows,
        )
    ]
    if len(section.costs) > 1:
        more.insert(0, [_named(row, series) for row in tables.cost_rows(section.costs)])
    more += [
        _breakdown(section, labels, series, name)
        for name in breakdown
        if name not in ("size", "distance")
    ]
    matrices = confusion(section)
    task = "All tasks" if section.task == POOLED else name_of(section.task)
    dataset = "all data sets" if section.dataset == POOLED else name_of(section.dataset)
    return {
        "key": section.title,
        "title": f"{task} on {dataset}",
        "short_title": task,
        "instances": section.num_instances,
        "closing": closing_sentence(section, name_of),
        "counts": " ".join(_counts(section)),
        "verdicts": [
            view for metric in metrics if (view := _verdicts(section, metric, series, name_of))
        ],
        "results": [(series[label], cells[label], section.metrics[label]) for label in labels],
        "copies": copies_of([{"arm": series[label].name} | cells[label] for label in labels]),
        "more_tables": list(filter(None, more)),
        "charts": [_chart(chart, labels) for chart in charts_of(section) if _has_a_course(chart)],
        "cost_chart": _cost_chart(section),
        "trade_offs": " ".join(trade_off_sentences(section, name_of)),
        "confusion": matrices,
        "constant": list(_constant(matrices["constant"] if matrices else {}, series)),
    }


def _counts(section: Section) -> Iterator[str]:
    """How many instances, independent graphs and replies there are, and why those differ."""
    frames = section.frames.values()
    ids = [frame["id"].tolist() for frame in frames]
    instances: dict[str, Instance] = {}
    for own, frame in zip(ids, frames, strict=True):
        instances.update(zip(own, frame["instance"].tolist(), strict=True))
    clusters = len({(one.dataset, one.cluster) for one in instances.values()})
    asked = _counted(len(instances), "instance")
    if any(sharing := [one.shares_graph for one in instances.values()]):
        graphs = _counted(len({one.graph_id for one in instances.values()}), "graph")
        if all(sharing):
            yield f"{asked} on {graphs}, about {_counted(clusters, 'different first node')}."
        else:
            yield f"{asked} on {graphs}, in {_counted(clusters, 'independent cluster')}."
    elif all(one.source_root is not None for one in instances.values()):
        yield f"{asked}, sampled from one graph around {_counted(clusters, 'independent target')}."
    else:
        yield f"{asked} on {_counted(clusters, 'independent graph')}."
    if any(len(set(own)) < len(own) for own in ids):
        yield "An arm can have more replies than that, since instances were asked more than once."
    if any(
        one["n"] < len(set(own)) for one, own in zip(section.metrics.values(), ids, strict=True)
    ):
        yield "Requests that failed or were too long are not counted as replies."
    if any(len(set(own)) < len(instances) for own in ids):
        yield "Not every arm was asked about every instance."


def _constant(answers: Mapping[str, str], series: Mapping[str, Series]) -> Iterator[str]:
    """Of a baseline this is no news."""
    asked = {series[k].name: v for k, v in answers.items() if series[k].role != Role.NO_MODEL}
    for answer in dict.fromkeys(asked.values()):
        names = [name for name, own in asked.items() if own == answer]
        yield f"With {listed(names)}, the model answers “{answer}” to every instance."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _verdicts(
    section: Section, metric: str, series: Mapping[str, Series], name_of: Namer
) -> dict[str, Any] | None:
    compared = [one for one in section.comparisons if one["metric"] == metric]
    compared.sort(key=lambda one: series[one["label"]].role)
    label_of = {(series[label].model, series[label].arm): label for label in section.frames}
    rows, texts = [], []
    for one in compared:
        names = {"model": one["model"], "arm": one["arm"], one["of"]: one["against"]}
        reference = label_of[names["model"], names["arm"]]
        own_label = series[one["label"]].role != Role.NO_MODEL  # or its name lacks the model
        text = tables.verdict_row(one) | {
            "against": name_of(one["against"] if own_label else reference)
        }
        notes = remarks(one)
        if one["left_out"]:
            notes.append(f"left out: {counted_causes(one['left_out'])}")
        gap = _gap(section, one, reference)
        rows.append(
            one | {"text": text, "reference": reference, "notes": "; ".join(notes), "gap": gap}
        )
        texts.append({"arm": series[one["label"]].name} | text)
    if not rows:
        return None
    ends = [abs(end) for one in compared for end in one["difference_ci"] or ()]
    return {"metric": metric, "rows": rows, "reach": max([0.05, *ends]), "copies": copies_of(texts)}


def _gap(section: Section, comparison: Comparison, reference: str) -> str:
    """Why the difference is not that between the two arms' own figures, where it is not."""
    metric, labels = comparison["metric"], (comparison["label"], reference)
    own, other = (section.value(label, metric) for label in labels)
    measure, difference = MEASURES[metric], comparison["difference"]
    if own is None or other is None or difference is None:
        return ""
    if measure.signed(own - other) == measure.signed(difference):
        return ""
    basis = f"each of the {_counted(comparison['n'], 'instance')} that both answered counts once"
    if metric == "accuracy":
        paired = Pairs(*(section.frames[label] for label in labels)).shares("correct").mean(axis=1)
        basis += f", which gives {measure.text(paired[0])} against {measure.text(paired[1])}"
    figures = f"{measure.text(own)} and {measure.text(other)}"
    return f"Here {basis}. The arms' own figures, {figures}, count every reply."


def _named(row: Mapping[str, Any], series: Mapping[str, Series]) -> dict[str, Any]:
    first = next(iter(row))
    return {**row, first: series[row[first]].name}


def _breakdown(
    section: Section, labels: Sequence[str], series: Mapping[str, Series], name: str
) -> list[dict[str, str]]:
    return [
        {f"{MEASURES[section.share].title} by {name}": series[label].name}
        | {
            f"{value} (n={tables.count_for(section.share, own):,})": tables.percent(
                own[section.share]
            )
            for value, own in groups.items()
        }
        for label in labels
        if (groups := section.metrics[label]["by"].get(name))
    ]


def _cost_chart(section: Section) -> dict[str, Any] | None:
    """What an instance takes at each size, on a log scale. x and y run from 0 to 1."""
    unit = "tokens" if any(own["cost"] is None for own in section.costs.values()) else "cost"
    sizes = sorted({size for label in section.costs for size in section.frames[label]["size"]})
    means: dict[str, dict[int, float]] = {}
    for label in section.costs:
        scored = section.frames[label].query("scored")
        tokens = [one.prompt_tokens + one.completion_tokens for one in scored["record"]]
        by_size = scored.assign(tokens=tokens).groupby("size")[unit].mean()
        means[label] = by_size[by_size > 0].to_dict()
    values = [value for own in means.values() for value in own.values()]
    if len(sizes) < 2 or not values:
        return None
    low, high = math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 1
    x_of = {size: (place + 0.5) / len(sizes) for place, size in enumerate(sizes)}

    def y_of(value: float) -> float:
        return (math.log10(value) - low) / (high - low)

    def text(value: float) -> str:
        return f"{value:,.0f}" if unit == "tokens" else f"${value:.2g}"

    return {
        "title": "Tokens" if unit == "tokens" else "Dollars",
        "ticks": [(x, str(size)) for size, x in x_of.items()][:: 1 + len(sizes) // 12],
        "levels": [(y_of(10.0**power), text(10.0**power)) for power in range(low, high + 1)],
        "series": {
            label: [(x_of[size], y_of(value), text(value)) for size, value in own.items()]
            for label, own in means.items()
        },
    }


def _has_a_course(chart: Chart) -> bool:
    """A chart with a single size or distance would only repeat the table."""
    return chart.ticks is None or len(chart.ticks) > 1


def _chart(chart: Chart, labels: Sequence[str]) -> dict[str, Any]:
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
        "title": MEASURES[chart.share].title.capitalize(),
        "ticks": [((x - low) / (high - low), label) for x, label in ticks],
        "series": {
            name: [((x + dodge(chart, index) - low) / (high - low), one) for x, one in points]
            for index, (name, points) in enumerate(chart.series.items())
            if name in labels
        },
    }
