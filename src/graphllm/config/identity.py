"""Which settings make two runs different runs, and the folder that follows from them."""

import re
from os.path import normpath
from pathlib import Path
from typing import Any

from graphllm.config.settings import Settings
from graphllm.errors import UserError
from graphllm.hashing import digest, hash_file
from graphllm.nested import flatten

# Changing these lists renames the default folder of finished runs, so they would not resume.
# A setting that is null is left out, which makes it safe to add one whose default is null.
_RESULT_SETTINGS = (
    *("seed", "limit", "repeats", "variants", "hops", "shots", "wl.scope", "wl.rounds"),
    *("palette.names", "palette.starts", "prompt.name", "show_text"),
    *("llm.model", "llm.name", "llm.revision", "llm.dtype", "llm.context_window"),
    *("llm.decoding", "llm.max_new_tokens", "llm.temperature", "llm.top_p", "llm.top_k"),
    *("llm.thinking", "llm.reasoning_effort", "llm.chat_template"),
)
_RESULT_SETTINGS_IF_CHANGED = ("context", "text_encoder", "text_words")
_FILE_SETTINGS = ("text", "features", "path", "class_file", "split_file")
# Sections whose keys belong to a plug-in count whole, less these.
_RESULT_SECTIONS = ("data.", "task.", "llm.extra_body.", "train.")
_NOT_RESULT_SETTINGS = (
    *("data.root", "data.mirror", "data.url", "data.folder"),
    *("data.num_nodes", "data.num_edges", "data.class_counts", "data.class_descriptions"),
    *("train.trial", "train.save_steps", "train.max_prompt_tokens"),
    *("train.activation_checkpointing", "train.grpo.vllm", "train.fsdp"),
    *("train.estimate_gpus", "train.check_fit"),
)
# What train=paper meant in graphllm 0.1.0, where it differs from today.
_EARLIER_PAPER_RECIPE = {"dtype": "bfloat16", "optimizer": "adamw_8bit"}


def run_identity(settings: Settings) -> dict[str, Any]:
    """The settings that change results, by dotted key."""
    identity = {
        key: value
        for key, value in flatten(settings.model_dump(mode="json", by_alias=True)).items()
        if value is not None
        and (key in _RESULT_SETTINGS or key.startswith(_RESULT_SECTIONS))
        and key not in _NOT_RESULT_SETTINGS
        and not key.endswith("._target_")
    }
    identity["llm.model"] = normpath(identity["llm.model"])
    for key, file in data_files(settings).items():
        # By content, so that a file may move, and two of one name stay apart.
        identity[key] = hash_file(file)[:12] if file.is_file() else file.name
    for key in _RESULT_SETTINGS_IF_CHANGED:
        if getattr(settings, key) != Settings.model_fields[key].default:
            identity[key] = getattr(settings, key)
    if settings.train is not None:
        # Here the arms are the training data, so they do change the result.
        identity["train.encoders"] = sorted([*settings.encoder, *settings.arms])
        for stage in ("train.warmup", "train.grpo"):
            # So that a run which ran out of memory resumes with smaller batches.
            size = identity.pop(f"{stage}.batch_size") * identity.pop(f"{stage}.accumulation")
            identity[f"{stage}.batch_size x accumulation"] = size
    return identity | {"task": sorted(settings.task), "llm": settings.llm.target.split(".")[-1]}


def data_files(settings: Settings) -> dict[str, Path]:
    """The user's files that the data set reads, by dotted key."""
    data = settings.data.model_extra or {}
    # A source from outside the package may have a setting of the same name.
    if not data.get("_target_", "").startswith("graphllm."):
        return {}
    given = (key for key in _FILE_SETTINGS if data.get(key) is not None)
    return {f"data.{key}": Path(str(data[key])).expanduser() for key in given}


def run_path(settings: Settings) -> Path:
    """The run's folder, or its shard's within that."""
    shard, whole = settings.shard, _whole_run_path(settings)
    if shard.count is None or settings.command in ("report", "sync"):
        return whole
    return whole / f"shard-{shard.index:03}-of-{shard.count:03}"


def _whole_run_path(settings: Settings) -> Path:
    if settings.run_dir is not None:
        return Path(settings.run_dir).expanduser()
    words = [settings.name, settings.data.name, settings.llm.label]
    readable = "-".join(re.sub(r"[^\w.-]", "_", word) for word in words)
    return Path("runs") / f"{readable}-{digest(run_identity(settings))[:8]}"


def refuse_to_restart_earlier_recipe(settings: Settings, overrides: list[str]) -> None:
    """The command of a run that trained under the earlier train=paper now names a new folder."""
    train = settings.train
    if train is None or "train=paper" not in overrides or run_path(settings).exists():
        return
    given = {override.lstrip("+").partition("=")[0] for override in overrides}
    earlier = {k: v for k, v in _EARLIER_PAPER_RECIPE.items() if f"train.{k}" not in given}
    folder = run_path(settings.model_copy(update={"train": train.model_copy(update=earlier)}))
    if any(folder.rglob("graphllm.json")):
        resume = [f"train.{key}={value}" for key, value in earlier.items()]
        resume += [] if "train.fsdp" in given else ["train.fsdp=false"]
        anew = [f"train.{key}={getattr(train, key)}" for key in earlier]
        raise UserError(
            f"{folder} was trained under an earlier train=paper; add {' '.join(resume)} to "
            f"resume it, or {' '.join(anew)} to start anew."
        )
