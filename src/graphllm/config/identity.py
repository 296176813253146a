"""Which settings make two runs different runs, and the folder that follows from them."""

import re
from collections.abc import Mapping
from os.path import normpath
from pathlib import Path
from typing import Any

from graphllm.config.settings import Settings
from graphllm.config.training import ANSWER_REWARDS, TrainSettings
from graphllm.core.affects import Affects, fields_of, marked_keys, marks_of
from graphllm.core.api_keys import keys_in, masked_config
from graphllm.core.nested import flatten
from graphllm.encoders.formats.text import REWRITE_FORMATS
from graphllm.hashing import digest, hash_file
from graphllm.store.folder import read_config
from graphllm.store.upgrade.folder_names import folder_named_by_a_key


def run_identity(settings: Settings) -> dict[str, Any]:
    """The settings that change results, by dotted key. Each field's marks decide; see `Affects`."""
    return masked_config(_identity_with_keys(settings))


def _identity_with_keys(settings: Settings) -> dict[str, Any]:
    schema, values = type(settings), flatten(settings.model_dump(mode="json", by_alias=True))
    left_out = marked_keys(schema, Affects.NOTHING, Affects.ARMS) | {
        key
        for key, field in fields_of(schema)
        if Affects.ONLY_IF_CHANGED in marks_of(field) and values.get(key) == field.default
    }
    sections = tuple(f"{key}." for key in left_out)
    identity = {
        key: value
        for key, value in values.items()
        if value is not None
        and not f"{key}.".startswith(sections)
        and not key.endswith("._target_")
    }
    identity["llm.model"] = normpath(identity["llm.model"])
    if values.get("prompt.name") is not None:
        identity["prompt.name"] = values["prompt.name"]
    for key, file in data_files(settings).items():
        identity[key] = hash_file(file)[:12] if file.is_file() else file.name
    if "data.fingerprint" in identity:
        for key in ("data.path", "data.graph"):  # the fingerprint is that of what they say
            identity.pop(key, None)
    if settings.train is not None:
        # Here the arms are the training data, so they do change the result.
        arms = {*settings.encoder, *settings.solver, *settings.arms}
        identity["train.encoders"] = sorted(arms.difference(settings.train.holdout.encoders))
        identity |= _kept_out_of_training(settings.train, settings.data.sizes)
        for stage in ("train.warmup", "train.grpo"):
            # So that a run which ran out of memory resumes with smaller batches.
            size = identity.pop(f"{stage}.batch_size") * identity.pop(f"{stage}.accumulation")
            identity[f"{stage}.batch_size x accumulation"] = size
    return identity | {"task": sorted(settings.task), "llm": settings.llm.target.split(".")[-1]}


def _kept_out_of_training(train: TrainSettings, sizes: tuple[int, ...]) -> dict[str, Any]:
    """Any other held-out encoder or size can be added to a finished run, which is judged again."""
    rewrites = train.warmup.steps and train.reward not in ANSWER_REWARDS
    formats = [name for name in train.holdout.encoders if rewrites and name in REWRITE_FORMATS]
    drawn = [size for size in train.holdout.sizes if size in sizes or not sizes]
    kept_out = {"train.holdout.encoders": sorted(formats), "train.holdout.sizes": sorted(drawn)}
    return {key: value for key, value in kept_out.items() if value}


def data_files(settings: Settings) -> dict[str, Path]:
    """The user's files that the data set reads, by dotted key."""
    data = settings.data.model_dump()
    # A source from outside the package may have a setting of the same name.
    if not data.get("_target_", "").startswith("graphllm."):
        return {}
    keys = sorted(marked_keys(type(settings.data), Affects.FILE_CONTENT))
    given = (key for key in keys if data[key] is not None)
    return {f"data.{key}": Path(str(data[key])).expanduser() for key in given}


def run_path(settings: Settings, identity: Mapping[str, Any] | None = None) -> Path:
    """The run's folder, or its shard's within that."""
    shard, whole = settings.shard, _whole_run_path(settings, identity)
    if shard.count is None or settings.command in ("report", "sync"):
        return whole
    return whole / f"shard-{shard.index:03}-of-{shard.count:03}"


def folder_name(word: str) -> str:
    return re.sub(r"[^\w.-]", "_", word)


def _whole_run_path(settings: Settings, identity: Mapping[str, Any] | None) -> Path:
    if settings.run_dir is not None:
        return Path(settings.run_dir).expanduser()
    words = [settings.name, settings.data.name, settings.llm.label]
    readable = "-".join(map(folder_name, words))
    path = Path("runs") / f"{readable}-{digest(identity or run_identity(settings))[:8]}"
    if path.exists() or not keys_in(settings.llm.extra_body):
        return path
    return folder_named_by_a_key(path, _identity_with_keys(settings), read_config) or path
