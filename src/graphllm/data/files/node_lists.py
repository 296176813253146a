"""Tables whose rows list nodes: adjacency lists, the two rows of an `edge_index`, and TGF."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from graphllm.data.files.cells import all_differ, counts_up, is_id
from graphllm.data.files.graph_table import GraphTable
from graphllm.data.files.raw_graph import RawGraph, labels_or_ids
from graphllm.data.tables import Row, Table, lines, starts_like_a_comment
from graphllm.data.text_files import file_error

# The three comments with which networkx starts an adjacency list.
NETWORKX_HEADING = re.compile(r"#.*\n# GMT .*\n#")
# As in `Ada: Ben, Cem`, `0:1,2` or `0 -> [1, 2]`.
_NODE_AND_LIST = re.compile(
    r"\s*+((?:(?!->|→)[^,;\t<]){1,200}?)\s*(?::(?=\s|$)|(?<=\d):(?=[\d,\s]*$)|-+>|→)"
    r"(?!.*(?:: |->|→))(.*)"
)
_NEIGHBOR_TITLE = re.compile(r"neighbou?r|adjacen", re.IGNORECASE)
_TGF_DIVIDER = re.compile(r"\n#[ \t]*(?:\n|\Z)")
_SAMPLED_LINES = 200


def adjacency_rows(table: GraphTable) -> list[Row]:
    """Each row as a node and its neighbours, however the file parts the two."""
    if has_marked_lists(table):
        return _marked_rows(table)
    listed = [(line, [cell for cell in cells if cell]) for line, cells in table.rows_from(0)]
    unpacked = split_packed_lists([cells for _, cells in listed])
    return listed if unpacked is None else list(zip(dict(listed), unpacked, strict=True))


def split_packed_lists(data: list[list[str]]) -> list[list[str]] | None:
    """The rows with their second cell split, if it lists neighbours as in `a,"b;c"`."""
    firsts = {cells[0] for cells in data}
    if max(map(len, data), default=0) != 2 or len(firsts) < len(data):
        return None
    seconds = [cells[1] if cells[1:] else "" for cells in data]
    for mark in ",;| ":
        lists = [_split_list(cell, mark) for cell in seconds]
        packed = [
            names
            for cell, names in zip(seconds, lists, strict=True)
            if (names[1:] or cell.startswith("[")) and cell not in firsts
        ]
        parts = [name for names in packed for name in names]
        are_bracketed = all(cell.startswith("[") and cell.endswith("]") for cell in seconds)
        # 1,200 is more likely one id.
        are_ids = all(map(str.isdecimal, parts)) and any(
            len(names[-1]) != 3 for names in packed if names
        )
        if parts and (
            are_ids or are_bracketed or 2 * sum(name in firsts for name in parts) > len(parts)
        ):
            return [[cells[0], *names] for cells, names in zip(data, lists, strict=True)]
    return None


def _split_list(text: str, mark: str) -> list[str]:
    names = (name.strip(" \t'\"") for name in text.strip(" \t;").strip("[]{}").split(mark))
    return [name for name in names if name]


def _marked_rows(table: GraphTable) -> list[Row]:
    found = []
    for number, line in enumerate(lines(table.text), start=1):
        if line.strip() and not table.is_comment(line):
            if (match := _NODE_AND_LIST.fullmatch(line)) is None:
                raise file_error(
                    table.path, number, "one colon or arrow must follow the node; mend it."
                )
            found.append((number, match[1].strip("'\""), match[2].replace("\t", " ")))
    # Blanks part the neighbours only where no name shows that it may hold one.
    mark = "," if any("," in others or " " in node for _, node, others in found) else " "
    return [(number, [node, *_split_list(others, mark)]) for number, node, others in found]


def has_marked_lists(table: GraphTable) -> bool:
    """Whether the first lines all are a node, a colon or an arrow, and its neighbours."""
    filled = (line for line in lines(table.text) if line.strip() and not table.is_comment(line))
    return bool(table.top) and all(map(_NODE_AND_LIST.fullmatch, islice(filled, _SAMPLED_LINES)))


def read_adjacency(listed: list[Row], header: bool | None) -> RawGraph:
    """The graph of `adjacency_rows`."""
    if header is None and listed and listed[0][1][1:]:
        header = _NEIGHBOR_TITLE.match(listed[0][1][1]) is not None
    listed = listed[1:] if header else listed
    pairs = ((cells[0], other) for _, cells in listed for other in cells[1:])
    return _graph_of((cells[0] for _, cells in listed), pairs)


def read_edge_index(table: GraphTable) -> RawGraph:
    if (found := edge_index_rows(list(table.rows_from(0)))) is None:
        cause = "it is no edge_index; give two rows of equal length, the sources and the targets."
        raise file_error(table.path, None, cause)
    return _graph_of((), zip(*found, strict=True))


def edge_index_rows(every: list[Row]) -> tuple[list[str], list[str]] | None:
    """The sources and the targets, less the numbers that pandas puts around them."""
    found = [cells for _, cells in every]
    if len(found) == 3 and counts_up([cell for cell in found[0] if cell], 0):
        has_index = len(found[1]) > sum(map(bool, found[0]))
        found = [cells[has_index:] for cells in found[1:]]
    if len(found) != 2 or len(found[0]) != len(found[1]) or not all(found[0] + found[1]):
        return None
    if not is_id(found[0][0]) and all(map(is_id, found[0][1:] + found[1][1:])):
        return found[0][1:], found[1][1:]  # each row starts with its title
    return found[0], found[1]


def is_tgf(text: str) -> bool:
    """Whether a lone # parts a list of ids and labels from edges among those ids."""
    if "#" not in text or starts_like_a_comment(text) or not (divider := _TGF_DIVIDER.search(text)):
        return False
    nodes = [line.split() for line in lines(text[: divider.start()]) if line.strip()]
    edges = [line.split()[:2] for line in lines(text[divider.end() :]) if line.strip()]
    ids = {words[0] for words in nodes}
    are_edges_too = all(words[1:] and words[1] in ids for words in nodes)
    is_listed = len(ids) == len(nodes) and all(len(e) == 2 and ids.issuperset(e) for e in edges)
    return is_listed and not are_edges_too and bool(edges)


def read_tgf(text: str, path: Path) -> RawGraph:
    above = _TGF_DIVIDER.split(text, maxsplit=1)[0]
    nodes = [line.strip().split(maxsplit=1) for line in lines(above) if line.strip()]
    ids = [words[0] for words in nodes]
    if not all_differ(ids):
        raise file_error(path, None, "a node is listed twice above the line #; list each once.")
    index, ends = {node: place for place, node in enumerate(ids)}, list[int]()
    for line, cells in Table(text, path, None).rows(after_line=above.count("\n") + 1):
        if len(cells) < 2 or not (cells[0] in index and cells[1] in index):
            raise file_error(
                path, line, "an edge needs two nodes from the list above; mend the row."
            )
        ends += index[cells[0]], index[cells[1]]
    return RawGraph(labels_or_ids([words[1] if words[1:] else None for words in nodes], ids), ends)


def _graph_of(nodes: Iterable[str], pairs: Iterable[tuple[str, str]]) -> RawGraph:
    index = {name: place for place, name in enumerate(dict.fromkeys(nodes))}
    ends = [index.setdefault(name, len(index)) for pair in pairs for name in pair]
    return RawGraph(list(index), ends, lists_nodes=False)
