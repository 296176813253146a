"""`read_graph`: a graph file of any supported format, as a simple graph."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch_geometric.data import Data

from graphllm.core.errors import UserError, suggest
from graphllm.data.files.formats import format_named, parse_graph_file
from graphllm.data.files.name_checks import refuse_missing_values, warn_of_similar_names
from graphllm.data.files.raw_graph import MAX_BYTES, RawGraph, ReadOptions
from graphllm.data.files.weights import read_weights
from graphllm.data.graphs import make_graph
from graphllm.data.text_files import file_error, read_text
from graphllm.data.type_names import set_edge_types, types_by_arc

log = logging.getLogger(__name__)


@dataclass
class GraphFile:
    """A file's graph, each node attribute's value by node, and why its weights are unusable."""

    graph: Data
    attributes: dict[str, dict[int, Any]]
    weight_error: UserError | None


def read_graph(
    path: str | Path,
    *,
    directed: bool | None = None,
    header: bool | None = None,
    format: str | None = None,
    columns: Sequence[str | int] | None = None,
    weight: str | int | None = None,
    relation: str | int | None = None,
    multigraph: bool = False,
) -> Data:
    """Read a graph from a table or a file in a named format, gzipped or not.

    Repeated edges and self-loops are dropped, and a log line says so. A file may hold 256 MiB of
    text and 10 million nodes.

    Args:
        path: the file.
        directed: default: as the file declares, and undirected if it does not.
        header: whether a table's first row is a header. Default: inferred.
        format: "edges", "matrix", "adjacency", "edge_index", "graphml", "gexf", "gml", "pajek",
            "mtx", "json", "tgf", "ntriples", "turtle" or "openke". Default: what the content
            shows, or else the suffix.
        columns: the two columns of an edge list that hold the ends, by title or by number from 0.
        weight: the column or edge attribute that holds the weights. Default: the one called
            weight, or the third column of an edge list that has no header.
        relation: the column or edge attribute that names each edge's type, or False for none.
            Default: the middle column of triples.
        multigraph: read it as `data.graph` does. Self-loops stay, triples are directed, and
            encoders write each relation beside its edge.

    Returns:
        A graph with `node_names` and `directed`. An undirected one holds each edge both ways. If
        the file has weights, so has `edge_weight`, with NaN where one is missing or ambiguous.
        Relations are in `edge_type_name`.
    """
    options = ReadOptions(format, columns, header, weight, relation, multigraph)
    try:
        return read_file(Path(path).expanduser(), directed, options).graph
    except UserError as error:
        if " data." in f" {error}":
            raise UserError(f"{error} In read_graph, leave out the prefix 'data.'.") from None
        raise


def read_file(path: Path, directed: bool | None, options: ReadOptions) -> GraphFile:
    options = _checked_options(options)
    title, raw = parse_graph_file(read_text(path, MAX_BYTES), path, options)
    if not raw.names:
        raise file_error(path, None, f"it has no nodes when read as {title}; give a graph.")
    if raw.lists_nodes and len(set(raw.names)) < len(raw.names):
        [(name, _)] = Counter(raw.names).most_common(1)
        raise file_error(path, None, f"two nodes are called {name!r}; give each its own name.")
    if not raw.lists_nodes and options.format is None:
        refuse_missing_values(raw.names, path)

    if raw.relations is None and options.relation not in (None, False):
        raw.relations = _take_edge_attribute(raw, str(options.relation), path)
    if options.multigraph and options.relation is None and "relation" in raw.edge_attributes:
        raw.relations = _take_edge_attribute(raw, "relation", path)
    if options.relation is False:
        raw.relations = None
    if options.multigraph and directed is None and raw.relations is not None:
        directed = True

    names, pairs = _nodes_in_order(raw, path)
    is_directed = bool(raw.directed) if directed is None else directed
    # Asked for as directed, a graph that is declared undirected has each edge both ways.
    is_doubled = is_directed and raw.directed is False
    is_multigraph = options.multigraph and (is_directed or raw.relations is None)
    keep_loops = is_multigraph and not is_doubled
    first_copy = _first_copies(pairs, len(names), is_directed and not is_doubled, keep_loops)
    edges = pairs[first_copy == np.arange(len(pairs))]
    weights = read_weights(raw, options.weight, first_copy, path)

    aside = [*raw.set_aside, *(f"the edges' {name}" for name in weights.set_aside[:5])]
    if raw.directed and not is_directed and raw.relations is None:
        aside.append("direction")
    if loops := np.count_nonzero(first_copy < 0):
        aside.append(f"{loops:,} self-loops")
    if (repeats := len(pairs) - loops - len(edges)) and raw.relations is None:
        aside.append(f"{repeats:,} repeated {'' if is_directed else 'or reversed '}edges")
    values = weights.values
    if is_doubled:
        edges, values = _both_ways(pairs, len(names), values, first_copy)
    graph = make_graph(edges, names, is_directed, values)
    if is_multigraph and (raw.relations is not None or (edges[:, 0] == edges[:, 1]).any()):
        graph.multigraph = True
    if raw.relations is not None:
        _add_relations(graph, raw, pairs)
        title += f" with {len(set(map(str, raw.relations)) - {'', 'None'}):,} relations"
    _log_summary(path, title, len(names), len(edges), is_directed, values, aside)
    return GraphFile(graph, raw.attributes, weights.error)


def _take_edge_attribute(raw: RawGraph, key: str, path: Path) -> list[Any]:
    if key not in raw.edge_attributes:
        fix = suggest(key, raw.edge_attributes) if raw.edge_attributes else "leave it out."
        raise file_error(path, None, f"data.relation={key} is no edge attribute; {fix}")
    return list(raw.edge_attributes.pop(key))


def _add_relations(graph: Data, raw: RawGraph, pairs: np.ndarray) -> None:
    """Give the graph the names in `raw.relations`. `pairs` are the file's edges, [E, 2]."""
    arcs, names = [(u, v) for u, v in pairs.tolist()], list(raw.relations or ())
    if raw.directed is False:  # the file says that no edge has a direction
        arcs, names = arcs + [(v, u) for u, v in arcs], names * 2
    set_edge_types(graph, types_by_arc(arcs, names))


def _checked_options(options: ReadOptions) -> ReadOptions:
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


def _nodes_in_order(raw: RawGraph, path: Path) -> tuple[list[str], np.ndarray]:
    """The names and the [E, 2] ends. Ids that the file does not list are sorted by value."""
    names, pairs = raw.names, np.asarray(raw.ends, dtype=np.int64).reshape(-1, 2)
    digits = "".join(names)
    if not (digits.isascii() and digits.isdecimal()):
        warn_of_similar_names(names, path, "nodes")
    elif not raw.lists_nodes:
        order = np.argsort(np.fromiter(map(float, names), float), kind="stable")
        return [names[node] for node in order.tolist()], np.argsort(order)[pairs]
    return names, pairs


def _first_copies(
    pairs: np.ndarray, num_nodes: int, directed: bool, keep_loops: bool = False
) -> np.ndarray:
    """For each pair the place where its edge first stands, or -1 for a self-loop that goes."""
    u, v = pairs.T
    keys = u * num_nodes + v if directed else np.minimum(u, v) * num_nodes + np.maximum(u, v)
    edge, _ = pd.factorize(keys)  # numbered by first appearance
    first_copy = np.flatnonzero(~pd.Index(edge).duplicated())[edge]
    first_copy[(u == v) & (not keep_loops)] = -1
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
