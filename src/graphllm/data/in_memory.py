"""Sources for graphs that are given from Python."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import networkx as nx
import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch_geometric.data import Batch, Data, Dataset

from graphllm.core.errors import MissingSplitError, UserError
from graphllm.core.limits import MAX_GRAPHS, check_limit
from graphllm.core.presets import checking
from graphllm.data.classified import ClassifiedGraph, UnclassifiedGraph, default_size
from graphllm.data.graph_sets import GraphSet
from graphllm.data.graphs import as_graph, check_weights, to_networkx
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source
from graphllm.hashing import digest


def source_of(
    graphs: Any,
    *,
    node_classes: bool = False,
    links: bool = False,
    graph_classes: bool = False,
    shots: int = 0,
    **settings: Any,
) -> Source:
    """The source for one graph or several, in any form that `as_graph` takes.

    Args:
        graphs: a graph, or a list, `Batch` or PyG data set of graphs.
        node_classes: whether a task asks for the classes of nodes. The one graph is then sampled
            around its nodes. Otherwise each graph is asked about whole.
        links: whether a task predicts links, for which the one graph is sampled too.
        graph_classes: whether a task asks for each graph's `y`.
        shots: the most examples in a prompt. As many whole graphs are kept out of the test for
            them, unless `train_share` is given.
        **settings: the fields of `GraphList`, `GivenGraphSet` or `ClassifiedGraph`.

    Returns:
        A source whose `model_dump()` leaves the graphs out and holds their `fingerprint`.
    """
    given = _as_graphs(graphs)
    fingerprints = [_fingerprint(graph) for graph in given]
    settings = {"name": "graphs"} | settings | {"fingerprint": digest(fingerprints)[:16]}
    with checking("data"):
        if graph_classes:
            own = {"graphs": _listed(graphs), "data_names": _tu_names(graphs)}
            return GivenGraphSet.model_validate(settings | own)
        node_classes = node_classes or settings.get("class_attribute") is not None
        if node_classes or links:
            if len(given) > 1:
                raise UserError(
                    f"Classes or links are sampled from one graph; give one, not {len(given)}."
                )
            defaults: dict[str, Any] = {"sizes": [default_size(given[0])], "per_size": 30}
            sampled = ClassifiedGraph if node_classes else UnclassifiedGraph
            return sampled.model_validate(defaults | settings | {"given": given[0]})
        if "sizes" in settings:
            raise UserError("Your graphs are asked about whole; leave data.sizes out.")
        sizes = sorted({graph.num_nodes for graph in given})
        defaults = {"per_size": 1, "sizes": sizes}
        distinct = len(set(fingerprints))
        if 0 < shots < distinct and settings.get("split") != "train":
            defaults["train_share"] = shots / distinct
        return GraphList.model_validate(defaults | settings | {"graphs": given})


class GraphList(Source):
    """Graphs that are each asked about whole.

    Attributes:
        per_size: the most questions of a task about each graph. None is asked twice.
        train_share: the part of the graphs that is kept for the training split, as `val_share` is
            for validation. With 0, controls get other questions about the test graphs.
    """

    more_examples: ClassVar[str] = "give more graphs and keep some with data.train_share"

    graphs: tuple[Any, ...] = Field(exclude=True, repr=False)
    fingerprint: str
    train_share: float = Field(0, ge=0, lt=1)
    val_share: float = Field(0, ge=0, lt=1)

    def requested_graph_count(self) -> int:
        return len(self.graphs) * self.per_size

    def nodes_and_edges(self) -> float:
        return sum(graph.num_nodes for graph in self.graphs) * self.per_size

    def check_weights(self) -> None:
        for place, graph in enumerate(self.graphs):
            try:
                check_weights(graph)
            except UserError as error:
                raise UserError(f"In graph {place} of the data: {error}") from None

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        places = self._places[split]
        if not places and split == self.split:
            is_unsplit = split != "test" and not getattr(self, f"{split}_share")
            fix = "give more graphs, or change data.train_share and data.val_share"
            raise MissingSplitError(
                f"None of the {len(self.graphs)} graphs is in the {split} split; "
                f"{f'set data.{split}_share=0.4' if is_unsplit else fix}."
            )
        if split != self.split:
            places = places or self._places[self.split]
            per_size = max(self.per_size, per_size // len(places))
        for place in places:
            graph = self.graphs[place]
            fields = {"size": graph.num_nodes, "index": place, "root": _root_of(graph)}
            for repeat in range(per_size):
                yield Sample(graph=graph, split=split, repeat=repeat, **fields)

    @cached_property
    def _places(self) -> dict[Split, list[int]]:
        """Each split's graphs. A hash of the content decides, so copies share a split."""
        if not (self.train_share or self.val_share):
            return {"train": [], "val": [], "test": list(range(len(self.graphs)))}
        keys = [digest(self.seed, _fingerprint(graph)) for graph in self.graphs]
        distinct = sorted(set(keys))
        train, val = (
            max(1, round(len(distinct) * share)) if share else 0
            for share in (self.train_share, self.val_share)
        )
        members: dict[Split, set[str]] = {
            "train": set(distinct[:train]),
            "val": set(distinct[train : train + val]),
            "test": set(distinct[train + val :]),
        }
        return {
            split: [place for place, key in enumerate(keys) if key in own]
            for split, own in members.items()
        }


class GivenGraphSet(GraphSet):
    """Graphs from Python that each have a class in `y`."""

    graphs: tuple[Any, ...] = Field(exclude=True, repr=False)
    fingerprint: str
    data_names: dict[str, Sequence[str]] = Field(default_factory=dict)

    def load(self) -> Sequence[Any]:
        return self.graphs

    def own_names(self) -> dict[str, Sequence[str]]:
        return self.data_names


def _tu_names(graphs: Any) -> dict[str, Sequence[str]]:
    """The names in the folder of a `TUDataset`, as far as its graphs hold the plain labels."""
    from graphllm.data.tu import TUDataset, names_in_folder  # loads all of PyG's data sets

    if not isinstance(graphs, TUDataset) or graphs.transform or graphs.pre_transform:
        return {}
    names = names_in_folder(Path(graphs.raw_dir), graphs.name)
    widths = {"node_types": graphs.num_node_features, "edge_types": graphs.num_edge_features}
    return {key: own for key, own in names.items() if widths.get(key, len(own)) == len(own)}


def _listed(graphs: Any) -> list[Any]:
    if isinstance(graphs, Batch):
        graphs = graphs.to_data_list()
    is_several = isinstance(graphs, Dataset) or (
        isinstance(graphs, list | tuple)
        and all(isinstance(one, nx.Graph | Data) or getattr(one, "ndim", 0) == 2 for one in graphs)
    )
    if is_several:
        check_limit(len(graphs), MAX_GRAPHS, "The data has {} graphs", "give fewer")
    return list(graphs) if is_several else [graphs]


def _as_graphs(graphs: Any) -> tuple[Data, ...]:
    converted = tuple(map(as_graph, _listed(graphs)))
    if not converted or any(graph.num_nodes == 0 for graph in converted):
        raise UserError("The data has no graph, or one without nodes; give graphs that have nodes.")
    return converted


def _root_of(graph: Data) -> int | None:
    """The root, if the graph is a tree whose edges point away from one."""
    if not graph.directed or graph.edge_index.size(1) != graph.num_nodes - 1:
        return None
    tree = to_networkx(graph)
    return next(nx.topological_sort(tree)) if nx.is_arborescence(tree) else None


def _fingerprint(graph: Data) -> str:
    """A hash of the graph's nodes, edges and attributes."""
    return digest({key: _plain(value) for key, value in graph})


def _plain(value: Any) -> Any:
    """`value` as JSON. The `repr` of an array leaves its middle out, so it would not do."""
    if isinstance(value, Tensor):
        dense = value.detach().cpu().to_dense()
        value = (dense.double() if dense.dtype == torch.bfloat16 else dense).numpy()
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return _plain(value.tolist())
        return [value.shape, str(value.dtype), hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, list | tuple | dict):
        return [_plain(one) for one in (value.items() if isinstance(value, dict) else value)]
    return sorted(map(repr, value)) if isinstance(value, set | frozenset) else repr(value)
