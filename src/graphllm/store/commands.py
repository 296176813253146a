"""How a folder's arms were asked for: the `commands` of its config.yaml."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from graphllm.core.overrides import masked_override


@dataclass(frozen=True)
class Command:
    """One command line, or one call from Python.

    Attributes:
        overrides: as they were typed, or those that say the same as the call.
        arms: those that it named.
        python_only: what the call gave that no override can, such as "llm" for a function.
        preset_flags: "--config-dir" or "--config-path", if it had presets of the user's.
    """

    overrides: list[str]
    arms: list[str]
    python_only: list[str]
    preset_flags: list[str]


def commands_in(config: Mapping[str, Any]) -> list[Command]:
    """The oldest first."""
    return [Command(**command) for command in config.get("commands") or ()]


def stored_commands(earlier: Mapping[str, Any], latest: Command) -> list[dict[str, Any]]:
    """Those of the config `earlier` that are still the last to name some arm, and `latest`."""
    # Which files an import has read is no property of the run.
    own = (one for one in latest.overrides if not one.startswith("replies="))
    kept = [replace(latest, overrides=list(map(masked_override, own)))]
    for command in reversed(commands_in(earlier)):
        if set(command.arms).difference(*(later.arms for later in kept)):
            kept.insert(0, command)
    return list(map(asdict, kept))
