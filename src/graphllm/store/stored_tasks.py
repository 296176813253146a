"""The tasks of a stored run, as far as they can be rebuilt without running its author's code."""

from collections.abc import Mapping
from typing import Any

from hydra.utils import get_object

from graphllm.core.errors import UserError, first_line
from graphllm.core.presets import build
from graphllm.store.find_runs import Warn
from graphllm.tasks.base import Task
from graphllm.tasks.stand_in import stand_in

_SHIPPED_TASKS = "graphllm.tasks."


def stored_task(
    name: str, settings: Mapping[str, Any], grading: Mapping[str, Any] | None, warn: Warn
) -> Task | None:
    """From its entries in config.yaml and metrics.json, or None if it needs outside code."""
    target = str(settings.get("_target_"))
    if not target.startswith(_SHIPPED_TASKS):
        return stand_in(grading) if grading else None
    try:
        found = get_object(target)
        if isinstance(found, type) and issubclass(found, Task):
            return build(f"task.{name}", settings)
    except (ImportError, UserError) as error:
        warn(f"{name} keeps its stored outcomes: {first_line(error)}")
    return None
