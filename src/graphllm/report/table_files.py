"""Tables as Markdown, LaTeX and CSV, in which a model's or a user's words stay plain text."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

from tabulate import tabulate

from graphllm.core.files import replacing, write_atomically
from graphllm.report.latex import rows_as_latex
from graphllm.report.tables import columns_of, one_line

Table = Sequence[Mapping[str, Any]]


def write_markdown(path: Path, rows: Table, notes: Sequence[str] = ()) -> None:
    def escape(value: object) -> str:
        return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", one_line(value))

    columns = columns_of(rows)
    body = [[escape(row.get(column, "")) for column in columns] for row in rows]
    text = tabulate(body, [*map(escape, columns)], tablefmt="github", disable_numparse=True)
    write_atomically(path, [text, "\n", *(f"\n{escape(note)}\n" for note in notes)])


def write_latex(path: Path, rows: Table, notes: Sequence[str] = ()) -> None:
    write_atomically(path, [rows_as_latex(rows, notes)])


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        _write_rows(file, columns, rows)


def rows_as_csv(rows: Table) -> str:
    text = StringIO(newline="")
    _write_rows(text, columns_of(rows), rows)
    return text.getvalue()


def _write_rows(file: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
