"""Cora, Citeseer, PubMed and OGBN-ArXiv.

Each is read from its raw files by PyG's or ogb's own reader. Their dataset classes are not used:
they write a cache with no lock, and ogb's can ask questions on stdin.
"""

import hashlib
import io
import sys
import warnings
import zlib
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from zipfile import BadZipFile, ZipFile

import numpy as np
import torch
from platformdirs import user_cache_path
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.io import read_planetoid_data
from torch_geometric.utils import index_to_mask, remove_self_loops, to_undirected

from graphllm.core.errors import UserError, first_line
from graphllm.data.download import DownloadError, download, ensure_files
from graphllm.data.graphs import make_graph
from graphllm.data.node_inputs import SourceWithInputs
from graphllm.data.planetoid_hashes import FILE_OF_HASH
from graphllm.data.sampling import NO_CLASS
from graphllm.data.settings import Split
from graphllm.data.source import Sample


class CitationGraph(SourceWithInputs):
    """A graph kept in `root/folder`, and fetched from `mirror` or `url` on first use.

    Copies of these graphs differ in their order of nodes and classes. The counts pin down the
    one for which `class_names` is right. With `whole`, every question is about all of the graph,
    and no class of the evaluated split shows.
    """

    folder: str
    url: str
    mirror: str | None = None
    num_nodes: int
    num_edges: int
    class_counts: tuple[int, ...]
    whole: bool | None = None

    @abstractmethod
    def file_names(self) -> list[str]:
        """The files that `read` needs, relative to the folder."""

    @abstractmethod
    def fetch(self, address: str, folder: Path) -> None:
        """Download those files into `folder`."""

    @abstractmethod
    def read(self, folder: Path) -> Data:
        """The graph as its files have it."""

    def load(self) -> Data:
        root = Path(self.root).expanduser() if self.root else user_cache_path("graphllm") / "data"
        folder = root / self.folder
        try:
            ensure_files(folder, self.file_names(), self._fetch_checked)
        except DownloadError as error:
            raise UserError(
                f"{self.name} is not in {folder} and could not be downloaded ({error}); run "
                f"`python -m graphllm command=prepare data={self.name}` where there is a network, "
                "or set data.root or data.mirror."
            ) from None
        try:
            return self._read_checked(folder)
        except _WrongFiles as error:
            raise UserError(
                f"{folder} does not hold {self.name} ({error}); move that folder away to "
                "download it again, or set data.root."
            ) from None

    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample]:
        if not self.whole:
            yield from super().draw(split, sizes, per_size)
            return
        graph, nodes = self._whole_graph, self._all_nodes
        shown = self.graph.y.masked_fill(self.mask(split) | self.mask(self.split), NO_CLASS)
        shown = shown.masked_fill(~self.visible_mask(), NO_CLASS).tolist()
        classes = [None if code == NO_CLASS else self.class_names[code] for code in shown]
        for repeat, root in enumerate(self._roots(split, 1, per_size)):
            yield Sample(
                graph=graph,
                split=split,
                size=len(nodes),
                index=0,
                repeat=repeat,
                root=root,
                source_nodes=nodes,
                root_class=self.class_names[int(self.graph.y[root])],
                visible_classes=classes,
                class_names=self.class_names,
                is_shared=True,
            )

    @cached_property
    def _all_nodes(self) -> list[int]:
        return list(range(self.graph.num_nodes))

    @cached_property
    def _whole_graph(self) -> Data:
        arcs = self.graph.edge_index
        return make_graph(arcs[:, arcs[0] < arcs[1]].T.numpy(), list(map(str, self._all_nodes)))

    def _fetch_checked(self, folder: Path) -> None:
        address = (self.mirror or self.url).rstrip("/")
        self.fetch(address, folder)
        try:
            self._read_checked(folder)
        except _WrongFiles as error:
            raise DownloadError(f"{address} sent other files: {error}") from None

    def _read_checked(self, folder: Path) -> Data:
        try:
            graph = self.read(folder)
        except Exception as error:  # the readers raise whatever pickle, gzip or pandas do
            raise _WrongFiles(first_line(error)) from error
        simple, _ = remove_self_loops(graph.edge_index)
        graph.edge_index = to_undirected(simple, num_nodes=graph.num_nodes)
        graph.directed = False
        classes = graph.y[graph.y != NO_CLASS].bincount().tolist()
        for what, found, expected in [
            ("nodes", graph.num_nodes, self.num_nodes),
            ("edges", graph.num_edges // 2, self.num_edges),
            ("nodes by class", classes, list(self.class_counts)),
        ]:
            if found != expected:
                raise _WrongFiles(f"{found} {what}, not {expected}")
        return graph


class _WrongFiles(Exception):
    """The files are damaged, or hold another graph."""


class Planetoid(CitationGraph):
    """Cora, Citeseer or PubMed with the public split, in the folder layout that PyG uses.

    Attributes:
        sha256: the hashes of files that the user trusts, beside the published ones.
    """

    feature_kind: ClassVar[str] = "bow"

    sha256: tuple[str, ...] = ()

    def file_names(self) -> list[str]:
        parts = ["x", "tx", "allx", "y", "ty", "ally", "graph", "test.index"]
        return [f"raw/ind.{self.folder.lower()}.{part}" for part in parts]

    def fetch(self, address: str, folder: Path) -> None:
        for name in self.file_names():
            download(f"{address}/{Path(name).name}", folder / name)

    def read(self, folder: Path) -> Data:
        for name in self.file_names():
            self._check_hash(folder / name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the pickles date from old NumPy and SciPy
            graph = read_planetoid_data(str(folder / "raw"), self.folder)
        # PyG fills gaps among Citeseer's test ids with blank nodes, and reads them as class 0.
        test_ids = graph.test_mask.nonzero()
        filler = ~graph.test_mask & (torch.arange(graph.num_nodes) > test_ids.min())
        graph.y[filler] = NO_CLASS
        return graph

    def _check_hash(self, file: Path) -> None:
        found = hashlib.sha256(file.read_bytes()).hexdigest()
        if FILE_OF_HASH.get(found) != file.name and found not in self.sha256:
            raise _WrongFiles(f"{file.name} has an unknown SHA-256, so it was not loaded")


class OgbnArxiv(CitationGraph):
    """OGBN-ArXiv with OGB's split by year, in the folder layout that ogb uses."""

    def file_names(self) -> list[str]:
        raw = ["edge", "num-node-list", "num-edge-list", "node-feat", "node-label", "node_year"]
        return [
            "RELEASE_v1.txt",
            *(f"raw/{name}.csv.gz" for name in raw),
            *(f"split/time/{name}.csv.gz" for name in ("train", "valid", "test")),
        ]

    def fetch(self, address: str, folder: Path) -> None:
        url, archive = f"{address}/arxiv.zip", folder / "arxiv.zip"
        download(url, archive)
        try:
            with ZipFile(archive) as members:
                for name in self.file_names():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(members.read(f"arxiv/{name}"))
        except (BadZipFile, KeyError, zlib.error) as error:
            raise DownloadError(f"{url}: {first_line(error)}") from None

    def read(self, folder: Path) -> Data:
        # Importing ogb starts a version check with no timeout, unless this package is missing.
        sys.modules.setdefault("outdated", None)  # type: ignore[arg-type]
        from ogb.io.read_graph_pyg import read_graph_pyg

        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            [graph] = read_graph_pyg(str(folder / "raw"))
        graph.y = _integers(folder / "raw/node-label.csv.gz")
        for split, name in [("train", "train"), ("val", "valid"), ("test", "test")]:
            nodes = _integers(folder / f"split/time/{name}.csv.gz")
            graph[f"{split}_mask"] = index_to_mask(nodes, graph.num_nodes)
        return graph


def _integers(path: Path) -> Tensor:
    return torch.from_numpy(np.loadtxt(path, dtype=np.int64, ndmin=1))
