"""What the terminal shows of one task: a table, any caveats, and a closing sentence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphllm.analysis.measures import MEASURES
from graphllm.analysis.metrics import group_order
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Caveat, Comparison, Verdict
from graphllm.report import tables
from graphllm.report.sentences.caveats import caveat_clauses, counted_causes
from graphllm.report.sentences.closing import closing_sentence, listed
from graphllm.report.sentences.trade_offs import trade_off_sentences
from graphllm.report.tables import MISSING
from graphllm.report.terminal import Column, fitted_table, paragraph

# The columns that give way in a table that is too wide, from the first to go to the last.
_DISPENSABLE = ["mistakes", "rmse", "mae", "prompt_tokens", "p", "own metric", "interval"]
# Shown unasked, where a task has them.
_OWN_METRICS = ("macro_f1", "relative_error", "feasible", "value")


def task_text(section: Section, breakdown: Sequence[str] = ()) -> str:
    return f"{task_table(section, breakdown)}\n\n{task_findings(section)}"


def task_findings(section: Section) -> str:
    """The caveats, and then the closing sentence."""
    closing = closing_sentence(section)
    return "\n".join(
        map(paragraph, [*_caveats(section, closing), *trade_off_sentences(section), closing])
    )


def task_table(section: Section, breakdown: Sequence[str] = ()) -> str:
    """`breakdown` names dimensions, such as size, for each value of which accuracy is added."""
    arms = section.metrics
    has_models = any(" / " in label for label in arms)
    labels = Column("model / arm" if has_models else "arm", list(arms), is_text=True)
    more = [*_conditions(section), *_of_rows(tables.rewrite_rows(arms), arms)]
    more += _of_rows(tables.retrieval_rows(arms), arms)
    more += _of_rows(tables.episode_rows(arms), arms)
    if any(own["cost"] for own in section.costs.values()) or tables.episode_rows(arms):
        more += _of_rows(tables.cost_rows(section.costs), arms)
    more += _of_rows(tables.flip_rows(arms), arms)
    more += [one for name in breakdown for one in _breakdown(arms, name, section.share)]
    return fitted_table([labels], list(_main_columns(section)), more)


def _main_columns(section: Section) -> Iterator[Column]:
    arms = section.metrics.values()
    yield Column("n", [f"{tables.count_for(section.share, own):,}" for own in arms])
    yield _metric(section, section.metric)
    if section.metric == section.share:
        intervals = [tables.interval(own[f"{section.share}_ci"]) for own in arms]
        yield Column("95% interval", intervals, priority=_DISPENSABLE.index("interval"))
    yield from _verdicts(section)
    yield from (_metric(section, metric, with_verdicts=True) for metric in section.chosen[1:])
    for metric in _unasked_metrics(section):
        rank = _DISPENSABLE.index(metric if metric in _DISPENSABLE else "own metric")
        yield _metric(section, metric, priority=rank)
    for outcome in tables.UNUSUAL_OUTCOMES:
        if any(own["outcomes"][outcome] for own in arms):
            yield Column(outcome, [f"{own['outcomes'][outcome]:,}" for own in arms])
    mistakes = [own.get("mistakes", {}) for own in arms]
    for name in dict.fromkeys(name for own in mistakes for name, count in own.items() if count):
        counts = [f"{own.get(name, 0):,}" for own in mistakes]
        yield Column(name.replace("_", " "), counts, priority=_DISPENSABLE.index("mistakes"))


def _unasked_metrics(section: Section) -> list[str]:
    found = {key for own in section.metrics.values() for key in own if own[key] is not None}
    # For answers that are no numbers, the errors only repeat the accuracy.
    errors = ("mae", "rmse") if "relative_error" in found else ()
    solved = ("solved",) if tables.any_too_long(section.metrics) else ()
    wanted = (*solved, "accuracy", *_OWN_METRICS, *errors, "prompt_tokens")
    return [metric for metric in wanted if metric in found and metric not in section.chosen]


def _metric(
    section: Section, metric: str, with_verdicts: bool = False, priority: int | None = None
) -> Column:
    measure = MEASURES[metric]
    values = [section.value(label, metric) for label in section.metrics]
    texts = [MISSING if value is None else measure.text(value) for value in values]
    if with_verdicts:
        found = next(iter(_comparisons(section, metric).values()), {})
        clear = {
            label: one["verdict"]
            for label, one in found.items()
            if one["verdict"] != Verdict.UNCLEAR
        }
        words = [clear.get(label, "") for label in section.metrics]
        if any(words):
            texts = [f"{text} {word:6}" for text, word in zip(texts, words, strict=True)]
    return Column(measure.title, texts, priority=priority)


def _verdicts(section: Section) -> Iterator[Column]:
    """In full for arms. If models are compared too, they get one short column."""
    for place, found in enumerate(_comparisons(section, section.metric).values()):
        own = [found.get(label) for label in section.metrics]
        rows = [tables.verdict_row(one) if one else {} for one in own]
        gaps = [row.get("difference", "") for row in rows]
        verdicts = [one["verdict"] if one else "" for one in own]
        references = dict.fromkeys(one["against"] for one in found.values())
        if place > 0:
            width = max(map(len, gaps))
            texts = [f"{gap:>{width}} {word}" for gap, word in zip(gaps, verdicts, strict=True)]
            yield Column(f"against {' or '.join(references)}", texts, is_text=True)
            continue
        ranges = [
            f" ({row['95% interval']})" if one and one["difference_ci"] else ""
            for one, row in zip(own, rows, strict=True)
        ]
        width = max(map(len, ranges))
        texts = [gap + text.ljust(width) for gap, text in zip(gaps, ranges, strict=True)]
        compared = next(iter(found.values()))["of"]
        for row, frame in enumerate(section.frames.values()):
            if own[row] is None and frame[compared].iloc[0] in references:
                texts[row] = "reference"
        yield Column("difference (95%)" if width else "difference", texts)
        p_values = [row.get("adjusted p", "") for row in rows]
        yield Column("adj. p", p_values, priority=_DISPENSABLE.index("p"))
        yield Column("verdict", verdicts, is_text=True)


def _comparisons(section: Section, metric: str) -> dict[str, dict[str, Comparison]]:
    """For "arm" and "model", the comparisons on one metric by their row's label."""
    found: dict[str, dict[str, Comparison]] = {}
    for one in section.comparisons:
        if one["metric"] == metric:
            found.setdefault(one["of"], {})[one["label"]] = one
    return found


def _conditions(section: Section) -> Iterator[Column]:
    """How the arms answered and what they were given, where they differ in that."""
    arms = section.metrics.values()
    modes = [own["decoding"] or own.get("given", {}).get("decoding") for own in arms]
    if len(set(modes) - {None}) > 1 or "mixed" in modes:
        yield Column("decoding", [mode or MISSING for mode in modes], is_text=True)
    if tables.differ_in_kind(own["given"] for own in arms if "given" in own):
        given = [tables.given_columns(own["given"]) if "given" in own else {} for own in arms]
        for name in tables.columns_of(given):
            yield Column(name, [own.get(name, MISSING) for own in given], is_text=True)


def _of_rows(rows: tables.TableRows, arms: tables.Arms) -> Iterator[Column]:
    """From rows whose first entry is an arm's label. A share that is 0 throughout is left out."""
    by_arm = {next(iter(row.values())): dict(list(row.items())[1:]) for row in rows}
    for place, name in enumerate(tables.columns_of(list(by_arm.values()))):
        cells = [by_arm.get(label, {}).get(name, MISSING) for label in arms]
        if place == 0 or set(cells) - {"0.0", MISSING}:
            is_flip = "answer flips" in rows[0]
            yield Column(f"flips {name}" if is_flip else name, cells)


def _breakdown(arms: tables.Arms, dimension: str, share: str) -> Iterator[Column]:
    every: list[Mapping[str, Any]] = [own["by"].get(dimension, {}) for own in arms.values()]
    for value in sorted({value for own in every for value in own}, key=group_order):
        groups = [own.get(value) for own in every]
        heading = value if dimension == "family" else f"{dimension} {value}"
        cells = [tables.percent(group and group[share]) for group in groups]
        sizes = [tables.count_for(share, group) if group else 0 for group in groups]
        if len(set(sizes) - {0}) == 1:
            heading += f" (n={max(sizes):,})"
        else:
            cells = [f"{cell} (n={n:,})" for cell, n in zip(cells, sizes, strict=True)]
        yield Column(heading, cells)


def _caveats(section: Section, closing: str) -> Iterator[str]:
    """What a verdict's one word leaves out, once for all the rows that it is true of."""
    remarks: dict[str, list[str]] = {}
    left_out: dict[tuple[str, str], list[str]] = {}
    for found in _comparisons(section, section.metric).values():
        for label, one in found.items():
            for clause in caveat_clauses(one):
                if clause not in closing:
                    remarks.setdefault(clause, []).append(label)
            if one["left_out"] and Caveat.DEPENDS_ON_FAILURES not in one["caveats"]:
                counts = counted_causes(one["left_out"])
                left_out.setdefault((one["against"], counts), []).append(label)
    for remark, labels in remarks.items():
        yield f"{listed(list(dict.fromkeys(labels)))}: {remark}."
    for (against, counts), labels in left_out.items():
        yield f"Left out of {listed(labels)} against {against}: {counts}."
