"""One given question, in one form however it was written."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """docs/questions.md describes the fields. `edges` and `query` hold indices into `nodes`.

    Attributes:
        place: where it was read, for messages.
        answer: with nodes by name. For a named task it is only checked against the verifier.
        sides: what `original` calls the two sides of a bipartite graph, where each counts from 0.
            A node's name is then its side's capital initial and its number.
    """

    place: str = field(compare=False)
    task: str
    nodes: tuple[str, ...]
    edges: tuple[tuple[int, int], ...]
    weights: tuple[int | float, ...] | None
    directed: bool
    query: tuple[int, ...]
    split: str = "test"
    family: str | None = None
    answer: Any = None
    question: str | None = None
    options: tuple[str, ...] | None = None
    keep_names: bool = False
    depth: int | None = None
    classes: tuple[str | None, ...] | None = None
    original: str | None = None
    sides: tuple[str, str] | None = None

    def content(self) -> dict[str, Any]:
        """All that it says, as JSON values."""
        values = {name: getattr(self, name) for name in self.__slots__ if name != "place"}
        return {name: value for name, value in values.items() if value is not None}
