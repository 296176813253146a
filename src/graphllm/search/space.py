"""The candidates of a search: their names, their settings and their prompts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from graphllm.config.arms import WrittenArm, changed_preset
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.config.search import Space
from graphllm.config.wordings import changed_words, wording_name
from graphllm.core.errors import UserError
from graphllm.core.nested import flatten
from graphllm.core.presets import checking
from graphllm.encoders.composed import ComposedEncoder
from graphllm.llm.base import Backend
from graphllm.methods.prompting import EncoderSolver
from graphllm.methods.retrieval.solver import Retrieve, RetrievingSolver
from graphllm.methods.settings import PromptSettings
from graphllm.run.experiment import Experiment
from graphllm.store.arm_spec import ArmSpec

_PARTS = ("layout", "order", "nodes", "annotations")
_RETRIEVAL = ("select", "max_tokens")


@dataclass(frozen=True)
class Level:
    """One value of a factor: its name in tables, as the config has it, and as it is used."""

    name: str
    setting: Any
    value: Any


@dataclass(frozen=True)
class Candidate:
    """`places` has the index of its level of each factor. `name` has the levels that vary."""

    name: str
    places: tuple[int, ...]
    levels: Mapping[str, Level]

    @property
    def settings(self) -> dict[str, Any]:
        return {factor: _unmarked(level.setting) for factor, level in self.levels.items()}

    @property
    def retrieval(self) -> dict[str, Any]:
        """The settings of `Retrieve`, or none if it shows the whole graph."""
        own = {factor: self.settings[factor] for factor in _RETRIEVAL if factor in self.levels}
        return own if own.get("select") else {}


class Candidates:
    """The product of `search.space`. Making it refuses a level that does not exist."""

    def __init__(self, experiment: Experiment, space: Space) -> None:
        self._experiment = experiment
        self._composed = changed_preset("composed", {"encoder": "composed"}, experiment.composer)
        self._words = {
            wording: changed_words(wording, experiment.config, experiment.composer)
            for wording in space.prompt
        }
        self.factors = {
            factor: self._levels(factor, settings) for factor, settings in space.factors.items()
        }

    def __iter__(self) -> Iterator[Candidate]:
        varying = [factor for factor, levels in self.factors.items() if len(levels) > 1]
        for chosen in product(*map(enumerate, self.factors.values())):
            places, values = zip(*chosen, strict=True)
            levels = dict(zip(self.factors, values, strict=True))
            name = " ".join(f"{factor}={levels[factor].name}" for factor in varying or levels)
            yield Candidate(name, places, levels)

    def encoder(self, candidate: Candidate) -> ComposedEncoder:
        parts = {factor: candidate.levels[factor].value for factor in _PARTS}
        return ComposedEncoder(**parts, palette=self._experiment.settings.palette)

    def prompt_settings(self, candidate: Candidate) -> PromptSettings:
        worded: PromptSettings = candidate.levels["prompt"].value
        return worded.model_copy(update={"hops": candidate.levels["hops"].value})

    def arm(self, candidate: Candidate) -> ComposedEncoder | Retrieve:
        """The object that its `definition` describes."""
        encoder = self.encoder(candidate)
        return Retrieve(encoder=encoder, **own) if (own := candidate.retrieval) else encoder

    def solver(self, candidate: Candidate, backend: Backend) -> EncoderSolver:
        settings, arm = self.prompt_settings(candidate), self.arm(candidate)
        if isinstance(arm, Retrieve):
            labeler = self._experiment.labeler(settings.wl)
            return RetrievingSolver(arm, arm.encoder, settings, labeler, backend)
        return EncoderSolver(
            self.encoder(candidate), settings, self._experiment.labeler(settings.wl)
        )

    def definition(self, candidate: Candidate) -> ArmSpec:
        """The candidate as an arm of the run."""
        changes = {key: one for key, one in candidate.settings.items() if key not in _RETRIEVAL}
        if any(level.setting != _unmarked(level.setting) for level in candidate.levels.values()):
            changes[PYTHON_OBJECT] = True
        if not candidate.retrieval:
            return self._arm(changes)
        encoder = {"encoder": "composed"} | {part: changes.pop(part) for part in _PARTS}
        retrieve = changed_preset("retrieve", {"solver": "retrieve"}, self._experiment.composer)
        return self._arm(changes | candidate.retrieval | {"encoder": encoder}, retrieve)

    def _arm(self, changes: dict[str, Any], base: WrittenArm | None = None) -> ArmSpec:
        words = {"prompt": self._words[changes["prompt"]]}
        base = base or self._composed
        written = WrittenArm(base.kind, base.settings | changes | words)
        return written.resolved(self._experiment.config)

    def _levels(self, factor: str, settings: list[Any]) -> list[Level]:
        levels, seen = [], Counter[str]()
        for place, setting in enumerate(settings):
            name = wording_name(setting) if factor == "prompt" else _name_of(setting)
            seen[name] += 1
            name += f"#{seen[name]}" if seen[name] > 1 else ""
            given = self._experiment.objects.get(f"search.space.{factor}.{place}", setting)
            levels.append(Level(name, setting, self._value(factor, given)))
        return levels

    def _value(self, factor: str, given: Any) -> Any:
        if factor == "prompt":
            return self._experiment.prompt_settings("search", self._arm({"prompt": given}))
        if factor == "select" and given is not None:
            with checking("search.space"):
                return Retrieve(select=given).select
        if factor not in _PARTS:
            return given
        try:
            encoder = ComposedEncoder(**{factor: given}, palette=self._experiment.settings.palette)
        except UserError as error:
            raise UserError(f"In search.space, {error}") from None
        return getattr(encoder, factor)


def _name_of(setting: Any) -> str:
    if isinstance(setting, list):
        return "+".join(map(_name_of, setting)) or "none"
    if not isinstance(setting, dict):
        return "all" if setting is None else str(setting)
    fields = flatten(_unmarked(setting))
    name = str(fields.pop("_target_", "")).rpartition(".")[2]
    listed = ",".join(f"{key}={value}" for key, value in fields.items())
    return f"{name}({listed})" if 0 < len(listed) <= 24 else name


def _unmarked(setting: Any) -> Any:
    if isinstance(setting, list):
        return [_unmarked(one) for one in setting]
    if isinstance(setting, dict):
        return {key: value for key, value in setting.items() if key != PYTHON_OBJECT}
    return setting
