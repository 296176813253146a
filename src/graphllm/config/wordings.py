"""Giving an arm a wording other than the run's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from graphllm.core.composing import Composer
from graphllm.core.presets import as_dict, load_preset
from graphllm.encoders.wording import is_shipped_statement


def changed_words(name: str, config: DictConfig, composer: Composer | None) -> dict[str, Any]:
    """The entries in which the wording `name` differs from the run's, which they are laid over.

    A statement that the user wrote for a task stays, since a shipped one may ask something else.
    """
    current = as_dict(config.prompt, resolve=False)
    if name == current.get("name"):
        return {"name": name}
    wording = load_preset("prompt", name, composer)
    own_tasks = [
        task
        for task, words in (current.get("tasks") or {}).items()
        if not is_shipped_statement(task, words)
    ]
    tasks = {
        task: words
        for task, words in (wording.get("tasks") or {}).items()
        if not (task in own_tasks and is_shipped_statement(task, words))
    }
    # A file that builds on the default wording inherits that one's name.
    return _changes(wording | {"tasks": tasks}, current) | {"name": wording_name(name)}


def wording_name(name: str) -> str:
    """A preset's name, or a file's without its folder and ending."""
    return Path(name).name.removesuffix(".yaml").removesuffix(".yml")


def _changes(new: Mapping[str, Any], old: Mapping[str, Any]) -> dict[str, Any]:
    changes = {}
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            if inner := _changes(value, old[key]):
                changes[key] = inner
        elif key not in old or value != old[key]:
            changes[key] = value
    return changes
