"""instances.jsonl, and the graphs that its rows share, each of which is one compressed file."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.files import replacing, write_atomically
from graphllm.core.ownership import claim
from graphllm.data.edge_table import graph_digest
from graphllm.hashing import digest
from graphllm.tasks.instance import Instance, flags_of, graph_of_row, row_of_graph

GRAPH_FORMAT = 1
GRAPHS = "shared-graphs"
# Lists with an entry for each node, which the instances of a shared graph have in common too.
_BY_NODE = ("source_nodes", "visible_classes")


def write_instances(file: Path, instances: Iterable[Instance]) -> None:
    names: dict[tuple[int, ...], str] = {}

    def row_of(instance: Instance) -> dict[str, Any]:
        if not instance.shares_graph:
            return instance.to_row()
        row = instance.to_row(with_graph=False)
        lists = {key: row.pop(key) for key in _BY_NODE if key in row}
        if (key := (id(instance.graph), *map(id, lists.values()))) not in names:
            names[key] = _write_graph(file.parent, instance.graph, lists)
        return row | {"graph_file": names[key]}

    # The list keeps each instance alive, and so its ids taken.
    write_atomically(file, (json.dumps(row_of(one)) + "\n" for one in list(instances)))


def read_instances(file: Path) -> Iterator[Instance]:
    if not file.is_file():
        raise UserError(f"{file} is missing; rerun that folder's command, which writes it.")
    shared = cache(lambda name: _read_graph(file.parent, name))

    def instance_of(row: dict[str, Any]) -> Instance:
        graph, lists = shared(row["graph_file"]) if "graph_file" in row else (None, {})
        return Instance.from_row(row | lists, graph)

    with file.open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                yield from [instance_of(json.loads(line))] if line.strip() else ()
            except UserError:
                raise
            except (ValueError, TypeError, KeyError):
                raise UserError(
                    f"Line {number} of {file} is not an instance; rerun that folder's command."
                ) from None


def _write_graph(folder: Path, graph: Data, lists: dict[str, Any]) -> str:
    name = f"{GRAPHS}/{digest(graph_digest(graph), flags_of(graph), lists)[:16]}.json.gz"
    if not (folder / name).is_file():
        claim(folder, [GRAPHS])
        (folder / GRAPHS).mkdir(exist_ok=True)
        text = json.dumps({"format": GRAPH_FORMAT, **row_of_graph(graph), **lists})
        with replacing(folder / name) as partial:
            partial.write_bytes(gzip.compress(text.encode(), 3, mtime=0))
    return name


def _read_graph(folder: Path, name: str) -> tuple[Data, dict[str, Any]]:
    if not re.fullmatch(rf"{GRAPHS}/[0-9a-f]+\.json\.gz", name):
        raise ValueError(name)
    try:
        row = json.loads(gzip.decompress((folder / name).read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        raise UserError(
            f"{folder / name} is missing or damaged; remove it, and rerun that folder's command."
        ) from None
    if row["format"] > GRAPH_FORMAT:
        raise UserError(f"{folder / name} has format {row['format']}; upgrade graphllm.")
    return graph_of_row(row), {key: row[key] for key in _BY_NODE if key in row}
