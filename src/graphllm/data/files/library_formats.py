"""GML through networkx, Matrix Market through SciPy, and node-link JSON."""

import io
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from graphllm.data.files.raw_graph import RawGraph, check_node_count, labels_or_ids
from graphllm.data.text_files import file_error

# A string or a comment, to be passed over, or else a key and its bare value.
_GML_PAIR = re.compile(r'"[^"]*"|#.*|\b(\w+\s+)([^\s"\[\]]+)')
# Numbers as igraph and others write them. networkx refuses -Inf, and takes 1e-05 for 1.
_GML_ODD_NUMBER = re.compile(r"(?![+-]?INF$|NAN$)(?i:[+-]?(?:inf|infinity|nan|\d+e[+-]?\d+))")


def read_gml(text: str, path: Path) -> RawGraph:
    # As a multigraph, since networkx otherwise refuses a repeated edge.
    if not re.search(r"\bmultigraph\s+1", text):
        text = re.sub(
            r"\bgraph\s*\[", r"\g<0> multigraph 1 ", re.sub(r"\bmultigraph\s+0", "", text), count=1
        )
    graph = nx.parse_gml(_GML_PAIR.sub(_quote_odd_number, text), label=None)
    return from_networkx(graph, "label")


def _quote_odd_number(pair: re.Match[str]) -> str:
    return f'{pair[1]}"{pair[2]}"' if pair[2] and _GML_ODD_NUMBER.fullmatch(pair[2]) else pair[0]


def read_matrix_market(text: str, path: Path) -> RawGraph:
    encoded = text.lstrip().encode()
    height, width, entries, layout, values, symmetry = mminfo(io.BytesIO(encoded))
    if height != width:
        raise file_error(path, None, f"the matrix is {height} x {width}; give a square one.")
    check_node_count(path, height)
    # SciPy makes room for what the header declares before it reads any of it.
    if (entries if layout == "coordinate" else height * width // 2) > len(encoded):
        raise file_error(
            path, None, "its header declares more entries than it has; mend the header."
        )
    matrix = coo_array(mmread(io.BytesIO(encoded)))
    kept = (matrix.data != 0) & ((matrix.row >= matrix.col) | (symmetry == "general"))
    return RawGraph(
        [str(number + 1) for number in range(height)],
        np.stack([matrix.row[kept], matrix.col[kept]], axis=1).ravel(),
        None if symmetry == "general" else False,
        edge_attributes={"weight": matrix.data[kept]} if values in ("real", "integer") else {},
    )


def read_node_link(text: str, path: Path) -> RawGraph:
    top = json.loads(text)
    keys = [key for key in ("links", "edges") if isinstance(top, dict) and key in top]
    if len(keys) != 1:
        raise file_error(
            path, None, 'it is not node-link JSON; give "nodes", and "links" or "edges".'
        )
    nodes = [node if isinstance(node, dict) else {"id": node} for node in top.get("nodes") or ()]
    links = [
        link if isinstance(link, dict) else dict(zip(("source", "target"), link, strict=False))
        for link in top[keys[0]]
    ]
    ends = [link.get(end) for link in links for end in ("source", "target")]
    if None in ends:
        number = ends.index(None) // 2 + 1
        raise file_error(path, None, f'link {number} lacks "source" or "target"; give both.')
    nodes = nodes or [{"id": name} for name in dict.fromkeys(map(_name, ends))]
    names = [_name(node.get("id", node.get("name", place))) for place, node in enumerate(nodes)]
    index = {name: place for place, name in enumerate(names)}
    # D3's older files point to a node by its place in the list.
    by_place = all(type(end) is int for end in ends) and (
        not any("id" in node for node in nodes) or not any(name.isdecimal() for name in names)
    )
    if by_place:
        index = {str(place): place for place in range(len(names))}
    if unknown := [end for end in ends if _name(end) not in index]:
        raise file_error(path, None, f'a link names {unknown[0]!r}; add it to "nodes".')
    directed = top.get("directed")
    if not isinstance(directed, bool | None):
        raise file_error(path, None, f'"directed" is {directed!r}; give true or false.')
    columns = _edge_columns(links, without={"source", "target", "key"})
    places = [index[_name(end)] for end in ends]
    return RawGraph(names, places, directed, _by_attribute(nodes), columns)


def _name(value: Any) -> str:
    """JSON does not tell 1 from 1.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def from_networkx(graph: nx.Graph, name_attribute: str | None) -> RawGraph:
    """What networkx has read. `name_attribute` names the nodes, if each has its own."""
    labels = [data.get(name_attribute) for _, data in graph.nodes(data=True)]
    names = labels_or_ids(labels, list(graph))
    index = {node: place for place, node in enumerate(graph)}
    ends = [index[node] for edge in graph.edges() for node in edge]
    node_default, edge_default = (graph.graph.get(f"{of}_default", {}) for of in ("node", "edge"))
    attributes = _by_attribute(node_default | data for _, data in graph.nodes(data=True))
    edges = [edge_default | data for *_, data in graph.edges(data=True)]
    raw = RawGraph(names, ends, graph.is_directed(), attributes, _edge_columns(edges, {"id"}))
    if any(labels) and names != list(map(str, labels)):
        raw.set_aside.append(f"{name_attribute}s, as not every node has its own")
    return raw


def _edge_columns(edges: list[dict[str, Any]], without: set[str]) -> dict[str, Any]:
    """For each attribute its value on every edge, or None."""
    keys = dict.fromkeys(key for edge in edges for key in edge if key not in without)
    return {key: [edge.get(key) for edge in edges] for key in keys}


def _by_attribute(nodes: Iterable[Mapping[str, Any]]) -> dict[str, dict[int, Any]]:
    attributes: dict[str, dict[int, Any]] = {}
    for place, data in enumerate(nodes):
        for key, value in data.items():
            attributes.setdefault(key, {})[place] = value
    return attributes
