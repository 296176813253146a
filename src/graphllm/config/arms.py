"""From `encoder=`, `baseline=` and `+arms.NAME=` to one definition for each arm."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, cast

from hydra import compose
from omegaconf import DictConfig, OmegaConf

from graphllm.errors import UserError, suggest
from graphllm.methods.settings import PromptSettings
from graphllm.nested import flatten
from graphllm.presets import as_dict, checking, load_preset, names_a_file

# {"encoder": settings} or {"baseline": settings}. References such as ${hops} are still in it, so
# that a later run in the same folder can rebuild the arm under that run's wording.
Definition = dict[str, dict[str, Any]]

KINDS = ("encoder", "baseline")
NO_ARM_APPLIES = "No arm applies to these tasks; add an encoder, or baseline=majority."
# An arm's value replaces the preset's, except that it changes single entries of these.
_TABLES = {"graphtext": ("trees",), "ofa": ("recipes",)}
_RUN_DEFAULTS = {key: f"${{{key}}}" for key in ("prompt", "hops", "shots", "wl")} | {
    "show_text": "${oc.select:show_text,null}",
    "text_words": "${oc.select:text_words,64}",
}


def define_arms(config: DictConfig, overrides: Sequence[str]) -> dict[str, Definition]:
    """The encoders, the named arms, then the baselines."""
    written = as_dict(config, resolve=False)
    chosen = {
        kind: {name: _complete(kind, preset) for name, preset in written.get(kind, {}).items()}
        for kind in KINDS
    }
    named = {name: arm for name, arm in written["arms"].items() if arm is not None}
    names = [*chosen["encoder"], *chosen["baseline"], *named]
    _refuse_repeats(names)
    _refuse_repeats(_added_names(overrides))
    if not names:
        raise UserError("The run has no arm; give an encoder or a baseline, as in encoder=cl_owl.")
    own = {name: _named_arm(name, arm) for name, arm in named.items()}
    return chosen["encoder"] | own | chosen["baseline"]


def resolve_arm(
    name: str, definition: Definition, config: DictConfig
) -> tuple[dict[str, Any], PromptSettings | None]:
    """The settings of the arm's class and, for an encoder, those of the prompt around it."""
    [(kind, settings)] = as_dict(DictConfig(definition, parent=config)).items()
    if kind == "baseline":
        return settings, None
    # A definition in an older folder lacks the newer keys.
    around = {key: settings.pop(key) for key in PromptSettings.model_fields if key in settings}
    for key in ("wl", "prompt"):
        if isinstance(around[key], dict):
            around[key] = flatten(as_dict(config[key])) | flatten(around[key])
    with checking(f"arms.{name}"):
        return settings, PromptSettings(**around)


def _complete(kind: str, settings: Mapping[str, Any]) -> Definition:
    return {kind: {**(_RUN_DEFAULTS if kind == "encoder" else {}), **settings}}


def _named_arm(name: str, arm: dict[str, Any]) -> Definition:
    kinds = [kind for kind in KINDS if kind in arm]
    if len(kinds) != 1 or not isinstance(arm[kinds[0]], str):
        raise UserError(
            f"arms.{name} must name one encoder or one baseline; write it like "
            f"+arms.{name}={{encoder:tlg_a,hops:2}}."
        )
    [kind] = kinds
    changes = dict(arm)
    preset = changes.pop(kind)
    # A preset's first arm is the one it is named for; controls may follow it.
    settings = next(iter(_preset(kind, preset).values()))
    defaults = _complete(kind, settings)[kind]
    for key, value in changes.items():
        if key not in defaults:
            known = (setting for setting in defaults if setting != "_target_")
            raise UserError(f"arms.{name}: {preset} has no setting '{key}'; {suggest(key, known)}")
        if key in ("palette", "prompt") and isinstance(value, str) and "${" not in value:
            changes[key] = _preset(key, value)
        elif key in _TABLES.get(preset, ()) and isinstance(value, dict):
            changes[key] = as_dict(cast(DictConfig, OmegaConf.merge(defaults[key], value)), False)
    return {kind: defaults | changes}


def _preset(group: str, name: str) -> dict[str, Any]:
    """A preset from wherever Hydra looks, which includes the user's --config-dir; or a file."""
    if names_a_file(name):
        return load_preset(group, name)
    return as_dict(compose(f"{group}/{name}")[group], resolve=False)


def _added_names(overrides: Sequence[str]) -> list[str]:
    """Every +arms.NAME and the experiment's own: Hydra merges repeats, so the config hides them."""
    added = [match[1] for item in overrides if (match := re.match(r"\+arms\.([^.=]+)=", item))]
    if not added:
        return []
    others = [item for item in overrides if not re.match(r"\W*arms\.", item)]
    return [*added, *compose("config", others).arms]


def _refuse_repeats(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError(f"Two arms are called {name}; give the added one another name.")
