"""The syntax tree: a branch for each attribute, with a leaf for each relation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase

import numpy as np
from scipy.cluster.vq import vq

from graphllm.data.sampling import NO_CLASS
from graphllm.encoders.wording import Wording
from graphllm.methods.baselines.graphtext.propagation import Propagation
from graphllm.methods.baselines.graphtext.relations import related_nodes

ATTRIBUTE = re.compile(r"choice|text|a(?P<steps>[0-4])(?P<of>[xy])_t")

_TEXT_WORDS = 64


def class_letters(num_classes: int) -> list[str]:
    """A, B, ...; or past 26 classes AA, AB, ..., so that no option begins another."""
    length = next(n for n in range(1, 9) if 26**n >= num_classes)
    return ["".join(letters) for letters in product(ascii_uppercase, repeat=length)][:num_classes]


@dataclass(frozen=True)
class TreeWriter:
    """Writes trees as indented XML, in which no node id and no edge appears.

    Attributes:
        attributes: `choice` is a node's class, `aKy_t` its pseudo-label, `aKx_t` its cluster in
            B^K X, and `text` the centre's own words.
        centroids: the k-means centres of B^K X, given K.
    """

    attributes: Sequence[str]
    relations: Sequence[str]
    list_size: int
    letters: Sequence[str]
    wording: Wording
    centroids: Callable[[int], np.ndarray]
    texts: Sequence[str | None] | None

    def write(self, graph: Propagation, centre: int) -> str:
        related = {r: related_nodes(r, centre, graph, self.list_size) for r in self.relations}
        lines = []
        for branch, attribute in sorted((self._tag(name), name) for name in self.attributes):
            leaves = sorted(
                f"\t\t<{self._tag(relation)}>{values}</{self._tag(relation)}>"
                for relation, nodes in related.items()
                if nodes and (values := self._values(attribute, graph, centre, nodes))
            )
            lines += [f"\t<{branch}>", *leaves, f"\t</{branch}>"] if leaves else []
        root = self.wording("graphtext.tags.root")
        return "\n".join([f"<{root}>", *lines, f"</{root}>"])

    def _values(self, attribute: str, graph: Propagation, centre: int, nodes: list[int]) -> list:
        if attribute == "text":
            text = self.texts[int(graph.view.nodes[centre])] if self.texts else None
            return [" ".join(text.split()[:_TEXT_WORDS])] if text and centre in nodes else []
        if attribute == "choice":
            classes = graph.view.labels[[node for node in nodes if node != centre]]
        else:
            match = ATTRIBUTE.fullmatch(attribute)
            assert match is not None
            steps = int(match["steps"])
            if match["of"] == "x":
                return vq(graph.features(steps)[nodes], self.centroids(steps))[0].tolist()
            classes = graph.pseudo_labels(steps)[nodes]
        return [self.letters[index] for index in classes.tolist() if index != NO_CLASS]

    def _tag(self, name: str) -> str:
        """A name such as a2y_t looks up the template `aky_t`."""
        order = re.search(r"\d", name)
        if order is None or name in ("spd0", "a0x_t", "a0x_sim"):
            return self.wording(f"graphtext.tags.{name}")
        ordinal = self.wording.entry("graphtext.ordinals")[int(order[0])]
        return self.wording(f"graphtext.tags.{name.replace(order[0], 'k')}", ordinal=ordinal)
