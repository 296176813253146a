"""Checks on the login node, before a sweep goes to a cluster."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hydra import compose
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from graphllm.commands.identity import run_path
from graphllm.commands.job import Job
from graphllm.commands.mistakes import explain, refuse
from graphllm.errors import UserError


def submits_jobs(launch: Any) -> bool:
    """Whether Hydra's config `launch` names a launcher of submitit's."""
    return "submitit" in launch.launcher._target_


def with_flags_first(arguments: list[str]) -> list[str]:
    """Hydra's parser takes no -m among the overrides, where a script's caller may put it."""
    flags = [item for item in arguments if item in ("-m", "--multirun")]
    return flags[:1] + [item for item in arguments if item not in flags]


class CheckSweep(Callback):
    """Refuses a whole sweep if one job's config is wrong, before any waits in the queue."""

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        if not submits_jobs(config.hydra):
            return
        jobs = list(_jobs_of(config))
        taken: dict[Path, int] = {}
        for number, overrides in enumerate(jobs):
            try:
                job = Job(compose(config.hydra.job.config_name, overrides), overrides)
                job.check_classes()
                first = taken.setdefault(run_path(job.settings), number)
                if first != number and job.settings.command in ("evaluate", "train"):
                    raise UserError(
                        f"It would write to the folder of job {first} at the same time; give arms "
                        "as a list, as in encoder=[a,b], and leave run_dir unset."
                    )
            except Exception as error:
                # Hydra turns a callback's exception into a warning, and submits all the same.
                cause = explain(error, overrides) or repr(error)
                refuse(f"Nothing was submitted, because of job {number}. {cause}")
        print(
            f"Submitting {len(jobs)} jobs, which go on if this command is stopped. Their logs: "
            f"{config.hydra.sweep.dir}/.submitit/",
            file=sys.stderr,
        )


def _jobs_of(config: DictConfig) -> Iterator[list[str]]:
    swept = config.hydra.sweeper.get("params") or {}
    arguments = [*(f"{key}={value}" for key, value in swept.items()), *config.hydra.overrides.task]
    for batch in BasicSweeper.split_arguments(
        OverridesParser.create().parse_overrides(arguments), None
    ):
        yield from map(list, batch)
