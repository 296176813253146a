"""The runs behind a page, each with the command that repeats it."""

from collections.abc import Sequence
from typing import Any

from graphllm.report.page.commands import Command
from graphllm.report.page.privacy import FOLDER
from graphllm.store.stored import StoredRun


def run_views(runs: Sequence[StoredRun]) -> list[dict[str, Any]]:
    """The shards of one run have one command, and stand as one."""
    views: dict[tuple[str, str | None], dict[str, Any]] = {}
    for run in runs:
        folder = run.path.absolute()
        folder = folder.parent if run.num_shards else folder
        command, note = _command(run)
        version = (run.config.get("versions") or {}).get("graphllm")
        view = {"name": folder.name, "command": command, "note": note, "version": version}
        views.setdefault((str(folder), command), view | {"records": 0})["records"] += len(
            run.records
        )
    return list(views.values())


def _command(run: StoredRun) -> tuple[str | None, str]:
    """The command, and what else the reader needs to run it."""
    if not {"data", "llm", "task"} <= run.config.keys():
        return None, "Its folder does not hold the settings that it was run with."
    command = Command(run)
    own = ", ".join(dict.fromkeys(command.own_classes))
    if command.is_from_python:
        return None, f"It was run from Python with objects that no command can name ({own})."
    text = command.text
    notes = [f"It needs the author's own code and its presets: {own}."] if own else []
    if placeholders := [word for word in (FOLDER, "URL", "KEY") if word in text]:
        notes.append(f"Put your own in place of {' and '.join(placeholders)}.")
    return text, " ".join(notes)
