"""Answers that are one of a few classes: yes or no, or one of a question's options."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphllm.core.errors import UserError
from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import Answer
from graphllm.tasks.kinds.base import AnswerKind, Graded, Words
from graphllm.tasks.replies.classes import read_option
from graphllm.tasks.replies.values import read_boolean
from graphllm.tasks.replies.verbatim import verbatim_class


class Classes(AnswerKind):
    has_classes = True

    def metrics(self, golds: Sequence[Any], grades: Sequence[Graded]) -> dict[str, Any]:
        """Adds the macro-F1, a mean over the classes that occur among the golds."""
        # Where a task accepts another class than the gold, that counts as the gold.
        pairs = [
            (gold, gold if grade.correct else grade.prediction)
            for gold, grade in zip(golds, grades, strict=True)
        ]
        right = Counter(gold for gold, given in pairs if gold == given)
        predicted, actual = Counter(given for _, given in pairs), Counter(golds)
        scores = [2 * right[gold] / (predicted[gold] + actual[gold]) for gold in sorted(actual)]
        return {"macro_f1": float(np.mean(scores)) if scores else None} | super().metrics(
            golds, grades
        )


@dataclass(frozen=True)
class Boolean(Classes):
    """Yes or no, as a bool."""

    name = "boolean"
    form = "Yes/No"
    gold_form = "True or False"

    def can_be_read(self, gold: Any, options: Words | None, num_nodes: int) -> bool:
        return isinstance(gold, bool)

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        return read_boolean(line, marked)

    def write(self, answer: Any, words: Words, wording: Wording) -> str:
        return wording("answer.boolean.positive" if answer else "answer.boolean.negative")

    def choices(self, words: Words, wording: Wording) -> dict[str, Answer]:
        return {self.write(truth, words, wording): truth for truth in (True, False)}

    def describe(self, answer: Any, names: Words) -> str:
        if isinstance(answer, bool):
            return "Yes" if answer else "No"
        return str(answer)

    def to_json(self, answer: Any) -> Answer:
        return bool(answer) if answer in (True, False) else answer


@dataclass(frozen=True)
class Option(Classes):
    """One of `Question.options`, as its text."""

    name = "option"
    gold_form = "one of the Question's options"

    def can_be_read(self, gold: Any, options: Words | None, num_nodes: int) -> bool:
        return options is not None and gold in options

    def read_verbatim(self, reply: str, words: Words) -> Answer | None:
        return verbatim_class(reply, words)

    def prepare(self, text: str, words: Words) -> str:
        if not words:
            raise UserError("This task's answer is one of a list; pass the list as options=[...].")
        return text

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        return read_option(line, marked, tuple(words))

    def choices(self, words: Words, wording: Wording) -> dict[str, Answer]:
        return {option: option for option in words}


@dataclass(frozen=True)
class Choice(Option):
    """An option that is no node's class, so its answer line is the plain one."""

    name = "choice"
    form = "option"
