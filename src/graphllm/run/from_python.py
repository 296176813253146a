"""From the arguments of `evaluate` to the experiment that the command line would make of them."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from graphllm.config.dotted_keys import adds_key, apply_settings, plain
from graphllm.config.given_questions import WITH_OWN_EXPERIMENT
from graphllm.config.objects import qualified_name
from graphllm.core.composing import Composer
from graphllm.core.errors import UserError, first_line
from graphllm.core.nested import flatten
from graphllm.core.overrides import as_override, override_for
from graphllm.core.presets import load_preset, names_a_file
from graphllm.run.experiment import Experiment
from graphllm.run.given_objects import (
    add_graph,
    add_members,
    add_model,
    add_source,
    describe_parts,
    members_of,
)
from graphllm.tasks.given.source import Questions, holds_questions

_LISTS = ("task", "encoder", "solver", "baseline")
_SINGLE = ("experiment", "data", "llm", "palette", "prompt", "search", "train")


def experiment_from_python(
    arguments: Mapping[str, Any], settings: Mapping[str, Any] | None, config_dir: str | Path | None
) -> Experiment:
    """`arguments` holds `run_dir`, and a preset's name or objects for each config group."""
    chosen, settings = _split_groups(arguments, {} if settings is None else settings)
    members = {group: members_of(group, chosen.pop(group)) for group in _LISTS if group in chosen}
    graph = settings.get("data.graph")
    graph = None if isinstance(graph, str | PathLike | None) else settings.pop("data.graph")
    if graph is not None or "data.graph" in settings:
        chosen.setdefault("data", "questions" if "data.path" in settings else "graph")
    if experiment := _own_experiment(chosen.get("data")):
        chosen.setdefault("experiment", experiment)
    reward = settings.get("train.reward")
    if callable(reward):
        settings["train.reward"] = qualified_name(reward)
    composer = Composer.of_folder(config_dir)
    try:
        presets = _overrides(chosen, members, composer)
        config = composer.config(presets)
        settings, objects = describe_parts(settings)
        with open_dict(config):
            for group in ("palette", "prompt"):
                if isinstance(file := chosen.get(group), str | Path) and names_a_file(file):
                    config[group] = load_preset(group, file, composer)
            for group, own in members.items():
                objects |= add_members(config, group, own, composer)
        _refuse_changes_to(objects, settings)
        objects |= _apply(config, chosen, settings, objects)
        if graph is not None:
            objects["data"] = add_graph(config, graph, objects.get("data"))
        if callable(reward):
            objects["train.reward"] = reward
        OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        typed = any(key.lstrip("+") == "llm.base_url" for key in flatten(settings))
        overrides = {key: _as_typed(key, value) for key, value in settings.items()}
        unwritten = [key for key, override in overrides.items() if override is None]
        return Experiment.of(
            config,
            composer,
            objects=objects,
            overrides=[*presets, *filter(None, overrides.values())],
            python_only=[*objects, *_renamed_or_files(chosen, members), *unwritten],
            tasks_are_chosen="task" in members,
            address_is_typed=typed,
        )
    except OmegaConfBaseException as error:
        raise UserError(f"The config is not valid ({first_line(error)}); mend settings.") from None


def _own_experiment(data: Any) -> str | None:
    """The experiment that given questions get where none is chosen."""
    if isinstance(data, str):
        return data if data in WITH_OWN_EXPERIMENT else None
    return "questions" if isinstance(data, Questions) or holds_questions(data) else None


def _split_groups(
    arguments: Mapping[str, Any], settings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The choice for each group, and the other settings. `settings` may choose a preset too."""
    if not isinstance(settings, Mapping) or not all(isinstance(key, str) for key in settings):
        raise UserError('settings must be a dict with dotted keys, such as {"data.sizes": [10]}.')
    chosen = {key: value for key, value in arguments.items() if value is not None}
    sections = {key for key, value in settings.items() if isinstance(value, Mapping)}
    if twice := sorted(chosen.keys() & settings.keys() - sections):
        raise UserError(f"{twice[0]} is both an argument and a key of settings; give it once.")
    rest = {"run_dir": chosen.pop("run_dir")} if "run_dir" in chosen else {}
    for key, value in settings.items():
        names_preset = key in (*_LISTS, *_SINGLE) and key not in sections
        (chosen if names_preset else rest)[key] = value
    return chosen, rest


def _overrides(
    chosen: Mapping[str, Any], members: Mapping[str, Mapping[str, Any]], composer: Composer
) -> list[str]:
    """Those that choose presets by name."""
    overrides = []
    for group, name in chosen.items():
        if group in ("palette", "prompt") and isinstance(name, str | Path) and names_a_file(name):
            continue
        if isinstance(name, str):
            composer.check_name(group, name)
            overrides.append(f"{group}={as_override(name)}")
        elif group not in ("data", "llm"):
            raise UserError(f"{group} is a {type(name).__name__}; give the name of a preset.")
    for group, own in members.items():
        names = [name for name, one in own.items() if isinstance(one, str) and one == name]
        for name in names:
            composer.check_name(group, name)
        overrides.append(f"{group}={as_override(names)}")
    return overrides


def _as_typed(key: str, value: Any) -> str | None:
    """The override that does what this entry of `settings` does, if there is one."""
    sign = "++" if adds_key(key) else ""
    return override_for(sign + key.lstrip("+"), plain(key, value))


def _renamed_or_files(
    chosen: Mapping[str, Any], members: Mapping[str, Mapping[str, Any]]
) -> list[str]:
    """The presets that were given under another name, or as files."""
    files = (group for group in ("palette", "prompt") if names_a_file(chosen.get(group, "")))
    renamed = (
        f"{group}.{name}"
        for group, own in members.items()
        for name, one in own.items()
        if isinstance(one, str) and one != name
    )
    return [*files, *renamed]


def _apply(
    config: DictConfig,
    chosen: Mapping[str, Any],
    settings: Mapping[str, Any],
    tasks: Mapping[str, Any],
) -> dict[str, Any]:
    """Apply the settings. Returns the source and the model, where they were given as objects."""
    given = {
        group: chosen[group]
        for group in ("data", "llm")
        if not isinstance(chosen.get(group, ""), str)
    }
    # A given source has settings of its own, in place of those of the experiment's data.
    for_source = {
        key: value
        for key, value in settings.items()
        if "data" in given and key.lstrip("+").partition(".")[0] == "data"
    }
    apply_settings(config, {key: settings[key] for key in settings if key not in for_source})
    if config.command == "train":
        for_source = {"data.split": config.data.split} | for_source
    objects: dict[str, Any] = {}
    with open_dict(config):
        if "data" in given:
            objects["data"] = add_source(config, given["data"], for_source, tasks)
        if "llm" in given:
            objects["llm"] = add_model(config, given["llm"], settings)
    return objects


def _refuse_changes_to(objects: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    for key in settings:
        group, _, rest = key.lstrip("+").partition(".")
        name = rest.partition(".")[0]
        if f"{group if group == 'task' else 'arms'}.{name}" in objects and group in _LISTS:
            raise UserError(f"settings cannot change {name}, which is an object; pass {key} to it.")
