"""Samples of one graph from Python whose nodes have classes."""

from collections import defaultdict
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import torch
from pydantic import Field
from scipy.sparse.csgraph import connected_components
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from graphllm.core.errors import UserError, suggest
from graphllm.core.limits import MAX_CLASSES, check_limit
from graphllm.data.attributes import as_list, attribute_keys
from graphllm.data.graphs import check_weights
from graphllm.data.node_inputs import SourceWithInputs
from graphllm.data.sampling import NO_CLASS, adjacency_of
from graphllm.data.settings import Split
from graphllm.hashing import seeded

_MASK_KEYS = ("train_mask", "val_mask", "test_mask")
_DEFAULT_SIZE = 20


class ClassifiedGraph(SourceWithInputs):
    """Samples keep the graph's direction, names and attributes, less its classes and masks.

    Attributes:
        class_attribute: the node attribute that holds the classes; by default `y`. None, NaN and
            -1 stand for no class.
        class_names: names for the classes 0, 1, ... By default a class is called by its value.
        train_share: for a graph without masks, the part of each class that is for training.
    """

    given: Any = Field(exclude=True, repr=False)
    fingerprint: str
    class_names: tuple[str, ...] = ()
    class_attribute: str | None = None
    train_share: float = Field(0.2, ge=0, lt=1)
    val_share: float = Field(0.2, ge=0, lt=1)

    def load(self) -> Data:
        given = self.given
        names, classes = self._classes()
        # A setting of other sources, and here read from the graph.
        vars(self)["class_names"] = names
        graph = Data(
            edge_index=to_undirected(given.edge_index, num_nodes=given.num_nodes),
            y=torch.tensor(classes),
            x=given.x.detach().cpu().float() if isinstance(given.x, Tensor) else None,
            num_nodes=given.num_nodes,
            node_names=given.node_names,
            directed=False,
        )
        has_masks = any(key in given for key in _MASK_KEYS)
        masks = self._given_masks() if has_masks else self._drawn_masks(classes)
        return graph.update(dict(zip(_MASK_KEYS, masks, strict=True)))

    @cached_property
    def sample_origin(self) -> Data:
        hidden = {"y", self.class_attribute, *_MASK_KEYS}
        return Data().update({key: value for key, value in self.given if key not in hidden})

    def check_weights(self) -> None:
        check_weights(self.given)

    def _roots(self, split: Split, size: int, per_size: int) -> list[int]:
        if split != self.split and not self.mask(split).any():
            return []
        return list(dict.fromkeys(super()._roots(split, size, per_size)))

    def _classes(self) -> tuple[tuple[str, ...], list[int]]:
        """The names of the classes, and each node's index among them."""
        key, (node_keys, _) = self.class_attribute or "y", attribute_keys(self.given)
        if key not in node_keys:
            fix = suggest(key, node_keys) if node_keys else "give its nodes one."
            raise UserError(
                f"The graph has no node attribute {key!r} for data.class_attribute; {fix}"
            )
        values = [_class_of(value, key) for value in as_list(self.given[key])]
        found = sorted(set(values) - {None}, key=lambda value: (isinstance(value, str), value))
        check_limit(len(found), MAX_CLASSES, "The nodes have {} classes", "give fewer")
        if not found:
            raise UserError(f"No node has a class in {key!r}; give some a class.")
        if self.class_names and not set(found) <= set(range(len(self.class_names))):
            raise UserError(
                f"data.class_names names the classes 0 to {len(self.class_names) - 1}, and {key!r} "
                f"holds {found[0]!r} to {found[-1]!r}; mend data.class_names, or leave it out."
            )
        names = self.class_names or tuple(map(str, found))
        if len(set(names)) < len(names):
            raise UserError("Two classes are written alike; give each a name of its own.")
        index = {
            value: i for i, value in enumerate(range(len(names)) if self.class_names else found)
        }
        return names, [index.get(value, NO_CLASS) for value in values]

    def _given_masks(self) -> Tensor:
        """[3, N]. Without a `test_mask`, the nodes of no other split are for testing."""
        masks = torch.zeros(3, self.given.num_nodes, dtype=torch.bool)
        for mask, key in zip(masks, _MASK_KEYS, strict=True):
            if key in self.given:
                values = as_list(self.given[key])
                if len(values) != len(mask) or any(v not in (0, 1, None) for v in values):
                    raise UserError(f"{key} is no mask; give one true or false for each node.")
                mask.copy_(torch.tensor([bool(value) for value in values]))
        if "test_mask" not in self.given:
            masks[2] = ~masks.any(dim=0)
        if masks.sum(dim=0).max() > 1:
            raise UserError("A node is in two of the graph's masks; put each node in one split.")
        return masks

    def _drawn_masks(self, classes: list[int]) -> Tensor:
        """[3, N] with the same shares of each class, whatever the order of the nodes."""
        if self.train_share + self.val_share >= 1:
            raise UserError("data.train_share and data.val_share leave no test nodes; lower them.")
        masks, members = torch.zeros(3, len(classes), dtype=torch.bool), defaultdict(list)
        for node in sorted(range(len(classes)), key=self.given.node_names.__getitem__):
            members[classes[node]].append(node)
        for nodes in members.values():
            seeded("split", self.seed, len(nodes)).shuffle(nodes)
            train, val = (int(len(nodes) * s + 0.5) for s in (self.train_share, self.val_share))
            masks[0, nodes[:train]] = masks[1, nodes[train : train + val]] = True
            masks[2, nodes[train + val :]] = True
        return masks


class UnclassifiedGraph(ClassifiedGraph):
    """For samples of a graph whose classes no task asks for. All nodes count as one class."""

    def _classes(self) -> tuple[tuple[str, ...], list[int]]:
        return ("",), [0] * self.given.num_nodes


def default_size(graph: Data) -> int:
    """The size of a sample: 20 nodes, or the largest component if that is smaller."""
    adjacency = adjacency_of(graph.edge_index, graph.num_nodes)
    _, component = connected_components(adjacency, directed=False)
    return min(_DEFAULT_SIZE, int(np.bincount(component).max()))


def _class_of(value: Any, key: str) -> Any:
    """A node's class as an int or a text, or None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list) and len(value) == 1:  # OGB's shape, [N, 1]
        [value] = value
    if value is None or value != value or value in (-1, ""):
        return None
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Real) and float(value).is_integer():
        return int(float(value))
    raise UserError(
        f"{key!r} holds {value!r:.40}, which is no class; give a name or a whole number."
    )
