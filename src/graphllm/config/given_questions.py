"""The config of a run whose questions are given: their lines decide its tasks."""

from __future__ import annotations

import logging
import re
from typing import TYPE_CHECKING

from omegaconf import DictConfig, OmegaConf, open_dict

from graphllm.core.composing import Composer
from graphllm.core.errors import UserError
from graphllm.core.presets import as_dict, build, load_preset

if TYPE_CHECKING:
    from graphllm.tasks.given.source import Questions

log = logging.getLogger(__name__)

# Each of these presets of `data` has an experiment of its name, whose arms suit any of its graphs.
WITH_OWN_EXPERIMENT = ("questions", "nlgraph", "graph")
_SOURCES = "graphllm.tasks.given."


def adopt_questions(
    config: DictConfig, composer: Composer | None, source: Questions | None, tasks_are_chosen: bool
) -> Questions | None:
    """Put the lines' tasks and their hash into `config`, and return the source that read them.

    Other data, and a command that reads only run folders, leave the config as it is.

    Args:
        source: the data, if it was given as an object.
        tasks_are_chosen: whether the user gave `task=`, which narrows the lines' tasks.
    """
    target = str(OmegaConf.select(config, "data._target_"))
    if not target.startswith(_SOURCES) or _names_its_folders(config):
        return None
    from graphllm.tasks.given.lines import errors_at

    source = source or build("data", as_dict(config.data))
    if config.get("command") == "train" and not (source.lines("train") and source.lines("test")):
        lacking = "test" if source.lines("train") else "train"
        raise UserError(
            f"Training needs a train and a test split, and no question is in the {lacking} split; "
            f"{source.how_to_split.format(split=lacking)}."
        )
    configured = as_dict(config, resolve=False).get("task") or {}
    tasks = {}
    for line in source.evaluated:
        if line.task not in tasks:
            with errors_at(line.place):
                tasks[line.task] = configured.get(line.task) or _preset(line.task, composer)
    if tasks_are_chosen:
        absent = ", ".join(name for name in configured if name not in tasks)
        if tasks.keys().isdisjoint(configured):
            raise UserError(
                f"No question is of task={absent or '[]'}; leave task out, or choose from "
                f"{', '.join(tasks)}."
            )
        if absent:
            log.warning(f"No question is of {absent}.")
        tasks = {name: tasks[name] for name in configured if name in tasks}
    with open_dict(config):
        config.task, config.data.split = tasks, source.split
        config.data.fingerprint = source.fingerprint()
    return source


def _names_its_folders(config: DictConfig) -> bool:
    is_named = OmegaConf.select(config, "report.runs") or config.get("run_dir")
    return config.get("command") in ("report", "sync") and bool(is_named)


def _preset(name: str, composer: Composer | None) -> dict:
    # Only a preset's name: a line must not make us read a YAML file of its choice.
    is_plain = re.fullmatch(r"[\w -]+", name)
    (composer or Composer.of_folder()).check_name("task", name if is_plain else repr(name))
    return next(iter(load_preset("task", name, composer).values()))
