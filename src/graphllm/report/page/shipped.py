"""The shipped presets of arms, by which the page describes a run's."""

from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from typing import Any

from omegaconf import DictConfig, OmegaConf

from graphllm.config.arms import WrittenArm
from graphllm.core.composing import CONF_DIR
from graphllm.core.nested import flatten
from graphllm.core.presets import as_dict, load_preset
from graphllm.store.arm_spec import ArmSpec, Kind


@cache
def preset_names(kind: Kind) -> list[str]:
    return sorted(file.stem for file in (CONF_DIR / kind).glob("*.yaml"))


def description(kind: Kind, name: str) -> str:
    """The comment with which a preset's file begins."""
    lines = (CONF_DIR / kind / f"{name}.yaml").read_text("utf-8").splitlines()
    return " ".join(line[2:] for line in takewhile(lambda line: line.startswith("# "), lines))


def nearest_preset(name: str, arm: ArmSpec) -> str | None:
    """Among those of the arm's class, the one of its name, or else the one that differs least."""
    names = preset_names(arm.kind)
    if name in names and _shipped(arm.kind, name).target == arm.target:
        return name
    alike = (one for one in names if _shipped(arm.kind, one).target == arm.target)
    return min(alike, key=lambda one: len(changes(arm, one)), default=None)


def changes(arm: ArmSpec, preset: str) -> dict[str, Any]:
    """By dotted key, the arm's settings that differ from the preset's under the default config."""
    usual = _values(_shipped(arm.kind, preset))
    return {key: value for key, value in _values(arm).items() if usual.get(key) != value}


def _values(arm: ArmSpec) -> Mapping[str, Any]:
    return flatten(arm.settings | arm.prompting)


@cache
def _shipped(kind: Kind, name: str) -> ArmSpec:
    first = next(iter(load_preset(kind, name).values()))
    return WrittenArm.of_preset(kind, first).resolved(_default_config())


@cache
def _default_config() -> DictConfig:
    """As far as a shipped arm refers to it. To compose it all takes a quarter of a second."""
    config = OmegaConf.load(CONF_DIR / "config.yaml")
    assert isinstance(config, DictConfig)
    return DictConfig(as_dict(config, resolve=False) | {"palette": load_preset("palette", "paper")})
