"""Keeps names as the user typed them, where YAML or Hydra would read a number or a truth value.

Unquoted, `[010, 1.10, 1:30, no]` would become 8, 1.1, 90 and false. A number that prints as it
was typed is left alone, so that the hash of a run with `class_names: [0, 1]` does not change.
"""

import json
import re
from collections.abc import Iterator

import yaml

_LIST_KEYS = "names|class_names|class_descriptions|node_types|edge_types|pair|people|query"
_NAME_KEYS = "target|class_attribute"
_NUMBER_LIKE = r"[-+.]?\d[\d_.:eE+-]*|[-+]?0[xob][\da-fA-F_]+"
_SPECIAL = rf"{_NUMBER_LIKE}|[-+]?\.?(?i:inf|nan)|(?i:true|false|yes|no|on|off|null)|~"


def quote_names_in_yaml(text: str) -> str:
    """The YAML text, with quotes around each name that would not survive without them."""
    if not re.search(rf"\b({_LIST_KEYS}|{_NAME_KEYS})\b", text):
        return text
    names = {node.end_mark.index: node.value for node in _changed_names(yaml.compose(text), set())}
    for end, name in sorted(names.items(), reverse=True):
        text = text[: end - len(name)] + json.dumps(name) + text[end:]
    return text


def quote_names_in_override(override: str) -> str:
    """As `quote_names_in_yaml`, for an override such as `palette.names=[1.10,1.20]`."""

    def quoted(item: re.Match[str]) -> str:
        name = item[0].strip()
        return f"'{name}'" if _would_change(name, _SPECIAL) else item[0]

    def in_list(found: re.Match[str]) -> str:
        return found[1] + re.sub(r"""\s*(?:'[^']*'|"[^"]*"|[^,]+)""", quoted, found[2])

    key, _, value = override.partition("=")
    if re.fullmatch(rf"data\.({_NAME_KEYS})", key) and _would_change(value, _NUMBER_LIKE):
        return f"{key}='{value}'"
    return re.sub(rf"(\b(?:{_LIST_KEYS})\s*[=:]\s*\[)([^\]]*)", in_list, override)


def _changed_names(node: yaml.Node | None, seen: set[int]) -> Iterator[yaml.ScalarNode]:
    if not isinstance(node, yaml.MappingNode) or id(node) in seen:
        return
    seen.add(id(node))  # an alias can lead back to it
    for key, value in node.value:
        if isinstance(value, yaml.SequenceNode) and re.fullmatch(_LIST_KEYS, str(key.value)):
            yield from (item for item in value.value if _is_changed(item, _SPECIAL))
        elif re.fullmatch(_NAME_KEYS, str(key.value)) and _is_changed(value, _NUMBER_LIKE):
            yield value
        yield from _changed_names(value, seen)


def _is_changed(node: yaml.Node, pattern: str) -> bool:
    is_unquoted = isinstance(node, yaml.ScalarNode) and node.style is None
    return is_unquoted and _would_change(node.value, pattern)


def _would_change(name: str, pattern: str) -> bool:
    if re.fullmatch(r"0|-?[1-9]\d*", name):
        return False
    if re.fullmatch(r"-?\d+\.\d+", name):
        return str(float(name)) != name
    return re.fullmatch(pattern, name) is not None
