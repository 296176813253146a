"""What to run: a checked config, and the data, tasks and arms that it describes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any, Self

from omegaconf import DictConfig, OmegaConf
from platformdirs import user_cache_path

from graphllm.config.arms import define_arms
from graphllm.config.given_questions import adopt_questions
from graphllm.config.identity import run_identity, run_path
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.config.search import add_reference
from graphllm.config.settings import Settings
from graphllm.config.training import SCRATCH
from graphllm.core.api_keys import masked_config
from graphllm.core.composing import Composer
from graphllm.core.errors import UserError
from graphllm.core.presets import as_dict, build, checking
from graphllm.core.versions import installed_version
from graphllm.llm.base import Backend
from graphllm.store.arm_spec import ArmSpec, arms_in
from graphllm.store.commands import Command, stored_commands
from graphllm.store.folder import RunFolder, names_written_by
from graphllm.store.upgrade.config import UNORDERED_BLOCKS
from graphllm.store.wording_mark import without_wording

if TYPE_CHECKING:
    from graphllm.data.source import Source
    from graphllm.methods.labeler import Labeler
    from graphllm.methods.settings import PromptSettings, WLSettings
    from graphllm.sandbox.pool import Sandbox
    from graphllm.tasks.workload import Workload

_RECORDED_PACKAGES = ("graphllm", "torch", "torch-geometric", "transformers", "networkx", "openai")


@dataclass(frozen=True, eq=False)
class Experiment:
    """It opens no folder and loads no model. Torch and the data load when first asked for.

    Attributes:
        arms: the arms that the config names.
        objects: those given from Python, by their place in the config: "data", "llm", "task.NAME",
            "arms.NAME" or "train.reward". They stand in for what the config describes there.
        overrides: those of the command line, as they were typed, or a call's equivalent.
        python_only: what a call from Python gave that no override can.
        address_is_typed: whether the user gave `llm.base_url=`. One from a file gets no key.
    """

    config: DictConfig
    settings: Settings
    arms: Mapping[str, ArmSpec]
    objects: Mapping[str, Any]
    composer: Composer | None
    overrides: Sequence[str]
    python_only: Sequence[str]
    address_is_typed: bool
    _resolved: Mapping[str, Any]
    _data: _Data
    # That of a repeated run, whose data files may be gone.
    _identity: Mapping[str, Any] | None = None

    @classmethod
    def of(
        cls,
        config: DictConfig,
        composer: Composer | None = None,
        *,
        objects: Mapping[str, Any] | None = None,
        overrides: Sequence[str] = (),
        python_only: Sequence[str] = (),
        tasks_are_chosen: bool = False,
        address_is_typed: bool = False,
    ) -> Self:
        """Check `config`. Given questions decide the tasks, unless `tasks_are_chosen`."""
        objects = dict(objects or {})
        if questions := adopt_questions(config, composer, objects.get("data"), tasks_are_chosen):
            objects["data"] = questions
        add_reference(config, composer)
        resolved = as_dict(config)
        with checking():
            settings = Settings.model_validate(resolved)
        arms = define_arms(config, composer)
        for name, spec in arms.items():
            if spec.has_prompts:
                spec.prompt_settings(name, resolved)
        data = _Data(settings, resolved, objects)
        asked = (overrides, python_only, address_is_typed)
        return cls(config, settings, arms, objects, composer, *asked, resolved, data)

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """With new values for these dotted keys, and with the same tasks and overrides."""
        config, objects = deepcopy(self.config), dict(self.objects)
        for key, value in settings.items():
            OmegaConf.update(config, key, value, merge=False, force_add=True)
        of_data = {key[5:]: value for key, value in settings.items() if key.startswith("data.")}
        if of_data and (source := objects.get("data")) is not None:
            fields = {name: getattr(source, name) for name in type(source).model_fields}
            with checking("data"):
                objects["data"] = type(source)(**fields | of_data)
        if any(key.startswith("llm.") for key in settings):
            objects.pop("llm", None)
        typed = self.address_is_typed and "llm.base_url" not in settings
        other = self.of(
            config, self.composer, objects=objects, tasks_are_chosen=True, address_is_typed=typed
        )
        other = replace(other, overrides=self.overrides, python_only=self.python_only)
        has_same_data = all(key.startswith(("llm.", "report.")) for key in settings)
        return replace(other, _data=self._data) if has_same_data else other

    def in_several(self, run_dir: Path | None, against: str | None) -> Self:
        """As one model's part of a call with several."""
        changes = {"run_dir": run_dir and str(run_dir), "report.against": against}
        changed = self.changed({key: value for key, value in changes.items() if value})
        return replace(changed, objects=self.objects)

    def repeating(
        self,
        config: Mapping[str, Any],
        settings: Settings,
        arms: Mapping[str, ArmSpec],
        identity: Mapping[str, Any],
    ) -> Self:
        """With a stored run's resolved config in place of its own, but for the model."""
        objects = {key: one for key, one in self.objects.items() if key == "llm"}
        own = {"settings": settings, "arms": arms, "objects": objects, "_resolved": config}
        return replace(self, **own, _identity=identity)  # type: ignore[arg-type]

    def with_arm(self, name: str, spec: ArmSpec, built: object) -> Self:
        """With one more arm, whose encoder or solver is the object `built`."""
        objects = {**self.objects, f"arms.{name}": built}
        return replace(self, arms={**self.arms, name: spec}, objects=objects)

    def with_source(self, source: Source) -> Self:
        objects = {**self.objects, "data": source}
        return replace(self, objects=objects, _data=_Data(self.settings, self._resolved, objects))

    def with_workload(self, workload: Workload) -> Self:
        """With these instances in place of those that its settings draw."""
        other = self.with_source(workload.source)
        other._data.whole_workload = workload
        return other

    @property
    def source(self) -> Source:
        return self._data.source

    @property
    def workload(self) -> Workload:
        """The instances: the whole run's, or its shard's."""
        return self._data.workload

    @property
    def whole_workload(self) -> Workload:
        return self._data.whole_workload

    def prompt_settings(self, name: str, spec: ArmSpec) -> PromptSettings:
        settings = spec.prompt_settings(name, self._resolved)
        return settings.model_copy(update={UNORDERED_BLOCKS: UNORDERED_BLOCKS in self._resolved})

    def continuing(self, stored: Mapping[str, Any]) -> Self:
        """With the prompts that the folder of this config.yaml began with."""
        if not stored.get(UNORDERED_BLOCKS):
            return self
        return replace(self, _resolved={**self._resolved, UNORDERED_BLOCKS: True})

    def labeler(self, settings: WLSettings) -> Labeler:
        """One for all arms with these settings."""
        from graphllm.methods.labeler import Labeler

        if settings not in self._data.labelers:
            self._data.labelers[settings] = Labeler(self.source, settings)
        return self._data.labelers[settings]

    @property
    def cache_dir(self) -> Path:
        chosen = self.settings.cache_dir
        return Path(chosen).expanduser() if chosen else user_cache_path("graphllm") / "replies"

    @property
    def sandbox(self) -> Sandbox:
        """It starts no process until a program runs."""
        from graphllm.sandbox.pool import Sandbox

        if self._data.sandbox is None:
            folder = Path(os.environ.get("GRAPHLLM_SANDBOX") or self.cache_dir / "sandbox")
            results = self.cache_dir / "programs-v1" if self.settings.cache else None
            self._data.sandbox = Sandbox(folder.expanduser(), results)
        return self._data.sandbox

    def build(self, place: str, settings: Mapping[str, Any], /, **arguments: Any) -> Any:
        """The object at this place in the config."""
        return _build(self.objects, without_wording(place, self._resolved), settings, **arguments)

    def new_backend(self) -> Backend:
        llm = self.settings.llm
        if not self.address_is_typed:
            llm = llm.with_address_from_file()
        is_local = llm.target.endswith(".LocalModel")
        if llm.model == SCRATCH and is_local and not Path(SCRATCH).is_dir():
            raise UserError(
                f"llm={SCRATCH} exists only while train=tiny trains it; run experiment=grpo "
                "train=tiny, or give a trained one as llm.model=RUN/model."
            )
        return self.build("llm", {"_target_": llm.target}, settings=llm, seed=self.settings.seed)

    def folder(self, path: Path | None = None, sweep_dir: Path | None = None) -> RunFolder:
        """Its run folder, at `path` or where its settings put it. Nothing is written yet."""
        settings = self.settings
        names = names_written_by(settings.command, searches=settings.search is not None)
        identity = self._identity or run_identity(settings)
        is_whole = not (settings.shard.count or settings.search or settings.train)
        return RunFolder(path or run_path(settings, identity), identity, names, sweep_dir, is_whole)

    def start_folder(self, folder: RunFolder) -> None:
        """For a command that asks no model: start the folder, unless an evaluation has."""
        folder.claim()
        if not folder.stored_config():
            with folder.locked():
                folder.write_config(self.description({}))
                self.write_instances(folder)

    def write_instances(self, folder: RunFolder) -> None:
        folder.write_instances(self.workload.all_instances())

    def description(
        self,
        arms: Mapping[str, ArmSpec],
        model: Mapping[str, Any] | None = None,
        earlier: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """The content of config.yaml, once it has added `arms` to the stored config `earlier`."""
        versions: dict[str, str | None] = {"python": python_version()}
        versions |= {package: installed_version(package) for package in _RECORDED_PACKAGES}
        stored = {
            name: arm.to_stored() for name, arm in (arms_in(earlier or {}) | dict(arms)).items()
        }
        flags = self.composer.preset_flags if self.composer else []
        command = Command(list(self.overrides), list(arms), list(self.python_only), flags)
        own = {"arm_definitions": stored, "commands": stored_commands(earlier or {}, command)}
        # Which files an import has read is no property of the run.
        settings = masked_config({k: v for k, v in self._resolved.items() if k != "replies"})
        return {**settings, **own, "versions": versions, "model": model}


class _Data:
    """What is slow to make, and so is shared by experiments that differ only in arms or model."""

    def __init__(
        self, settings: Settings, resolved: Mapping[str, Any], objects: Mapping[str, Any]
    ) -> None:
        self._settings, self._resolved, self._objects = settings, resolved, objects
        self.labelers: dict[WLSettings, Labeler] = {}
        self.sandbox: Sandbox | None = None

    @cached_property
    def source(self) -> Source:
        return _build(self._objects, "data", self._resolved["data"])

    @cached_property
    def whole_workload(self) -> Workload:
        settings, named = self._settings, self._settings.task.items()
        tasks = {name: _build(self._objects, f"task.{name}", task) for name, task in named}
        from graphllm.tasks.workload import Workload

        return Workload(self.source, tasks, settings.limit, settings.variants)

    @cached_property
    def workload(self) -> Workload:
        shard, whole = self._settings.shard, self.whole_workload
        return whole if shard.count is None else whole.shard(shard.index or 0, shard.count)


def _build(
    objects: Mapping[str, Any], place: str, settings: Mapping[str, Any], /, **arguments: Any
) -> Any:
    if place in objects:
        return objects[place]
    if settings.get(PYTHON_OBJECT):
        raise UserError(f"{place} was an object in Python; pass it to evaluate() again.")
    return build(place, settings, **arguments)
