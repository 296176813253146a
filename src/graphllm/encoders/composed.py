"""The encoder that is put together from a layout, an order, a naming and annotations."""

import re
from collections.abc import Sequence, Set
from typing import Any, Literal

from pydantic import ValidationInfo, field_serializer, field_validator
from torch_geometric.data import Data

from graphllm.core.aspects import Aspect
from graphllm.core.errors import UserError, suggest
from graphllm.core.presets import Configured, checking
from graphllm.data.graphs import Edge, is_multigraph
from graphllm.data.type_names import EDGE_TYPES, edge_types
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import Format, in_quotes, quote, unquote
from graphllm.encoders.parts.annotations import (
    ANNOTATIONS,
    Annotation,
    Placebo,
    default_palette,
    refuse_repeats,
)
from graphllm.encoders.parts.arranging import put_in_order
from graphllm.encoders.parts.base import as_part, as_setting
from graphllm.encoders.parts.layouts import LAYOUTS, FormatLayout, Layout, Triples
from graphllm.encoders.parts.listing import Listing
from graphllm.encoders.parts.namings import NAMINGS, Naming, OwnNames, People
from graphllm.encoders.parts.orders import ORDERS, Order
from graphllm.encoders.wording import Wording
from graphllm.hashing import seeded
from graphllm.wl.colors import Palette, as_palette

# A name that holds one of these would run into the list around it. A tuple, as in a grid, does not.
_SEPARATOR = re.compile(r"^(?!\(.*\)$).*?(?:[,\n«]|:(?!\S))", re.DOTALL)


class ComposedEncoder(Encoder, Configured):
    """Each part is a name from docs/encodings.md, an object, or a mapping with a `_target_`.

    Attributes:
        layout: the syntax of the nodes and edges.
        order: the sequence in which they are written. "given" is the graph's own.
        nodes: what the nodes are called.
        palette: the colours of "wl_colors" and "placebo". Default: the paper's.
        annotations: the blocks of values that follow the graph.
        direction: of a directed graph: "written", also "explained" in the legend, or "dropped".
        quotes: which names are put in quotes: any that could be taken for "syntax", the same but
            only "in_graph" and its annotations, or just those that hold "separators".
        seed: draws the random order, and breaks the ties of the other orders.
    """

    layout: Layout = LAYOUTS["adjacency"]
    order: Order | Literal["given"] = "given"
    nodes: Naming = NAMINGS["own"]
    palette: Palette | None = None
    annotations: tuple[Annotation, ...] = ()
    direction: Literal["explained", "written", "dropped"] = "explained"
    quotes: Literal["syntax", "in_graph", "separators"] = "syntax"
    seed: int = 0

    def __init__(self, **settings: Any) -> None:
        with checking():
            super().__init__(**settings)

    @property
    def uses_wl(self) -> bool:
        orders_by_wl = self.order != "given" and self.order.uses_wl
        return orders_by_wl or any(annotation.uses_wl for annotation in self.annotations)

    @property
    def shows(self) -> Set[Aspect]:  # type: ignore[override]
        shown = frozenset(self.layout.shows)
        if self.direction == "dropped":
            return shown - {"direction", "order"}
        return shown if self.order == "given" else shown - {"order"}

    @property
    def rewrite_format(self) -> Format | None:
        is_plain = "order" in self.shows and type(self.nodes) is OwnNames
        return self.layout.format if is_plain and type(self.layout) is FormatLayout else None

    def name_nodes(self, graph: Data, wording: Wording) -> list[str]:
        names = list(map(str, self.nodes.names_in_prompt(graph, wording)))
        if not len(names) == len(set(names)) == graph.num_nodes:
            raise UserError(f"nodes={self.nodes!r} must give each node a name of its own.")
        if self.quotes != "separators" or isinstance(self.nodes, People):
            return names
        # These quotes become part of the name, so a worked example's answer has them too.
        return [in_quotes(n) if not n.isalnum() and _SEPARATOR.search(n) else n for n in names]

    def mention_after_graph(self, name: str) -> str:
        return quote(name) if self.quotes == "syntax" else name

    def legend(self, wording: Wording) -> str:
        legends = (annotation.legend(wording) for annotation in self.annotations)
        return "\n".join([self.layout.legend(wording), *legends])

    def legend_for_aspect(self, aspect: Aspect, wording: Wording) -> str:
        if aspect == "direction" and self.direction != "explained":
            return ""
        return self.layout.explain(aspect, wording)

    def writes_relations(self, graph: Data) -> bool:
        if EDGE_TYPES not in graph or not self.layout.writes_relations:
            return False
        # Beside an undirected edge, a relation would not say which way it reads.
        return isinstance(self.layout, Triples) or (
            is_multigraph(graph) and "direction" in self.shows
        )

    def legend_for_relations(self, graph: Data, wording: Wording) -> str:
        if self.writes_relations(graph):
            return self.layout.explain_relations(wording)
        return super().legend_for_relations(graph, wording)

    def written_order(self, graph: Data) -> tuple[Sequence[int], Sequence[Edge]] | None:
        if self.order == "given":
            return None
        whole, kept = _cut_from(graph)
        listing, ordered = put_in_order(self.order, self.seed, self._listing(graph), whole, kept)
        index = {node: i for i, node in enumerate(kept)}
        nodes = [index[node] for node in ordered]
        return nodes, [(nodes[u], nodes[v]) for u, v in listing.edges]

    def write(self, graph: Data, wording: Wording) -> str:
        listing, (whole, kept) = self._listing(graph), _cut_from(graph)
        if listing.weights is not None and "weights" not in self.layout.shows:
            raise UserError(
                f"The layout {type(self.layout).__name__} does not show weights; use one that "
                "does, such as layout=adjacency."
            )
        if listing.directed and "direction" not in self.shows:
            listing = listing.undirected()
        if self.order != "given":
            listing, kept = put_in_order(self.order, self.seed, listing, whole, kept)
        blocks = [self.layout.write(listing, wording)]
        for annotation in self.annotations:
            every = annotation.values(whole)
            if len(every) != whole.num_nodes:
                raise UserError(f"{type(annotation).__name__}.values must give one for each node.")
            values = [every[node] for node in kept]
            if isinstance(annotation, Placebo):
                seeded("placebo", blocks[0]).shuffle(values)
            blocks.append(annotation.write(listing.names, values, wording))
        return "\n".join(blocks)

    def _listing(self, graph: Data) -> Listing:
        names = graph.node_names
        relations = edge_types(graph) if self.writes_relations(graph) else None
        if self.quotes == "separators":
            return Listing.of(graph, names, list(map(_without_quotes, names)), relations)
        return Listing.of(graph, list(map(quote, names)), names, relations)

    @field_validator("layout", mode="plain")
    @classmethod
    def _find_layout(cls, value: object) -> Layout:
        return as_part("layout", value, Layout, LAYOUTS)

    @field_validator("order", mode="plain")
    @classmethod
    def _find_order(cls, value: object) -> Order | str:
        if isinstance(value, str) and value not in ORDERS:
            if value != "given":
                raise UserError(f"order cannot be '{value}'; {suggest(value, ['given', *ORDERS])}")
            return value
        return as_part("order", value, Order, ORDERS)

    @field_validator("nodes", mode="plain")
    @classmethod
    def _find_naming(cls, value: object) -> Naming:
        return as_part("nodes", value, Naming, NAMINGS)

    @field_validator("palette", mode="before")
    @classmethod
    def _load_palette(cls, value: Any) -> Palette | None:
        return None if value is None else as_palette(value)

    @field_validator("annotations", mode="plain")
    @classmethod
    def _find_annotations(cls, value: Any, info: ValidationInfo) -> tuple[Annotation, ...]:
        is_list = isinstance(value, Sequence) and not isinstance(value, str)
        listed = value if is_list else [] if value is None else [value]
        palette = info.data.get("palette") or default_palette()
        found = [as_part("annotations", item, Annotation, ANNOTATIONS) for item in listed]
        annotations = tuple(annotation.with_palette(palette) for annotation in found)
        refuse_repeats(annotations)
        return annotations

    @field_serializer("layout", "order", "nodes")
    def _part_setting(self, part: Any) -> str | dict[str, Any]:
        return part if isinstance(part, str) else as_setting(part, LAYOUTS | ORDERS | NAMINGS)

    @field_serializer("annotations")
    def _annotation_settings(self, annotations: Sequence[Annotation]) -> list[Any]:
        palette = self.palette or default_palette()
        shipped = {name: item.with_palette(palette) for name, item in ANNOTATIONS.items()}
        return [as_setting(annotation, shipped) for annotation in annotations]

    def __repr_args__(self) -> Any:
        """The settings, with shipped parts by name and without the defaults that say nothing."""
        settings = self.model_dump()
        if self.palette in (None, default_palette()):
            del settings["palette"]
        usual = [("direction", "explained"), ("quotes", "syntax"), ("seed", 0)]
        return [setting for setting in settings.items() if setting not in usual]


def _without_quotes(name: str) -> str:
    """The name as it was before `quotes="separators"`."""
    return bare if name[:1] == '"' and _SEPARATOR.search(bare := unquote(name)) else name


def _cut_from(graph: Data) -> tuple[Data, Sequence[int]]:
    """The graph before `hops` cut it, and the indices that this one's nodes have there."""
    return graph.cut_from if "cut_from" in graph else (graph, range(graph.num_nodes))
