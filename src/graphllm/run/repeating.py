"""`from_run=FOLDER`: a stored run's instances and arms, put to another model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from graphllm.config.identity import run_identity
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.config.settings import Settings
from graphllm.core.errors import UserError
from graphllm.core.presets import as_dict, build, checking
from graphllm.data.settings import Split
from graphllm.data.source import Sample, Skip, Source
from graphllm.run.experiment import Experiment
from graphllm.store.arm_spec import arms_in
from graphllm.store.folder import read_config
from graphllm.store.instance_files import read_instances
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload

# These come from the new command, and all else from the folder.
_OF_THE_COMMAND = (
    "command",
    "replies",
    "llm",
    "run_dir",
    "cache",
    "cache_dir",
    "wandb",
    "from_run",
)


class _NoSource(Source):
    def draw(self, split: Split, sizes: Sequence[int], per_size: int) -> Iterator[Sample | Skip]:
        raise UserError("A run's folder holds only its instances; give its data, with no from_run.")


class _StoredWorkload(Workload):
    """Worked examples are in no folder, so only they need the original data."""

    def __init__(
        self,
        source: Source,
        tasks: dict[str, Any],
        stored: list[Instance],
        drawn: Callable[[], Workload],
    ) -> None:
        self.source, self.tasks, self._drawn = source, tasks, drawn
        self.skipped = {name: Counter() for name in tasks}
        self.instances = {
            name: [replace(one, posed_by=task) for one in stored if one.task == name]
            for name, task in tasks.items()
        }

    @property
    def rejected_answers(self) -> dict[str, Any]:
        return {}

    def examples(
        self, task: str, shots: int, usable: Callable[[Instance], bool] | None = None
    ) -> list[Instance]:
        return self._drawn().examples(task, shots, usable) if shots else []


def repeated(typed: Experiment) -> Experiment:
    """`typed` itself, unless it has a `from_run`. Baselines ask no model, and are left out."""
    if typed.settings.from_run is None:
        return typed
    folder = Path(typed.settings.from_run).expanduser()
    stored, own = read_config(folder), as_dict(typed.config)
    arms = {name: spec for name, spec in arms_in(stored).items() if spec.has_prompts}
    if not arms or stored.get("train"):
        raise UserError(f"from_run={folder} holds no evaluation of a model; give a run's folder.")
    config = own | {key: value for key, value in stored.items() if key in Settings.model_fields}
    config |= {key: own[key] for key in _OF_THE_COMMAND} | {"search": None, "baseline": {}}
    config |= {"prompt": OmegaConf.to_container(OmegaConf.merge(own["prompt"], stored["prompt"]))}
    config |= {"shard": own["shard"]}
    if config["report"].get("against") not in arms:
        config["report"] = config["report"] | {"against": None}
    with checking():
        settings = Settings.model_validate(config)
    for name, task in settings.task.items():
        if task.get(PYTHON_OBJECT):
            raise UserError(
                f"The task {name} was an object in Python; pass it to evaluate() again."
            )
    tasks = {name: build(f"task.{name}", task) for name, task in settings.task.items()}

    @cache
    def drawn() -> Workload:
        return Workload(build("data", config["data"]), tasks, settings.limit, settings.variants)

    needs_data = any(
        (own := spec.prompting).get("show_text") or (own.get("wl") or {}).get("scope") == "graph"
        for spec in arms.values()
    )
    source = (
        drawn().source if needs_data else _NoSource(name=settings.data.name, sizes=(2,), per_size=1)
    )
    workload = _StoredWorkload(
        source, tasks, list(read_instances(folder / "instances.jsonl")), drawn
    )
    identity = {
        key: one
        for key, one in stored["identity"].items()
        if key.split(".")[0] not in ("llm", "search")
    }
    identity |= {
        key: one for key, one in run_identity(settings).items() if key.split(".")[0] == "llm"
    }
    return (
        typed.repeating(config, settings, arms, identity).with_workload(workload).continuing(stored)
    )
