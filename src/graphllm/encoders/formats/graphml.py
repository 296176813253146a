"""GraphML.

It is read tag by tag and not by an XML parser, since models leave out quotes and closing tags,
and so that no entity is ever expanded.
"""

import re
from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr, unescape

from graphllm.encoders.formats.base import NUMBER, NamedGraph, graph_of

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TAG = re.compile(r"<(graph|node|edge)(\s[^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<=\s)(\w++) ?= ?(?:"([^"]*+)"|'([^']*+)'|([^\s/]++))""")
_KEY = re.compile(r"<key(\s[^<>]*+)>")
_DATA = re.compile(rf"<data(\s[^<>]*+)>\s*+({NUMBER})\s*+<")
_WEIGHT_KEY = '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
_RELATION_KEY = '<key id="relation" for="edge" attr.name="relation" attr.type="string"/>'
_ESCAPES = {"&quot;": '"', "&apos;": "'", "&#9;": "\t", "&#10;": "\n", "&#13;": "\r"}


def write(graph: NamedGraph) -> str:
    return "\n".join(
        [
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
            *([] if graph.weights is None else [_WEIGHT_KEY]),
            *([] if graph.relations is None else [_RELATION_KEY]),
            f'<graph id="G" edgedefault="{"directed" if graph.directed else "undirected"}">',
            *(f"<node id={quoteattr(node)}/>" for node in graph.nodes),
            *(_edge(*row) for row in graph.rows()),
            "</graph>",
            "</graphml>",
        ]
    )


def _edge(u: str, v: str, relation: str | None, weight: float | None) -> str:
    values = {"relation": relation and escape(relation), "weight": weight}
    data = "".join(f'<data key="{k}">{one}</data>' for k, one in values.items() if one is not None)
    return f"<edge source={quoteattr(u)} target={quoteattr(v)}{f'>{data}</edge>' if data else '/>'}"


def read(text: str) -> NamedGraph | None:
    if not text.lstrip().startswith("<") or "<!DOCTYPE" in text or "<!ENTITY" in text:
        return None
    nodes, edges, directed = [], [], False
    text = _COMMENT.sub("", text)
    for tag, rest in _TAG.findall(text):
        values = _attributes(rest)
        if tag == "graph":
            directed = values.get("edgedefault") == "directed"
        elif tag == "node" and "id" in values:
            nodes.append(values["id"])
        elif tag == "edge" and "source" in values and "target" in values:
            edges.append((values["source"], values["target"]))
        else:
            return None
    if not nodes and not edges:
        return None
    weights = _weights(text)
    is_weighted = weights and len(weights) == len(edges)
    graph = graph_of(edges, nodes)
    return replace(graph, directed=directed, weights=weights if is_weighted else None)


def _attributes(tag: str) -> dict[str, str]:
    return {key: unescape("".join(forms), _ESCAPES) for key, *forms in _ATTRIBUTE.findall(tag)}


def _weights(text: str) -> tuple[float, ...]:
    """The values of the edges' attribute "weight", in written order."""
    declared = [(key, _attributes(key)) for key in _KEY.findall(text)]
    ids = {
        values.get("id")
        for key, values in declared
        if 'attr.name="weight"' in key and values.get("for") == "edge"
    }
    data = _DATA.findall(text) if ids else []
    return tuple(float(number) for tag, number in data if _attributes(tag).get("key") in ids)
