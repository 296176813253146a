"""A record, with all that a table may group it by."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graphllm.runs.records import Record
from graphllm.tasks.base import AnswerType
from graphllm.tasks.instance import Instance

POOLED = "all"
NO_MODEL = "none"


@dataclass(frozen=True, slots=True)
class Row:
    """The names are those of a table, which may add settings to tell runs apart.

    Attributes:
        unit: rows of two arms or models are paired where this is equal: the instance's id, and
            the row's value in each pooled dimension.
        given: what the arm had to go on, as metrics.json has it.
    """

    instance: Instance
    record: Record
    answer_type: AnswerType
    task: str
    dataset: str
    model: str
    arm: str
    seed: str
    unit: tuple[str, ...]
    given: dict | None = None

    @property
    def names(self) -> tuple[str, str, str, str]:
        return self.task, self.dataset, self.model, self.arm

    @property
    def decoding(self) -> str | None:
        return self.record.decoding or (self.given or {}).get("decoding")

    @property
    def asks_model(self) -> bool:
        return bool(self.record.model or self.decoding)

    def value(self, dimension: str) -> str | int | None:
        return getattr(self if hasattr(self, dimension) else self.instance, dimension)


def grouped(rows: Iterable[Row], dimensions: Sequence[str]) -> dict[tuple, list[Row]]:
    """In the order in which each group first appears."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(map(row.value, dimensions))].append(row)
    return dict(groups)


def values_of(rows: Iterable[Row], dimension: str) -> list:
    return list(dict.fromkeys(row.value(dimension) for row in rows))
