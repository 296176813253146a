"""The command line: `python -m graphllm experiment=node_cls data=cora`."""

import gc
import os
import sys
from io import TextIOWrapper
from keyword import iskeyword
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from graphllm.cli.garbage import collect_old_garbage_rarely, import_and_freeze
from graphllm.cli.hydra_support.arguments import for_hydra
from graphllm.cli.hydra_support.launching import submits_jobs
from graphllm.cli.hydra_support.mistakes import explain, refuse
from graphllm.cli.hydra_support.own_presets import put_own_presets_first
from graphllm.cli.invocation import typed_experiment
from graphllm.cli.several_models import run_each_model
from graphllm.core.errors import UserError
from graphllm.core.presets import CONF_DIR
from graphllm.run.session import Session

_INTERRUPTED = 130
# Those of the evaluations so far, since Hydra drops what a job returns.
_folders: list[Path] = []


@hydra.main(version_base="1.3", config_path=str(CONF_DIR), config_name="config")
def _run_job(config: DictConfig) -> None:
    launch = HydraConfig.get()
    sweep_dir = Path(launch.sweep.dir) if launch.mode == RunMode.MULTIRUN else None
    if sweep_dir:
        # A cycle may still hold the last job's model, and the first job is among the frozen.
        gc.unfreeze()
        gc.collect()
    try:
        if sweep_dir is None and submits_jobs(launch):
            raise UserError("Without -m, Hydra ignores the launcher and runs the job here; add -m.")
        experiment = typed_experiment(config, list(launch.overrides.task))
        command = experiment.settings.command
        module = f"{command}_" if iskeyword(command) else command
        session = Session(experiment, sweep_dir=sweep_dir)
        import_and_freeze(f"graphllm.cli.{module}").run(session)
        if command == "evaluate":
            _folders.append(session.folder.path)
    except Exception as error:
        message = explain(error, launch.overrides.task)
        if message is None:
            raise
        if sweep_dir is None:
            # Hydra would put a line of its own before this one.
            refuse(message)
        # The sweep goes on, and at its end Hydra raises the first error alone.
        print(f"Job {launch.job.num} failed: {message}", file=sys.stderr)
        raise UserError(message) from None


def _run(arguments: list[str]) -> Path | None:
    if _folders:  # as between the jobs of a sweep
        gc.unfreeze()
        gc.collect()
    sys.argv[1:] = arguments
    _run_job()
    return _folders[-1] if _folders else None


def main() -> None:
    _folders.clear()
    collect_old_garbage_rarely()
    # With this set Hydra raises its errors, where it would print them at length and exit.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # prompts are not ASCII; some locales are
    sys.argv[1:] = for_hydra(sys.argv[1:])
    put_own_presets_first()
    try:
        run_each_model(sys.argv[1:], _run)
    except KeyboardInterrupt:
        print("Interrupted; the same command resumes.", file=sys.stderr)
        sys.exit(_INTERRUPTED)
    except Exception as error:
        message = explain(error, sys.argv[1:])
        if message is None:
            raise
        refuse(message)


if __name__ == "__main__":
    main()
