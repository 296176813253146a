"""What a reader must know beside the numbers: what is missing, and what could mislead."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from graphllm.analysis.results import Results
from graphllm.analysis.run_settings import confounders
from graphllm.analysis.sections import Section
from graphllm.analysis.verdicts import UNREAD
from graphllm.report.sentences.caveats import counted_causes
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun


def notes_of(results: Results) -> list[str]:
    if len(results.runs) > 1:
        return report_notes(results)
    [run] = results.runs
    notes = [*results.reading_notes, *_unanswered_notes(results.sections)]
    notes += _metric_notes(results.settings.metric, results.shown_metrics)
    notes += [*_unscored(run.records), *_scope_notes([run]), *_program_notes(results.sections)]
    notes += _look_notes(results)
    if missing := run.metrics.get("missing"):
        notes.append(f"Unfinished: {missing:,} replies are missing. A rerun asks for them.")
    notes += [*_left_out_notes([run]), *_rejected_answer_notes([run])]
    if run.lost_records or not run.metrics:
        notes.append(_unfinished_note(run))
    return notes


def report_notes(results: Results) -> list[str]:
    """As `notes_of`, in the words of a report, which names each run by its folder."""
    return [
        *results.reading_notes,
        *_overruled_notes(results),
        *_comparability_notes(results.runs, results.sections, results.settings.against),
        *_unanswered_notes(results.sections),
        *_scope_notes(results.runs),
        *_look_notes(results),
        *_program_notes(results.sections),
    ]


def _scope_notes(runs: Sequence[StoredRun]) -> Iterator[str]:
    shared = {one.id: one for run in runs for one in run.instances.values() if one.shares_graph}
    if len({(one.task, one.graph_id) for one in shared.values()}) < len(shared):
        yield (
            "Where questions share their graph, an interval is about further such questions on "
            "it, and not about other graphs. Those with the same first node count as one cluster."
        )


def _program_notes(sections: Sequence[Section]) -> Iterator[str]:
    """With the graph hidden, the instances of a task share their prompt."""
    sharing = defaultdict(list)
    for section in sections:
        for label, own in section.metrics.items():
            if 0 < 2 * own.get("programs", 0) <= own["n"]:
                sharing[label].append(own["programs"])
    for label, counts in sharing.items():
        programs = "one program" if sum(counts) == 1 else f"{sum(counts):,} distinct programs"
        yield (
            f"{label} ran {programs} on many instances, so its figures do not tell how often the "
            "model writes a right one. With llm.temperature above 0, each instance gets its own."
        )


def _look_notes(results: Results) -> Iterator[str]:
    if (look := results.frame["look"].max()) > 1:
        yield (
            f"This is look {look} at a growing run, so its verdicts need more evidence and its "
            "intervals are wider. A run with another data.seed starts afresh."
        )
    asked = results.frame[results.frame["asks_model"]]
    if (asked["fraction"] < 1).any():
        yield (
            f"stop_early asked {len(asked):,} of {(1 / asked['fraction']).sum():,.0f} planned "
            "replies. Arms that stopped sooner have fewer instances, and their gaps tend to look "
            "larger than they are."
        )


def _overruled_notes(results: Results) -> Iterator[str]:
    for (loser, winner), count in results.overruled.items():
        yield (
            f"{count:,} answers differ between {results.runs[loser].path} and "
            f"{results.runs[winner].path}, whose settings are the same; the latter's count. To "
            "keep both, give the runs their own llm.name or seed."
        )


def _comparability_notes(
    runs: Sequence[StoredRun], sections: Sequence[Section], against: str | None
) -> Iterator[str]:
    """What keeps runs from being compared as equals."""
    if differing := confounders(runs):
        yield f"The runs also differ in {', '.join(differing)}, which may explain a difference."
    yield from (_unfinished_note(run) for run in runs if not run.finished)
    yield from _left_out_notes(runs)
    yield from _rejected_answer_notes(runs)
    for section in sections:
        if against and not section.comparisons:
            yield f"Nothing in {section.title} can be compared with {against}."
        elif len(section.frames) > 1 and not section.comparisons:
            yield f"{section.title} has no verdict, as no two rows share a model or an arm."
        asked = [set(frame["id"].tolist()) for frame in section.frames.values()]
        if any(first.isdisjoint(second) for first, second in combinations(asked, 2)):
            yield (
                f"Some runs of {section.title} share no instances, so they are not compared; give "
                "them the same data settings and data.seed."
            )


def _unfinished_note(run: StoredRun) -> str:
    note = f"{run.path} is unfinished; its {len(run.records):,} records so far count."
    if lost := ", ".join(f"{count:,} of {arm}" for arm, count in run.lost_records.items()):
        note += f" It has lost records that its metrics.json counts ({lost}); rerun its command."
    return note


def _left_out_notes(runs: Sequence[StoredRun]) -> Iterator[str]:
    for run in runs:
        if arms := ", ".join(run.left_out_arms):
            yield (
                f"{run.path} holds {arms}, which its last run left out, so those prompts and "
                "grades may be outdated; rerun with every arm."
            )


def _rejected_answer_notes(runs: Sequence[StoredRun]) -> Iterator[str]:
    """Runs and shards of the same lines count each line once."""
    tasks = (task for run in runs for task in (run.metrics.get("tasks") or {}).values())
    found = (place for task in tasks for place in task.get("rejected_answers", ()))
    if places := list(dict.fromkeys(found)):
        yield (
            f"The verifiers reject {len(places):,} given answers (first: {places[0]}), and their "
            "own golds count. The run's metrics.json lists each under rejected_answers."
        )


def _metric_notes(wanted: Sequence[str], shown: Sequence[str]) -> Iterator[str]:
    if absent := [metric for metric in wanted if metric not in shown]:
        yield f"No task has {' or '.join(absent)}, so the verdicts are on {' and '.join(shown)}."


def shard_notes(runs: Sequence[StoredRun]) -> Iterator[str]:
    shards = Counter((run.path.parent, run.num_shards) for run in runs if run.num_shards)
    for (parent, count), found in shards.items():
        if found < count:
            yield f"Only {found} of the {count} shards of {parent} are in this report."


def _unanswered_notes(sections: Sequence[Section]) -> Iterator[str]:
    """An accuracy of 0 says nothing of an arm from which no answer was read."""
    places, outcomes = defaultdict(list), defaultdict[str, Counter[str]](Counter)
    for section in sections:
        for label, own in section.metrics.items():
            if 0 < own["n"] == sum(own["outcomes"][outcome] for outcome in UNREAD):
                places[label].append(section.title)
                outcomes[label].update(own["outcomes"])
    for label, titles in places.items():
        where = titles[0] if len(titles) == 1 else f"{len(titles)} tasks"
        fix = (
            "raise llm.max_new_tokens" if outcomes[label]["truncated"] else "read them on the page"
        )
        unread = counted_causes({outcome: outcomes[label][outcome] for outcome in UNREAD})
        yield f"No answers were read from {label} in {where} ({unread}); {fix}."


def _unscored(records: Sequence[Record]) -> Iterator[str]:
    if too_long := [record for record in records if record.outcome == "too_long"]:
        unwritten = next((record.error for record in too_long if not record.has_prompt), None)
        fix = unwritten or "Lower data.sizes or hops, or for generation llm.max_new_tokens."
        yield (
            f"{len(too_long):,} prompts leave no room for a reply in the context. They count as "
            f"wrong in the share solved, and accuracy leaves them out. {fix}"
        )
    if errors := [record.error for record in records if record.outcome == "error"]:
        yield (
            f"{len(errors):,} requests failed ({errors[0]}), and accuracy leaves them out. A rerun "
            "retries."
        )
