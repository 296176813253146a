"""`data=file`: samples of a user's graph, or the whole of it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
from pydantic import Field
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from graphllm.core.errors import UserError, suggest
from graphllm.data.files.name_checks import warn_of_similar_names
from graphllm.data.files.node_column import read_node_column
from graphllm.data.files.raw_graph import ReadOptions
from graphllm.data.files.reader import GraphFile, read_file
from graphllm.data.graphs import indices_of
from graphllm.data.node_inputs import SourceWithInputs
from graphllm.data.sampling import NO_CLASS
from graphllm.data.settings import Split
from graphllm.data.source import Sample
from graphllm.data.text_files import file_error
from graphllm.hashing import seeded

log = logging.getLogger(__name__)

_SPLITS = {"train": "train", "training": "train", "val": "val", "valid": "val"}
_SPLITS |= {"validation": "val", "test": "test", "testing": "test"}
_NO_CLASS_WORDS = {"na", "n/a", "nan", "null", "-1", "?"}
_MOST_CLASSES = 1000


class FileGraph(SourceWithInputs):
    """conf/data/file.yaml says what each setting does."""

    class_names: tuple[str, ...] = ()
    path: str | None = None
    directed: bool | None = None
    format: str | None = None
    columns: tuple[int | str, ...] | None = None
    header: bool | None = None
    weight: int | str | None = None
    relation: bool | int | str | None = None
    whole: bool = False
    directed_samples: bool | None = None
    target: str | None = None
    class_attribute: str | None = None
    class_file: str | None = None
    split_file: str | None = None
    train_share: float = Field(0.2, ge=0, lt=1)
    val_share: float = Field(0.2, ge=0, lt=1)

    @cached_property
    def _file(self) -> GraphFile:
        if self.path is None:
            raise UserError("data=file needs a graph; give data.path=FILE.")
        directed = self.directed if self.whole else bool(self.directed_samples)
        if self.directed and not directed:
            raise UserError(
                "Samples are undirected, whatever data.directed says; add "
                "data.directed_samples=true, or data.whole=true."
            )
        options = ReadOptions(self.format, self.columns, self.header, self.weight, self.relation)
        return read_file(Path(self.path).expanduser(), directed, options)

    @cached_property
    def sample_origin(self) -> Data:
        return self._file.graph

    def check_weights(self) -> None:
        if self._file.weight_error is not None:
            raise self._file.weight_error

    @property
    def _has_classes(self) -> bool:
        return bool(self.class_attribute or self.class_file)

    def load(self) -> Data:
        read = self._file.graph
        classes = {
            v: name for v, name in self._classes().items() if name.lower() not in _NO_CLASS_WORDS
        }
        names = sorted(set(classes.values()))
        if len(names) > _MOST_CLASSES or not names:
            raise UserError(f"The nodes have {len(names):,} classes; give 1 to {_MOST_CLASSES:,}.")
        if self._has_classes:
            some = ", ".join(names[:8]) + ", ..." * (len(names) > 8)
            log.info(f"{len(classes):,} of {read.num_nodes:,} nodes have a class: {some}")
            warn_of_similar_names(names, Path(str(self.class_file or self.path)), "classes")
        vars(self)["class_names"] = tuple(names)  # a setting of other sources, and here a finding
        code = {name: index for index, name in enumerate(names)} | {None: NO_CLASS}
        graph = Data(
            edge_index=to_undirected(read.edge_index, num_nodes=read.num_nodes),
            y=torch.tensor([code[classes.get(node)] for node in range(read.num_nodes)]),
            num_nodes=read.num_nodes,
            node_names=read.node_names,
            directed=False,
        )
        sides = self._sides_from_file() if self.split_file else self._drawn_sides(classes)
        if self.target is not None:  # so that no example or trained arm sees its class
            sides |= dict.fromkeys(indices_of(read, [self.target]), self.split)
        for split in ("train", "val", "test"):
            graph[f"{split}_mask"] = torch.tensor(
                [sides.get(v) == split for v in range(len(graph.y))]
            )
        return graph

    def _classes(self) -> dict[int, str]:
        """By node. Without classes, all nodes count as one, which no sample shows."""
        graph, attributes = self._file.graph, self._file.attributes
        if self.class_attribute and self.class_file:
            raise UserError("data.class_attribute and data.class_file are both set; keep one.")
        if self.class_file:
            found = self._column(self.class_file, ["class", "modularityclass", "category", "label"])
            return {node: value for node, (_, value) in found.items()}
        if self.class_attribute is None:
            return dict.fromkeys(range(graph.num_nodes), "")
        if self.class_attribute not in attributes:
            fix = (
                suggest(self.class_attribute, attributes) if attributes else "use data.class_file."
            )
            raise UserError(f"{self.path} has no node attribute '{self.class_attribute}'; {fix}")
        values = attributes[self.class_attribute].items()
        return {node: str(value).strip() for node, value in values if value not in (None, "")}

    def _drawn_sides(self, classes: dict[int, str]) -> dict[int, str]:
        """The same shares of each class, whatever the order of the file."""
        if self.train_share + self.val_share >= 1:
            raise UserError("data.train_share and data.val_share leave no test nodes; lower them.")
        names = self._file.graph.node_names
        sides: dict[int, str] = {}
        members: dict[str, list[int]] = {}
        for node in sorted(classes, key=names.__getitem__):
            members.setdefault(classes[node], []).append(node)
        for nodes in members.values():
            seeded("split", self.seed, len(nodes)).shuffle(nodes)
            train, val = (
                int(len(nodes) * share + 0.5) for share in (self.train_share, self.val_share)
            )
            sides |= dict.fromkeys(nodes, "test") | dict.fromkeys(nodes[: train + val], "val")
            sides |= dict.fromkeys(nodes[:train], "train")
        return sides

    def _sides_from_file(self) -> dict[int, str]:
        found = self._column(str(self.split_file), ["split", "set"])
        for line, side in found.values():
            if side.lower() not in _SPLITS:
                cause = f"{side} is no split; write train, val or test."
                raise file_error(Path(str(self.split_file)), line, cause)
        return {node: _SPLITS[side.lower()] for node, (_, side) in found.items()}

    def _column(self, file: str, titles: Sequence[str]) -> dict[int, tuple[int, str]]:
        return read_node_column(Path(file).expanduser(), self._file.graph.node_names, titles)

    def _roots(self, split: Split, size: int, per_size: int) -> list[int]:
        if self.target is not None and split == self.split:
            [node] = indices_of(self.graph, [self.target])
            if self.graph.y[node] == NO_CLASS:
                raise UserError(f"Node {self.target} has no class; name one that has.")
            return [node]
        if not self.mask(split).any() and split != self.split:
            return []
        return super()._roots(split, 1 if self.whole else size, per_size)

    def _sizes(self, sizes: Sequence[int]) -> Sequence[int]:
        return [self.graph.num_nodes] if self.whole else sizes

    def _sample(self, split: Split, size: int, index: int, root: int, shown: list[int]) -> Sample:
        if self.whole:
            nodes = list(range(self.graph.num_nodes))
            sample = self._sample_of(self._file.graph, nodes, split, size, index, root, shown)
        else:
            sample = super()._sample(split, size, index, root, shown)
        if self._has_classes:
            return sample
        return replace(sample, root_class=None, visible_classes=None, class_names=None)
