"""An answer as JSON holds it, and the grade that it gets."""

from dataclasses import dataclass
from typing import Any, Self

from graphllm.core.errors import UserError
from graphllm.encoders.formats.similarity import Rewrite

Answer = bool | int | float | str | list[Any]

INFINITY = "inf"
# The answer that there is no such path, order or colouring.
NO_SOLUTION = "impossible"
# Stands in a list of node indices for a name that no node has.
UNKNOWN_NODE = -1

# The ways to be wrong that tables count.
CATEGORIES = ("no_such_node", "no_such_edge", "broken_rule", "not_best")

_REQUIRED: Any = object()


@dataclass(frozen=True, slots=True)
class Grade:
    """The verdict on one answer. `Task.score` may leave out all but `correct`.

    Attributes:
        prediction: the answer, or None if the reply gives none.
        correct: whether it is right.
        rewrite: what the reply made of the graph, where it can be compared with the prompt's.
        value: partial credit from 0 to 1, and the reward in training. By default 1 or 0.
        reason: why it is wrong, such as "3-7 is no edge".
        category: a short name for the kind of mistake, which tables count.
        feasible: whether it keeps the task's rules, even if it is not the best answer.
    """

    prediction: Answer | None = None
    correct: bool = _REQUIRED
    rewrite: Rewrite | None = None
    value: float = _REQUIRED
    reason: str | None = None
    category: str | None = None
    feasible: bool | None = None

    def __post_init__(self) -> None:
        if self.correct is _REQUIRED:
            raise UserError("A Grade needs a verdict; write Grade(correct=True) or correct=False.")
        # Plain types, since a record is JSON and a verifier may compute with NumPy.
        object.__setattr__(self, "correct", bool(self.correct))
        if self.feasible is not None:
            object.__setattr__(self, "feasible", bool(self.feasible))
        value = float(self.correct if self.value is _REQUIRED else self.value)
        if not 0 <= value <= 1:
            raise UserError(f"A Grade has value={value}; give a value from 0 to 1.")
        object.__setattr__(self, "value", value)

    @classmethod
    def no_such_edge(cls, reason: str) -> Self:
        """The answer uses an edge that the graph does not have."""
        return cls(correct=False, reason=reason, category="no_such_edge", feasible=False)

    @classmethod
    def broken_rule(cls, reason: str) -> Self:
        """The answer breaks a rule of the task, as a tour does that leaves out a node."""
        return cls(correct=False, reason=reason, category="broken_rule", feasible=False)

    @classmethod
    def not_best(cls, reason: str, value: float) -> Self:
        """The answer is valid, but a better one exists. `value` says how close it comes."""
        return cls(correct=False, value=value, reason=reason, category="not_best", feasible=True)
