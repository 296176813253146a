"""Sending a run to Weights & Biases. The run folder is complete without it."""

import logging
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from graphllm.core.errors import UserError, first_line
from graphllm.core.files import write_atomically
from graphllm.core.nested import flatten
from graphllm.core.presets import Configured

log = logging.getLogger(__name__)

# "auto" asks for no upload, and so is offline.
Mode = Literal["auto", "online", "offline", "disabled"]


class WandbSettings(Configured):
    mode: Mode = "offline"
    project: str = "graphllm"
    entity: str | None = None


class Tracker:
    """One wandb run, or none."""

    def __init__(self, run: Any = None) -> None:
        self._run = run
        self._stages: set[str] = set()

    def log(self, metrics: Mapping[str, Any], rows: Iterable[Mapping[str, Any]]) -> None:
        """Log nested metrics under keys such as node_class/cl_owl/accuracy, and a table of rows."""
        if self._run is None:
            return
        self._run.log({**flatten(metrics, "/"), "records": _table(rows)})

    def log_step(
        self, stage: str, metrics: Mapping[str, Any], samples: Sequence[Mapping[str, Any]]
    ) -> None:
        """Log a point of the curves `stage`/..., whose x axis is the metric called "step"."""
        if self._run is None:
            return
        if stage not in self._stages:
            # wandb's own step cannot go back, as that of a resumed run does.
            self._run.define_metric(f"{stage}/*", step_metric=f"{stage}/step")
            self._stages.add(stage)
        extra = {"completions": _table(samples)} if samples else {}
        self._run.log(flatten({stage: {**metrics, **extra}}, "/"))


def _table(rows: Iterable[Mapping[str, Any]]) -> Any:
    import wandb

    shown = list(islice(rows, wandb.Table.MAX_ARTIFACT_ROWS))
    data = [list(row.values()) for row in shown]
    # wandb infers the columns' types from each row, slowly. One row of each kind tells it all.
    kinds = {tuple(map(type, row)): row for row in data}
    table = wandb.Table(list(shown[0]) if shown else [], list(kinds.values()))
    table.data = data
    return table


def _new_id() -> str:
    return uuid.uuid4().hex[:16]


def _run_id(folder: Path) -> str:
    file = folder / "wandb" / "run-id"
    if not file.is_file():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, [_new_id()])
    return file.read_text().strip()


def turn_off_telemetry() -> None:
    """wandb reports its errors and its use to its makers. Its processes inherit this switch."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")


@contextmanager
def tracking(
    settings: WandbSettings, config: Mapping[str, Any], folder: Path, group: str | None
) -> Iterator[Tracker]:
    """Open the folder's run, or go on with it, and close it as failed if the job fails."""
    if settings.mode == "disabled":
        yield Tracker()
        return
    turn_off_telemetry()
    import wandb

    run_id, wants_online = _run_id(folder), settings.mode == "online"

    def start(mode: Literal["online", "offline"], run_id: str) -> Any:
        return wandb.init(
            project=settings.project,
            entity=settings.entity,
            id=run_id,
            resume="allow",  # offline too, where it makes `wandb sync` go on from the last step
            allow_val_change=True,
            name=folder.name,
            group=group,
            dir=folder.absolute(),
            config=dict(config),
            mode=mode,
            reinit="create_new",
            settings=wandb.Settings(console="off", silent=True),
        )

    run, offline_id = None, run_id
    try:
        # Verifying finds a dead network in ten seconds, where starting a run would take ninety.
        if wants_online and wandb.login(prompt=False, verify=True):
            offline_id = _new_id()  # wandb holds on to the id of a run that fails to start
            run = start("online", run_id)
    except wandb.Error as error:
        log.warning(f"wandb cannot go online ({first_line(error)}).")
    try:
        run = run or start("offline", offline_id)
    except wandb.Error as error:
        raise UserError(
            f"wandb did not start ({first_line(error)}); mend its settings, or set "
            "wandb.mode=disabled."
        ) from None
    if not run.offline:
        log.info(f"wandb: {run.url}")
    elif wants_online:
        log.warning("wandb is offline; run `wandb login`, then upload with command=sync.")
    exit_code = 1
    try:
        yield Tracker(run)
        exit_code = 0
    finally:
        run.finish(exit_code=exit_code)
