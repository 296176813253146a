"""What an arm is. The run, its folder and every report read this one description."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, get_args

from graphllm.core.nested import flatten
from graphllm.core.presets import checking
from graphllm.methods.settings import PromptSettings

Kind = Literal["encoder", "solver", "baseline"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_SEED = re.compile(r"\$\{(data\.)?seed\}")
# Not the device, which is that of whichever job runs the arm.
_RUNS_WL = {"scope": "${wl.scope}", "rounds": "${wl.rounds}"}


@dataclass(frozen=True)
class ArmSpec:
    """It holds values, and no reference such as `${hops}`.

    Attributes:
        settings: the `_target_`, and the arguments of that class.
        prompting: `hops`, `shots` and the other `PromptSettings`, less the wording. A baseline has
            none.
        words: the arm's own entries of the wording. A later run in the folder lays them over that
            run's `prompt`.
        seeded: the dotted keys of `settings` that took a seed of the run. Runs that differ only
            there are draws of the same arm.
    """

    kind: Kind
    settings: dict[str, Any]
    prompting: dict[str, Any] = field(default_factory=dict)
    words: dict[str, Any] = field(default_factory=dict)
    seeded: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        kind: Kind,
        written: Mapping[str, Any],
        resolve: Callable[[dict[str, Any]], dict[str, Any]],
    ) -> Self:
        """From settings as a preset writes them. `resolve` replaces the references in those."""
        seeded = [key for key, value in flatten(written).items() if _SEED.search(str(value))]
        if kind == "baseline":
            return cls(kind, resolve(dict(written)), seeded=seeded)
        own = dict(written)
        for key in ("prompt", "wl"):
            if own.get(key, f"${{{key}}}") == f"${{{key}}}":
                own[key] = {}
        if isinstance(own["wl"], dict):
            own["wl"] = _RUNS_WL | own["wl"]
        settings = resolve(own)
        # Anything but a dict stays for `prompt_settings` to refuse.
        words = settings.pop("prompt") if isinstance(settings["prompt"], dict) else {}
        around = {key: settings.pop(key) for key in PromptSettings.model_fields if key in settings}
        return cls(kind, settings, around, words, seeded)

    @property
    def target(self) -> str:
        return str(self.settings.get("_target_"))

    @property
    def has_prompts(self) -> bool:
        """Whether the run's wording, `hops` and so on apply to it."""
        return self.kind != "baseline"

    def wording(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """Its words laid over those of a run's resolved config, by dotted key."""
        return flatten(config.get("prompt") or {}) | flatten(self.words)

    def prompt_settings(self, name: str, config: Mapping[str, Any]) -> PromptSettings:
        """In the run of this resolved config. An error calls the arm `name`."""
        around = {"prompt": self.wording(config)} | self.prompting
        if isinstance(own := around.get("wl"), dict):
            around["wl"] = config["wl"] | own
        with checking(f"arms.{name}"):
            return PromptSettings.model_validate(around)

    def to_stored(self) -> dict[str, Any]:
        """Its entry under `arm_definitions` in config.yaml."""
        return asdict(self)


def arms_in(config: Mapping[str, Any]) -> dict[str, ArmSpec]:
    """The arms of a run's config.yaml, in the order in which the folder got them."""
    return {name: ArmSpec(**arm) for name, arm in (config.get("arm_definitions") or {}).items()}
