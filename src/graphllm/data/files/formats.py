"""The formats that have a name, and how a file shows which one it has."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from graphllm.core.errors import UserError, first_line, suggest
from graphllm.data.files import library_formats, triple_formats, xml_formats
from graphllm.data.files.node_lists import is_tgf, read_tgf
from graphllm.data.files.pajek import read_pajek
from graphllm.data.files.raw_graph import RawGraph, ReadOptions
from graphllm.data.files.table_formats import TABLE_FORMATS, read_graph_table
from graphllm.data.text_files import file_error


class Format(NamedTuple):
    """`start` is a pattern that the first lines of such a file match."""

    title: str
    read: Callable[[str, Path], RawGraph]
    suffixes: tuple[str, ...]
    start: str


# By the value of `format` that stands for each.
_FORMATS = {
    "gexf": Format("GEXF", xml_formats.read_gexf, (".gexf",), r"\A\s*(?=<)(?s:.*)<gexf\b"),
    "graphml": Format(
        "GraphML", xml_formats.read_graphml, (".graphml", ".xml"), r"\A\s*<(?:\?xml|graphml|!)"
    ),
    "mtx": Format(
        "Matrix Market", library_formats.read_matrix_market, (".mtx",), r"\A\s*%%MatrixMarket"
    ),
    "json": Format("node-link JSON", library_formats.read_node_link, (".json",), r"\A\s*[{\[]"),
    "pajek": Format("Pajek", read_pajek, (".net", ".paj"), r"^\*(?i:vertices)\s"),
    "gml": Format("GML", library_formats.read_gml, (".gml",), r"^graph\s*\["),
    "tgf": Format("TGF", read_tgf, (".tgf",), r"(?!)"),
    "turtle": Format("Turtle", triple_formats.read_turtle, (".ttl",), triple_formats.TURTLE_START),
    "ntriples": Format(
        "N-Triples", triple_formats.read_ntriples, (".nt",), triple_formats.NTRIPLES_START
    ),
    "openke": Format("OpenKE's ids", triple_formats.read_openke, (), r"(?!)"),
}
_OTHER_NAMES = {"matrixmarket": "mtx", "nodelink": "json", "nodelinkjson": "json", "net": "pajek"}
_OTHER_NAMES |= {"nt": "ntriples", "ttl": "turtle"}
_OTHER_NAMES |= {"edgelist": "edges", "adjlist": "adjacency", "edgeindex": "edge_index"}

# Formats that we do not read, though some would pass for a table.
_UNREAD_FORMATS = {
    "Graphviz's DOT": (r'^\s*(?i:(?:strict\s+)?(?:di)?graph)(?:\s+(?:"[^"]*"|[\w.]+))?\s*\{'),
    "Mermaid": r"\A\s*(?:graph|flowchart) (?:TD|TB|BT|LR|RL)\b",
    "DIMACS": r"^p (?:edge|col|sp|max|min|tw) +\d+ +\d+",
    "UCINET's DL": r"\A\s*(?i:dl[\s,]+n[rc]?\s*=)",
    "GDF": r"\A\s*nodedef>",
    "LEDA": r"^LEDA\.GRAPH",
    "VNA": r"\A\s*\*(?i:node data|tie data)",
}


def parse_graph_file(text: str, path: Path, options: ReadOptions) -> tuple[str, RawGraph]:
    """What messages call the file's format, and what the file holds."""
    name = options.format or (None if options.columns else _named_format(text, path))
    if options.format is None and triple_formats.is_openke(text, path):
        name = "openke"
    if name is None and '"' in text and re.match(triple_formats.NTRIPLES_START, text):
        raise file_error(path, None, "this is N-Triples, and no table; leave data.columns out.")
    if name not in _FORMATS:
        kind, raw = read_graph_table(text, path, options)
        return TABLE_FORMATS[kind], raw
    title, read, _, start = _FORMATS[name]
    # Where only the suffix gave the format, the file may well be a table.
    is_by_suffix = options.format is None and not re.search(start, text[:4096], re.M)
    other = " If it is an edge list, give data.format=edges." if is_by_suffix else ""
    try:
        raw = read(text, path)
    except UserError:
        raise
    except Exception as error:  # the libraries raise whatever the damage leads to
        cause = f"it is not valid {title} ({first_line(error)}); mend it, or save it again."
        raise file_error(path, None, cause + other) from None
    if not raw.names:
        raise file_error(path, None, f"it has no nodes when read as {title}; give a graph.{other}")
    return title, raw


def format_named(name: str) -> str:
    """The key of the format that the user means, whatever its case."""
    known = [*TABLE_FORMATS, *_FORMATS]
    plain = re.sub(r"[\W_]", "", str(name)).lower()
    if (key := _OTHER_NAMES.get(plain, plain)) not in known:
        raise UserError(f"data.format={name} is no format; {suggest(str(name), known)}")
    return key


def _named_format(text: str, path: Path) -> str | None:
    """The format that the content shows, or else the suffix. None stands for a table."""
    head, suffix = text[:4096], Path(path.name.lower().removesuffix(".gz")).suffix
    by_text = next((k for k, known in _FORMATS.items() if re.search(known.start, head, re.M)), None)
    # A DOT file may set attributes with GML's `graph [`.
    for title, start in _UNREAD_FORMATS.items() if by_text in (None, "gml") else ():
        if re.search(start, head, re.M):
            fix = "save it as GML, GraphML or an edge list."
            raise file_error(path, None, f"this seems to be {title}, and cannot be read; {fix}")
    by_suffix = next((key for key, known in _FORMATS.items() if suffix in known.suffixes), None)
    if (by_text, by_suffix) == ("ntriples", "turtle"):
        return by_suffix  # Turtle may begin as N-Triples does
    return by_text or by_suffix or ("tgf" if is_tgf(text) else None)
