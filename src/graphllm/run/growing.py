"""A run that has more instances than an earlier one, whose verdicts the user has seen."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from graphllm.core.errors import UserError
from graphllm.run.experiment import Experiment
from graphllm.store.folder import RunFolder, read_config
from graphllm.store.growth import grows_into
from graphllm.store.looks import Looks, look_in, merged, read_looks, write_looks
from graphllm.store.records import read_records
from graphllm.store.training_log import read_summary


def check_growth(experiment: Experiment, folder: RunFolder) -> None:
    """Larger settings can also draw other instances, as a `limit` over more sizes does."""
    if folder.stored_config().get("identity", folder.identity) == folder.identity:
        return
    asked = {record.instance for record in read_records(folder.path / "records.jsonl")}
    if lost := asked.difference(one.id for one in experiment.workload.all_instances()):
        raise UserError(
            f"run_dir {folder.path} holds {len(lost):,} instances that these settings no longer "
            "draw; raise limit too, or choose another run_dir."
        )


def keep_earlier_looks(experiment: Experiment, folder: RunFolder) -> None:
    """Call it before metrics.json is discarded.

    A folder that is named by its settings also counts the looks of the smaller runs beside it.
    """
    is_new = experiment.settings.run_dir is None and not (folder.path / "records.jsonl").exists()
    earlier = [folder.path, *(_smaller_runs(folder) if is_new else ())]
    write_looks(folder.path, merged(*map(_looks_at, earlier)))


def _looks_at(path: Path) -> Looks:
    if looks := read_looks(path):
        return looks
    with suppress(UserError):  # damaged metrics are written anew
        if not (metrics := read_summary(path, "metrics")).get("missing"):
            return look_in(metrics)
    return {}


def _smaller_runs(folder: RunFolder) -> Iterator[Path]:
    """Their names differ only in the hash at the end."""
    start = folder.path.name.rpartition("-")[0]
    for path in folder.path.parent.iterdir():
        with suppress(UserError, OSError):
            if path.name.rpartition("-")[0] == start and path != folder.path:
                identity = read_config(path).get("identity")
                if identity and grows_into(identity, folder.identity):
                    yield path
