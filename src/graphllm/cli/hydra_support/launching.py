"""Checks on the login node, before a sweep goes to a cluster."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hydra import compose
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import JobReturn
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from graphllm.cli.hydra_support.mistakes import explain, refuse
from graphllm.cli.hydra_support.typed_keys import mask_keys
from graphllm.cli.invocation import typed_experiment
from graphllm.config.arms import NO_ARM_APPLIES
from graphllm.config.identity import data_files, run_path
from graphllm.core.errors import UserError
from graphllm.core.presets import as_dict, build
from graphllm.run.experiment import Experiment
from graphllm.store.find_runs import add_to_sweep


def submits_jobs(launch: Any) -> bool:
    """Whether Hydra's config `launch` names a launcher of submitit's."""
    return "submitit" in launch.launcher._target_


class CheckSweep(Callback):
    """Refuses a whole sweep if one job's config is wrong, before any waits in the queue.

    It also keeps keys out of the files that the sweep's launcher writes.
    """

    def on_job_end(self, config: DictConfig, job_return: JobReturn, **kwargs: Any) -> None:
        # submitit pickles the result, and with it the parent of Hydra's own config.
        parent = job_return.hydra_cfg and job_return.hydra_cfg.hydra._get_parent()
        for one in (config, job_return.cfg, parent):
            if isinstance(one, DictConfig):
                mask_keys(one)

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        mask_keys(config)  # each job composes its own
        _refuse_foreign_summary(Path(config.hydra.sweep.dir, "multirun.yaml"))
        if not submits_jobs(config.hydra):
            return
        jobs = list(_jobs_of(config))
        writers: dict[Path, int] = {}
        for number, overrides in enumerate(jobs):
            try:
                job = typed_experiment(compose(config.hydra.job.config_name, overrides), overrides)
                _check_without_running(job)
                if job.settings.command not in ("evaluate", "export", "import", "train"):
                    continue
                if (first := writers.setdefault(run_path(job.settings), number)) != number:
                    raise UserError(
                        f"It would write to the folder of job {first} at the same time; give arms "
                        "as a list, as in encoder=[a,b], and leave run_dir unset."
                    )
            except Exception as error:
                # Hydra turns a callback's exception into a warning, and submits all the same.
                cause = explain(error, overrides) or repr(error)
                refuse(f"Nothing was submitted, because of job {number}. {cause}")
        # A report on the sweep can then tell of the jobs that never started.
        for folder in writers:
            add_to_sweep(Path(config.hydra.sweep.dir), folder)
        print(
            f"Submitting {len(jobs)} jobs, which go on if this command is stopped. Their logs: "
            f"{config.hydra.sweep.dir}/.submitit/",
            file=sys.stderr,
        )


def _refuse_foreign_summary(file: Path) -> None:
    """Hydra is about to write the sweep's config there, which names this module."""
    if file.is_file() and b"graphllm.cli." not in file.read_bytes():
        refuse(
            f"{file.parent} holds {file.name}, which graphllm did not write and would replace; "
            "move that away, or choose another hydra.sweep.dir."
        )


def _check_without_running(job: Experiment) -> None:
    """Find what a login node can: it has no GPU, and should load neither data nor weights."""
    from graphllm.analysis.sections import check_reference
    from graphllm.methods.base import Baseline

    settings = job.settings
    earlier = job.folder().stored_config().get("arm_definitions", {})
    _ = job.source
    for key, file in data_files(settings).items():
        if not file.exists():
            raise UserError(f"{key}={file} is not a file; check the path.")
    tasks = [build(f"task.{name}", task) for name, task in settings.task.items()]
    arms = [job.build(f"arms.{name}", spec.settings) for name, spec in job.arms.items()]
    if not settings.llm.base_url and not all(isinstance(arm, Baseline) for arm in arms):
        _check_model_folder(str(settings.llm.model))
    if settings.command != "evaluate":
        return
    check_reference(settings.report.against, [*{**earlier, **job.arms}])
    if all(isinstance(arm, Baseline) and not any(map(arm.applies_to, tasks)) for arm in arms):
        raise UserError(NO_ARM_APPLIES)


def _check_model_folder(model: str) -> None:
    folder = Path(model).expanduser()
    is_hub_name = not model.startswith((".", "/", "~")) and model.count("/") < 2
    may_be_on_the_nodes = folder.is_absolute() and not folder.parent.is_dir()
    if not (is_hub_name or may_be_on_the_nodes or folder.is_dir()):
        raise UserError(f"llm.model={model} is not a folder; check the path.")


def _jobs_of(config: DictConfig) -> Iterator[list[str]]:
    # Unresolved, since ${...} in an override refers to the values of its own job.
    typed = as_dict(config.hydra.overrides, resolve=False)
    swept = as_dict(config.hydra.sweeper, resolve=False).get("params") or {}
    arguments = [*(f"{key}={value}" for key, value in swept.items()), *typed["task"]]
    for batch in BasicSweeper.split_arguments(
        OverridesParser.create().parse_overrides(arguments), None
    ):
        yield from map(list, batch)
