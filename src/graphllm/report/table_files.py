"""Tables as Markdown, LaTeX and CSV, in which a model's or a user's words stay plain text."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from graphllm.files import replacing, write_atomically
from graphllm.report.tables import columns_of

Table = Sequence[Mapping[str, Any]]

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\ these would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
}


def write_markdown(path: Path, rows: Table, notes: Sequence[str] = ()) -> None:
    def escape(value: object) -> str:
        return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", _one_line(value))

    text = tabulate(*_escaped(rows, escape), tablefmt="github", disable_numparse=True)
    write_atomically(path, [text, "\n", *(f"\n{escape(note)}\n" for note in notes)])


def write_latex(path: Path, rows: Table, notes: Sequence[str] = ()) -> None:
    """A `tabular` for the booktabs package, with the notes as comments."""

    def escape(value: object) -> str:
        return _one_line(value).translate(str.maketrans(_LATEX))

    text = tabulate(*_escaped(rows, escape), tablefmt="latex_raw", disable_numparse=True)
    for rule in ("toprule", "midrule", "bottomrule"):
        text = text.replace("\\hline", f"\\{rule}", 1)
    write_atomically(path, [*(f"% {_one_line(note)}\n" for note in notes), text, "\n"])


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _escaped(rows: Table, escape: Any) -> tuple[list[list[str]], list[str]]:
    columns = columns_of(rows)
    return [[escape(row.get(c, "")) for c in columns] for row in rows], [*map(escape, columns)]


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
