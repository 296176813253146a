"""Finding the keys in `llm.extra_body`, which go to the server and nowhere else.

A key is a value under a name such as `api_key` or `Authorization`, a value that looks like one, or
a value that holds an environment variable with such a name. The names are matched narrowly, since
a value that is taken for a key no longer tells two runs apart.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

PLACEHOLDER = "KEY"

_KEY_NAME = re.compile(
    r"(secrets?|passw(or)?d|passphrase|credentials?|(api|access|secret)_?(key|token)s?)(_|$)"
    r"|(^|_)(key|token|auth|authorization|authentication|bearer|cookie|jwt|pass|signature)(_\d+)?$"
)
_OTHER_NAME = re.compile(
    r"(^|_)((bos|eos|pad|unk|sep|stop|start|end|think|image|max|per)_token|(cache|sort)_key"
    r"|(first|second|single|multi)_pass|env|file|path)$"
)
_KEY_VALUE = re.compile(r"(?i)(sk-|hf_|bearer )[\w.-]{8,}|\w+://[^/\s]+:[^/\s]+@")
# A model's name, a chat and a JSON schema hold no key, whatever they look like.
_NEVER_KEYS = ("messages", "properties", "$defs")
# A shorter number or variable is too likely to be something else.
_SHORTEST_KEY = 8
_ASSIGNMENT = re.compile(
    r"""([\w-]+)(['"]?\s*[:=]\s*)('[^']*'|"[^"]*"|[^\s,:={}\[\]]+(?![^\s,}\]]))"""
)


def replace_keys(value: Any, replace: Callable[[Any], Any], path: Sequence[str] = ()) -> Any:
    """A copy with `replace(key)` for each key, at any depth. `path` has the names above `value`."""
    if list(path) == ["model"] or any(name in _NEVER_KEYS for name in path):
        return value
    if isinstance(value, Mapping):
        return {name: replace_keys(one, replace, [*path, str(name)]) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return [replace_keys(one, replace, path) for one in value]
    return replace(value) if _is_key(value, path) else value


def masked(value: Any, path: Sequence[str] = ()) -> Any:
    """What is stored and hashed, which is the same under every key."""
    return replace_keys(value, lambda _: PLACEHOLDER, path)


def masked_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """A run's settings, nested or by dotted key, and the `identity` among them."""
    shown = dict(config)
    for name, value in config.items():
        if str(name).startswith("llm.extra_body."):
            shown[name] = masked(value, name.split(".")[2:])
        elif name == "identity" and isinstance(value, Mapping):
            shown[name] = masked_config(value)
        elif name == "llm" and isinstance(value, Mapping) and value.get("extra_body"):
            shown[name] = {**value, "extra_body": masked(value["extra_body"])}
    return shown


def without_keys(body: Mapping[str, Any]) -> dict[str, Any]:
    """A request's body less the fields that are keys."""
    gone = object()

    def pruned(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: pruned(one) for name, one in value.items() if one is not gone}
        if isinstance(value, list):
            return [pruned(one) for one in value if one is not gone]
        return value

    return pruned(replace_keys(body, lambda _: gone))


def keys_in(body: Any) -> list[str]:
    """The longest first."""
    found: list[Any] = []
    replace_keys(body, found.append)
    return sorted({str(key) for key in found} - {PLACEHOLDER}, key=len, reverse=True)


def hide_keys(text: str, body: Any) -> str:
    """For a server's error, which may quote a key of `body`, also without its "Bearer"."""
    for key in keys_in(body):
        for part in (key, key.strip().rpartition(" ")[2]):
            is_word = len(part) < _SHORTEST_KEY
            pattern = rf"(?<!\w){re.escape(part)}(?!\w)" if is_word else re.escape(part)
            text = re.sub(pattern, PLACEHOLDER, text)
    return text


def hide_assigned_keys(text: str) -> str:
    """For a message that quotes settings which could not be read."""
    hidden = _ASSIGNMENT.sub(
        lambda found: found[1] + found[2] + PLACEHOLDER if _is_key_name(found[1]) else found[0],
        text,
    )
    return _KEY_VALUE.sub(PLACEHOLDER, hidden)


def _is_key(value: Any, path: Sequence[str]) -> bool:
    is_named = any(map(_is_key_name, path))
    if isinstance(value, int):
        return is_named and len(str(value)) >= _SHORTEST_KEY
    if not isinstance(value, str) or not value.strip():
        return False
    return is_named or bool(_KEY_VALUE.match(value)) or _holds_key_variable(value)


def _is_key_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()
    return bool(_KEY_NAME.search(words)) and not _OTHER_NAME.search(words)


def _holds_key_variable(value: str) -> bool:
    return len(value) >= _SHORTEST_KEY and any(
        len(key) >= _SHORTEST_KEY and key in value and _is_key_name(name)
        for name, key in os.environ.items()
    )
