"""Writing a graph in a named format, and reading a text in whichever format it has."""

import re
from dataclasses import replace
from typing import NamedTuple

from graphllm.core.errors import UserError
from graphllm.encoders.formats import adjacency_list, ascii_tree, edge_list, graphml
from graphllm.encoders.formats.base import NAME, Format, NamedGraph, graph_of, names_in

# In the order in which they are tried: `1 -> 2` is an edge before it is a node's list.
_MODULES = {
    "graphml": graphml,
    "edge_list": edge_list,
    "adjacency_list": adjacency_list,
    "ascii_tree": ascii_tree,
}
# The formats that ReGraph rewrites between.
REWRITE_FORMATS: tuple[Format, ...] = ("ascii_tree", "adjacency_list", "edge_list")

_OPEN, _CLOSE = "<graph>", "</graph>"
_ONLY_A_MENTION = re.compile(r"[ `'\"]*+(?:and|\.\.\.|…)[ `'\"]*+")
_NEXT_MARKER = re.compile(r"«[A-Z_]++»|^«", re.MULTILINE)
_FENCED = re.compile(r"```[\w+-]*+[ \t]*+\n(.*?)(?:```|\Z)", re.DOTALL)
_TITLE = re.compile(
    r"[\s#*]*+(?=\w)(?:the )?(?:(?P<direction>(?:un)?directed) ?)?"
    r"(?:(?:edge|adjacency)[ _]?list|ascii(?:[ _]tree)?|edges|tree|graph)?"
    r"(?: format| representation| encoding)?\*{0,2}(?:[ ]?[:=]\*{0,2}|[ ]*+(?=\n))",
    re.IGNORECASE,
)
# A sentence that introduces the graph, a Python name, or the heading of its columns.
_INTRODUCTION = re.compile(
    r"\s*+(?:[^\W\d]\w*+ (?=[^\n:]{0,80}\b(?:list|tree|graph|format)\b)[^\n:]{1,120}+:[* ]*+\n"
    r"|\w++ = (?=[{\[]\s*+[\[(]|\{\s*+\S{1,40}?:)|root: \S++ *+\n|\(from, ?to\)\n|from: \[to\]\n)",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"(?<=[\])]) {1,9}(?:#|//)[^\n\"]{0,120}+$| ?\((?:root|leaf|no children)\) ?$", re.M
)
_NODES_LINE = re.compile(rf"\s*+nodes:((?:[ ,\[{{]*+{NAME})*+)[ \]}}]*+\n", re.IGNORECASE)


class Written(NamedTuple):
    """A graph, and the format that it was found in."""

    graph: NamedGraph
    format: Format


def write_graph(graph: NamedGraph, format: Format) -> str:
    """ReGraph's three formats are directed, unless a first line says "undirected"."""
    if not graph.nodes:
        raise UserError(f"{format} cannot hold a graph with no nodes; give one that has some.")
    text = _MODULES[format].write(graph)
    return text if graph.directed or format == "graphml" else f"undirected\n{text}"


def can_hold(graph: NamedGraph, format: Format) -> bool:
    try:
        write_graph(graph, format)
    except UserError:
        return False
    return True


def read_graph_text(text: str) -> Written | None:
    """The graph that `text` is, apart from a code fence or a title. None if it is none."""
    text = text.replace("\r\n", "\n")
    if fenced := _FENCED.findall(text):
        text = fenced[-1]
    if found := graphml.read(text):
        return Written(found, "graphml")

    text, listed, directed = _without_heading(_REMARK.sub("", text.replace("\xa0", " ")))
    for format, module in _MODULES.items():
        if graph := module.read(text):
            if listed:
                graph = graph_of(graph.edges, [*listed, *graph.nodes])
            return Written(replace(graph, directed=directed), format)  # type: ignore[arg-type]
    return None


def graph_block(reply: str) -> str | None:
    """What the last `<graph>` block holds."""
    start = len(reply)
    while (start := reply.rfind(_OPEN, 0, max(0, reply.rfind(_CLOSE, 0, start)))) >= 0:
        block = reply[start + len(_OPEN) : reply.index(_CLOSE, start)]
        if not _ONLY_A_MENTION.fullmatch(block):
            # A space after the tag is no indentation of a tree's root.
            return block.lstrip(" \t")
    return None


def _without_heading(text: str) -> tuple[str, list[str], bool]:
    """The rest of the text, the nodes that its heading lists, and whether it is directed."""
    listed, directed = [], True
    if "«GRAPH»" in text:  # the CL-OWL encoders
        text, directed = _NEXT_MARKER.split(text.rpartition("«GRAPH»")[2])[0], False
    for _ in range(3):
        if title := _TITLE.match(text):
            if title["direction"]:
                directed = title["direction"].lower() == "directed"
            text = text[title.end() :]
        elif introduction := _INTRODUCTION.match(text):
            directed &= "undirected" not in introduction[0].lower()
            text = text[introduction.end() :]
        elif nodes := _NODES_LINE.match(text):
            listed, text = names_in(nodes[1]), text[nodes.end() :]
    return text, listed, directed
