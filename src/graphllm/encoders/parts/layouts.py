"""Layouts: the syntax in which the nodes and edges are written."""

from abc import abstractmethod
from collections.abc import Callable, Set
from functools import lru_cache
from typing import ClassVar

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError
from graphllm.encoders.formats import json_object
from graphllm.encoders.formats.base import Format, quote, relation_note
from graphllm.encoders.formats.text import write_graph
from graphllm.encoders.parts.base import Part
from graphllm.encoders.parts.listing import Listing
from graphllm.encoders.wording import Wording

MAX_MATRIX_NODES = 3_000

_format_text = lru_cache(maxsize=2048)(write_graph)  # every task writes the same graphs


class Layout(Part):
    """Subclass it and implement `write`.

    A layout is given direction and weights only if it says that it `shows` them, and relations
    only if it `writes_relations`.
    """

    shows: ClassVar[Set[Aspect]] = frozenset()
    writes_relations: ClassVar[bool] = False

    def legend(self, wording: Wording) -> str:
        """How to read the text of any graph."""
        return ""

    def explain(self, aspect: Aspect, wording: Wording) -> str:
        """What the legend adds for a graph that has "direction" or "weights"."""
        return ""

    def explain_relations(self, wording: Wording) -> str:
        """What the legend adds for a graph that has relations."""
        return ""

    @abstractmethod
    def write(self, graph: Listing, wording: Wording) -> str:
        """The nodes and edges as text."""


class _Worded(Layout):
    """A layout whose words stand under `section` in the wording."""

    shows: ClassVar[Set[Aspect]] = frozenset(["direction", "order", "weights"])
    writes_relations: ClassVar[bool] = True
    section: ClassVar[str]

    def legend(self, wording: Wording) -> str:
        return wording(f"{self.section}.legend")

    def explain(self, aspect: Aspect, wording: Wording) -> str:
        return wording(f"{self.section}.{aspect}")

    def explain_relations(self, wording: Wording) -> str:
        own = f"{self.section}.relations"
        return wording(own if wording.has(own) else "relations")

    def _templates(self, graph: Listing) -> str:
        return f"{self.section}.directed" if graph.directed else self.section


class _EdgeByEdge(_Worded):
    def write(self, graph: Listing, wording: Wording) -> str:
        names, templates = graph.names, self._templates(graph)
        target = _target_namer(graph)
        rows: list[dict[str, object]] = [{"u": names[u], "v": target(u, v)} for u, v in graph.edges]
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


def _target_namer(graph: Listing) -> Callable[[int, int], str]:
    """What to write for the node that an edge leads to."""
    names, relations = graph.names, graph.relations
    if relations is None:
        return lambda _, v: names[v]
    return lambda u, v: names[v] + relation_note(relations[u, v])


class Triples(_Worded):
    """A line for each edge, as `(cat, eats, mouse)`, and then the nodes that have none."""

    section: ClassVar[str] = "triples"

    def write(self, graph: Listing, wording: Wording) -> str:
        names, weight_of, relations = graph.names, graph.weight_of(), graph.relations or {}
        unnamed = wording(f"{self._templates(graph)}.unnamed")
        rows: list[dict[str, object]] = []
        for u, v in graph.edges:
            forward = relations.get((u, v), ())
            backward = () if graph.directed else relations.get((v, u), ())
            triples = [(u, quote(name), v) for name in forward]
            triples += [(v, quote(name), u) for name in backward if name not in forward]
            weight = weight_of.get((u, v))
            rows += (
                {"u": names[head], "relation": name, "v": names[tail], "weight": weight}
                for head, name, tail in triples or [(u, unnamed, v)]
            )
        lines = wording.each("triples.weighted_edge" if weight_of else "triples.edge", rows)
        linked = {node for edge in graph.edges for node in edge}
        if isolated := [name for node, name in enumerate(names) if node not in linked]:
            lines.append(wording("triples.isolated", nodes=wording("between_nodes").join(isolated)))
        return wording(f"{self._templates(graph)}.block", lines="\n".join(lines))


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
    names, weight_of, target = graph.names, graph.weight_of(), _target_namer(graph)
    if not weight_of and graph.relations is None:
        return [[names[v] for v in around] for around in graph.neighbors()]
    if not weight_of:
        return [[target(u, v) for v in around] for u, around in enumerate(graph.neighbors())]
    return [
        [wording("weighted_neighbor", node=target(u, v), weight=weight_of[u, v]) for v in around]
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
                note = relation_note(graph.relations[u, v]) if graph.relations else ""
                cells[v] = f"{weight_of.get((u, v), 1)}{note.lstrip()}"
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
    "triples": Triples(),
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
