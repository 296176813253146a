"""A run's checked config, and the objects that it describes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig, OmegaConf
from platformdirs import user_cache_path

from graphllm.config.arms import ArmDefinition, changed_preset, define_arms
from graphllm.config.given_questions import adopt_questions
from graphllm.config.identity import run_identity, run_path
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.config.search import add_reference
from graphllm.config.settings import Settings
from graphllm.config.training import SCRATCH
from graphllm.config.wordings import changed_words
from graphllm.core.api_keys import masked_config
from graphllm.core.composing import Composer
from graphllm.core.errors import UserError
from graphllm.core.presets import as_dict, build, checking, load_preset
from graphllm.core.versions import installed_version
from graphllm.llm.base import Backend, Reply
from graphllm.llm.budget import Budget, Usage
from graphllm.llm.function import FunctionModel
from graphllm.run.weights_check import WeightsCheck
from graphllm.store.find_runs import add_to_sweep
from graphllm.store.folder import RunFolder, names_written_by
from graphllm.store.records import RecordLog
from graphllm.store.reply_cache import ReplyCache
from graphllm.store.tracking import Tracker, tracking
from graphllm.store.wording_mark import without_wording

if TYPE_CHECKING:
    from graphllm.data.source import Source
    from graphllm.methods.base import Asker, Baseline
    from graphllm.methods.baselines.resources import Resources
    from graphllm.methods.labeler import Labeler
    from graphllm.methods.settings import PromptSettings, WLSettings
    from graphllm.run.plan import Plan
    from graphllm.tasks.workload import Workload

_RECORDED_PACKAGES = ("graphllm", "torch", "torch-geometric", "transformers", "networkx", "openai")


class Job:
    """Making it checks the config. Torch, the data and the model load when first asked for.

    Attributes:
        arms: the arms that the config names.
        objects: those given from Python, by their place in the config: "data", "llm", "task.NAME",
            "arms.NAME" or "train.reward". They stand in for what the config describes there.
        sweep_dir: under `-m`, the folder that the sweep's jobs share.
        tasks_are_chosen: whether the user gave `task=`. Given questions otherwise decide them.
        address_is_typed: whether the user gave `llm.base_url=`. One from a file gets no key.
    """

    def __init__(
        self,
        config: DictConfig,
        composer: Composer | None = None,
        *,
        objects: Mapping[str, Any] | None = None,
        sweep_dir: Path | None = None,
        tasks_are_chosen: bool = False,
        address_is_typed: bool = False,
    ) -> None:
        self.objects = dict(objects or {})
        if questions := adopt_questions(
            config, composer, self.objects.get("data"), tasks_are_chosen
        ):
            self.objects["data"] = questions
        add_reference(config, composer)
        self._config, self._composer = config, composer
        self._resolved = as_dict(config)
        with checking():
            self.settings = Settings.model_validate(self._resolved)
        self.arms = define_arms(config, composer)
        for name, definition in self.arms.items():
            definition.resolve(name, config)
        self.sweep_dir = sweep_dir
        self.address_is_typed = address_is_typed
        self._labelers: dict[WLSettings, Labeler] = {}

    def changed(self, settings: Mapping[str, Any]) -> Job:
        """The job with new values for these dotted keys, and with the same tasks."""
        config, objects = deepcopy(self._config), dict(self.objects)
        for key, value in settings.items():
            OmegaConf.update(config, key, value, merge=False, force_add=True)
        of_data = {key[5:]: value for key, value in settings.items() if key.startswith("data.")}
        if of_data and (source := objects.get("data")) is not None:
            fields = {name: getattr(source, name) for name in type(source).model_fields}
            with checking("data"):
                objects["data"] = type(source)(**fields | of_data)
        if any(key.startswith("llm.") for key in settings):
            objects.pop("llm", None)
        return Job(
            config,
            self._composer,
            objects=objects,
            sweep_dir=self.sweep_dir,
            tasks_are_chosen=True,
            address_is_typed=self.address_is_typed and "llm.base_url" not in settings,
        )

    def preset(self, group: str, name: str) -> dict[str, Any]:
        """The settings of the encoder or baseline that a preset is named for."""
        return next(iter(load_preset(group, name, self._composer).values()))

    @cached_property
    def folder(self) -> RunFolder:
        settings = self.settings
        names = names_written_by(settings.command, searches=settings.search is not None)
        return RunFolder(run_path(settings), run_identity(settings), names)

    @cached_property
    def source(self) -> Source:
        return self._build("data", self._resolved["data"])

    @cached_property
    def workload(self) -> Workload:
        """The instances of this job: the whole run's, or its shard's."""
        shard, whole = self.settings.shard, self.whole_workload
        return whole if shard.count is None else whole.shard(shard.index or 0, shard.count)

    @cached_property
    def whole_workload(self) -> Workload:
        tasks = {
            name: self._build(f"task.{name}", task) for name, task in self.settings.task.items()
        }
        from graphllm.tasks.workload import Workload

        return Workload(self.source, tasks, self.settings.limit, self.settings.variants)

    @cached_property
    def backend(self) -> Backend:
        llm = self.settings.llm
        if not self.address_is_typed:
            llm = llm.with_address_from_file()
        is_local = llm.target.endswith(".LocalModel")
        if llm.model == SCRATCH and is_local and not Path(SCRATCH).is_dir():
            raise UserError(
                f"llm={SCRATCH} exists only while train=tiny trains it; run experiment=grpo "
                "train=tiny, or give a trained one as llm.model=RUN/model."
            )
        return self._build("llm", {"_target_": llm.target}, settings=llm, seed=self.settings.seed)

    @cached_property
    def model(self) -> Backend:
        """The backend, with the weights and the spending that this run's folder has on record."""
        backend, shards = self.backend, self.settings.shard.count or 1
        ledger = self.folder.path / "spending.jsonl"
        backend.budget = Budget(backend.settings, ledger, self._usage_of_records, shards)
        _ = self._weights
        return backend

    @cached_property
    def _weights(self) -> WeightsCheck:
        stored = self.folder.stored_config().get("model") or {}
        check = WeightsCheck(self.backend, stored.get("weights_id"))
        # Asking costs nothing here, and a finished run must not stand for another function.
        if isinstance(self.backend, FunctionModel):
            check.confirm(self._has_replies(), only_finishes=True)
        return check

    def confirm_weights(self, only_finishes: bool) -> bool:
        """As `WeightsCheck.confirm`."""
        return self._weights.confirm(self._has_replies(), only_finishes)

    def describe_model(self) -> dict[str, Any]:
        weights = self.model.weights_id
        return self.model.describe() | ({} if weights is None else {"weights_id": weights})

    def _record_logs(self) -> list[RecordLog]:
        return [self.folder.records, RecordLog(self.folder.path / "search-records.jsonl")]

    def _has_replies(self) -> bool:
        return any(log.has_replies for log in self._record_logs())

    def _usage_of_records(self) -> Usage:
        return Usage(*map(sum, zip(*(log.usage() for log in self._record_logs()), strict=True)))

    @property
    def cache(self) -> ReplyCache | None:
        return self.any_cache if self.settings.cache and self._weights.may_share else None

    @cached_property
    def any_cache(self) -> ReplyCache:
        """The shared cache, also where this run does not use it."""
        return ReplyCache(self._cache_dir, self.backend.cache_scope)

    @property
    def _cache_dir(self) -> Path:
        chosen = self.settings.cache_dir
        return Path(chosen).expanduser() if chosen else user_cache_path("graphllm") / "replies"

    @cached_property
    def resources(self) -> Resources:
        from graphllm.core.devices import pick_device
        from graphllm.encoders.wording import Wording
        from graphllm.methods.baselines.resources import Resources
        from graphllm.methods.baselines.store import Store

        settings = self.settings
        home = self._cache_dir if settings.cache else self.folder.path
        return Resources(
            seed=settings.seed,
            device=pick_device(settings.llm.device, "llm.device"),
            wording=Wording(settings.prompt),
            store=Store(home / "baselines"),
            text_encoder=settings.text_encoder,
            backend=lambda: self.backend,
        )

    def known_reply(self, key: str) -> Reply | None:
        """The reply from this run's folder, or else from the shared cache."""
        return self.folder.records.reply_to(key) or (self.cache.get(key) if self.cache else None)

    def unbound_arms(self) -> dict[str, Any]:
        """Each arm's encoder or baseline, made with no data, model or device."""
        return {
            name: self._build(f"arms.{name}", definition.resolve(name, self._config)[0])
            for name, definition in self.arms.items()
        }

    @contextmanager
    def tracking(self) -> Iterator[Tracker]:
        """The folder's wandb run, in the group of this job's sweep or array."""
        group = self.sweep_dir.name if self.sweep_dir else None
        if self.settings.shard.count and not group:
            group = self.folder.path.parent.name
        with tracking(
            self.settings.wandb, self.folder.stored_config(), self.folder.path, group
        ) as one:
            yield one

    def join_sweep(self) -> None:
        if self.sweep_dir:
            add_to_sweep(self.sweep_dir, self.folder.path)

    def arm_from(self, encoder: str) -> ArmDefinition:
        """As `+arms.NAME={encoder: PRESET}` would define it."""
        return changed_preset(encoder, {"encoder": encoder}, self._composer)

    def words_of(self, wording: str) -> dict[str, Any]:
        """The `prompt` of an arm that has this wording."""
        return changed_words(wording, self._config, self._composer)

    def resolve(
        self, name: str, definition: ArmDefinition
    ) -> tuple[dict[str, Any], PromptSettings | None]:
        return definition.resolve(name, self._config)

    def labeler(self, settings: WLSettings) -> Labeler:
        """One for all arms with these settings."""
        from graphllm.methods.labeler import Labeler

        if settings not in self._labelers:
            self._labelers[settings] = Labeler(self.source, settings)
        return self._labelers[settings]

    def method(self, name: str, definition: ArmDefinition) -> Asker | Baseline:
        from graphllm.encoders.original import OriginalText
        from graphllm.methods.baselines.base import NodeMethod
        from graphllm.methods.original import OriginalPrompter
        from graphllm.methods.prompting import Prompter

        settings, around = definition.resolve(name, self._config)
        method = self._build(f"arms.{name}", settings)
        if isinstance(method, NodeMethod):
            # An arm that only the folder remembers must not start hours of training unasked.
            may_train = name in self.arms and self.settings.command != "preview"
            shared = self.resources  # with its one sentence encoder
            method = method.using(shared if may_train else replace(shared, may_train=False))
        if around is None:
            return method
        prompter = OriginalPrompter if isinstance(method, OriginalText) else Prompter
        return prompter(method, around, self.labeler(around.wl))

    def checked_method(self, name: str, definition: ArmDefinition) -> Asker | Baseline:
        """As `method`, once it has had its chance to refuse this run's data and model."""
        method = self.method(name, definition)
        if self.tasks_for(method):
            method.check_workload(self.workload)
        return method

    def tasks_for(self, method: Asker | Baseline, workload: Workload | None = None) -> list[str]:
        workload = workload or self.workload
        tasks, instances = workload.tasks, workload.instances
        return [name for name in tasks if instances[name] and method.applies_to(tasks[name])]

    def plans(self, name: str, prompter: Asker) -> list[Plan]:
        """What an arm has to ask, for each task."""
        from graphllm.run.plan import Plan

        workload, repeats = self.workload, self.settings.repeats
        plans = (
            Plan(name, prompter, task, workload, self.model, repeats, self.settings.clarify)
            for task in self.tasks_for(prompter)
        )
        return [plan for plan in plans if plan.queries]

    def claim_folder(self) -> None:
        """For a command that asks no model: start the folder, unless an evaluation has."""
        folder = self.folder
        folder.claim()
        if not folder.stored_config():
            with folder.locked():
                folder.write_config(self.description({}, with_model=False))
                self.write_instances()

    def write_instances(self) -> None:
        self.folder.write_instances(item.to_row() for item in self.workload.all_instances())

    def description(self, arms: dict[str, ArmDefinition], with_model: bool) -> dict[str, Any]:
        """The content of config.yaml."""
        versions: dict[str, str | None] = {"python": python_version()}
        versions |= {package: installed_version(package) for package in _RECORDED_PACKAGES}
        model = self.describe_model() if with_model else None
        stored = {name: arm.to_stored() for name, arm in arms.items()}
        # Which files an import has read is no property of the run.
        settings = masked_config({k: v for k, v in self._resolved.items() if k != "replies"})
        return {**settings, "arm_definitions": stored, "versions": versions, "model": model}

    def earlier_arms(self) -> dict[str, ArmDefinition]:
        """The arms that runs before this one have put in its folder."""
        stored = self.folder.stored_config().get("arm_definitions", {})
        return {name: ArmDefinition.from_stored(arm) for name, arm in stored.items()}

    def _build(self, place: str, settings: Mapping[str, Any], /, **arguments: Any) -> Any:
        for known in (place, without_wording(place, self._resolved)):
            if known in self.objects:
                return self.objects[known]
        if settings.get(PYTHON_OBJECT):
            raise UserError(f"{place} was an object in Python; pass it to evaluate() again.")
        return build(place, settings, **arguments)
