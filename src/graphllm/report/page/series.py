"""Each arm, or with several models each pair of model and arm, as the whole page shows it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from graphllm.analysis.frame import POOLED
from graphllm.analysis.results import Results
from graphllm.config.search import WINNER
from graphllm.core.nested import flatten
from graphllm.report.page.changes import (
    arm_preset,
    as_override,
    changes,
    own_settings,
    preset_of_arm,
    resolved,
)
from graphllm.report.page.privacy import public
from graphllm.report.page.shipped import description, merged, preset
from graphllm.report.plotting import COLORS
from graphllm.report.sentences.closing import Namer
from graphllm.store.stored import StoredRun

_CONTROL_PRESETS = ("no_wl", "placebo")


class Role(IntEnum):
    METHOD = 0
    CONTROL = 1
    NO_MODEL = 2

    @property
    def title(self) -> str:
        return ("With a language model", "Control prompts", "Without a language model")[self]


@dataclass(frozen=True)
class Series:
    """`label` is its key in a section, and `name` is what the reader sees."""

    label: str
    name: str
    model: str
    arm: str
    role: Role
    definition: str
    number: int

    @property
    def color(self) -> str:
        return f"var(--series-{self.number % len(COLORS)})"

    @property
    def is_dashed(self) -> bool:
        """Once the colours have run out."""
        return self.number >= len(COLORS)


def series_of(results: Results, name_of: Namer) -> dict[str, Series]:
    """By label, in the order in which they first appear."""
    found: dict[str, Series] = {}
    for section in results.sections:
        for label, frame in section.frames.items():
            if label in found:
                continue
            first = frame.iloc[0]
            model, arm = first["model"], first["arm"]
            text, is_control = _definition(results.runs[first["run"]], first["record"].arm)
            if arm == POOLED:
                text, is_control = "All arms that ask a model, pooled.", False
            role = Role(is_control) if frame["asks_model"].any() else Role.NO_MODEL
            found[label] = Series(label, name_of(label), model, arm, role, text, len(found))
    return found


def _definition(run: StoredRun, arm: str) -> tuple[str, bool]:
    """A line on the arm, and whether it is a control prompt."""
    stored = (run.config.get("arm_definitions") or {}).get(arm)
    if not stored:
        return "Its run does not describe it.", False
    [(kind, settings)] = stored.items()
    if run.base_arm(arm) != arm:
        settings = {key: value for key, value in settings.items() if key != "prompt"}
    base = preset_of_arm(kind, run.base_arm(arm), own_settings(settings), run.config)
    if base is None:
        return f"The author's own {kind}, {settings.get('_target_', arm)}.", False
    text = description(kind, base)
    if arm == WINNER and run.config.get("search"):
        text = f"The winner of the search. {text}"
    if changed := ", ".join(_changed_settings(settings, arm_preset(kind, base), run.config)):
        text += f" Here with {changed}."
    return text, base in _CONTROL_PRESETS or "placebo" in str(settings.get("annotations"))


def _changed_settings(
    settings: Mapping[str, Any], shipped: Mapping[str, Any], config: Mapping[str, Any]
) -> Iterator[str]:
    """The arm's and the run's settings that differ from the preset under the default config."""
    defaults = merged(preset("", "config"), {"palette": preset("palette", "paper")})
    usual = {key: defaults[key] for key in settings if key in defaults and key != "seed"}
    own = {key: value for key, value in resolved(settings, config).items() if value is not None}
    if isinstance(wording := own.pop("prompt", None), dict) and settings["prompt"] != "${prompt}":
        yield f"the wording {wording['name']}" if "name" in wording else "a wording of its own"
    found = changes(own, usual | dict(shipped), defaults)
    for key, value in flatten(found).items():
        if key not in ("wl.device", "palette.starts"):
            yield f"{key}={as_override(public(key, value))}"
