"""When one run is another with more instances."""

from collections.abc import Mapping
from typing import Any

_COUNTS = ("data.per_size", "repeats", "variants")
_LISTS = ("data.sizes", "data.families", "task")


def grows_into(before: Mapping[str, Any], now: Mapping[str, Any]) -> bool:
    """By their identities. True of equal ones too."""
    return all(grows_in(key, before, now) for key in {**before, **now})


def grows_in(key: str, before: Mapping[str, Any], now: Mapping[str, Any]) -> bool:
    old, new = before.get(key), now.get(key)
    if old == new:
        return True
    if key == "limit":
        return old is not None and (new is None or new > old)
    if key in _COUNTS:
        return isinstance(new, int) and isinstance(old, int | None) and new > (old or 0)
    if key in _LISTS:
        return isinstance(old, list) and isinstance(new, list) and all(one in new for one in old)
    return key.startswith("task.") and key.split(".")[1] not in before.get("task", ())
