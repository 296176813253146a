"""GraphML.

It is read tag by tag and not by an XML parser, since models leave out quotes and closing tags,
and so that no entity is ever expanded.
"""

import re
from dataclasses import replace
from xml.sax.saxutils import quoteattr, unescape

from graphllm.encoders.formats.base import NamedGraph, graph_of

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<(graph|node|edge)(\s[^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<=\s)(\w++) ?= ?(?:"([^"]*+)"|'([^']*+)'|([^\s/]++))""")
_ESCAPES = {"&quot;": '"', "&apos;": "'", "&#9;": "\t", "&#10;": "\n", "&#13;": "\r"}


def write(graph: NamedGraph) -> str:
    edges = ((quoteattr(u), quoteattr(v)) for u, v in graph.edges)
    return "\n".join(
        [
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
            f'<graph id="G" edgedefault="{"directed" if graph.directed else "undirected"}">',
            *(f"<node id={quoteattr(node)}/>" for node in graph.nodes),
            *(f"<edge source={u} target={v}/>" for u, v in edges),
            "</graph>",
            "</graphml>",
        ]
    )


def read(text: str) -> NamedGraph | None:
    if not text.lstrip().startswith("<") or "<!DOCTYPE" in text or "<!ENTITY" in text:
        return None
    nodes, edges, directed = [], [], False
    for tag, rest in _TAG.findall(_COMMENT.sub("", text)):
        values = {
            key: unescape("".join(forms), _ESCAPES) for key, *forms in _ATTRIBUTE.findall(rest)
        }
        if tag == "graph":
            directed = values.get("edgedefault") == "directed"
        elif tag == "node" and "id" in values:
            nodes.append(values["id"])
        elif tag == "edge" and "source" in values and "target" in values:
            edges.append((values["source"], values["target"]))
        else:
            return None
    return replace(graph_of(edges, nodes), directed=directed) if nodes or edges else None
