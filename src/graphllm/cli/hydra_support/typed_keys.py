"""Keeping the keys of `llm.extra_body` from Hydra, submitit and wandb, which store them."""

import os
from contextlib import suppress
from itertools import count
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf, flag_override

from graphllm.core.api_keys import masked, replace_keys
from graphllm.core.overrides import TYPED_KEY_VARIABLE

_numbers = count(1)


def with_keys_in_environment(override: str) -> str:
    """A key that was typed in moves to a variable, which a sweep's jobs inherit."""
    if "extra_body" not in override:
        return override
    with suppress(HydraException):  # Hydra reports it later
        parsed = OverridesParser.create().parse_override(override)
        value, path = parsed.value(), parsed.key_or_group.split(".")
        choices: list[Any] = value.list if isinstance(value, ChoiceSweep) else [value]
        typed = list(map(Override._convert_value, choices))
        if (moved := replace_keys(typed, _variable_for, path)) != typed:
            texts = (Override._get_value_element_as_str(_quoted(one)) for one in moved)
            return f"{parsed.get_key_element()}={','.join(texts)}"
    return override


def mask_keys(config: DictConfig) -> None:
    """For the copies of a config that are only saved, since a preset's file may hold a key too."""
    llm = config.get("llm")
    if not isinstance(llm, DictConfig):
        return
    settings: Any = OmegaConf.to_container(llm, resolve=False)
    if (body := masked(settings.get("extra_body"))) != settings.get("extra_body"):
        with flag_override(llm, "readonly", False):
            llm.extra_body = body


def _variable_for(key: str | int) -> str:
    if isinstance(key, str) and "${" in key:
        return key
    name = f"{TYPED_KEY_VARIABLE}{next(_numbers)}"
    os.environ[name] = str(key)
    return f"${{oc.env:{name}}}" if isinstance(key, str) else f"${{oc.decode:${{oc.env:{name}}}}}"


def _quoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _quoted(one) for name, one in value.items()}
    if isinstance(value, list):
        return list(map(_quoted, value))
    return QuotedString(value, Quote.single) if isinstance(value, str) else value
