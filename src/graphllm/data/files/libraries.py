"""GraphML and GML through networkx, Matrix Market through SciPy, and node-link JSON."""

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

from graphllm.data.files.content import Content, check_size, fault


def read_graphml(text: str, path: Path) -> Content:
    if re.search("<!(DOCTYPE|ENTITY)", text):
        raise fault(path, None, "it has a DOCTYPE, whose entities are never expanded; remove it.")
    if (
        len(re.findall(r"<(?:\w+:)?graph[\s>]", re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.S)))
        > 1
    ):
        raise fault(path, None, "it holds several or nested graphs; save one flat graph.")
    # Attributes stay text, so that 007 keeps its zeros and a mistyped weight stops nothing.
    as_text = re.sub(r"""attr\.type\s*=\s*["']\w+["']""", 'attr.type="string"', text.lstrip())
    graph = nx.parse_graphml(as_text, force_multigraph=True)
    if "None" in graph and "None" not in text:
        raise fault(path, None, "a node has no id, or an edge lacks an end; give each one.")
    # igraph numbers its ids, and keeps the names in an attribute.
    is_numbered = all(re.fullmatch(r"n\d+", node) for node in graph)
    return _from_networkx(graph, "name" if is_numbered else None)


def read_gml(text: str, path: Path) -> Content:
    # As a multigraph, since networkx otherwise refuses a repeated edge.
    if not re.search(r"\bmultigraph\s+1", text):
        text = re.sub(
            r"\bgraph\s*\[", r"\g<0> multigraph 1 ", re.sub(r"\bmultigraph\s+0", "", text), count=1
        )
    graph = nx.parse_gml(text, label=None)
    return _from_networkx(graph, "label")


def read_matrix_market(text: str, path: Path) -> Content:
    raw = text.lstrip().encode()
    height, width, entries, layout, values, symmetry = mminfo(io.BytesIO(raw))
    if height != width:
        raise fault(path, None, f"the matrix is {height} x {width}; give a square one.")
    check_size(path, height)
    # SciPy makes room for what the header declares before it reads any of it.
    if (entries if layout == "coordinate" else height * width // 2) > len(raw):
        raise fault(path, None, "its header declares more entries than it has; mend the header.")
    matrix = coo_array(mmread(io.BytesIO(raw)))
    kept = (matrix.data != 0) & ((matrix.row >= matrix.col) | (symmetry == "general"))
    return Content(
        [str(number + 1) for number in range(height)],
        np.stack([matrix.row[kept], matrix.col[kept]], axis=1).ravel(),
        None if symmetry == "general" else False,
        set_aside=["weights"] * (values != "pattern"),
    )


def read_node_link(text: str, path: Path) -> Content:
    top = json.loads(text)
    keys = [key for key in ("links", "edges") if isinstance(top, dict) and key in top]
    if len(keys) != 1:
        raise fault(path, None, 'it is not node-link JSON; give "nodes", and "links" or "edges".')
    nodes = [node if isinstance(node, dict) else {"id": node} for node in top.get("nodes") or ()]
    links = [
        link if isinstance(link, dict) else dict(zip(("source", "target"), link, strict=False))
        for link in top[keys[0]]
    ]
    ends = [link.get(end) for link in links for end in ("source", "target")]
    if None in ends:
        number = ends.index(None) // 2 + 1
        raise fault(path, None, f'link {number} lacks "source" or "target"; give both.')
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
        raise fault(path, None, f'a link names {unknown[0]!r}; add it to "nodes".')
    directed = top.get("directed")
    if not isinstance(directed, bool | None):
        raise fault(path, None, f'"directed" is {directed!r}; give true or false.')
    extra = any(link.keys() - {"source", "target", "key"} for link in links)
    places = [index[_name(end)] for end in ends]
    return Content(names, places, directed, _by_attribute(nodes), ["edge attributes"] * extra)


def _name(value: Any) -> str:
    """JSON does not tell 1 from 1.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _from_networkx(graph: nx.Graph, name_attribute: str | None) -> Content:
    own = [data.get(name_attribute) for _, data in graph.nodes(data=True)]
    usable = None not in own and len(set(map(str, own))) == len(own)
    names = own if usable else list(graph)
    index = {node: place for place, node in enumerate(graph)}
    ends = [index[node] for edge in graph.edges() for node in edge]
    extra = any(data.keys() - {"id"} for *_, data in graph.edges(data=True))
    defaults = graph.graph.get("node_default", {})
    attributes = _by_attribute(defaults | data for _, data in graph.nodes(data=True))
    aside = ["edge attributes"] * extra
    aside += [f"{name_attribute}s, as not every node has its own"] * (any(own) and not usable)
    return Content([*map(str, names)], ends, graph.is_directed(), attributes, aside)


def _by_attribute(nodes: Iterable[Mapping[str, Any]]) -> dict[str, dict[int, Any]]:
    attributes: dict[str, dict[int, Any]] = {}
    for place, data in enumerate(nodes):
        for key, value in data.items():
            attributes.setdefault(key, {})[place] = value
    return attributes
