"""The runs behind a page, each with the command that repeats it."""

from collections.abc import Sequence
from typing import Any

from graphllm.report.page.commands import repeating
from graphllm.store.stored import StoredRun


def run_views(runs: Sequence[StoredRun]) -> list[dict[str, Any]]:
    """The shards of one run have one command, and stand as one."""
    views: dict[tuple[str, str | None], dict[str, Any]] = {}
    for run in runs:
        folder = run.path.absolute()
        folder = folder.parent if run.num_shards else folder
        command, note = repeating(run)
        version = (run.config.get("versions") or {}).get("graphllm")
        view = {"name": folder.name, "command": command, "note": note, "version": version}
        views.setdefault((str(folder), command), view | {"records": 0})["records"] += len(
            run.records
        )
    return list(views.values())
