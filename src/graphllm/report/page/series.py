"""Each arm, or with several models each pair of model and arm, as the whole page shows it."""

from dataclasses import dataclass
from enum import IntEnum

from graphllm.analysis.frame import POOLED
from graphllm.analysis.results import Results
from graphllm.analysis.sections import Section
from graphllm.config.search import WINNER
from graphllm.core.overrides import as_override
from graphllm.report.page.privacy import public
from graphllm.report.page.shipped import changes, description, nearest_preset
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
            # A baseline is one and the same beside every model.
            is_plain = role == Role.NO_MODEL
            same = [one.number for one in found.values() if is_plain and one.arm == arm]
            number = same[0] if same else len({one.number for one in found.values()})
            name = name_of(arm if is_plain else label)
            found[label] = Series(label, name, model, arm, role, text, number)
    return found


def distinct_labels(section: Section) -> list[str]:
    """Less those of a baseline that only repeats itself beside another model."""
    first: dict[object, str] = {}
    for label, frame in section.frames.items():
        answers = tuple(zip(frame["id"].tolist(), frame["outcome"].tolist(), strict=True))
        first.setdefault(
            label if frame["asks_model"].any() else (frame["arm"].iloc[0], frozenset(answers)),
            label,
        )
    return list(first.values())


def _definition(run: StoredRun, arm: str) -> tuple[str, bool]:
    """A line on the arm, and whether it is a control prompt."""
    if (spec := run.arms.get(arm)) is None:
        return "Its run does not describe it.", False
    name = run.base_arm(arm)
    if (base := nearest_preset(name, spec)) is None:
        return f"The author's own {spec.kind}, {spec.settings.get('_target_', arm)}.", False
    text = description(spec.kind, base)
    if arm == WINNER and run.config.get("search"):
        text = f"The winner of the search. {text}"
    changed = [
        f"{key}={as_override(public(key, value))}"
        for key, value in changes(spec, base).items()
        if value is not None and key not in ("wl.device", "palette.starts")
    ]
    if spec.words and name == arm:
        wording = spec.words.get("name")
        changed.insert(0, f"the wording {wording}" if wording else "a wording of its own")
    if changed:
        text += f" Here with {', '.join(changed)}."
    return text, base in _CONTROL_PRESETS or "placebo" in str(spec.settings.get("annotations"))
