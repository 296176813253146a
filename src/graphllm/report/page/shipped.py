"""The shipped presets as plain data. Hydra would take a quarter of a second for each run."""

from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from typing import Any

import yaml

from graphllm.core.composing import CONF_DIR

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@cache
def preset_names(group: str) -> list[str]:
    return sorted(file.stem for file in (CONF_DIR / group).glob("*.yaml"))


@cache
def preset(group: str, name: str) -> dict[str, Any]:
    """With the presets that it builds on. The groups that it chooses are under "defaults"."""
    own = yaml.load((CONF_DIR / group / f"{name}.yaml").read_bytes(), _LOADER)
    base: dict[str, Any] = {}
    for entry in own.pop("defaults", ()):
        if isinstance(entry, dict):
            chosen = {key.rpartition("/")[2]: value for key, value in entry.items()}
            base = merged(base, {"defaults": chosen})
        elif entry != "_self_":
            base = merged(base, preset(group, entry))
    return merged(base, own)


@cache
def as_part_of_config(group: str, name: str) -> dict[str, Any]:
    """A preset stands under its group's key, unless its file says that it is global."""
    is_global = description(group, name).startswith("@package _global_")
    return preset(group, name) if is_global else {group: preset(group, name)}


def description(group: str, name: str) -> str:
    """The comment with which a preset's file begins."""
    lines = (CONF_DIR / group / f"{name}.yaml").read_text("utf-8").splitlines()
    return " ".join(line[2:] for line in takewhile(lambda line: line.startswith("# "), lines))


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        is_table = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if is_table else value
    return result
