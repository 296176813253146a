"""`data.text`: a text for each node, from JSON lines or CSV."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.data.tables import open_sheet
from graphllm.data.text_files import read_text

_NODE_KEYS = ("node", "node_id", "id")
_TEXT_KEYS: tuple[tuple[str, ...], ...] = (("text",), ("title", "abstract"))

# A line's number and its fields.
Record = tuple[int, dict[str, Any]]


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


def _json_rows(content: str, path: Path) -> Iterator[Record]:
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


def _csv_rows(content: str, path: Path) -> Iterator[Record]:
    sheet = open_sheet(content, path, _NODE_KEYS, sum(_TEXT_KEYS, ()))
    starts_with_node = sheet.titles[0].lower() in _NODE_KEYS

    def is_comment(line: str) -> bool:
        # A text may open with "#" too, but then it has its node beside it.
        line = line.lstrip(" ")
        is_alone = len(line.split(sheet.separator)) == 1
        return line.startswith("#") and (is_alone or (starts_with_node and line.startswith("# ")))

    return replace(sheet, is_comment=is_comment).records()
