"""WL labels for instances, computed in large batches and once for all arms."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast

from torch_geometric.data import Data

from graphllm.core.devices import pick_device
from graphllm.core.errors import UserError
from graphllm.data.edge_table import Part
from graphllm.data.graphs import batch_of, is_multigraph
from graphllm.data.pairs import NodePairs
from graphllm.data.sampling import SampledSource
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source
from graphllm.encoders.scene import Labels
from graphllm.methods.settings import WLSettings
from graphllm.tasks.instance import Instance
from graphllm.tasks.link import Link
from graphllm.wl.labels import ordered_wl

_EDGES_PER_BATCH = 2_000_000


class Labeler:
    """Labels each sample by itself, or with `scope="graph"` the graph that they were drawn from."""

    def __init__(self, source: Source, settings: WLSettings) -> None:
        has_one_graph = (
            isinstance(source, SampledSource) or getattr(source, "graph", None) is not None
        )
        if settings.scope == "graph" and not has_one_graph:
            raise UserError(
                f"wl.scope=graph labels the graph that samples are drawn from, and {source.name} "
                "has none; use wl.scope=sample."
            )
        self._source = source
        self._settings = settings
        self._device = pick_device(settings.device, "wl.device")
        self._by_graph: dict[str, Labels] = {}
        self._pairs: dict[Link, NodePairs] = {}
        self._by_split: dict[tuple[Link, Split], Labels] = {}

    def __call__(self, instances: Sequence[Instance]) -> list[Labels]:
        if self._settings.scope == "graph" and not any(one.shares_graph for one in instances):
            return [
                self._without_asked_edge(item, item.posed_by)
                if isinstance(item.posed_by, Link)
                else self._in_whole_graph(item.source_nodes)
                for item in instances
            ]
        new = {
            item.graph_id: item.graph for item in instances if item.graph_id not in self._by_graph
        }
        self._by_graph.update(zip(new, self._label(list(new.values())), strict=True))
        return [self._by_graph[item.graph_id] for item in instances]

    def of_sample(self, sample: Sample) -> Labels:
        if self._settings.scope == "graph" and not sample.is_shared:
            return self._in_whole_graph(sample.source_nodes)
        return next(self._label([sample.graph]))

    def of_part(self, instance: Instance, part: Part) -> Labels:
        """The labels of the part by itself or, with `scope="graph"`, within the whole."""
        if self._settings.scope == "sample":
            return next(self._label([part.graph]))
        [whole] = self([instance])
        return Labels(whole.values[part.nodes], whole.span)

    def _without_asked_edge(self, item: Instance, task: Link) -> Labels:
        """The labels in the graph that a pair's sample grew in. Unlinked pairs share theirs."""
        if item.graph_id not in self._by_graph:
            if task not in self._pairs:
                self._pairs[task] = task.pairs_of(self._source)
            pairs, split, nodes = (
                self._pairs[task],
                cast(Split, item.split),
                item.source_nodes or [],
            )
            pair = nodes[item.query[0]], nodes[item.query[1]]
            if pairs.is_linked(pair):
                whole = next(self._label([pairs.graph_without(split, pair)]))
            else:
                if (task, split) not in self._by_split:
                    self._by_split[task, split] = next(
                        self._label([pairs.graph_without(split, None)])
                    )
                whole = self._by_split[task, split]
            self._by_graph[item.graph_id] = Labels(whole.values[nodes], whole.span)
        return self._by_graph[item.graph_id]

    def _in_whole_graph(self, nodes: list[int] | None) -> Labels:
        return Labels(self._whole_graph.values[nodes], self._whole_graph.span)

    @cached_property
    def _whole_graph(self) -> Labels:
        return next(self._label([cast(SampledSource, self._source).graph]))

    def _label(self, graphs: list[Data]) -> Iterator[Labels]:
        simple = self._label_simple([graph for graph in graphs if not is_multigraph(graph)])
        for graph in graphs:
            is_multi = is_multigraph(graph)
            yield Labels.of_multigraph(graph, self._settings.rounds) if is_multi else next(simple)

    def _label_simple(self, graphs: list[Data]) -> Iterator[Labels]:
        for chunk in _chunks(graphs):
            edge_index, batch = (tensor.to(self._device) for tensor in batch_of(chunk))
            values = ordered_wl(edge_index, batch, num_rounds=self._settings.rounds)
            spans = values.new_zeros(len(chunk)).scatter_reduce_(0, batch, values, "amax")
            sizes = [graph.num_nodes for graph in chunk]
            yield from map(Labels, values.cpu().split(sizes), spans.tolist())


def _chunks(graphs: list[Data]) -> Iterator[list[Data]]:
    start = edges = 0
    for end, graph in enumerate(graphs, start=1):
        edges += graph.edge_index.size(1)
        if edges >= _EDGES_PER_BATCH or end == len(graphs):
            yield graphs[start:end]
            start, edges = end, 0
