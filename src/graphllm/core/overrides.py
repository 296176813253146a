"""Reading and writing single overrides of Hydra's command line."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from hydra._internal.grammar.utils import escape_special_characters
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from graphllm.core.api_keys import PLACEHOLDER, masked

# A key that was typed in reaches a job in a variable whose name begins like this.
TYPED_KEY_VARIABLE = "GRAPHLLM_TYPED_KEY_"

_BARE_WORD = re.compile(r"(?!(?i:null|true|false|inf|nan)$)[A-Za-z_][\w./-]*", re.ASCII)


def as_override(value: Any) -> str:
    """The value as it stands after the `=`. A reference such as `${hops}` stays one."""
    if isinstance(value, Mapping):
        items = (f"{escape_special_characters(str(k))}:{as_override(v)}" for k, v in value.items())
        return "{" + ",".join(items) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(as_override, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    return value if _BARE_WORD.fullmatch(value) else QuotedString(value, Quote.double).with_quotes()


def parsed(override: str) -> Override | None:
    """None unless it gives one key one value."""
    try:
        [found] = OverridesParser.create().parse_overrides([override])
    except HydraException:
        return None
    return None if found.is_sweep_override() else found


def override_for(key: str, value: Any) -> str | None:
    """None if Hydra's syntax has no way to write it."""
    found = parsed(text := f"{key}={as_override(value)}")
    return text if found is not None and found.value() == value else None


def with_value(override: Override, change: Callable[[str, Any], Any]) -> str:
    """The override with `change(key, value)` for its value, and as typed if that is the same."""
    value = change(override.key_or_group, override.value())
    if value == override.value():
        return str(override.input_line)
    return f"{override.get_key_element()}={as_override(value)}"


def masked_override(override: str) -> str:
    """With a placeholder for each key in `llm.extra_body`."""
    if "extra_body" not in override or (found := parsed(override)) is None:
        return override
    return with_value(found, lambda key, value: masked(_without_typed_keys(value), key.split(".")))


def _without_typed_keys(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _without_typed_keys(one) for name, one in value.items()}
    if isinstance(value, list):
        return list(map(_without_typed_keys, value))
    return PLACEHOLDER if isinstance(value, str) and TYPED_KEY_VARIABLE in value else value
