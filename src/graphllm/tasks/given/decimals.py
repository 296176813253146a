"""Asking one question in one way, whether or not a line's gold happens to be whole."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from graphllm.tasks.given.lines import FREE_PREFIX
from graphllm.tasks.line import Line

_WHOLE, _DECIMAL = f"{FREE_PREFIX}number", f"{FREE_PREFIX}decimal"
_WORD = re.compile(r"\w+")


def with_whole_golds_as_decimals(lines: Sequence[Line]) -> list[Line]:
    """Where any line of a question has a decimal gold, all its lines are decimal questions."""
    decimal = {key for line in lines if line.task == _DECIMAL for key in _question_keys(line)}
    return [
        replace(line, task=_DECIMAL)
        if decimal and line.task == _WHOLE and not decimal.isdisjoint(_question_keys(line))
        else line
        for line in lines
    ]


def _question_keys(line: Line) -> list[Hashable]:
    """The question's words without its numbers, and without the names of nodes too."""
    words = [word for word in _WORD.findall(str(line.question).casefold()) if not word.isdecimal()]
    names = set(_WORD.findall(" ".join(line.nodes).casefold()))
    return [tuple(words), tuple(word for word in words if word not in names)]
