"""`command=sync`: upload what runs have logged to wandb offline."""

import subprocess
import sys

from graphllm.commands.identity import run_path
from graphllm.commands.job import Job
from graphllm.errors import UserError
from graphllm.runs.finding import find_runs


def run(job: Job) -> None:
    runs = find_runs(job.settings.report.runs or [str(run_path(job.settings))], "config.yaml")
    # By time within a run, whose attempts share one id and continue one another.
    logs = [str(log) for folder in runs for log in sorted(folder.glob("wandb/offline-run-*"))]
    if not logs:
        raise UserError("These runs have no offline wandb logs; check report.runs.")
    if subprocess.run([sys.executable, "-m", "wandb", "sync", *logs], check=False).returncode:
        raise UserError("wandb could not upload every run; run `wandb login`, and sync again.")
