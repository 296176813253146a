"""search.json: what a search found, and the verdict on its winner."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically

FORMAT = 1
FILE_NAME = "search.json"


def write_search(folder: Path, summary: Mapping[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **summary}, indent=2, allow_nan=False)
    write_atomically(folder / FILE_NAME, [text, "\n"])


def read_search(folder: Path) -> dict[str, Any] | None:
    """The content of a run's search.json, or None if it has none."""
    file = folder / FILE_NAME
    if not file.is_file():
        return None
    try:
        summary = dict(json.loads(file.read_bytes()))
        version = int(summary["format"])
    except (ValueError, TypeError, KeyError):
        raise UserError(
            f"{file} is damaged; rerun the search's command, which writes it."
        ) from None
    if version > FORMAT:
        raise UserError(
            f"{file} has format {version}, and this graphllm reads up to {FORMAT}; upgrade it."
        )
    return summary
