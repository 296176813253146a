"""The command that repeats a run, worked out from its config.yaml.

A folder keeps no command line: it may hold the arms of several, or have been made from Python.
"""

import shlex
from collections.abc import Iterator
from typing import Any

from graphllm.config.arms import KINDS
from graphllm.config.objects import PYTHON_OBJECT
from graphllm.config.search import WINNER
from graphllm.config.settings import Settings as Schema
from graphllm.core.affects import Affects, marked_keys
from graphllm.core.nested import flatten
from graphllm.report.page.changes import (
    arm_preset,
    as_override,
    changes,
    nearest_preset,
    own_settings,
    preset_of_arm,
    resolved,
)
from graphllm.report.page.privacy import FOLDER, public
from graphllm.report.page.shipped import as_part_of_config, merged, preset, preset_names
from graphllm.store.stored import StoredRun

_SINGLE_GROUPS = ("data", "llm", "prompt", "palette", "train", "search")
_ALWAYS_NAMED = ("experiment", "data", "llm")
# These are in no run's hash, yet the questions, the requests or the page depend on them.
_KEPT = {"name", "min_distance", "connected", "balanced", "distance_bins", "report", "command"}
_KEPT |= {"llm.base_url", "llm.api_key_env"}
_LEFT_OUT = marked_keys(Schema, Affects.NOTHING) - _KEPT | {"data.fingerprint", "report.runs"}
_LEFT_OUT_PREFIXES = tuple(f"{key}." for key in _LEFT_OUT)


class Command:
    """The overrides that give a run's settings and arms.

    Attributes:
        own_classes: those that no shipped preset names, so that the reader needs the author's code.
    """

    def __init__(self, run: StoredRun) -> None:
        self._config = run.config
        self._stored = {key: run.config[key] for key in Schema.model_fields if key in run.config}
        self._stored["arms"] = dict(run.config.get("arms") or {})
        if self._stored.get("command") in ("export", "import", "preview", "prepare"):
            self._stored["command"] = "evaluate"
        self._shipped = preset("", "config")
        self._groups: dict[str, Any] = {}
        self.own_classes: list[str] = []

        if (name := run.config.get("name")) not in preset_names("experiment"):
            name = self._shipped["defaults"]["experiment"]
        self._groups["experiment"] = name
        for group in _SINGLE_GROUPS:
            self._choose_single(group)
        self._choose_tasks()
        self._choose_arms(run)
        self._shipped = merged(self._shipped, preset("experiment", name))

    @property
    def is_from_python(self) -> bool:
        """Whether a part of the run was an object that no setting can name."""
        stored = flatten(self._stored)
        in_memory = ("__main__.", "graphllm.llm.function.", "graphllm.data.in_memory.")
        return any(key.endswith(PYTHON_OBJECT) for key in stored) or any(
            target.startswith(in_memory) or "<locals>" in target for target in self.own_classes
        )

    @property
    def text(self) -> str:
        usual = self._shipped["defaults"]
        groups = [
            f"{group}={as_override(chosen)}"
            for group, chosen in self._groups.items()
            if group in _ALWAYS_NAMED or _as_list(chosen) != _as_list(usual.get(group))
        ]
        flags = ["--config-dir", f"{FOLDER}/conf"] if self.own_classes else []
        return shlex.join(["python", "-m", "graphllm", *groups, *self._overrides(), *flags])

    def _choose_single(self, group: str) -> None:
        if not (stored := self._stored.get(group)):
            return
        if name := nearest_preset(group, stored, self._config):
            self._shipped = merged(self._shipped, as_part_of_config(group, name))
        else:
            self.own_classes.append(str(self._stored.pop(group).get("_target_")))
        self._groups[group] = name or stored.get("name") or "NAME"

    def _choose_tasks(self) -> None:
        tasks = self._stored["task"] = dict(self._stored.get("task") or {})
        self._groups["task"] = list(tasks)
        for name in list(tasks):
            shipped = preset("task", name) if name in preset_names("task") else {name: {}}
            if shipped[name].get("_target_") == tasks[name].get("_target_"):
                self._shipped = merged(self._shipped, {"task": shipped})
            else:
                self.own_classes.append(str(tasks.pop(name).get("_target_")))

    def _choose_arms(self, run: StoredRun) -> None:
        added = self._stored["arms"]
        latest = {kind: self._config.get(kind) or {} for kind in KINDS}
        earlier: dict[str, dict[str, Any]] = {kind: {} for kind in KINDS}
        known = {*added, *latest["encoder"], *latest["baseline"]}
        if self._config.get("search"):
            known.add(WINNER)  # the search finds it again
        recorded = {record.arm for record in run.records}
        for name, definition in (self._config.get("arm_definitions") or {}).items():
            if name in recorded and run.base_arm(name) not in known:
                [(kind, settings)] = definition.items()
                earlier[kind][run.base_arm(name)] = own_settings(settings)

        for kind in KINDS:
            self._stored[kind], self._groups[kind] = {}, []
            for name, settings in (earlier[kind] | latest[kind]).items():
                base = preset_of_arm(kind, name, settings, self._config)
                if base == name:
                    self._stored[kind][name] = settings
                    self._shipped = merged(self._shipped, {kind: {name: arm_preset(kind, name)}})
                elif base:
                    usual = resolved(arm_preset(kind, base), self._config)
                    own = {key: one for key, one in settings.items() if usual.get(key) != one}
                    added[name] = {kind: base} | own
                    continue
                else:
                    self.own_classes.append(str(settings.get("_target_")))
                self._groups[kind].append(name)

        # Verdicts are against the folder's first arm, which need not be this command's first.
        first = run.base_arm(next(iter(self._config.get("arm_definitions") or ()), ""))
        order = [*self._groups["encoder"], *filter(added.get, added), *self._groups["baseline"]]
        if first in order[1:] and not (self._stored.get("report") or {}).get("against"):
            self._stored["report"] = {**(self._stored.get("report") or {}), "against": first}

    def _overrides(self) -> Iterator[str]:
        usual_arms, arms = self._shipped["arms"], self._stored["arms"]
        yield from (f"~arms.{name}" for name in usual_arms if name not in arms)
        stored = self._stored | {"arms": {k: v for k, v in arms.items() if k in usual_arms}}
        found = changes(stored, self._shipped, self._config)
        found |= {f"arms.{name}": None for name in usual_arms if arms.get(name, "") is None}
        found |= {f"arms.{k}": arm for k, arm in arms.items() if arm and k not in usual_arms}
        usual = flatten(resolved(self._shipped, self._config))
        for key, value in found.items():
            if not f"{key}.".startswith(_LEFT_OUT_PREFIXES):
                is_new = key not in usual and value is not None
                # Two signs add a key or replace it, in case a later release has it.
                sign = "" if not is_new else "+" if key.startswith("arms.") else "++"
                yield f"{sign}{key}={as_override(public(key, value))}"


def _as_list(chosen: Any) -> list[Any]:
    return chosen if isinstance(chosen, list) else [] if chosen is None else [chosen]
