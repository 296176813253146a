"""`data=tu`: a data set of the TU collection, read by PyG's `TUDataset`."""

import io
import re
import zlib
from collections.abc import Sequence
from contextlib import redirect_stderr
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

import numpy as np
from platformdirs import user_cache_path
from pydantic import Field
from torch_geometric.data import Data
from torch_geometric.datasets import TUDataset

from graphllm.core.errors import UserError, first_line
from graphllm.data.download import DownloadError, download, ensure_files, move_files
from graphllm.data.graph_sets import GraphSet
from graphllm.data.text_files import read_text

# For each setting: its file of labels, and the first word of its table in README.txt.
_LABELS = {"class_names": ("graph", "Class"), "node_types": ("node", "Node")}
_LABELS |= {"edge_types": ("edge", "Edge")}
_TABLE = r"(?m)^{} labels\b.*:\s*(?:Component 0:\s*)?((?:^[ \t]*-?\d+[ \t]+\S.*\n?)+)"
_MUTAG_CLASSES = {-1: "non-mutagenic", 1: "mutagenic"}  # its README does not name them
_MAX_README_BYTES = 2**20


class TUGraphs(GraphSet):
    """The files in `root/name/raw`, which are fetched from `mirror` or `url` on first use."""

    name: str = Field(pattern=r"^\w[\w.+-]*$")
    url: str = TUDataset.url
    mirror: str | None = None

    @cached_property
    def _raw(self) -> Path:
        root = Path(self.root).expanduser() if self.root else user_cache_path("graphllm") / "data"
        return root / self.name / "raw"

    def load(self) -> list[Data]:
        raw = self._raw
        try:
            needed = [f"{self.name}_{part}.txt" for part in ("A", "graph_indicator")]
            ensure_files(raw, needed, self._fetch)
        except DownloadError as error:
            raise UserError(
                f"{self.name} is not in {raw} and could not be downloaded ({error}); check "
                "data.name, run command=prepare where there is a network, or set data.root."
            ) from None
        try:
            # PyG never renews its processed files, so it gets a new folder for them each time.
            with TemporaryDirectory() as scratch, redirect_stderr(io.StringIO()):
                Path(scratch, self.name).mkdir()
                Path(scratch, self.name, "raw").symlink_to(raw.resolve())
                graphs = list(TUDataset(scratch, self.name))
            count = len(_labels(raw, self.name, "graph"))
        except Exception as error:  # PyG raises whatever torch does
            raise UserError(
                f"{raw} holds no TU data set with classes ({first_line(error)}); mend its files."
            ) from None
        if count != len(graphs):
            raise UserError(
                f"{raw} has {count} classes for the {len(graphs)} graphs that PyG reads; give each "
                "graph one, and the last graph an edge."
            )
        return graphs

    def own_names(self) -> dict[str, Sequence[str]]:
        return names_in_folder(self._raw, self.name)

    def _fetch(self, scratch: Path) -> None:
        url, archive = (
            f"{(self.mirror or self.url).rstrip('/')}/{self.name}.zip",
            scratch / "tu.zip",
        )
        download(url, archive)
        try:
            with ZipFile(archive) as members:
                texts = [member for member in members.namelist() if member.endswith(".txt")]
                for member in texts:
                    (scratch / Path(member).name).write_bytes(members.read(member))
        except (BadZipFile, zlib.error) as error:
            raise DownloadError(f"{url}: {first_line(error)}") from None
        needed = {scratch / f"{self.name}_{part}.txt" for part in ("A", "graph_indicator")}
        if not all(file.is_file() for file in needed):
            raise DownloadError(f"{url} holds other files")
        # The optional files go first, since the needed ones mark the folder as complete.
        optional = sorted(set(scratch.glob("*.txt")) - needed)
        move_files(scratch, self._raw, [file.name for file in optional])


def names_in_folder(raw: Path, name: str) -> dict[str, Sequence[str]]:
    """The names of PyG's codes: as README.txt has them, or else the numbers in the files."""
    readme = raw / "README.txt"
    text = read_text(readme, _MAX_README_BYTES) if readme.is_file() else ""
    names: dict[str, Sequence[str]] = {}
    for setting, (part, word) in _LABELS.items():
        if not (raw / f"{name}_{part}_labels.txt").is_file():
            continue
        labels = _labels(raw, name, part)
        if labels.shape[1] > 1 or not labels.size:
            continue
        table = re.search(_TABLE.format(word), text)
        rows = (line.split(maxsplit=1) for line in table[1].splitlines()) if table else ()
        known = {int(number): title.strip() for number, title in rows}
        if part == "graph":  # PyG numbers the classes that occur, and the types from the lowest
            known, numbers = (
                known or _MUTAG_CLASSES if name == "MUTAG" else known,
                np.unique(labels),
            )
        else:
            numbers = np.arange(labels.min(), labels.max() + 1)
        names[setting] = [known.get(number, str(number)) for number in numbers.tolist()]
    return names


def _labels(raw: Path, name: str, part: str) -> np.ndarray:
    return np.loadtxt(raw / f"{name}_{part}_labels.txt", np.int64, delimiter=",", ndmin=2)
