"""`read_graph`: a graph file of any supported format, as a simple graph."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from torch_geometric.data import Data

from graphllm.data.files import libraries
from graphllm.data.files.content import MAX_BYTES, Content, fault
from graphllm.data.files.edge_list import read_edge_list
from graphllm.data.files.pajek import read_pajek
from graphllm.data.graphs import make_graph
from graphllm.data.text_files import read_text
from graphllm.errors import UserError, first_line

log = logging.getLogger(__name__)

Reader = Callable[[str, Path], Content]

# Each format's reader, its suffixes, and how its text begins.
_FORMATS: dict[str, tuple[Reader, tuple[str, ...], str]] = {
    "GraphML": (libraries.read_graphml, (".graphml", ".xml"), r"\A\s*<(?:\?xml|graphml|!)"),
    "Matrix Market": (libraries.read_matrix_market, (".mtx",), r"\A\s*%%MatrixMarket"),
    "node-link JSON": (libraries.read_node_link, (".json",), r"\A\s*[{\[]"),
    "Pajek": (read_pajek, (".net", ".paj"), r"^\*(?i:vertices) "),
    "GML": (libraries.read_gml, (".gml",), r"^graph\s*\["),
}


def read_graph(
    path: str | Path, *, directed: bool | None = None, header: bool | None = None
) -> Data:
    """Read an edge list, GraphML, GML, Pajek, Matrix Market or node-link JSON, gzipped or not.

    Weights, repeated edges and self-loops are dropped, and a log line says so. A file may hold
    256 MiB of text and 10 million nodes.

    Args:
        path: the file. Its content gives the format, or else its suffix.
        directed: default: as the file declares, and undirected if it does not.
        header: for an edge list, whether its first row is a header. Default: inferred.

    Returns:
        A graph with `node_names` and `directed`. An undirected one holds each edge both ways.
    """
    return read_with_attributes(Path(path).expanduser(), directed, header)[0]


def read_with_attributes(
    path: Path, directed: bool | None, header: bool | None
) -> tuple[Data, dict[str, dict[int, Any]]]:
    """The graph, and each node attribute's value by node index."""
    text = read_text(path, MAX_BYTES)
    kind, read = _format_of(path, text) or ("an edge list", partial(read_edge_list, header=header))
    try:
        content = read(text, path)
    except UserError:
        raise
    except Exception as error:  # the libraries raise whatever the damage leads to
        cause = f"it is not valid {kind} ({first_line(error)}); mend it, or save it again."
        raise fault(path, None, cause) from None
    if not content.names:
        raise fault(path, None, f"it has no nodes when read as {kind}; give a graph.")
    if kind != "an edge list" and len(set(content.names)) < len(content.names):
        [(name, _)] = Counter(content.names).most_common(1)
        raise fault(path, None, f"two nodes are called {name!r}; give each its own name.")

    is_directed = bool(content.directed) if directed is None else directed
    names, pairs = content.names, np.asarray(content.ends, dtype=np.int64).reshape(-1, 2)
    if is_directed and content.directed is False:
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
    digits = "".join(names)
    if not (digits.isascii() and digits.isdecimal()):
        _warn_of_lookalikes(names, path)
    elif kind == "an edge list":
        order = np.argsort(np.fromiter(map(float, names), float), kind="stable")
        names, pairs = [names[node] for node in order.tolist()], np.argsort(order)[pairs]
    edges, dropped = _simple(pairs, len(names), is_directed)

    aside = [
        *content.set_aside,
        *["direction"] * bool(content.directed and not is_directed),
        *dropped,
    ]
    log.info(
        f"Read {path.name} as {kind}: {len(names):,} nodes and {len(edges):,} "
        f"{'' if is_directed else 'un'}directed edges."
        + f" Set aside: {'; '.join(aside)}."
        * bool(aside)
    )
    return make_graph(edges, names, is_directed), content.attributes


def _warn_of_lookalikes(names: list[str], path: Path) -> None:
    """Names are taken exactly, but these may be slips."""
    seen: dict[str, str] = {}
    for name in names:
        plain = name if name.isascii() else unicodedata.normalize("NFKC", name)
        if (other := seen.setdefault(plain.casefold().rstrip("."), name)) != name:
            log.warning(f"{path.name}: {other!a} and {name!a} look alike, and are two nodes.")
            return


def _format_of(path: Path, text: str) -> tuple[str, Reader] | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    by_text = (k for k, (*_, start) in _FORMATS.items() if re.search(start, text[:4096], re.M))
    by_suffix = (kind for kind, (_, suffixes, _) in _FORMATS.items() if suffix in suffixes)
    kind = next(by_text, None) or next(by_suffix, None)
    return None if kind is None else (kind, _FORMATS[kind][0])


def _simple(pairs: np.ndarray, num_nodes: int, directed: bool) -> tuple[np.ndarray, list[str]]:
    """Each edge once, in written order, and words for what was dropped."""
    links = pairs.compress(pairs[:, 0] != pairs[:, 1], axis=0)
    u, v = links.T
    keys = u * num_nodes + v if directed else np.minimum(u, v) * num_nodes + np.maximum(u, v)
    edges = links.take(_first_places(keys), axis=0)
    counts = {
        "self-loops": len(pairs) - len(links),
        "repeated edges" if directed else "repeated or reversed edges": len(links) - len(edges),
    }
    return edges, [f"{count:,} {what}" for what, count in counts.items() if count]


def _first_places(keys: np.ndarray) -> np.ndarray:
    """Where each key first stands, ascending. `np.unique` would take the far slower stable sort."""
    order = np.argsort(keys)
    run_starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return np.sort(np.minimum.reduceat(order, run_starts))
