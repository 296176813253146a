"""The config.yaml of format 1, in which an arm still held references such as `${hops}`."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from graphllm.store.arm_spec import ArmSpec
from graphllm.store.upgrade.encoders import upgraded_encoder

# What the first release did, which had no setting for it.
_LATER_SETTINGS = {"clarify": False}
# Set in a folder whose prompts list texts and classes in the graph's own order, whatever `order`
# says. The folder keeps to that, so that its replies stay valid.
UNORDERED_BLOCKS = "unordered_blocks"
_LATER_PROMPTING = {"show_text": None, "text_words": 64}

# Not OmegaConf's to resolve: under `${oc.env:...}`, another's folder would read our variables.
_REFERENCE = r"\$\{(?:oc\.select:)?([\w.]+)(?:,\w*)?\}"
_IN_TEXT = re.compile(rf"(\\*)(?:{_REFERENCE}|\$\{{)")


def upgraded_config(config: dict[str, Any]) -> dict[str, Any]:
    """It has no `commands`, which were not stored."""
    if int(config["format"]) != 1:
        return config
    config = config | {key: config.get(key, value) for key, value in _LATER_SETTINGS.items()}
    config[UNORDERED_BLOCKS] = True
    if presets := config.get("encoder"):
        config["encoder"] = {name: upgraded_encoder(one) for name, one in presets.items()}
    if arms := config.get("arm_definitions"):
        config["arm_definitions"] = {
            name: _upgraded_arm(name, arm, config).to_stored() for name, arm in arms.items()
        }
    return config


def _upgraded_arm(name: str, stored: Mapping[Any, Any], config: Mapping[str, Any]) -> ArmSpec:
    [(kind, written)] = stored.items()
    if kind == "encoder":
        written = upgraded_encoder(written)
    if kind != "baseline":
        written = _LATER_PROMPTING | written
    # The last command's arms also stand there, with the values that they had.
    known = (config.get(kind) or {}).get(name) or (config.get("arms") or {}).get(name)
    return ArmSpec.of(
        kind, written, partial(_resolved, known=known, config=_LATER_PROMPTING | dict(config))
    )


def _resolved(value: Any, known: Any, config: Mapping[str, Any]) -> Any:
    if isinstance(value, Mapping):
        known = known if isinstance(known, Mapping) else {}
        return {key: _resolved(one, known.get(key), config) for key, one in value.items()}
    if "${" not in str(value):
        return value
    if known is not None:
        return known
    if isinstance(value, list):
        return [_resolved(one, None, config) for one in value]
    if whole := re.fullmatch(_REFERENCE, value):
        return _select(config, whole[1])

    def replaced(found: re.Match[str]) -> str:
        pairs, is_escaped = divmod(len(found[1]), 2)
        text = found[0].lstrip("\\") if is_escaped or not found[2] else _select(config, found[2])
        return "\\" * pairs + str(text)

    return _IN_TEXT.sub(replaced, value)


def _select(config: Any, key: str) -> Any:
    for part in key.split("."):
        config = config.get(part) if isinstance(config, Mapping) else None
    return config
