"""`data.text`: a text for each node, from JSON lines or CSV."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.files.table import ROWS_ABOVE_DATA, lines, rows
from graphllm.data.text_files import read_text

_NODE_KEYS = ("node", "node_id", "id")
_TEXT_KEYS = (("text",), ("title", "abstract"))
_SEPARATORS = ",\t;|"

# A line's number and its fields.
Row = tuple[int, dict[str, Any]]


def read_node_text(path: Path, node_names: Sequence[str]) -> list[str | None]:
    """Each node's text, or None where the file gives none."""
    content = read_text(path)
    is_json = content.lstrip().startswith(("{", "["))
    index = {name: i for i, name in enumerate(node_names)}
    texts: list[str | None] = [None] * len(node_names)
    line_of: dict[str, int] = {}
    for line, fields in (_json_rows if is_json else _csv_rows)(content, path):
        node, text = _node_and_text(fields, f"{path}, line {line}")
        if node not in index:
            raise UserError(
                f"{path}, line {line}: the graph has no node {node!r}; key each text by the "
                f"graph's own nodes, {node_names[0]} to {node_names[-1]}."
            )
        if line_of.setdefault(node, line) != line:
            raise UserError(
                f"{path}, line {line}: node {node} is on line {line_of[node]} too; keep one."
            )
        texts[index[node]] = text
    if not any(texts):
        raise UserError(f"{path} gives no node a text; fill it in, or leave data.text unset.")
    return texts


def _node_and_text(fields: dict[str, Any], where: str) -> tuple[str, str | None]:
    fields = {key.strip().lower(): value for key, value in fields.items()}
    node = next((fields[key] for key in _NODE_KEYS if key in fields), None)
    keys = next((keys for keys in _TEXT_KEYS if not fields.keys().isdisjoint(keys)), None)
    if node is None or keys is None:
        raise UserError(f"{where} lacks a node or a text; name the two fields node and text.")
    parts = [fields.get(key) for key in keys]
    if not all(isinstance(part, str | None) for part in parts):
        raise UserError(f"{where}: the text is not a string; give a string or null.")
    # JSON can hold half of an emoji, where a text was cut. No tokenizer takes one.
    text = re.sub("[\ud800-\udfff]", "\ufffd", " ".join(filter(None, parts)))
    return str(node).strip(), " ".join(text.split()) or None


def _json_rows(content: str, path: Path) -> Iterator[Row]:
    for number, line in enumerate(content.split("\n"), start=1):
        if line.strip():
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError):
                fields = None
            if not isinstance(fields, dict):
                raise UserError(
                    f"{path}, line {number} is not a JSON object; write each node on one line, as "
                    '{"node": 0, "text": "..."}.'
                )
            yield number, fields


def _csv_rows(content: str, path: Path) -> Iterator[Row]:
    header_line, separator, header = _find_header(content, path)

    def is_comment(line: str) -> bool:
        # A text may open with "#" too, but then it has its node beside it.
        line = line.lstrip(" ")
        return line.startswith("#") and (
            separator not in line or (header[0] in _NODE_KEYS and line.startswith("# "))
        )

    for line, cells in rows(content, separator, path, is_comment, after_line=header_line):
        if any(cells[len(header) :]):
            raise UserError(
                f"{path}, line {line} has more cells than the header; put quotes around a text "
                f"that holds {separator!r}."
            )
        yield line, dict.fromkeys(header) | dict(zip(header, cells, strict=False))


def _find_header(content: str, path: Path) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and the column names."""
    for number, line in enumerate(islice(lines(content), ROWS_ABOVE_DATA), start=1):
        for separator in _SEPARATORS:
            names = [re.sub(r"[\s\"']", "", cell).lower() for cell in line.split(separator)]
            if set(names) & set(_NODE_KEYS) and set(names) & {*_TEXT_KEYS[0], *_TEXT_KEYS[1]}:
                return number, separator, names
    raise UserError(f"{path} has no header that names node and text; add the line node,text.")
