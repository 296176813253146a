"""From `encoder=`, `solver=`, `baseline=` and `+arms.NAME=` to one spec for each arm."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, cast

from omegaconf import DictConfig, OmegaConf

from graphllm.config.wordings import changed_words, wording_name
from graphllm.core.composing import Composer
from graphllm.core.errors import UserError, suggest
from graphllm.core.presets import as_dict, load_preset
from graphllm.encoders.shorthands import lacks_palette, spelled_out
from graphllm.store.arm_spec import KINDS, ArmSpec, Kind
from graphllm.store.wording_mark import WORDING_MARK

NO_ARM_APPLIES = "No arm applies to these tasks; add an encoder, or baseline=majority."
# An arm's value replaces the preset's. Under this key a preset lists the tables in which it changes
# single entries instead.
_MERGED = "_merged_"
# Settings that hold a preset of the group with their name, so an arm may give the preset's name.
_PRESET_SETTINGS = ("palette", "prompt")
_ENCODER_PARTS = ("layout", "order", "nodes", "annotations", "palette")
_FROM_THE_RUN = {
    key: f"${{{key}}}" for key in ("prompt", "hops", "shots", "wl", "show_text", "text_words")
}


@dataclass(frozen=True)
class WrittenArm:
    """An arm's settings as a config writes them, with references such as `${hops}`."""

    kind: Kind
    settings: dict[str, Any]

    @classmethod
    def of_preset(cls, kind: Kind, settings: Mapping[str, Any]) -> Self:
        own = {key: value for key, value in settings.items() if key != _MERGED}
        return cls(kind, own if kind == "baseline" else _FROM_THE_RUN | own)

    def resolved(self, config: DictConfig) -> ArmSpec:
        return ArmSpec.of(
            self.kind, self.settings, lambda own: as_dict(DictConfig(own, parent=config))
        )

    def resolved_within(self, solver: ArmSpec, config: DictConfig) -> ArmSpec:
        """This encoder, with the solver's `hops`, wording and so on where it has none itself."""
        own = self.resolved(config)
        unset = {key for key, default in _FROM_THE_RUN.items() if self.settings[key] == default}
        inherited = {key: value for key, value in solver.prompting.items() if key in unset}
        words = solver.words if "prompt" in unset else own.words
        return replace(own, prompting=own.prompting | inherited, words=words)


def define_arms(config: DictConfig, composer: Composer | None = None) -> dict[str, ArmSpec]:
    """The encoders, the solvers, the named arms, then the baselines."""
    written = as_dict(config, resolve=False)
    encoders, solvers, baselines = (
        {name: WrittenArm.of_preset(kind, arm) for name, arm in written.get(kind, {}).items()}
        for kind in KINDS
    )
    named = {name: arm for name, arm in written["arms"].items() if arm is not None}
    refuse_repeated_names([*encoders, *solvers, *baselines, *named])
    if not (encoders or solvers or baselines or named):
        raise UserError("The run has no arm; give an encoder or a baseline, as in encoder=cl_owl.")
    added = {name: changed_preset(name, arm, composer) for name, arm in named.items()}
    arms = _in_each_wording(encoders | solvers | added | baselines, config, composer)
    return {name: arm.resolved(config) for name, arm in arms.items()}


def _in_each_wording(
    arms: dict[str, WrittenArm], config: DictConfig, composer: Composer | None
) -> dict[str, WrittenArm]:
    """Under `wordings`, each encoder or solver becomes one arm for each of them."""
    if not (wordings := config.wordings):
        return arms
    names = [wording_name(wording) for wording in wordings]
    if len(set(names)) < len(names):
        raise UserError(f"wordings={names} repeats a name; give each once.")
    words = [changed_words(wording, config, composer) for wording in wordings]
    expanded = {}
    for name, arm in arms.items():
        if WORDING_MARK in name:
            raise UserError(
                f"Under wordings, an arm's name holds no {WORDING_MARK}; rename {name}."
            )
        if arm.kind == "baseline":
            expanded[name] = arm
            continue
        # Entries that an arm changes stay changed. A whole wording, which has a name, gives way.
        kept = arm.settings["prompt"]
        kept = kept if isinstance(kept, dict) and "name" not in kept else {}
        for own in words:
            merged = as_dict(cast(DictConfig, OmegaConf.merge(own, kept)), resolve=False)
            settings = arm.settings | {"prompt": merged}
            expanded[f"{name}{WORDING_MARK}{own['name']}"] = WrittenArm(arm.kind, settings)
    return expanded


def refuse_repeated_names(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError(f"Two arms are called {name}; give the added one another name.")


def changed_preset(name: str, arm: dict[str, Any], composer: Composer | None) -> WrittenArm:
    """The arm that `{encoder: PRESET, KEY: VALUE, ...}` describes."""
    # A solver may have an encoder among its settings.
    kinds = [kind for kind in KINDS if kind in arm and (kind != "encoder" or "solver" not in arm)]
    if len(kinds) != 1 or not isinstance(arm[kinds[0]], str):
        raise UserError(
            f"arms.{name} must name one encoder, solver or baseline; write it like "
            f"+arms.{name}={{encoder:tlg_a,hops:2}}."
        )
    [kind] = kinds
    changes = dict(arm)
    preset_name = changes.pop(kind)
    # A preset's first arm is the one it is named for; controls may follow it.
    preset = next(iter(load_preset(kind, preset_name, composer).values()))
    defaults = WrittenArm.of_preset(kind, preset).settings
    if kind == "solver" and "encoder" in defaults:
        changes = _with_parts_under_encoder(defaults, changes)
    changes = spelled_out(preset, changes)
    if "palette" not in changes and lacks_palette(preset | changes):
        changes["palette"] = "${palette}"
    for key, value in changes.items():
        if key not in defaults:
            fix = suggest(key, defaults.keys() - {"_target_"})
            raise UserError(f"arms.{name}: {preset_name} has no setting '{key}'; {fix}")
        if key in _PRESET_SETTINGS and isinstance(value, str) and "${" not in value:
            changes[key] = load_preset(key, value, composer)
        elif key in preset.get(_MERGED, ()) and isinstance(value, dict):
            changes[key] = as_dict(cast(DictConfig, OmegaConf.merge(defaults[key], value)), False)
    return WrittenArm(kind, defaults | changes)


def _with_parts_under_encoder(defaults: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """`{solver: retrieve, layout: triples}` changes the layout of the solver's encoder."""
    parts = {key: changes[key] for key in _ENCODER_PARTS if key in changes and key not in defaults}
    if not parts:
        return changes
    encoder = changes.get("encoder") or defaults["encoder"] or "composed"
    encoder = encoder if isinstance(encoder, dict) else {"encoder": encoder}
    others = {key: value for key, value in changes.items() if key not in parts}
    return others | {"encoder": encoder | parts}
