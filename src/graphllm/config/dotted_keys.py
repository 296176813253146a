"""Changing a config by dotted keys, as overrides do on the command line."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from graphllm.core.errors import UserError, first_line
from graphllm.core.nested import flatten
from graphllm.core.presets import as_dict

# Sections whose keys the user chooses, so that a new key there is no typing mistake.
_OPEN_SECTIONS = ("arms.", "prompt.tasks.", "llm.extra_body.")


def apply_settings(config: DictConfig, settings: Mapping[str, Any]) -> None:
    """Set each key. As on the command line, `+key` adds one that the config does not have."""
    for typed, value in settings.items():
        key = typed.lstrip("+")
        adds = adds_key(typed)
        if not adds:
            _refuse_unknown(config, {key: value})
        try:
            OmegaConf.update(config, key, plain(key, value), force_add=adds)
        except OmegaConfBaseException as error:
            raise UserError(
                f"{key}={value!r} is not valid ({first_line(error)}); mend it."
            ) from None


def adds_key(typed: str) -> bool:
    """Whether the config need not have it."""
    return f"{typed}.".startswith(("+", *_OPEN_SECTIONS))


def plain(key: str, value: Any) -> Any:
    """The value as YAML would hold it: paths as text, and tuples, ranges and arrays as lists."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {name: plain(key, one) for name, one in value.items()}
    if isinstance(value, list | tuple | range) or OmegaConf.is_list(value):
        return [plain(key, one) for one in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise UserError(
        f"The setting {key} is a {type(value).__name__}; give text, a number, a list or a dict."
    )


def _refuse_unknown(config: DictConfig, changes: Mapping[str, Any]) -> None:
    known = flatten(as_dict(config, resolve=False))
    for key in flatten(changes):
        is_section = any(name.startswith(f"{key}.") for name in known)
        if not (key in known or is_section or key.startswith(_OPEN_SECTIONS)):
            nearest = get_close_matches(key, known, n=1)
            fix = f"did you mean {nearest[0]}?" if nearest else "see `python -m graphllm --help`."
            raise UserError(f"There is no setting {key} in this run's config; {fix}")
