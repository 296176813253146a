"""A task's verdicts in a sentence."""

from collections.abc import Callable, Sequence

from graphllm.analysis.frame import POOLED
from graphllm.analysis.measures import MEASURES, Measure
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Caveat, Comparison, Verdict, differs, is_compared
from graphllm.report.sentences.caveats import caveat_clause, counted_causes, needed_clause

_MOST_NAMED = 3
_VERBS = {
    Verdict.BETTER: ("is better", "are better"),
    Verdict.WORSE: ("is worse", "are worse"),
    Verdict.EQUIVALENT: ("is equivalent", "are equivalent"),
    Verdict.UNCLEAR: ("shows no clear difference", "show no clear difference"),
}

Namer = Callable[[str], str]


def closing_sentence(section: Section, name: Namer = str) -> str:
    """Who is better and worse on the section's metric. There is one sentence for each reference.

    `name` gives the text for the name of an arm or a model, as `display_name` does.
    """
    by_reference: dict[tuple[str, str], list[Comparison]] = {}
    for one in section.comparisons:
        if one["metric"] == section.metric:
            by_reference.setdefault((one["of"], one["against"]), []).append(one)
    if not by_reference:
        return _without_verdicts(section, name)
    return " ".join(_sentence(own, name) for own in by_reference.values())


def sentence_over_tasks(comparison: Comparison, num_tasks: int, name: Namer = str) -> str:
    """For a comparison in which the tasks are pooled."""
    sentence = _sentence([comparison], name)
    return f"Over all {num_tasks} tasks, {sentence[0].lower()}{sentence[1:]}"


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _sentence(comparisons: list[Comparison], name: Namer) -> str:
    first = comparisons[0]
    measure = MEASURES[first["metric"]]
    opening = f"Against {name(first['against'])} in {measure.title}"
    apart = [name(one["label"]) for one in comparisons if not is_compared(one)]
    if apart:
        who = listed(apart) if len(apart) <= _MOST_NAMED else f"{len(apart)} others"
        rest = [one for one in comparisons if is_compared(one)]
        if not rest:
            return f"{opening}, no comparison was possible."
        return f"{_sentence(rest, name)} No comparison was possible for {who}."
    clauses: list[str] = []
    for verdict, (singular, plural) in _VERBS.items():
        own = [one for one in comparisons if one["verdict"] == verdict]
        if not own:
            continue
        if differs(own[0]):
            subject = _with_gaps(own, measure, name)
        elif len(own) <= _MOST_NAMED:
            subject = listed([name(one["label"]) for one in own])
        else:
            subject = f"{len(own)} others" if clauses else f"{len(own)} {first['of']}s"
        clauses.append(f"{subject} {singular if len(own) == 1 else plural}")
    *earlier, last = clauses
    findings = f"{', '.join(earlier)}, and {last}" if earlier else last
    is_open = all(one["verdict"] == Verdict.UNCLEAR for one in comparisons)
    ending = _why_unclear(comparisons) if is_open else ""
    return f"{opening}, {findings}{ending}."


def _with_gaps(comparisons: list[Comparison], measure: Measure, name: Namer) -> str:
    """The largest gaps by name, and the count of the rest."""
    ranked = sorted(comparisons, key=lambda one: -abs(one["difference"]))
    unit = " points" if measure.in_percent else ""
    names = [
        f"{name(one['label'])} ({measure.signed(one['difference'])}{unit})"
        for one in ranked[:_MOST_NAMED]
    ]
    if len(ranked) > _MOST_NAMED:
        names.append(f"{len(ranked) - _MOST_NAMED} more")
    return listed(names)


def _why_unclear(unclear: list[Comparison]) -> str:
    """What it would take to tell, where no comparison shows a difference."""
    if lacking := [one for one in unclear if one["more_instances"]]:
        return f"; {needed_clause(max(lacking, key=lambda one: one['more_instances']))}"
    few = [one["caveats"].get(Caveat.TOO_FEW_CLUSTERS) for one in unclear]
    if few[0] and all(other == few[0] for other in few):
        return f"; there are {caveat_clause(Caveat.TOO_FEW_CLUSTERS, few[0])}"
    return ""


def _without_verdicts(section: Section, name: Namer) -> str:
    measure = MEASURES[section.metric]
    values = {label: section.value(label, section.metric) for label in section.metrics}
    known = {label: value for label, value in values.items() if value is not None}
    if not known:
        return "No reply could be scored."
    best = max(known, key=lambda label: measure.gain(known[label]))
    figure = measure.text(known[best]) + ("%" if measure.in_percent else "")
    if len(values) == 1:
        whose = "all arms together" if best == POOLED else name(best)
        if failed := section.failures.among(section.frames[best].index):
            counted = "with" if section.metric == "solved" else "leaving out"
            figure += f" ({counted} {counted_causes(failed)})"
        return f"The {measure.title} of {whose} is {figure}, with nothing to compare it against."
    if not section.leads(best, values):
        return f"Which {measure.title} is best depends on the failures; no difference was tested."
    return f"The best {measure.title} is that of {name(best)}, {figure}; no difference was tested."
