"""A sampled graph whose nodes can be given text and vectors from the user's files."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from torch import Tensor

from graphllm.data.node_text import read_node_text
from graphllm.data.sampling import SampledSource
from graphllm.data.settings import Split
from graphllm.data.source import Sample
from graphllm.data.tensor_files import read_matrix

log = logging.getLogger(__name__)


class SourceWithInputs(SampledSource):
    """`text` and `features` name files with a text, and with a vector, for each node."""

    text: str | None = None
    features: str | None = None

    @cached_property
    def node_texts(self) -> list[str | None] | None:
        if self.text is None:
            return None
        names = self.graph.get("node_names") or [str(node) for node in range(self.graph.num_nodes)]
        texts = read_node_text(Path(self.text).expanduser(), names)
        if missing := texts.count(None):
            log.info(f"{missing:,} of {len(texts):,} nodes have no text; their vectors are zeros.")
        return texts

    @cached_property
    def file_features(self) -> Tensor | None:
        if self.features is None:
            return None
        path = Path(self.features).expanduser()
        return read_matrix(path, "data.features", self.graph.num_nodes, "node")

    def prepare(self) -> None:
        super().prepare()
        _ = self.node_texts, self.file_features

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        _ = self.node_texts, self.file_features  # a bad file is refused before any arm runs
        yield from super().draw(split, sizes, per_size)
