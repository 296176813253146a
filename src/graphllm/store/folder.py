"""A run's folder: its settings, instances, records and metrics."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from filelock import FileLock, Timeout

from graphllm.core.api_keys import masked_config
from graphllm.core.errors import UserError
from graphllm.core.files import discard, write_atomically
from graphllm.core.ownership import claim, refuse_foreign_files
from graphllm.store.find_runs import add_to_sweep
from graphllm.store.growth import grows_in
from graphllm.store.outside_code import outside_code
from graphllm.store.records import RecordLog
from graphllm.store.tracking import Tracker, WandbSettings, tracking
from graphllm.store.turn_log import TurnLog
from graphllm.store.upgrade.config import upgraded_config
from graphllm.store.upgrade.keys import remove_stored_keys

if TYPE_CHECKING:
    from graphllm.tasks.instance import Instance

FORMAT = 2
# Of metrics.json and the other summaries.
SUMMARY_FORMAT = 1
_SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# A config.yaml that graphllm wrote starts like this, and ends with the line of identity.llm.
_CONFIG_STARTS = [f"format: {one}\ncommand: ".encode() for one in range(1, FORMAT + 1)]
# Giving a damaged config.yaml this name lets the next command write a new one.
_SET_ASIDE = "config.yaml.damaged"

# All that a command may write in a run's folder. A new file belongs here; see `ownership`.
_EVERY_RUN = ("config.yaml", "instances.jsonl")
_RESULTS = ("metrics.json", "report.html", "wandb")
_EVALUATION: tuple[str, ...] = (*_EVERY_RUN, *_RESULTS, "records.jsonl", "outdated.jsonl")
_EVALUATION += ("turns.jsonl", "looks.json")
_EVALUATION += ("spending.jsonl", "imported.json", "unimported.jsonl", "plots", ".plots-drawn-from")
_SEARCH = ("search.json", "search-instances.jsonl", "search-records.jsonl", "search-failures.json")
_TRAINING = ("training.json", "base", "base.partial", "checkpoints", "warmup", "model")


def names_written_by(command: str, searches: bool = False) -> tuple[str, ...]:
    if command in ("preview", "stats"):
        return (*_EVERY_RUN, f"{command}.json")
    if command == "train":
        return (*_EVERY_RUN, *_RESULTS, *_TRAINING)
    if command == "export":
        return (*_EVALUATION, "requests.jsonl")
    return (*_EVALUATION, *_SEARCH, "presets") if searches else _EVALUATION


def read_config(folder: Path) -> dict[str, Any]:
    """A run's config.yaml, or {} where there is none. Refuses a damaged or too new one."""
    file = folder / "config.yaml"
    if not file.is_file():
        return {}
    text = file.read_bytes()
    # A crash can leave zeros in place of a file's end.
    is_ours = any(one.startswith(text.rstrip(b"\0")[: len(one)]) for one in _CONFIG_STARTS)
    try:
        config = yaml.load(text, _SAFE_LOADER)
        version, identity = int(config["format"]), dict(config.get("identity", {}))
    except (yaml.YAMLError, KeyError, TypeError, ValueError, OverflowError):
        if is_ours or (folder / "records.jsonl").exists():
            raise _damaged(file) from None
        raise UserError(
            f"{folder} holds a config.yaml that is not a run's; choose another folder."
        ) from None
    if version > FORMAT:
        raise UserError(
            f"{folder} has format {version}, and this graphllm reads up to {FORMAT}; upgrade "
            "graphllm, or choose another folder."
        )
    # A folder that was put together by hand for a report may state its format and nothing else.
    is_by_hand = list(config) == ["format"] and not (folder / ".lock").exists()
    if is_ours and not is_by_hand and not ("llm" in identity and text.endswith(b"\n")):
        raise _damaged(file)
    return masked_config(upgraded_config(config))


def _damaged(file: Path) -> UserError:
    return UserError(
        f"{file} is damaged; restore it, or rename it to {_SET_ASIDE} and rerun the command that "
        "made the run, which keeps the folder's replies."
    )


class RunFolder:
    """A folder belongs to one `identity`: the settings that change results, by dotted key.

    `names` are the files and subfolders that this command may write. Under `-m`, `sweep_dir` is
    the folder that the sweep's jobs share. One that `may_grow` takes over a folder with fewer
    instances.
    """

    def __init__(
        self,
        path: Path,
        identity: Mapping[str, Any],
        names: Collection[str] = _EVALUATION,
        sweep_dir: Path | None = None,
        may_grow: bool = False,
    ) -> None:
        self._may_grow = may_grow
        self.path = path
        self.identity = identity
        self._names = names
        self._sweep_dir = sweep_dir
        self.stored_config()
        refuse_foreign_files(path, names)

    def claim(self) -> None:
        claim(self.path, self._names)

    def stored_config(self) -> dict[str, Any]:
        """What an earlier run wrote here, if anything. Refuses a folder that is not this run's."""
        config = read_config(self.path)
        if not config:
            has_records = (self.path / "records.jsonl").exists()
            if self.path.is_file() or (has_records and not (self.path / _SET_ASIDE).exists()):
                raise self._refusal("is not a run folder, or has lost its config.yaml")
            return {}
        if "identity" not in config:
            raise _damaged(self.path / "config.yaml")
        identity = config["identity"]
        for key in {**self.identity, **identity}:
            before, now = identity.get(key), self.identity.get(key)
            if before != now and not (self._may_grow and grows_in(key, identity, self.identity)):
                was, wanted = json.dumps(before), json.dumps(now)
                raise self._refusal(
                    f"holds a run with other settings ({key} is {was}, not {wanted})"
                )
        return config

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the folder's only writer. The system frees the lock if the job is killed."""
        self.claim()
        try:
            # A requeued job may start while its last attempt is still being stopped.
            patience = 60 if os.environ.get("SLURM_RESTART_COUNT", "0") != "0" else 0
            lock = FileLock(self.path / ".lock").acquire(timeout=patience)
        except Timeout:
            raise UserError(
                f"Another job is writing to {self.path}; wait for it, or choose another run_dir."
            ) from None
        with lock:
            # Another job may have added records since they were read.
            if "records" in vars(self) and self.records.is_stale():
                del self.records
            vars(self).pop("turns", None)
            yield

    @cached_property
    def records(self) -> RecordLog:
        return RecordLog(self.path / "records.jsonl")

    @cached_property
    def turns(self) -> TurnLog:
        return TurnLog(self.path / "turns.jsonl")

    def join_sweep(self) -> None:
        if self._sweep_dir:
            add_to_sweep(self._sweep_dir, self.path)

    def tracking(self, settings: WandbSettings) -> AbstractContextManager[Tracker]:
        """Its wandb run, in the group of its sweep or of its fellow shards."""
        config, group = self.stored_config(), self._sweep_dir.name if self._sweep_dir else None
        if (config.get("shard") or {}).get("count") and not group:
            group = self.path.parent.name
        return tracking(settings, config, self.path, group)

    def write_config(self, config: Mapping[str, Any]) -> None:
        remove_stored_keys(self.path)
        if code := outside_code(config):
            config = {**config, "code": code}
        # The first and last keys are those by which `read_config` knows that the file is whole.
        identity = dict(sorted(self.identity.items(), key=lambda item: item[0] == "llm"))
        content = {"format": FORMAT, "command": "evaluate", **config, "identity": identity}
        content["format"] = FORMAT  # `config` may be a stored one
        content = masked_config(content)
        # Through JSON, so that repeated values become copies and not YAML aliases.
        text = yaml.safe_dump(json.loads(json.dumps(content)), sort_keys=False, allow_unicode=True)
        write_atomically(self.path / "config.yaml", [text])

    def write_instances(self, instances: Iterable["Instance"]) -> None:
        # Imported here, since it loads torch, and checking a config reads folders.
        from graphllm.store.instance_files import write_instances

        write_instances(self.path / "instances.jsonl", instances)

    def write_summary(self, name: str, summary: Mapping[str, Any]) -> None:
        """Write `name`.json."""
        text = json.dumps({"format": SUMMARY_FORMAT, **summary}, indent=2, allow_nan=False)
        write_atomically(self.path / f"{name}.json", [text, "\n"])

    def discard_metrics(self) -> None:
        for name in ("metrics.json", "report.html"):
            discard(self.path / name)

    def _refusal(self, cause: str) -> UserError:
        return UserError(f"run_dir {self.path} {cause}; choose another run_dir, or leave it unset.")
