"""What the verdicts of all tasks come to, in a sentence or two."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from graphllm.analysis.measures import MEASURES
from graphllm.analysis.results import Results
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import Caveat, Comparison, Verdict, differs, is_compared
from graphllm.report.sentences.closing import Namer, closing_sentence, listed, sentence_over_tasks

_MOST_NAMED = 2
_MOST_LISTED = 4
# A coin falls the same way so often one time in sixteen.
_FEWEST_ROWS = 5


def finding(
    results: Results, controls: Collection[str], modelless: Collection[str], name_of: Namer
) -> str:
    """`controls` and `modelless` are labels: of arms not under test, and of those with no model."""
    counts = sorted({section.num_instances for section in results.sections})
    n = " to ".join(f"{count:,}" for count in dict.fromkeys([counts[0], counts[-1]]))
    each = " for each task" * (len(results.sections) > 1)
    return f"{_verdicts(results, controls, modelless, name_of)} (n = {n}{each})"


def _verdicts(
    results: Results, controls: Collection[str], modelless: Collection[str], name_of: Namer
) -> str:
    sections = results.sections
    if len(sections) == 1:
        return closing_sentence(sections[0], name_of)
    # A search has one verdict, whatever its tasks show one by one.
    if verdict := (results.search or {}).get("comparison"):
        first = sentence_over_tasks(verdict, len(sections), name_of)
        return f"{first} {_without_a_model(sections, modelless)}".strip()
    every = [one for own in sections for one in own.comparisons if one["metric"] == own.metric]
    tested = [one for one in every if _is_tested(one)]
    # A control that wins is no gain, so controls count only where nothing else is compared.
    tested = [one for one in tested if one["label"] not in controls] or tested
    clauses = [
        clause
        for dimension in ("arm", "model")
        if (own := [one for one in tested if one["of"] == dimension])
        for clause in _tally(own, dimension, name_of)
    ]
    first = "; ".join(clauses) or "Nothing is compared, since each task has a single arm"
    if every and not tested:
        first = "No comparison could be tested, and each task's section says why"
    rest = [*_patterns(tested, name_of), _without_a_model(sections, modelless)]
    return " ".join([f"{first}.", *rest]).strip()


def _patterns(comparisons: Sequence[Comparison], name_of: Namer) -> Iterator[str]:
    """A gap that goes the same way in every row, though not each row shows it clearly."""
    rows = defaultdict(list)
    for one in comparisons:
        rows[one[one["of"]], one["against"], one["metric"]].append(one)
    for (name, reference, metric), own in rows.items():
        gains = [MEASURES[metric].gain(one["difference"]) for one in own]
        if len(own) >= _FEWEST_ROWS and min(gains) * max(gains) > 0 and not all(map(differs, own)):
            way = "ahead of" if gains[0] > 0 else "behind"
            yield f"{name_of(name)} is {way} {name_of(reference)} in all {len(own)} rows."


def _is_tested(comparison: Comparison) -> bool:
    return is_compared(comparison) and Caveat.TOO_FEW_CLUSTERS not in comparison["caveats"]


def _tally(comparisons: Sequence[Comparison], dimension: str, name_of: Namer) -> Iterator[str]:
    """The few that win most often, each with its count, then those that only lose."""
    other = "model" if dimension == "arm" else "arm"
    counts = defaultdict[tuple[str, str], Counter[Verdict]](Counter)
    for one in comparisons:
        counts[name_of(one[dimension]), name_of(one["against"])][one["verdict"]] += 1
    has_several = len({one[other] for one in comparisons}) > 1

    def clause(pair: tuple[str, str], word: Verdict) -> str:
        own, total = counts[pair], counts[pair].total()
        where, unit = "on", "tasks" if total > 1 else "task"
        if has_several and total > 1:
            where, unit = "in", f"comparisons (one for each task and {other})"
        text = f"{pair[0]} is {word} than {pair[1]} {where} {own[word]} of {total} {unit}"
        has_both = own[Verdict.BETTER] and own[Verdict.WORSE]
        return f"{text}, and worse {where} {own[Verdict.WORSE]}" if has_both else text

    winners = [pair for pair, own in counts.items() if own[Verdict.BETTER]]
    winners.sort(key=lambda pair: counts[pair][Verdict.WORSE] - counts[pair][Verdict.BETTER])
    losers = [
        pair for pair, own in counts.items() if own[Verdict.WORSE] and not own[Verdict.BETTER]
    ]
    yield from (clause(pair, Verdict.BETTER) for pair in winners[:_MOST_NAMED])
    if more := winners[_MOST_NAMED:]:
        yield f"{_subject(more, dimension)} also better on some task"
    if len(losers) == 1:
        yield clause(losers[0], Verdict.WORSE)
    elif losers:
        yield f"{_subject(losers, dimension)} worse than {_reference(losers)} on some task"
    alike = [pair for pair, own in counts.items() if own[Verdict.EQUIVALENT] == own.total()]
    if alike:
        yield f"{_subject(alike, dimension)} equivalent to {_reference(alike)} on every task"
    elif not winners and not losers:
        subject = _subject(list(counts), dimension)
        yield f"{subject} not clearly different from {_reference(counts)} on any task"


def _subject(pairs: Sequence[tuple[str, str]], dimension: str) -> str:
    names = list(dict.fromkeys(name for name, _ in pairs))
    if len(names) > _MOST_LISTED:
        return f"{len(names)} {dimension}s are"
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"


def _reference(pairs: Iterable[tuple[str, str]]) -> str:
    first, *others = {reference for _, reference in pairs}
    return "the reference" if others else first


def _without_a_model(sections: Sequence[Section], modelless: Collection[str]) -> str:
    """On how many tasks the language model was not needed."""
    matched = []
    for section in sections:
        plain = [label for label in section.metrics if label in modelless]
        asking = [label for label in section.metrics if label not in plain]
        if any(section.value(label, section.metric) is not None for label in asking):
            matched.append(any(section.leads(label, asking) for label in plain))
    if not any(matched):
        return ""
    return (
        f"On {sum(matched)} of {len(sections)} tasks, a method without a language model scores "
        "at least as well as every method with one."
    )
