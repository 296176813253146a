"""How faithful a rewritten graph is (ReGraph, equation 3 and appendix A)."""

from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from graphllm.core.errors import UserError
from graphllm.encoders.formats.base import NamedEdge, NamedGraph
from graphllm.encoders.formats.text import Written, graph_block, read_graph_text

# What counts as a copy: any text in the source's format, or as in the paper only the same string.
CopyRule = Literal["format", "string"]

NO_REWRITE = "none"
UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Rewrite:
    """What a model made of a graph.

    Attributes:
        format: the format that it wrote, or `NO_REWRITE` or `UNREADABLE`.
        similarity: the mean of the Jaccard indices of the nodes and of the edges.
        exact: whether it is the same graph, with each node's children in the same order.
        copied: whether it counts as a copy.
        score: the similarity, or 0 for a copy.
    """

    format: str
    similarity: float = 0.0
    exact: bool = False
    copied: bool = False
    score: float = 0.0

    @property
    def readable(self) -> bool:
        return self.format not in (NO_REWRITE, UNREADABLE)

    def to_dict(self) -> dict[str, Any]:
        # `asdict` copies each value deeply, at ten times the cost.
        return {name: getattr(self, name) for name in self.__slots__}


def reformulation_score(
    source_text: str, rewritten_text: str, *, copies: CopyRule = "format"
) -> float:
    r"""Score a rewrite from 0 to 1. A copy, or a text that is no graph, scores 0.

    .. math::
        \frac{1}{2} \left( \frac{|V \cap V'|}{|V \cup V'|} + \frac{|E \cap E'|}{|E \cup E'|} \right)

    Args:
        source_text: a graph in any format that `decode` reads.
        rewritten_text: another, or a whole reply, of which the last `<graph>` block counts.
        copies: "format" takes any text in the source's format for a copy. "string", the paper's
            rule, takes only the same string.
    """
    if copies not in ("format", "string"):
        raise UserError(f"copies is {copies!r}; give 'format' or 'string'.")
    block = graph_block(rewritten_text)
    return compare_rewrite(source_text, rewritten_text if block is None else block, copies).score


def compare_rewrite(source_text: str, text: str | None, copies: CopyRule = "format") -> Rewrite:
    """Compare `text`, which is None where the model wrote no graph, with its source."""
    if text is None:
        return Rewrite(NO_REWRITE)
    source, written = _read_source(source_text), read_graph_text(text)
    # A column of numbers reads as a forest with no edges, and would earn half for counting.
    if written is None or (
        written.format == "ascii_tree" and source.graph.edges and not written.graph.edges
    ):
        return Rewrite(UNREADABLE)
    old, new = source.graph, written.graph
    old_arcs, new_arcs = _arcs(old, old.directed), _arcs(new, old.directed and new.directed)
    similarity = (_jaccard(set(old.nodes), set(new.nodes)) + _jaccard(old_arcs, new_arcs)) / 2
    # Only a directed graph has children, and so an order to keep.
    exact = similarity == 1 and (not old.directed or old.children() == new.children())
    if copies == "format":
        is_copy = written.format == source.format
    else:
        is_copy = text.strip() == source_text.strip()
    return Rewrite(written.format, similarity, exact, is_copy, 0.0 if is_copy else similarity)


@lru_cache(maxsize=2048)  # a run's tasks, and the completions of a group, share their source
def _read_source(text: str) -> Written:
    source = read_graph_text(text)
    if source is None:
        raise UserError("The source text is not a graph; give one that `decode` reads.")
    return source


def _arcs(graph: NamedGraph, directed: bool) -> set[NamedEdge]:
    return set(graph.edges) if directed else {*graph.edges, *((v, u) for u, v in graph.edges)}


def _jaccard(a: Set[object], b: Set[object]) -> float:
    return len(a & b) / len(a | b) if a or b else 1.0
