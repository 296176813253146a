"""Entering the tasks, arms, data and model that a user gives as objects into a run's config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf, open_dict

from graphllm.config.dotted_keys import plain
from graphllm.config.objects import default_name, describe, describe_arm, qualified_name
from graphllm.core.composing import CONF_DIR, Composer
from graphllm.core.errors import UserError
from graphllm.core.nested import flatten
from graphllm.core.presets import as_dict, build, checking, load_preset, names_a_file
from graphllm.data.in_memory import source_of
from graphllm.data.one_graph import SourceWithGraph
from graphllm.data.source import Source
from graphllm.encoders.base import Encoder
from graphllm.encoders.parts.base import Part
from graphllm.encoders.parts.layouts import Layout
from graphllm.llm.base import Backend
from graphllm.llm.function import FunctionModel
from graphllm.llm.settings import LLMSettings
from graphllm.methods.base import Baseline
from graphllm.methods.solver import Solver
from graphllm.store.function_hash import function_hash
from graphllm.tasks.base import Task
from graphllm.tasks.given.source import Questions, holds_questions
from graphllm.tasks.graph_class import GraphClass
from graphllm.tasks.link import Link
from graphllm.tasks.node_class import NodeClass

_BASE_CLASS: dict[str, type] = {
    "task": Task,
    "encoder": Encoder,
    "solver": Solver,
    "baseline": Baseline,
}


def members_of(group: str, given: Any) -> dict[str, Any]:
    """The objects and preset names that `task=`, `encoder=` or the like gives, by name."""
    if isinstance(given, Mapping):
        pairs = [(name, _checked(group, one)) for name, one in given.items()]
    else:
        is_list = isinstance(given, list | tuple) or OmegaConf.is_list(given)
        listed = [_checked(group, one) for one in (given if is_list else [given])]
        pairs = [(_name_of(one), one) for one in listed]
    names = [name for name, _ in pairs]
    for name in names:
        if not isinstance(name, str) or not name or any(mark in name for mark in ".$"):
            raise UserError(f"{name!r} cannot name a {group}; give text with no dot or $ in it.")
        if names.count(name) > 1:
            raise UserError(f"Two of {group} are called {name}; give a dict from name to object.")
    return dict(pairs)


def add_members(
    config: DictConfig, group: str, members: Mapping[str, Any], composer: Composer
) -> dict[str, Any]:
    """Put them in `config[group]`, in their order. Returns the objects, by their places."""
    composed = as_dict(config, resolve=False).get(group, {})
    section, objects = {}, {}
    for name, one in members.items():
        if not isinstance(one, str):
            section[name] = describe(one) if group == "task" else describe_arm(one)
            objects[f"task.{name}" if group == "task" else f"arms.{name}"] = one
        elif one == name:  # with the experiment's changes, and the controls that come with it
            section |= {key: composed[key] for key in load_preset(group, name, composer)}
        else:
            section[name] = next(iter(load_preset(group, one, composer).values()))
        if group == "task" and name != one:
            _inherit_wording(config, name, one)
    config[group] = section
    return objects


def add_source(
    config: DictConfig, data: Any, settings: Mapping[str, Any], objects: Mapping[str, Any]
) -> Source:
    """The source of a `Source` or of graphs, under the `data.*` keys of `settings`."""
    changes = {
        key.lstrip("+").removeprefix("data."): plain(key, value)
        for key, value in flatten(settings).items()
    }
    source: Source
    if holds_questions(data):
        with checking("data"):
            source = Questions(**changes | {"rows": data})
    elif not isinstance(data, Source):
        tasks = [
            objects.get(f"task.{name}") or build(f"task.{name}", task)
            for name, task in as_dict(config.task).items()
        ]
        kinds = {"node_classes": NodeClass, "links": Link, "graph_classes": GraphClass}
        asked = {key: any(isinstance(one, kind) for one in tasks) for key, kind in kinds.items()}
        source = source_of(data, shots=_most_shots(config), **changes | asked)
    elif changes:
        own = {name: getattr(data, name) for name in type(data).model_fields}
        with checking("data"):
            source = type(data)(**own | changes)
    else:
        source = data
    config.data = describe(source)
    return source


def add_graph(config: DictConfig, graph: Any, source: Source | None) -> Source:
    """The run's source, with this object as its `data.graph`."""
    source = source or build("data", as_dict(config.data))
    if not isinstance(source, SourceWithGraph):
        raise UserError(
            f'data.graph does not apply to {source.name}; use data="graph", or questions.'
        )
    source = source.model_copy(update={"graph": graph})
    with open_dict(config):
        config.data = describe(source)
    return source


def _most_shots(config: DictConfig) -> int:
    """The most examples in any arm's prompts. The experiment refuses a value that is no count."""
    groups = (config.get(group) or {} for group in ("encoder", "solver", "arms"))
    arms = [arm for group in groups for arm in group.values()]
    counts = (one.get("shots") for one in [config, *arms] if isinstance(one, DictConfig))
    return max((count for count in counts if isinstance(count, int)), default=0)


def add_model(config: DictConfig, llm: Any, settings: Mapping[str, Any]) -> Backend:
    """The backend of a `Backend` or of a function."""
    if isinstance(llm, Backend):
        if changed := [key for key in settings if key.lstrip("+").partition(".")[0] == "llm"]:
            raise UserError(f"settings cannot change a Backend; pass {changed[0]} to it.")
        config.llm = describe(llm.settings) | {"_target_": qualified_name(type(llm))}
        return llm
    # A model of transformers can be called too, but not with messages.
    if not callable(llm) or isinstance(llm, type) or hasattr(llm, "forward"):
        raise UserError(
            f"llm is a {type(llm).__name__}; give a preset's name, a Backend, or a function from "
            "chat messages to text."
        )
    config.llm._target_ = qualified_name(FunctionModel)
    config.llm.model = getattr(llm, "__name__", type(llm).__name__).strip("<>")
    for key in ("name", "revision"):
        config.llm[key] = flatten(settings).get(f"llm.{key}")
    with checking("llm"):
        return FunctionModel(
            LLMSettings(**as_dict(config.llm)), config.seed, llm, function_hash(llm)
        )


def describe_parts(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings with a description for each part in a search's space, and those levels."""

    def described(level: Any) -> Any:
        if isinstance(level, list | tuple):
            return [described(one) for one in level]
        return describe_arm(level) if isinstance(level, Part) else level

    changed: dict[str, Any] = {}
    objects: dict[str, Any] = {}
    for typed, value in settings.items():
        is_search = typed.lstrip("+").partition(".")[0] == "search"
        for key, given in (flatten({typed: value}) if is_search else {typed: value}).items():
            changed[key] = given
            if key.lstrip("+").startswith("search.space.") and not hasattr(given, "tolist"):
                levels = list(given) if isinstance(given, list | tuple | range) else [given]
                changed[key] = described(levels)
                pairs = enumerate(zip(levels, changed[key], strict=True))
                objects |= {
                    f"{key.lstrip('+')}.{n}": one for n, (one, text) in pairs if one != text
                }
    return changed, objects


def _checked(group: str, one: Any) -> Any:
    base = _BASE_CLASS[group]
    if isinstance(one, Path):
        return str(one)
    if isinstance(one, type) and issubclass(one, base):
        raise UserError(f"{group} got the class {one.__name__}; give an object: {one.__name__}().")
    if group == "encoder" and isinstance(one, Layout):
        raise UserError(f"{type(one).__name__} is a layout; give ComposedEncoder(layout=...).")
    if not isinstance(one, str | base):
        raise UserError(
            f"{group} got a {type(one).__name__}; give a preset's name, or an object of a "
            f"subclass of {base.__name__}."
        )
    return one


def _name_of(one: object) -> str:
    """A shipped task goes by its preset's name, so that both give the same run."""
    if isinstance(one, str):
        return Path(one).stem if names_a_file(one) else one
    is_shipped = isinstance(one, Task) and type(one).__module__.startswith("graphllm.")
    return (_shipped_name(type(one)) if is_shipped else None) or default_name(one)


def _shipped_name(task_class: type) -> str | None:
    names = sorted(file.stem for file in (CONF_DIR / "task").glob("*.yaml"))
    target = qualified_name(task_class)
    return next((n for n in names if load_preset("task", n)[n]["_target_"] == target), None)


def _inherit_wording(config: DictConfig, name: str, task: Task | str) -> None:
    """A shipped task keeps its wording under another name, and so does a subclass of it."""
    wordings = config.prompt.get("tasks", {})
    if isinstance(task, str):
        original: str | None = task
    elif task.wording is not None:
        original = None
        wordings.pop(name, None)  # that of a shipped task of the same name
    else:
        original = next(filter(None, map(_shipped_name, type(task).__mro__)), None)
    if original not in (None, name) and original in wordings:
        wordings[name] = f"${{prompt.tasks.{original}}}"
