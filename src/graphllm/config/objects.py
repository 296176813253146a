"""Describing an object from Python in a run's config, as a preset would."""

import re
from typing import Any

from pydantic import BaseModel

from graphllm.core.errors import UserError
from graphllm.core.presets import build

# Set in the description of an object that its settings alone cannot rebuild.
PYTHON_OBJECT = "_python_object_"


def describe(one: object) -> dict[str, Any]:
    """The object's class as `_target_` and, if it has fields, their values."""
    fields = {}
    if isinstance(model := getattr(one, "checked_settings", one), BaseModel):
        # Not `repr`, which holds an address that changes with each process.
        fields = model.model_dump(mode="json", by_alias=True, fallback=qualified_name)
    return {**as_text(fields), "_target_": qualified_name(type(one))}


def describe_arm(one: object) -> dict[str, Any]:
    """As `describe`, and marked if a later run in the folder could not make the same object."""
    description = describe(one)
    return description if _rebuilds(description, one) else description | {PYTHON_OBJECT: True}


def qualified_name(one: object) -> str:
    named = one if hasattr(one, "__qualname__") else type(one)
    return f"{named.__module__}.{named.__qualname__}"


def default_name(one: object) -> str:
    """The name of the object's class, in snake case: `BFSOrder` gives bfs_order."""
    return re.sub(
        r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type(one).__name__
    ).lower()


def _rebuilds(description: dict[str, Any], one: object) -> bool:
    # In another process, __main__ is another program.
    if not isinstance(one, BaseModel) or type(one).__module__ == "__main__":
        return False
    try:
        return bool(build("", description) == one)
    except UserError:
        return False


def as_text(value: Any) -> Any:
    """Escape `${`, which OmegaConf would take for a reference."""
    if isinstance(value, dict):
        return {key: as_text(one) for key, one in value.items()}
    if isinstance(value, list):
        return [as_text(one) for one in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
