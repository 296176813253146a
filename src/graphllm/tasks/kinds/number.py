"""Answers that are a number."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from graphllm.encoders.wording import Wording
from graphllm.tasks.answer import INFINITY, Answer, Grade
from graphllm.tasks.kinds.base import (
    AnswerKind,
    Graded,
    Words,
    error_metrics,
    mean,
    verifier_metrics,
)
from graphllm.tasks.replies.numbers import read_number

# After a digit it is a part of a mixed number, and must not join that digit.
_LATEX_FRACTION = re.compile(r"(?<!\d)\\[dt]?frac\{(\d{1,15})\}\{(\d{1,15})\}")
_FRACTION = re.compile(r"(?<![\w./])(?<!\d,)(\d{1,15}) ?/ ?([1-9]\d{0,14})(?![\w/]|\.\d)")
_EXPONENT = re.compile(r"(?<![\w.])(?<!\d,)\d{1,15}(?:\.\d{1,20})?[eE][+-]?\d{1,2}\b")
# Elsewhere on a line, and before a digit, the same sign is a bound.
_BLOCKQUOTE = re.compile(r"^> (?=\D)", re.MULTILINE)
_BARE_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
_ROUGHLY = re.compile(r"≈|~|\\approx\b|\b(?:approximately|about|roughly)\b")
# Keeps the square of a wild answer within a float.
_LARGEST_ERROR = 10**100
# Binary floats miss a bound such as 0.35 - 0.34 <= 0.01 by far less than this.
_ROUNDING = 1e-9
_RELATIVE_TOLERANCE = 0.1


@dataclass(frozen=True)
class Number(AnswerKind):
    """An int, or "inf". With a `tolerance` also a float, which is right that close to the gold.

    A gold so small that 0 would pass for it must be met within a tenth of itself, or be rounded
    to at least one significant digit.
    """

    tolerance: float | None = None

    form = "number"
    gold_form = 'a whole number or "inf", or for "decimal" any number'

    @property
    def name(self) -> str:
        return "number" if self.tolerance is None else "decimal"

    def prepare(self, text: str, words: Words) -> str:
        text = _BLOCKQUOTE.sub("", text)
        if self.tolerance is None:
            return text
        text = _BARE_POINT.sub("0.", _LATEX_FRACTION.sub(r"\1/\2", text))
        return _EXPONENT.sub(lambda match: _positional(float(match[0])), text)

    def read(self, line: str, marked: bool, words: Words) -> Answer | None:
        if self.tolerance is None:
            return read_number(line, marked)
        # "2/3 ≈ 0.67" states its last value, and "about 0.67" its only one.
        line = re.sub(r"(?<=\d) ?(?:≈|\\approx\b)", " =", line)
        line = " ".join(_ROUGHLY.sub(" ", line).split())
        if "=" not in line.partition("/")[2]:
            line = _FRACTION.sub(lambda match: _positional(int(match[1]) / int(match[2])), line)
        return read_number(line, marked, decimals=True)

    def write(self, answer: Any, words: Words, wording: Wording) -> str:
        return _positional(answer) if isinstance(answer, float) else str(answer)

    def describe(self, answer: Any, names: Words) -> str:
        if not isinstance(answer, float):
            return str(answer)
        return str(round(answer, 6)) if abs(answer) >= 0.01 else f"{answer:.4g}"

    def to_json(self, answer: Any) -> Answer:
        if isinstance(answer, int) or not isinstance(answer, Real):
            return answer
        if isinstance(answer, Integral):
            return int(answer)
        return INFINITY if answer == math.inf else float(answer)

    def can_be_read(self, gold: Any, options: Words | None, num_nodes: int) -> bool:
        if isinstance(gold, float):
            return gold.is_integer() if self.tolerance is None else math.isfinite(gold)
        return isinstance(gold, int) or gold == INFINITY

    def compare(self, answer: Any, gold: Any, names: Words) -> Grade:
        if _both_finite(answer, gold) and abs(answer - gold) <= self._allowed_error(answer, gold):
            return Grade(answer, True)
        return super().compare(answer, gold, names)

    def _allowed_error(self, answer: float, gold: float) -> float:
        allowed = (self.tolerance or 0) * (1 + _ROUNDING)
        if not 0 < abs(gold) < 1 or abs(gold) > allowed:
            return allowed
        places = len(_positional(float(answer)).partition(".")[2])
        rounding = 0.5 * 10.0**-places if answer else 0
        return min(allowed, max(_RELATIVE_TOLERANCE * abs(gold), rounding) * (1 + _ROUNDING))

    def metrics(self, golds: Sequence[Any], grades: Sequence[Graded]) -> dict[str, Any]:
        """Adds the relative error. The absolute errors are those of the finite answers."""
        pairs: list[tuple[Any, Any]]
        pairs = [(grade.prediction, gold) for gold, grade in zip(golds, grades, strict=True)]
        errors = [error for pair in pairs if (error := absolute_error(*pair)) is not None]
        relative = {"relative_error": mean(relative_error(*pair) for pair in pairs)}
        return relative | verifier_metrics(grades) | error_metrics(errors)


def absolute_error(prediction: Any, gold: Any) -> float | None:
    """None unless both are finite numbers."""
    return min(abs(prediction - gold), _LARGEST_ERROR) if _both_finite(prediction, gold) else None


def relative_error(prediction: Any, gold: Any) -> float:
    """min(1, |prediction - gold| / max(1, gold)); 1 for no answer or a wrong infinity."""
    if _both_finite(prediction, gold):
        scale = max(1, gold)
        return min(abs(prediction - gold), scale) / scale
    return float(prediction != gold)


def _both_finite(answer: Any, gold: Any) -> bool:
    return isinstance(answer, int | float) and isinstance(gold, int | float)


def _positional(number: float) -> str:
    """The shortest digits that give the same float, with no exponent."""
    return format(Decimal(repr(number)), "f")
