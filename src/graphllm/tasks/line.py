"""One given question, in one form however it was written."""

from dataclasses import dataclass, field
from typing import Any

_NOTES = ("place", "own_id", "metadata")


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """docs/data.md describes the fields. `edges` and `query` hold indices into `nodes`.

    Attributes:
        place: where it was read, for messages.
        relations: one for each edge, where the line gives triples.
        is_shared: true where the graph is `data.graph`. `nodes` and `edges` are then empty.
        answer: with nodes by name. For a named task it is only checked against the verifier.
        also_right: other answers to a free question.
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
    relations: tuple[str, ...] | None = None
    is_shared: bool | None = None
    also_right: tuple[Any, ...] | None = None
    own_id: str | int | None = None
    metadata: dict[str, Any] | None = None

    def content(self) -> dict[str, Any]:
        """All that bears on its question, as JSON values."""
        values = {name: getattr(self, name) for name in self.__slots__ if name not in _NOTES}
        return {name: value for name, value in values.items() if value is not None}
