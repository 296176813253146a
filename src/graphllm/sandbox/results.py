"""What became of a program. All that comes out of the interpreter is checked here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, JsonValue

MOST_OUTPUT = 2_000
MOST_ANSWER = 2_000_000

Status = Literal["ok", "no_answer", "bad_answer", "error", "no_fuel", "no_memory", "timeout"]

_STOPS: dict[str, tuple[Status, str]] = {
    "no_fuel": ("no_fuel", "It ran out of fuel: it takes too many steps, or never ends."),
    "timeout": ("timeout", "It was stopped, since it took too long."),
    "memory": ("no_memory", "MemoryError: it needs too much memory."),
    "graph_too_large": ("no_memory", "The graph alone needs more than the program's memory."),
    "recursion": ("error", "RecursionError: its calls are nested too deeply."),
    "trap": (
        "error",
        "It was stopped, since it called the operating system or broke the interpreter.",
    ),
}


@dataclass(frozen=True)
class ProgramResult:
    """Attributes:
    answer: the variable `answer`, as JSON values, if the status is "ok".
    error: otherwise, what went wrong.
    output: the start of what it printed.
    fuel: about the number of machine instructions that it took.
    """

    status: Status
    answer: Any = None
    error: str = ""
    output: str = ""
    fuel: int = 0


class _Said(BaseModel, strict=True):
    status: Literal["ok", "no_answer", "bad_answer", "error", "memory"]
    answer: JsonValue = None
    error: str = ""
    output: str = ""


def result_of(reply: Mapping[str, Any]) -> ProgramResult:
    """From a worker's reply. A program can rewrite the code that makes its `text`."""
    stop, fuel, output = reply.get("stopped"), reply["fuel"], ""
    if stop is None:
        try:
            said = _Said.model_validate(json.loads(reply["text"]))
        except (ValueError, RecursionError):
            said = _Said(status="bad_answer", error="it is too large, or no plain value")
        output, error = (_printable(text) for text in (said.output, said.error))
        match said.status:
            case "memory":
                stop = "memory"
            case "ok" if said.answer is not None:
                return ProgramResult("ok", said.answer, output=output, fuel=fuel)
            case "error":
                return ProgramResult("error", None, error, output, fuel)
            case "bad_answer":
                return ProgramResult(
                    "bad_answer", None, f"`answer` is unusable: {error}.", output, fuel
                )
            case _:
                return ProgramResult("no_answer", None, "It did not set `answer`.", output, fuel)
    status, error = _STOPS[stop]
    return ProgramResult(status, None, error, output, fuel)


def _printable(text: str) -> str:
    """Half a surrogate pair could not be sent to a model."""
    return text[:MOST_OUTPUT].encode(errors="replace").decode()
