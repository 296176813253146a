"""The rows of a file of questions or of a DataFrame, before their fields are checked."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphllm.data.tables import open_sheet
from graphllm.data.text_files import read_text
from graphllm.tasks.given.fields import plain
from graphllm.tasks.given.json_values import json_values_in
from graphllm.tasks.given.lines import FIELDS
from graphllm.tasks.given.names import NodeIndex

_LISTS = ("query", "answer", "options", "nodes")
_NESTED = ("edges", "triples", "classes", "metadata")
_JSON_START = re.compile(r"\s*(?:\{|\[\s*(?:[{\]]|\Z)|\Z)")
# MetaQA's files have no header: a question with a name in brackets, a tab, and the answers.
_METAQA_LINE = re.compile(r"[^\t\n]*\[[^\t\n]+\][^\t\n]*\t[^\t\n]+(?:\n|\Z)")


def rows_of_file(path: Path, shared: NodeIndex | None) -> Iterator[tuple[str, Any]]:
    """Each row's place, and its fields. `shared` has the names of `data.graph`."""
    text, suffix = read_text(path), Path(path.name.lower().removesuffix(".gz")).suffix
    is_json = suffix in (".json", ".jsonl") or (
        suffix not in (".csv", ".tsv") and _JSON_START.match(text)
    )
    for number, row in json_values_in(text, path) if is_json else _table_rows(text, path):
        yield f"{path}, line {number}", _with_lists(row, shared) if shared or not is_json else row


def rows_of_python(rows: Any, shared: NodeIndex | None) -> Iterator[tuple[str, Any]]:
    if is_table := hasattr(rows, "columns"):
        rows = rows.rename(columns=_as_field)
        rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    for number, row in enumerate(rows):
        if isinstance(row, Mapping):
            row = {key: plain(one) for key, one in row.items()}
            has_text_cells = is_table and any(isinstance(row.get(key), str) for key in _NESTED)
            row = _with_lists(row, shared) if shared or has_text_cells else row
        yield f"data[{number}]", row


def _table_rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    if _METAQA_LINE.match(text):
        lines = (line.partition("\t") for line in text.split("\n"))
        rows = ({"question": question, "answer": answer} for question, _, answer in lines)
        yield from (pair for pair in enumerate(rows, start=1) if pair[1]["question"].strip())
        return
    # Files that were joined repeat their byte order mark and their header.
    sheet = open_sheet(text.replace("\n\ufeff", "\n"), path, ("question", "task"))
    for number, cells in sheet.records():
        if list(cells) != list(cells.values()):
            yield number, {_as_field(title): cell for title, cell in cells.items() if title}


def _as_field(title: Any) -> Any:
    field = str(title).strip().lower().replace(" ", "_")
    return field if field in FIELDS else title


def _with_lists(row: Any, names: NodeIndex | None) -> Any:
    """A cell holds a list as JSON or pandas writes one, or with `|` between its entries."""
    if not isinstance(row, Mapping):
        return row
    cells = {key: row[key] for key in (*_LISTS, *_NESTED) if isinstance(row.get(key), str)}
    return {**row, **{k: _cell(v, k in _LISTS) for k, v in cells.items() if v not in (names or ())}}


def _cell(text: str, is_list: bool) -> Any:
    if text.startswith(("[", "{")):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                return plain(read(text))
    if is_list and "|" in text:
        return [entry.strip() for entry in text.split("|") if entry.strip()]
    return text
