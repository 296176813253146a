"""What a kind of answer is: how its values are read, written, compared and summed up."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from graphllm.tasks.answer import CATEGORIES, Answer, Grade

if TYPE_CHECKING:
    from graphllm.encoders.wording import Wording

# The names of the nodes as a prompt had them, or the options of a question.
Words = Sequence[str]


class Graded(Protocol):
    """What metrics need of a graded answer. A `Grade` has it, and so has a record."""

    @property
    def prediction(self) -> Answer | None: ...
    @property
    def correct(self) -> bool: ...
    @property
    def value(self) -> float | None: ...
    @property
    def category(self) -> str | None: ...
    @property
    def feasible(self) -> bool | None: ...


class AnswerKind(ABC):
    """A type of answer. A subclass gives `name`, `form` and `read`, and may change the rest."""

    # Whether answers are made of nodes, so that reading one needs the prompt's node names.
    names_nodes: ClassVar[bool] = False
    # Whether answers come from a few classes, which can be scored as options and have a macro-F1.
    has_classes: ClassVar[bool] = False
    # Whether the answer is the prompt's graph in another format.
    rewrites_graph: ClassVar[bool] = False
    # Whether the mean value is always reported, and not only once some answer has partial credit.
    partial_credit: ClassVar[bool] = False
    # What a gold of this kind is, for the message about one that is not.
    gold_form: ClassVar[str] = "a value that `read` can return"

    @property
    @abstractmethod
    def name(self) -> str:
        """Its name in instances.jsonl, and under `prompt.answer`."""

    @property
    def form(self) -> str:
        """How the instruction sketches a value, where the wording has no form for this kind."""
        return self.name

    # Reading

    def read_verbatim(self, reply: str, words: Words) -> Answer | None:
        """The value of a reply that is, to the character, what the prompt asked for."""
        return None

    def prepare(self, text: str, words: Words) -> str:
        """A whole reply, made ready to be read line by line."""
        return text

    def reach(self, words: Words) -> int:
        """How many characters a value may take, beyond those of a short sentence."""
        return 0

    @abstractmethod
    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        """The value on a line as the model wrote it. Only a `marked` line may be a sentence."""

    # Writing

    def write(self, answer: Any, words: Words, wording: Wording) -> str:
        """The value as a right reply has it, after the lead."""
        return str(answer)

    def instruction(self, wording: Wording, decoding: str) -> str:
        """The sentence of a prompt that says how to answer."""
        return wording(f"instruction.{decoding}", form=self.answer_line(wording))

    def answer_line(self, wording: Wording) -> str:
        """The wording's form for this kind, or else `form` between the wording's markers."""
        own = wording.optional(f"answer.{self.name}.form")
        return own or f"{wording('answer.lead')}{self.form}{wording.optional('answer.end')}"

    def choices(self, words: Words, wording: Wording) -> dict[str, Answer]:
        """For a kind with classes, the text of each one and the answer that it stands for."""
        return {}

    def describe(self, answer: Any, names: Words) -> str:
        """The value as a table or a page shows it."""
        return str(answer)

    # Storing

    def to_json(self, answer: Any) -> Answer:
        """The one form in which a value is stored and compared, such as a sorted list for a set."""
        return answer

    def renumber(self, answer: Any, new_index: Sequence[int]) -> Answer:
        """The same answer once each node `v` has become `new_index[v]`."""
        return answer

    # Judging

    def can_be_read(self, gold: Any, options: Words | None, num_nodes: int) -> bool:
        """Whether some reply has this value, as `to_json` gives it."""
        return True

    def screen(self, answer: Any, gold: Any, names: Words) -> Grade | None:
        """The grade of an answer that a verifier should not have to handle, or else None."""
        return None

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        """The grade where the gold is the only right answer."""
        if answer == gold:
            return Grade(answer, True)
        return Grade(answer, False, reason=f"the answer is {self.describe(gold, names)}")

    def metrics(self, golds: Sequence[Any], grades: Sequence[Graded]) -> dict[str, Any]:
        """The kind's entries of metrics.json, over the scored answers of one arm."""
        return verifier_metrics(grades, self.partial_credit) | error_metrics(
            [not grade.correct for grade in grades]
        )


def verifier_metrics(grades: Sequence[Graded], partial_credit: bool = False) -> dict[str, Any]:
    """The shares that are feasible and optimal, the mean value, and the counts of mistakes.

    Each is given only where the grades tell more than accuracy does.
    """
    metrics: dict[str, Any] = {}
    verified = any(grade.feasible is not None for grade in grades)
    if verified:
        metrics["feasible"] = fmean(bool(grade.feasible or grade.correct) for grade in grades)
        metrics["optimal"] = fmean(grade.correct for grade in grades)
    if verified or partial_credit or any(g.value not in (None, g.correct) for g in grades):
        metrics["value"] = mean(g.correct if g.value is None else g.value for g in grades)
    counts = Counter(grade.category for grade in grades if grade.category)
    if verified or counts:
        metrics["mistakes"] = dict.fromkeys(CATEGORIES, 0) | dict(sorted(counts.items()))
    return metrics


def error_metrics(errors: Sequence[float]) -> dict[str, Any]:
    rmse = math.sqrt(fmean(error**2 for error in errors)) if errors else None
    return {"mae": mean(errors), "rmse": rmse, "mae_n": len(errors)}


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
