"""`command=sync`: upload what runs have logged to wandb offline."""

import subprocess
import sys

from graphllm.config.identity import run_path
from graphllm.core.errors import UserError
from graphllm.run.session import Session
from graphllm.store.find_runs import find_runs
from graphllm.store.tracking import turn_off_telemetry
from graphllm.store.upgrade.keys import body_with_keys


def run(session: Session) -> None:
    experiment = session.experiment
    runs = find_runs(
        experiment.settings.report.runs or [str(run_path(experiment.settings))], "config.yaml"
    )
    # By time within a run, whose attempts share one id and continue one another.
    logs = [log for folder in runs for log in sorted(folder.glob("wandb/offline-run-*"))]
    if not logs:
        raise UserError("These runs have no offline wandb logs; check report.runs.")
    if with_key := next(filter(body_with_keys, runs), None):
        raise UserError(
            f"The logs of {with_key} hold a key from llm.extra_body; repeat that run's command, "
            "which logs it again without the key, and then sync."
        )
    turn_off_telemetry()
    subprocess.run([sys.executable, "-m", "wandb", "sync", *logs], check=False)
    # wandb exits with 0 though an upload fails, but it marks the logs that arrived.
    if failed := [log for log in logs if not any(log.glob("*.wandb.synced"))]:
        raise UserError(
            f"{len(failed):,} of {len(logs):,} logs were not uploaded, such as {failed[0]}; mend "
            "what wandb reports above, or run `wandb login`, and sync again."
        )
