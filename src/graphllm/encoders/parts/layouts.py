"""Layouts: the syntax in which the nodes and edges are written."""

from abc import abstractmethod
from collections.abc import Set
from functools import lru_cache
from typing import ClassVar

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError
from graphllm.encoders.formats import json_object
from graphllm.encoders.formats.base import Format
from graphllm.encoders.formats.text import write_graph
from graphllm.encoders.parts.base import Part
from graphllm.encoders.parts.listing import Listing
from graphllm.encoders.wording import Wording

MAX_MATRIX_NODES = 3_000

_format_text = lru_cache(maxsize=2048)(write_graph)  # every task writes the same graphs


class Layout(Part):
    """Subclass it and implement `write`.

    A layout is given direction and weights only if it says that it `shows` them.
    """

    shows: ClassVar[Set[Aspect]] = frozenset()

    def legend(self, wording: Wording) -> str:
        """How to read the text of any graph."""
        return ""

    def explain(self, aspect: Aspect, wording: Wording) -> str:
        """What the legend adds for a graph that has "direction" or "weights"."""
        return ""

    @abstractmethod
    def write(self, graph: Listing, wording: Wording) -> str:
        """The nodes and edges as text."""


class _Worded(Layout):
    """A layout whose words stand under `section` in the wording."""

    shows: ClassVar[Set[Aspect]] = frozenset(["direction", "order", "weights"])
    section: ClassVar[str]

    def legend(self, wording: Wording) -> str:
        return wording(f"{self.section}.legend")

    def explain(self, aspect: Aspect, wording: Wording) -> str:
        return wording(f"{self.section}.{aspect}")

    def _templates(self, graph: Listing) -> str:
        return f"{self.section}.directed" if graph.directed else self.section


class _EdgeByEdge(_Worded):
    def write(self, graph: Listing, wording: Wording) -> str:
        names, templates = graph.names, self._templates(graph)
        rows: list[dict[str, object]] = [{"u": names[u], "v": names[v]} for u, v in graph.edges]
        if graph.weights is None:
            edges = wording.each(f"{templates}.edge", rows)
        else:
            rows = [row | {"weight": w} for row, w in zip(rows, graph.weights, strict=True)]
            edges = wording.each(f"{templates}.weighted_edge", rows)
        return wording(
            f"{templates}.block",
            nodes=wording("between_nodes").join(names),
            edges=wording(f"{self.section}.between").join(edges) or wording("none"),
        )


class Tuples(_EdgeByEdge):
    """The nodes, then each edge as `(0, 1)`."""

    section: ClassVar[str] = "tuples"


class Arrows(_EdgeByEdge):
    """The nodes, then each edge as `0 <-> 1`, or `0 -> 1` if it is directed."""

    section: ClassVar[str] = "arrows"


class _NodeByNode(_Worded):
    def write(self, graph: Listing, wording: Wording) -> str:
        names, templates, between = graph.names, self._templates(graph), wording("between_nodes")
        listed = _neighbor_names(graph, wording)
        linked = [
            {"node": name, "neighbors": between.join(around)}
            for name, around in zip(names, listed, strict=True)
            if around
        ]
        filled = iter(wording.each(f"{templates}.line", linked))
        lines = [
            next(filled) if around else wording(f"{templates}.isolated", node=name)
            for name, around in zip(names, listed, strict=True)
        ]
        return wording(f"{templates}.block", nodes=between.join(names), lines="\n".join(lines))


def _neighbor_names(graph: Listing, wording: Wording) -> list[list[str]]:
    """Each node's neighbours by name, with the weights of the edges if the graph has any."""
    names, weight_of = graph.names, graph.weight_of()
    if not weight_of:
        return [[names[v] for v in around] for around in graph.neighbors()]
    return [
        [wording("weighted_neighbor", node=names[v], weight=weight_of[u, v]) for v in around]
        for u, around in enumerate(graph.neighbors())
    ]


class Adjacency(_NodeByNode):
    """A line for each node, as `1: 0, 2`."""

    section: ClassVar[str] = "adjacency"


class Incident(_NodeByNode):
    """A sentence for each node, as `Node 1 is linked to 0, 2.`"""

    section: ClassVar[str] = "incident"


class Matrix(_Worded):
    """The adjacency matrix. With weights, a missing edge has a mark, since 0 is a weight."""

    section: ClassVar[str] = "matrix"
    shows: ClassVar[Set[Aspect]] = frozenset(["direction", "weights"])

    def write(self, graph: Listing, wording: Wording) -> str:
        names, weight_of = graph.names, graph.weight_of()
        if len(names) > MAX_MATRIX_NODES:
            raise UserError(
                f"A matrix holds at most {MAX_MATRIX_NODES:,} nodes, and this graph has "
                f"{len(names):,}; use layout=adjacency."
            )
        no_edge = "0" if graph.weights is None else wording("matrix.no_weight")
        between, rows = wording("matrix.between"), []
        for u, around in enumerate(graph.neighbors()):
            cells = [no_edge] * len(names)
            for v in around:
                cells[v] = str(weight_of.get((u, v), 1))
            rows.append(wording("matrix.line", node=names[u], cells=between.join(cells)))
        return wording(
            f"{self._templates(graph)}.block",
            nodes=wording("between_nodes").join(names),
            lines="\n".join(rows),
        )


class Json(_Worded):
    """One JSON object, with `directed`, `nodes` and `edges`."""

    section: ClassVar[str] = "json"

    def write(self, graph: Listing, wording: Wording) -> str:
        return json_object.write(graph.named())


class FormatLayout(_Worded):
    """One of the formats that a model can be asked to rewrite a graph in."""

    format: Format

    @property
    def section(self) -> str:  # type: ignore[override]
        return f"formats.{self.format}"

    def write(self, graph: Listing, wording: Wording) -> str:
        return _format_text(graph.named(), self.format)


LAYOUTS: dict[str, Layout] = {
    "tuples": Tuples(),
    "arrows": Arrows(),
    "adjacency": Adjacency(),
    "incident": Incident(),
    "matrix": Matrix(),
    "json": Json(),
    "graphml": FormatLayout(format="graphml"),
    "ascii_tree": FormatLayout(format="ascii_tree"),
    "edge_list": FormatLayout(format="edge_list"),
    "adjacency_list": FormatLayout(format="adjacency_list"),
}
