"""Folders in which an earlier release stored the keys of `llm.extra_body`."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from graphllm.core.api_keys import hide_keys, keys_in, without_keys
from graphllm.core.files import write_atomically
from graphllm.core.ownership import own_names

Row = dict[str, Any]

_SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def body_with_keys(folder: Path) -> Row | None:
    """The `llm.extra_body` of the folder's config.yaml, if that holds a key."""
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
        body = yaml.load((folder / "config.yaml").read_bytes(), _SAFE_LOADER)["llm"]["extra_body"]
        return body if keys_in(body) else None
    return None


def remove_stored_keys(folder: Path) -> None:
    """From every file but config.yaml, which tells what they are and so is rewritten last."""
    if (body := body_with_keys(folder)) is None:
        return

    def with_hidden_errors(row: Row) -> Row:
        for part in (row, row.get("clarification") or {}):
            if part.get("error"):
                part["error"] = hide_keys(part["error"], body)
        return row

    for name in own_names(folder):
        if name.startswith("requests"):
            _rewrite(folder / name, lambda row: row | {"body": without_keys(row["body"])})
        elif name.endswith(("records.jsonl", "outdated.jsonl")):
            _rewrite(folder / name, with_hidden_errors)
    # wandb's logs hold the config, and cannot be edited. An evaluation logs all its results again.
    for log in list(folder.glob("wandb/*run-*_*")):
        shutil.rmtree(log)


def _rewrite(file: Path, change: Callable[[Row], Row]) -> None:
    def changed(line: str) -> str:
        with suppress(ValueError, KeyError):  # a line that a killed job left unfinished
            return json.dumps(change(json.loads(line))) + "\n"
        return line

    if file.is_file():
        write_atomically(file, map(changed, file.read_text("utf-8").splitlines(keepends=True)))
