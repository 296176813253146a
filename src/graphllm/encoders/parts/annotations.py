"""Annotations: a value for each node, written in a block after the graph."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar, Self

import networkx as nx
from pydantic import field_serializer, field_validator
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import to_networkx
from graphllm.encoders.parts.arranging import Structure
from graphllm.encoders.parts.base import Part, as_part, as_setting
from graphllm.encoders.wording import Wording, node_block
from graphllm.wl.colors import Palette, as_palette


class Annotation(Part):
    """Subclass it and implement `values`. A class `Core` writes `«CORE»`, then `Core(0):2`."""

    # Whether `values` needs `graph.wl_label` and `graph.wl_span`.
    uses_wl: ClassVar[bool] = False

    @abstractmethod
    def values(self, graph: Data) -> Sequence[object]:
        """A value for each node of the whole graph, or None where it has none."""

    @property
    def title(self) -> str:
        """What the tool `node` calls the value."""
        return type(self).__name__

    def legend(self, wording: Wording) -> str:
        """What the values mean."""
        return ""

    def write(self, names: Sequence[str], values: Sequence[object], wording: Wording) -> str:
        """The block for the nodes that are shown."""
        title = type(self).__name__
        pairs = zip(names, values, strict=True)
        items = ", ".join(f"{title}({name}):{value}" for name, value in pairs if value is not None)
        return f"«{title.upper()}»\n{items or wording('none')}"

    def with_palette(self, palette: Palette) -> Self:
        """This annotation with the encoder's palette, if it needs one and has none of its own."""
        return self


class _Worded(Annotation):
    """An annotation whose words stand under `section` in the wording."""

    section: ClassVar[str]

    @property
    def title(self) -> str:
        return self.section

    def legend(self, wording: Wording) -> str:
        return wording(f"{self.section}.legend")

    def write(self, names: Sequence[str], values: Sequence[object], wording: Wording) -> str:
        return node_block(self.section, names, values, wording)


class WLLabels(_Worded):
    """Each node's ordered WL label."""

    section: ClassVar[str] = "labels"
    uses_wl: ClassVar[bool] = True

    def values(self, graph: Data) -> list[int]:
        return graph.wl_label.tolist()


class WLColors(_Worded):
    """Each node's WL label as a colour of `palette`, which by default is the encoder's."""

    section: ClassVar[str] = "colors"
    uses_wl: ClassVar[bool] = True
    palette: Palette | None = None

    @field_validator("palette", mode="before")
    @classmethod
    def _load_palette(cls, value: Any) -> Palette | None:
        return None if value is None else as_palette(value)

    def values(self, graph: Data) -> list[str]:
        name, span = (self.palette or default_palette()).name, graph.wl_span
        labels = graph.wl_label.tolist()
        colors = {label: name(label, span) for label in set(labels)}
        return [colors[label] for label in labels]

    def with_palette(self, palette: Palette) -> Self:
        return self if self.palette else self.model_copy(update={"palette": palette})


class Degree(_Worded):
    """Each node's degree, counting edges in and out."""

    section: ClassVar[str] = "degrees"

    def values(self, graph: Data) -> list[int]:
        return [degree for _, degree in to_networkx(graph).degree]


class Community(_Worded):
    """Each node's Louvain community in the unweighted, undirected graph. 0 is the largest."""

    section: ClassVar[str] = "communities"

    def values(self, graph: Data) -> list[int]:
        return list(_communities(Structure.of(graph)))


@lru_cache(maxsize=16)
def _communities(structure: Structure) -> list[int]:
    graph, original = structure.shuffled(seed=0)
    found = nx.community.louvain_communities(nx.Graph(graph), seed=0)
    found.sort(key=lambda members: (-len(members), min(members)))
    number = {original[node]: i for i, members in enumerate(found) for node in members}
    return [number[node] for node in range(len(original))]


class Placebo(Annotation):
    """The values of `of`, which the encoder deals out at random: its tokens, and no structure."""

    of: Annotation = WLColors()

    @field_validator("of", mode="plain")
    @classmethod
    def _find(cls, value: object) -> Annotation:
        return as_part("of", value, Annotation, ANNOTATIONS)

    @field_serializer("of")
    def _name(self, annotation: Annotation) -> str | dict[str, Any]:
        return as_setting(annotation, ANNOTATIONS)

    @property
    def uses_wl(self) -> bool:  # type: ignore[override]
        return self.of.uses_wl

    @property
    def title(self) -> str:
        return self.of.title

    def values(self, graph: Data) -> Sequence[object]:
        return self.of.values(graph)

    def legend(self, wording: Wording) -> str:
        return self.of.legend(wording)

    def write(self, names: Sequence[str], values: Sequence[object], wording: Wording) -> str:
        return self.of.write(names, values, wording)

    def with_palette(self, palette: Palette) -> Self:
        return self.model_copy(update={"of": self.of.with_palette(palette)})


ANNOTATIONS: dict[str, Annotation] = {
    "wl_labels": WLLabels(),
    "wl_colors": WLColors(),
    "degree": Degree(),
    "community": Community(),
    "placebo": Placebo(),
}


@cache
def default_palette() -> Palette:
    return as_palette("paper")


def refuse_repeats(annotations: Sequence[Annotation]) -> None:
    """A second block of the same values would repeat the first or, as a placebo, contradict it."""
    written = [item.of if isinstance(item, Placebo) else item for item in annotations]
    for place, annotation in enumerate(written):
        if annotation in written[:place]:
            raise UserError(
                f"annotations has {type(annotation).__name__} twice; name each once, and a "
                "placebo in place of what it shuffles."
            )
