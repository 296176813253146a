"""Nested mappings."""

from collections.abc import Mapping
from typing import Any


def flatten(nested: Mapping[str, Any], separator: str = ".") -> dict[str, Any]:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}{separator}{k}": v for k, v in flatten(value, separator).items()}
        else:
            flat[str(key)] = value
    return flat
