"""`read_graph`: a graph file of any supported format, as a simple graph."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from torch_geometric.data import Data

from graphllm.core.errors import UserError, suggest
from graphllm.data.files.content import MAX_BYTES, Content, ReadOptions, fault
from graphllm.data.files.formats import format_named, read_content
from graphllm.data.files.names import refuse_missing_values, warn_of_lookalikes
from graphllm.data.files.relations import add_relations
from graphllm.data.files.weights import read_weights
from graphllm.data.graphs import make_graph
from graphllm.data.text_files import read_text

log = logging.getLogger(__name__)


@dataclass
class GraphFile:
    """A file's graph, each node attribute's value by node, and why its weights are unusable."""

    graph: Data
    attributes: dict[str, dict[int, Any]]
    weight_fault: UserError | None


def read_graph(
    path: str | Path,
    *,
    directed: bool | None = None,
    header: bool | None = None,
    format: str | None = None,
    columns: Sequence[str | int] | None = None,
    weight: str | int | None = None,
    relation: str | int | None = None,
) -> Data:
    """Read a graph from a table or a file in a named format, gzipped or not.

    Repeated edges and self-loops are dropped, and a log line says so. A file may hold 256 MiB of
    text and 10 million nodes.

    Args:
        path: the file.
        directed: default: as the file declares, and undirected if it does not.
        header: whether a table's first row is a header. Default: inferred.
        format: "edges", "matrix", "adjacency", "edge_index", "graphml", "gexf", "gml", "pajek",
            "mtx", "json" or "tgf". Default: what the content shows, or else the suffix.
        columns: the two columns of an edge list that hold the ends, by title or by number from 0.
        weight: the column or edge attribute that holds the weights. Default: the one called
            weight, or the third column of an edge list that has no header.
        relation: the column or edge attribute that names each edge's type, or False for none.
            Default: the middle column of triples.

    Returns:
        A graph with `node_names` and `directed`. An undirected one holds each edge both ways. If
        the file has weights, so has `edge_weight`, with NaN where one is missing or ambiguous.
        Relations are in `edge_type_name`.
    """
    options = ReadOptions(format, columns, header, weight, relation)
    try:
        return read_file(Path(path).expanduser(), directed, options).graph
    except UserError as error:
        if " data." in f" {error}":
            raise UserError(f"{error} In read_graph, leave out the prefix 'data.'.") from None
        raise


def read_file(path: Path, directed: bool | None, options: ReadOptions) -> GraphFile:
    options = _checked(options)
    title, content = read_content(read_text(path, MAX_BYTES), path, options)
    if not content.names:
        raise fault(path, None, f"it has no nodes when read as {title}; give a graph.")
    if content.lists_nodes and len(set(content.names)) < len(content.names):
        [(name, _)] = Counter(content.names).most_common(1)
        raise fault(path, None, f"two nodes are called {name!r}; give each its own name.")
    if not content.lists_nodes and options.format is None:
        refuse_missing_values(content.names, path)

    if content.relations is None and options.relation not in (None, False):
        content.relations = _take_edge_attribute(content, str(options.relation), path)

    names, pairs = _nodes_in_order(content, path)
    is_directed = bool(content.directed) if directed is None else directed
    # Asked for as directed, a graph that is declared undirected has each edge both ways.
    is_doubled = is_directed and content.directed is False
    first_copy = _first_copies(pairs, len(names), is_directed and not is_doubled)
    edges = pairs[first_copy == np.arange(len(pairs))]
    weights = read_weights(content, options.weight, first_copy, path)

    aside = [*content.set_aside, *(f"the edges' {name}" for name in weights.set_aside[:5])]
    if content.directed and not is_directed and content.relations is None:
        aside.append("direction")
    if loops := np.count_nonzero(first_copy < 0):
        aside.append(f"{loops:,} self-loops")
    if (repeats := len(pairs) - loops - len(edges)) and content.relations is None:
        aside.append(f"{repeats:,} repeated {'' if is_directed else 'or reversed '}edges")
    values = weights.values
    if is_doubled:
        edges, values = _both_ways(pairs, len(names), values, first_copy)
    graph = make_graph(edges, names, is_directed, values)
    if content.relations is not None:
        add_relations(graph, content, pairs)
        title += f" with {len(set(map(str, content.relations)) - {'', 'None'}):,} relations"
    _log_summary(path, title, len(names), len(edges), is_directed, values, aside)
    return GraphFile(graph, content.attributes, weights.fault)


def _take_edge_attribute(content: Content, key: str, path: Path) -> list[Any]:
    if key not in content.edge_attributes:
        fix = suggest(key, content.edge_attributes) if content.edge_attributes else "leave it out."
        raise fault(path, None, f"data.relation={key} is no edge attribute; {fix}")
    return list(content.edge_attributes.pop(key))


def _checked(options: ReadOptions) -> ReadOptions:
    """The options, with the format under its own key."""
    kind = None if options.format is None else format_named(options.format)
    columns = options.columns
    if columns is not None:
        is_pair = (
            isinstance(columns, Sequence) and not isinstance(columns, str) and len(columns) == 2
        )
        if not (is_pair and all(map(_is_column, columns)) and str(columns[0]) != str(columns[1])):
            raise UserError(
                "data.columns does not name two columns; give two titles, or two "
                "numbers from 0, as in data.columns=[0,2]."
            )
        if kind not in (None, "edges"):
            raise UserError(
                f"data.columns is for edge lists; leave it out with data.format={kind}."
            )
    if options.weight is not None and not _is_column(options.weight):
        raise UserError(
            f"data.weight={options.weight} is no column; give a title, or a number from 0."
        )
    if not (options.relation is None or options.relation is False or _is_column(options.relation)):
        raise UserError(
            f"data.relation={options.relation} is no column; give a title, a number from 0, or "
            "false."
        )
    return replace(options, format=kind)


def _is_column(value: object) -> bool:
    return isinstance(value, str) or (type(value) is int and value >= 0)


def _nodes_in_order(content: Content, path: Path) -> tuple[list[str], np.ndarray]:
    """The names and the [E, 2] ends. Ids that the file does not list are sorted by value."""
    names, pairs = content.names, np.asarray(content.ends, dtype=np.int64).reshape(-1, 2)
    digits = "".join(names)
    if not (digits.isascii() and digits.isdecimal()):
        warn_of_lookalikes(names, path, "nodes")
    elif not content.lists_nodes:
        order = np.argsort(np.fromiter(map(float, names), float), kind="stable")
        return [names[node] for node in order.tolist()], np.argsort(order)[pairs]
    return names, pairs


def _first_copies(pairs: np.ndarray, num_nodes: int, directed: bool) -> np.ndarray:
    """For each pair the place where its edge first stands, or -1 for a self-loop."""
    u, v = pairs.T
    keys = u * num_nodes + v if directed else np.minimum(u, v) * num_nodes + np.maximum(u, v)
    # `np.unique` would take the far slower stable sort.
    order = np.argsort(keys)
    run_starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    first_copy = np.empty_like(order)
    run_lengths = np.diff(run_starts, append=len(order))
    first_copy[order] = np.repeat(np.minimum.reduceat(order, run_starts), run_lengths)
    first_copy[u == v] = -1
    return first_copy


def _both_ways(
    pairs: np.ndarray, num_nodes: int, weights: np.ndarray | None, first_copy: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """The written arcs and then those back, each once, with the weight of its edge."""
    arcs = np.concatenate([pairs, pairs[:, ::-1]])
    is_kept = _first_copies(arcs, num_nodes, directed=True) == np.arange(len(arcs))
    if weights is not None:
        edge_of_first = np.cumsum(first_copy == np.arange(len(pairs))) - 1
        weights = weights[edge_of_first[np.tile(first_copy, 2)[is_kept]]]
    return arcs[is_kept], weights


def _log_summary(
    path: Path,
    title: str,
    num_nodes: int,
    num_edges: int,
    directed: bool,
    weights: np.ndarray | None,
    set_aside: list[str],
) -> None:
    summary = f"Read {path.name} as {title}: {num_nodes:,} nodes and {num_edges:,} "
    summary += "directed edges" if directed else "undirected edges"
    if weights is not None:
        unknown = np.count_nonzero(np.isnan(weights))
        summary += " with weights" + (f", {unknown:,} missing or ambiguous" if unknown else "")
    log.info(f"{summary}. Set aside: {'; '.join(set_aside)}." if set_aside else f"{summary}.")
