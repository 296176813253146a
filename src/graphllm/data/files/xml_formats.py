"""GraphML and GEXF through networkx, after mending what it would refuse in a valid file."""

import copy
import io
import math
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, tostring

import networkx as nx

from graphllm.data.files.cells import is_number
from graphllm.data.files.library_formats import from_networkx
from graphllm.data.files.raw_graph import RawGraph
from graphllm.data.text_files import file_error

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
# The one version that every networkx reads. The others differ only in what we set aside.
_GEXF = "http://www.gexf.net/1.2draft"
_GEXF_STRUCTURE = {"graph", "attributes", "attribute", "default", "attvalues", "attvalue"}
_GEXF_STRUCTURE |= {"nodes", "node", "edges", "edge"}


def read_graphml(text: str, path: Path) -> RawGraph:
    root, graph = _parse(text, path, "graphml", _GRAPHML)
    # Neo4j uses keys that it does not declare.
    declared = {key.get("id") for key in root.iterfind("{*}key")}
    for name in sorted({data.get("key", "") for data in root.iterfind(".//{*}data")} - declared):
        root.insert(0, Element(f"{{{_GRAPHML}}}key", id=name))
    for key in root.iterfind("{*}key"):
        # Attributes stay text, so that 007 keeps its zeros and a mistyped weight stops nothing.
        key.attrib |= {"attr.type": "string", "attr.name": key.get("attr.name", key.get("id", ""))}

    default = "true" if graph.get("edgedefault") == "directed" else "false"
    if _mix_edges_into_arcs(
        graph, lambda edge: edge.attrib.pop("directed", default) in ("true", "1")
    ):
        graph.set("edgedefault", "directed")
    elif graph.find("{*}edge") is not None:
        graph.set("edgedefault", "undirected")
    read = nx.parse_graphml(tostring(root, encoding="unicode"), force_multigraph=True)
    # igraph numbers its ids, and keeps the names in an attribute.
    is_numbered = all(re.fullmatch(r"n\d+", node) for node in read)
    return from_networkx(read, "name" if is_numbered else None)


def read_gexf(text: str, path: Path) -> RawGraph:
    root, graph = _parse(text, path, "gexf", _GEXF)
    for element in list(root.iter()):
        element[:] = [child for child in element if _local_name(child) in _GEXF_STRUCTURE]
        for time in ("start", "end", "mode"):
            element.attrib.pop(time, None)
        if _local_name(element) == "attribute":
            element.set("type", "string")

    default = graph.get("defaultedgetype", "undirected")
    for edges in graph.iterfind("{*}edges"):
        has_weights = any("weight" in edge.attrib for edge in edges)
        for edge in edges:
            if has_weights:  # the default is 1, which Gephi leaves out
                weight = edge.get("weight", "1").strip()
                edge.set(
                    "weight", weight if is_number(weight) and "," not in weight else str(math.nan)
                )
        if _mix_edges_into_arcs(edges, lambda edge: edge.attrib.pop("type", default) == "directed"):
            graph.set("defaultedgetype", "directed")
        elif len(edges):
            graph.set("defaultedgetype", "undirected")
    return from_networkx(nx.read_gexf(io.BytesIO(tostring(root))), "label")


def _parse(text: str, path: Path, root_name: str, namespace: str) -> tuple[Element, Element]:
    """The root and its one graph, with the format's own elements in `namespace`."""
    if re.search("<!(DOCTYPE|ENTITY)", text):
        raise file_error(
            path, None, "it has a DOCTYPE, whose entities are never expanded; remove it."
        )
    root = fromstring(text.lstrip())
    if _local_name(root) != root_name:
        cause = f"it is XML that starts with <{_local_name(root)}>; save it as GraphML or GEXF."
        raise file_error(path, None, cause)
    own = root.tag.removesuffix(root_name)
    for element in root.iter():
        if element.tag == own + _local_name(element):
            element.tag = f"{{{namespace}}}{_local_name(element)}"
    graphs = list(root.iter(f"{{{namespace}}}graph"))
    if len(graphs) != 1:
        cause = "several or nested graphs" if graphs else "no graph"
        raise file_error(path, None, f"it holds {cause}; save one flat graph.")
    for name, needed in (("node", {"id"}), ("edge", {"source", "target"})):
        if any(needed - element.attrib.keys() for element in root.iter(f"{{{namespace}}}{name}")):
            raise file_error(
                path, None, "a node has no id, or an edge lacks an end; give each one."
            )
    return root, graphs[0]


def _mix_edges_into_arcs(parent: Element, pop_direction: Callable[[Element], bool]) -> bool:
    """Whether there are arcs. If so, each undirected edge is given an arc back."""
    edges = parent.findall("{*}edge")
    undirected = [edge for edge in edges if not pop_direction(edge)]
    if len(undirected) == len(edges):
        return False
    for edge in map(copy.deepcopy, undirected):
        edge.attrib |= {"source": edge.attrib["target"], "target": edge.attrib["source"]}
        parent.append(edge)
    return True


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
