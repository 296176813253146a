"""The instances that a search may see: from another split, and unlike every test instance."""

from collections.abc import Hashable, Iterator, Sequence

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import written_edges, written_weights
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Source
from graphllm.hashing import seeded
from graphllm.tasks.given.nlgraph import NLGraph
from graphllm.tasks.given.source import Questions
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload


def validation_instances(test: Workload, split: Split, shots: int = 0) -> list[Instance]:
    """In random order, with the tasks taking turns.

    The test's own source draws them, so it hides the test nodes' classes and the test edges. A
    source may still give a test graph again, by chance or for lack of others; those are left out.
    """
    source = test.source
    examples = [one for task in test.tasks for one in test.examples(task, shots)]
    samples = (draw for draw in test.draws if isinstance(draw, Sample))
    graphs: list[Sample | Instance] = [*samples, *examples]
    taken = {key for one in graphs for key in _graph_keys(source, one)}
    asked = {_target_key(one) for one in [*test.all_instances(), *examples]} - {None}

    placed: list[tuple[int, Instance]] = []
    for task in test.tasks:
        fresh = {
            one.id: one
            for one in test.posed_on(task, split)
            if taken.isdisjoint(_graph_keys(source, one)[:1]) and _target_key(one) not in asked
        }
        if not fresh:
            raise UserError(
                f"{source.name} has no {task} question in the {split} split that differs from "
                f"those of the test split, and a search needs some; {_fix(source, split)}."
            )
        shuffled = seeded("search", source.seed, task).sample(list(fresh.values()), len(fresh))
        placed += enumerate(shuffled)
    return [one for _, one in sorted(placed, key=lambda pair: pair[0])]


def _graph_keys(source: Source, one: Sample | Instance) -> list[Hashable]:
    """What tells this graph from others: as it is, and then as a task with no weights sees it.

    Where all questions are about one whole graph there is no key, and only their targets differ.
    """
    if one.is_shared if isinstance(one, Sample) else one.shares_graph:
        return []
    if one.source_nodes is not None:
        whole = getattr(source, "graph", None)
        is_whole = isinstance(whole, Data) and len(one.source_nodes) == whole.num_nodes
        return [] if is_whole else [frozenset(one.source_nodes)]
    edges = list(_named_edges(one.graph))
    plain = one.graph.num_nodes, frozenset(edges)
    if (weights := written_weights(one.graph)) is None:
        return [plain]
    return [(one.graph.num_nodes, frozenset(zip(edges, weights, strict=True))), plain]


def _named_edges(graph: Data) -> Iterator[Sequence[str]]:
    for edge in written_edges(graph):
        ends = [graph.node_names[node] for node in edge]
        yield tuple(ends if graph.directed else sorted(ends))


def _target_key(one: Instance) -> Hashable | None:
    """For a sample of a larger graph, the nodes of that graph which the question is about."""
    if one.shares_graph:
        return one.task, one.graph_id, frozenset(one.query) or one.id
    if one.source_nodes is None:
        return None
    targets = [one.source_nodes[node] for node in one.query]
    return one.task, frozenset(targets or one.source_nodes)


def _fix(source: Source, split: Split) -> str:
    if isinstance(source, NLGraph):
        files = "train.json files that hold other graphs"
        return f"add {files}" if split == "train" else f"set search.split=train, with {files}"
    if isinstance(source, Questions):
        others = "graphs" if source.graph is None else "nodes"
        return f'add lines with "split": "{split}" on other {others}'
    if getattr(source, "split_file", None):
        return f"put some nodes in the {split} split in data.split_file"
    if getattr(source, "whole", False) and getattr(source, f"{split}_share", 1):
        return "ask about samples of the graph, as with data.whole=false data.sizes=[12]"
    if hasattr(source, f"{split}_share") and not hasattr(source, "vary_size"):
        return f"give more graphs or nodes, and raise data.{split}_share, as to 0.3"
    return "use data whose splits hold different graphs, as with larger data.sizes"
