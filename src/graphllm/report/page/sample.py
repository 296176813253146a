"""Which instances the page lists, where it cannot hold them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from graphllm.analysis.sections import Section
from graphllm.report.page.series import distinct_labels
from graphllm.store.records import Record
from graphllm.tasks.instance import Instance

# Every fifth is one on which the arms agree.
_AGREEMENT_EVERY = 5


class Reply(NamedTuple):
    label: str
    instance: Instance
    record: Record
    seed: str
    run: int


class Entry(NamedTuple):
    """Every arm's replies to one instance of a section."""

    section: int
    replies: list[Reply]


def in_order_of_choice(sections: Sequence[Section]) -> Iterator[Entry]:
    """Wherever this is cut, the tasks have equal shares, and each its rare failures."""
    return _interleaved(_of_section(number, one) for number, one in enumerate(sections))


def failure_of(record: Record) -> str | None:
    """Why a reply is not right: its kind of mistake, or else its outcome."""
    return None if record.correct else record.category or record.outcome


def disagreement(replies: Sequence[Reply]) -> float:
    """0 if all give one answer, and largest where they split evenly on being right.

    Baselines count only where no arm has a prompt.
    """
    records = [reply.record for reply in replies if reply.record.scored]
    records = [record for record in records if record.prompt] or records
    if all(record.prediction == records[0].prediction for record in records):
        return 0
    right = sum(record.correct for record in records) / len(records)
    return 1 + min(right, 1 - right)


def _of_section(number: int, section: Section) -> Iterator[Entry]:
    by_id = defaultdict(list)
    examples = {}
    for label in distinct_labels(section):
        frame = section.frames[label]
        for row in zip(*(frame[name].tolist() for name in Reply._fields[1:]), strict=True):
            by_id[row[0].id].append((label, *row))
            examples[label, row[1].outcome, row[1].category] = row[0].id
    ids = sorted(by_id)
    Random(0).shuffle(ids)

    def entry(key: str) -> Entry:
        return Entry(number, list(map(Reply._make, by_id[key])))

    rare = dict.fromkeys(key for kind, key in examples.items() if kind[1:] != ("correct", None))
    yield from map(entry, rare)
    yield from _mostly_disagreements(entry(key) for key in ids if key not in rare)


def _mostly_disagreements(entries: Iterator[Entry]) -> Iterator[Entry]:
    """It reads no further into `entries` than it must, since few of a large run are shown."""
    waiting: dict[bool, list[Entry]] = {True: [], False: []}
    turn = 0
    while True:
        turn += 1
        wanted = turn % _AGREEMENT_EVERY != 0
        while not waiting[wanted] and (entry := next(entries, None)):
            waiting[disagreement(entry.replies) > 0].append(entry)
        if not (queue := waiting[wanted] or waiting[not wanted]):
            return
        yield queue.pop()


def _interleaved(queues: Iterable[Iterator[Entry]]) -> Iterator[Entry]:
    return filter(None, chain.from_iterable(zip_longest(*queues)))
