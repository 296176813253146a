"""looks.json: how many records each arm had on each task, each time that verdicts were shown."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graphllm.core.errors import UserError
from graphllm.core.files import write_atomically

FORMAT = 1
FILE = "looks.json"
# Fewer records cannot give a verdict, so to have seen them costs nothing.
_FEWEST_RECORDS = 6

# By task and by arm, in ascending order.
Looks = dict[str, dict[str, list[int]]]


def look_number(looks: Looks, task: str, arm: str, records: int) -> int:
    return 1 + sum(_FEWEST_RECORDS <= seen < records for seen in looks.get(task, {}).get(arm, ()))


def read_looks(folder: Path) -> Looks:
    if not (file := folder / FILE).is_file():
        return {}
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] == FORMAT:
            return merged(stored["tasks"])
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise UserError(f"{file} is damaged or too new; delete it, and earlier looks no longer count.")


def write_looks(folder: Path, looks: Looks) -> None:
    if looks and looks != read_looks(folder):
        write_atomically(folder / FILE, [json.dumps({"format": FORMAT, "tasks": looks}), "\n"])


def look_in(metrics: Mapping[str, Any]) -> Looks:
    """The one that a metrics.json gave."""
    return {
        task: {arm: [sum(own.get("outcomes", {}).values())] for arm, own in part["arms"].items()}
        for task, part in (metrics.get("tasks") or {}).items()
    }


def merged(*every: Looks) -> Looks:
    looks: Looks = {}
    for one in every:
        for task, arms in one.items():
            for arm, counts in arms.items():
                own = looks.setdefault(task, {})
                own[arm] = sorted({*own.get(arm, ()), *map(int, counts)})
    return looks
