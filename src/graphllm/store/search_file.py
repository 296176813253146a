"""search.json, with what a search found, and search-failures.json, with its failed requests."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically
from graphllm.llm.base import Reply
from graphllm.store.upgrade.comparisons import upgraded_search
from graphllm.store.upgrade.records import upgraded_failures

FORMAT = 2
FAILURES_FORMAT = 2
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
        if version == 1:
            summary = upgraded_search(summary)
    except (ValueError, TypeError, KeyError):
        raise UserError(
            f"{file} is damaged; rerun the search's command, which writes it."
        ) from None
    if version > FORMAT:
        raise UserError(
            f"{file} has format {version}, and this graphllm reads up to {FORMAT}; upgrade it."
        )
    return summary


def read_failures(folder: Path) -> tuple[dict[str, Reply], set[str]]:
    """The failures by their request's hash, and those of them that count for no candidate."""
    file = folder / "search-failures.json"
    if not file.is_file():
        return {}, set()
    try:
        stored = upgraded_failures(json.loads(file.read_bytes()))
        if stored["format"] == FAILURES_FORMAT:
            replies = {key: Reply(**reply) for key, reply in stored["replies"].items()}
            return replies, set(stored["uncounted"])
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise UserError(f"{file} is damaged or too new; delete it to ask those requests again.")


def write_failures(folder: Path, failures: Mapping[str, Reply], uncounted: Iterable[str]) -> None:
    replies = {key: asdict(reply) for key, reply in sorted(failures.items())}
    content = {"format": FAILURES_FORMAT, "replies": replies, "uncounted": sorted(uncounted)}
    write_atomically(folder / "search-failures.json", [json.dumps(content, indent=2), "\n"])
