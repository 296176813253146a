"""How a run's stored settings differ from the shipped presets."""

import json
import re
from collections.abc import Mapping
from typing import Any

from graphllm.config.arms import KINDS
from graphllm.core.nested import flatten
from graphllm.report.page.shipped import as_part_of_config, preset, preset_names

Settings = Mapping[str, Any]

_REFERENCE = re.compile(r"\$\{(?:oc\.select:)?([\w.]+)(?:,\w*)?\}")
_BARE_WORD = re.compile(r"(?!(?i:null|true|false|inf|nan)$)[A-Za-z_][\w./-]*", re.ASCII)


def changes(stored: Settings, shipped: Settings, config: Settings) -> dict[str, Any]:
    """By dotted key. A reference in `shipped`, such as `${hops}`, has its value in `config`."""
    usual = flatten(resolved(shipped, config))
    return {key: value for key, value in flatten(stored).items() if usual.get(key) != value}


def nearest_preset(group: str, stored: Settings, config: Settings) -> str | None:
    """The preset of the same class from which `stored` differs least, if there is one."""
    base = preset("", "config").get(group) or {}
    distances = {}
    for name in preset_names(group):
        is_arm = group in KINDS
        shipped = (
            arm_preset(group, name) if is_arm else base | as_part_of_config(group, name)[group]
        )
        if shipped.get("_target_") == stored.get("_target_"):
            distances[name] = len(changes(stored, shipped, config))
    return min(distances, key=distances.__getitem__, default=None)


def arm_preset(kind: str, name: str) -> Settings:
    """A preset's first arm is the one that it is named for."""
    return next(iter(preset(kind, name).values()))


def preset_of_arm(kind: str, name: str, stored: Settings, config: Settings) -> str | None:
    """The preset of the arm's name, or else the nearest."""
    if name in preset_names(kind) and arm_preset(kind, name)["_target_"] == stored.get("_target_"):
        return name
    return nearest_preset(kind, stored, config)


def own_settings(definition: Settings) -> dict[str, Any]:
    """Those of an arm's definition that do not follow the run's."""
    return {
        key: value
        for key, value in definition.items()
        if not (isinstance(value, str) and value.startswith("${"))
    }


def resolved(value: Any, config: Settings) -> Any:
    if isinstance(value, Mapping):
        return {key: resolved(one, config) for key, one in value.items()}
    if not isinstance(value, str) or "${" not in value:
        return value
    if whole := _REFERENCE.fullmatch(value):
        return _select(config, whole[1])
    return _REFERENCE.sub(lambda found: str(_select(config, found[1])), value)


def as_override(value: Any) -> str:
    """The value in the syntax of Hydra's command line."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{as_override(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(as_override, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    if _BARE_WORD.fullmatch(value):
        return value
    # Hydra reads backslashes as escapes only before a quote or a reference.
    escaped = re.sub(r'(\\*)("|\$\{|\Z)', lambda m: m[1] * 2 + (m[2] and f"\\{m[2]}"), value)
    return f'"{escaped}"'


def _select(config: Any, key: str) -> Any:
    for part in key.split("."):
        config = config.get(part) if isinstance(config, Mapping) else None
    return config
