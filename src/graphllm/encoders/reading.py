"""Reading back whatever an encoder wrote: any layout, with its weights and the blocks after it."""

import re
from collections.abc import Callable
from dataclasses import replace

from graphllm.encoders.formats import json_object, worded
from graphllm.encoders.formats.base import NUMBER, QUOTED, NamedGraph
from graphllm.encoders.formats.text import graph_block, read_graph_text

_NEXT_BLOCK = re.compile(r"\n(?:«(?!GRAPH»)|Target node: .*+\s*+\Z)")
# A quoted name is matched too, so that nothing inside it is taken for a weight.
_WEIGHT = re.compile(rf"{QUOTED}| \(weight ({NUMBER})\)|, weight ({NUMBER})(?=\))")


def read_layout(text: str) -> NamedGraph | None:
    """The graph that `text` holds or, in a whole reply, that its last `<graph>` block holds."""
    text = text.replace("\r\n", "\n")
    block = graph_block(text) or ""
    alone = _NEXT_BLOCK.split(text[max(0, text.rfind("\n«GRAPH»\n")) :], maxsplit=1)[0]
    # The exact readers go first, since the lenient one takes `{"edges": []}` for a node's list.
    attempts = [(_exactly, alone), (_leniently, text), (_exactly, block), (_leniently, block)]
    for read, part in [*attempts, (_leniently, alone)]:
        if graph := _with_weights(read, part):
            return graph
    return None


def _exactly(text: str) -> NamedGraph | None:
    return json_object.read(text) or worded.read(text)


def _leniently(text: str) -> NamedGraph | None:
    written = read_graph_text(text)
    return written.graph if written else None


def _with_weights(read: Callable[[str], NamedGraph | None], text: str) -> NamedGraph | None:
    """Read the text without its notes of weights. They come in the order of the edges."""
    weights = []

    def take_out(match: re.Match[str]) -> str:
        if number := match[1] or match[2]:
            weights.append(float(number))
        return "" if number else match[0]

    bare = _WEIGHT.sub(take_out, text) if "weight " in text else text
    if weights and (graph := read(bare)) and len(graph.edges) == len(weights):
        return replace(graph, weights=tuple(weights))
    return read(text)
