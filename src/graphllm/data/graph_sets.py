"""Data sets of graphs that each have a class."""

import logging
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import networkx as nx
from pydantic import Field
from torch import Tensor
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.limits import MAX_CLASSES, check_limit
from graphllm.data.attributes import as_list
from graphllm.data.graphs import as_graph
from graphllm.data.settings import PerSize, Sizes, Split
from graphllm.data.source import Sample, Source
from graphllm.data.type_names import EDGE_TYPES, NODE_TYPES
from graphllm.hashing import seeded

log = logging.getLogger(__name__)

# For each setting: the attribute that it fills, and those that may hold its codes.
_CODES = {
    "node_types": (NODE_TYPES, ("node_type", "x")),
    "edge_types": (EDGE_TYPES, ("edge_type", "edge_attr")),
}


class GraphSet(Source):
    """Asks about each graph of a split once. Subclass it and implement `load`.

    Attributes:
        class_names: names for the classes 0, 1, ..., as `node_types` and `edge_types` are for the
            types. By default each has the name that the data gives it, or else its number.
        train_share: the part of each class that is for training, as `val_share` is for validation.
    """

    more_examples: ClassVar[str] = "raise data.train_share"

    sizes: Sizes = (1,)
    per_size: PerSize = 1
    class_names: tuple[str, ...] | None = None
    node_types: tuple[str, ...] | None = None
    edge_types: tuple[str, ...] | None = None
    train_share: float = Field(0.7, ge=0, lt=1)
    val_share: float = Field(0.1, ge=0, lt=1)

    @abstractmethod
    def load(self) -> Sequence[Any]:
        """The PyG or networkx graphs, each with its class in `y`."""

    def own_names(self) -> dict[str, Sequence[str]]:
        """The data's own values for `class_names`, `node_types` and `edge_types`."""
        return {}

    def prepare(self) -> None:
        _ = self._graphs

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        if (self.sizes, self.per_size) != ((1,), 1):
            raise UserError(
                "Each graph of the split is asked about once; leave data.sizes and data.per_size "
                "out, and use limit=N for fewer."
            )
        if not self._places[split] and split == self.split:
            raise UserError(
                f"None of the {len(self._graphs)} graphs is in the {split} split; give more "
                "graphs, or change data.train_share and data.val_share."
            )
        names, classes = self._classes
        for place in self._places[split]:
            graph = self._graphs[place]
            yield Sample(
                graph=graph,
                split=split,
                size=graph.num_nodes,
                index=place,
                graph_class=classes[place],
                class_names=names,
            )

    @cached_property
    def _given(self) -> list[Any]:
        return list(self.load())

    @cached_property
    def _names(self) -> dict[str, Sequence[str]]:
        chosen = {key: getattr(self, key) for key in ("class_names", *_CODES)}
        return self.own_names() | {key: names for key, names in chosen.items() if names}

    @cached_property
    def _graphs(self) -> list[Data]:
        """Ours, with named types and without `y`."""
        graphs = [copy(as_graph(graph)) for graph in self._given]
        for graph in graphs:
            del graph["y"]
        for setting, (attribute, keys) in _CODES.items():
            if not any(attribute in graph for graph in graphs):
                _name_types(graphs, attribute, keys, self._names.get(setting), setting)
        return graphs

    @cached_property
    def _classes(self) -> tuple[tuple[str, ...], list[str]]:
        """The names of the classes, and each graph's."""
        values = [_class_of(graph, place) for place, graph in enumerate(self._given)]
        found = sorted(set(values), key=lambda value: (isinstance(value, str), value))
        check_limit(len(found), MAX_CLASSES, "The graphs have {} classes", "give fewer")
        given = self._names.get("class_names")
        names = tuple(given or map(str, found))
        if len(set(names)) < len(names):
            raise UserError("Two classes are written alike; give each a name of its own.")
        return names, _named(values, given, "class_names")

    @cached_property
    def _places(self) -> dict[Split, list[int]]:
        """Each split's graphs, in random order and with the same shares of each class."""
        if self.train_share + self.val_share >= 1:
            raise UserError("data.train_share and data.val_share leave no test graphs; lower them.")
        order = seeded("graphs", self.seed).sample(range(len(self._given)), len(self._given))
        members = defaultdict(list)
        for place in order:
            members[self._classes[1][place]].append(place)
        side: dict[int, Split] = {}
        for places in members.values():
            train, val = (int(len(places) * s + 0.5) for s in (self.train_share, self.val_share))
            train = min(train, max(1, len(places) - 1))  # a class of two or more is also tested
            val = min(val, len(places) - train - 1)
            for rank, place in enumerate(places):
                side[place] = "train" if rank < train else "val" if rank < train + val else "test"
        splits: tuple[Split, ...] = ("train", "val", "test")
        return {split: [place for place in order if side[place] == split] for split in splits}


def _class_of(graph: Any, place: int) -> int | str:
    value: Any = graph.graph.get("y") if isinstance(graph, nx.Graph) else getattr(graph, "y", None)
    value = value.tolist() if hasattr(value, "tolist") else value
    while isinstance(value, list) and len(value) == 1:
        [value] = value
    if isinstance(value, str):
        return value
    if isinstance(value, Real) and float(value).is_integer():
        return int(float(value))
    raise UserError(
        f"Graph {place} has y={value!r:.40}, which is no class; give each graph one name or whole "
        "number as its y."
    )


def _name_types(
    graphs: list[Data],
    attribute: str,
    keys: Sequence[str],
    names: Sequence[str] | None,
    setting: str,
) -> None:
    """Set `attribute` on each graph, from the first of `keys` that holds types in all of them."""
    present = [key for key in keys if any(key in graph for graph in graphs)]
    for key in present:
        codes = [_codes(graph.get(key, []), bool(names)) for graph in graphs]
        if None not in codes:
            for graph, own in zip(graphs, codes, strict=True):
                if own:
                    graph[attribute] = _named(own, names, setting)
            return
    cause = f"The graphs have no {' or '.join(keys)} with one whole number or one-hot row for each"
    if names:
        raise UserError(f"{cause} of data.{setting}; leave that out, or give them {attribute}.")
    if present:
        log.warning(f"{cause} type, so prompts show no {setting}; give them {attribute}.")


def _codes(values: Any, are_named: bool) -> list[Any] | None:
    """Each row's type: its one value, its hot column or, as in OGB, its first of named integers."""
    if not isinstance(values, Tensor):
        listed = as_list(values)
        return listed if all(isinstance(value, int | str) for value in listed) else None
    rows = values.to_dense().reshape(len(values), -1) if len(values) else values.new_zeros(0, 2)
    is_one_hot = bool((rows.eq(1).sum(1).eq(1) & rows.ne(0).sum(1).eq(1)).all())
    if is_one_hot and (rows.size(1) > 1 or (are_named and rows.is_floating_point())):
        return rows.float().argmax(1).tolist()
    is_coded = not rows.is_floating_point() and (rows.size(1) == 1 or are_named)
    return rows[:, 0].tolist() if is_coded else None


def _named(codes: Sequence[Any], names: Sequence[str] | None, setting: str) -> list[str]:
    if not names:
        return list(map(str, codes))
    if unknown := [code for code in codes if code not in range(len(names))]:
        raise UserError(
            f"data.{setting} names 0 to {len(names) - 1}, and the graphs hold {unknown[0]!r}; mend "
            "it, or leave it out."
        )
    return [names[code] for code in codes]
