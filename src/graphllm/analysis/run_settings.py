"""The settings in which runs differ, and names such as "cl_owl (hops=2)" that tell them apart."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphllm.analysis.rows import NO_MODEL, Row
from graphllm.hashing import digest
from graphllm.nested import flatten
from graphllm.runs.stored import StoredRun

RunRows = tuple[StoredRun, list[Row]]
Settings = dict[str, Any]

# These only add instances or replies of the same kind.
_MORE_OF_THE_SAME = {"seed", "limit", "repeats", "variants", "task"}
_MORE_OF_THE_SAME |= {"data.seed", "data.sizes", "data.per_size", "data.families"}
# These change only the arms that refer to them.
_ARM_DEFAULTS = {"hops", "shots", "wl", "palette", "prompt", "show_text", "text_words", "context"}
# These change only the arms that read text or features.
_INPUTS = {"data.text", "data.features", "text_encoder"}
_DIMENSION_OF = {"llm": "model", "data": "dataset", "task": "task"}
_FINGERPRINT = "llm.weights"


def told_apart(runs: list[RunRows]) -> list[RunRows]:
    """Add to a name the settings in which the runs that share it differ.

    A run's task, data set and model are renamed for all its arms, so that arms are compared where
    those agree, and nowhere else.
    """
    identities = _identities([run for run, _ in runs])

    def rename(runs: list[RunRows], dimension: str, group: Callable[[Row], tuple]) -> list[RunRows]:
        groups: dict[tuple, dict[Path, Settings]] = defaultdict(dict)
        for run, rows in runs:
            for key, row in {group(row): row for row in rows}.items():
                groups[key][run.path] = _settings(run, identities[run.path], row, dimension)
        endings = {key: _endings(members) for key, members in groups.items()}

        def renamed(row: Row, run: StoredRun) -> Row:
            ending = endings[group(row)][run.path]
            name: dict = {dimension: f"{row.value(dimension)} ({ending})"}
            return replace(row, **name) if ending else row

        return [(run, [renamed(row, run) for row in rows]) for run, rows in runs]

    runs = rename(runs, "task", lambda row: (row.task, row.instance.dataset))
    runs = rename(runs, "dataset", lambda row: (row.instance.task, row.dataset))
    runs = rename(runs, "model", lambda row: (row.task, row.dataset, row.model))
    # Arms that ask no model meet those of the runs that have none.
    return rename(
        runs, "arm", lambda row: (row.task, row.dataset, row.asks_model and row.model, row.arm)
    )


def confounders(runs: Sequence[StoredRun]) -> list[str]:
    """The settings of prompts and baselines in which runs of one task differ, with their values."""
    found, identities = {}, _identities(runs)
    for task in dict.fromkeys(task for run in runs for task in run.answer_types):
        every = [identities[run.path] for run in runs if task in run.answer_types]
        for key in _differing(every):
            if _root(key) in _ARM_DEFAULTS:
                values = dict.fromkeys(_short(own.get(key)) for own in every)
                found[key] = f"{key} ({' or '.join(values)})"
    return list(found.values())


def _endings(members: dict[Path, Settings]) -> dict[Path, str]:
    keys = [key for key in _differing(members.values()) if key != _FINGERPRINT]
    # Weights tell runs apart only where nothing else does, and where they are known.
    weights = defaultdict(set)
    for own in members.values():
        if _FINGERPRINT in own:
            weights[digest([own.get(key) for key in keys])].add(own[_FINGERPRINT])
    keys += [_FINGERPRINT] * any(len(found) > 1 for found in weights.values())
    return {
        path: ", ".join(dict.fromkeys(f"{k.rpartition('.')[2]}={_short(own.get(k))}" for k in keys))
        for path, own in members.items()
    }


def _differing(every: Iterable[Settings]) -> list[str]:
    listed = list(every)
    keys = sorted({key for own in listed for key in own})
    return [key for key in keys if len({json.dumps(own.get(key)) for own in listed}) > 1]


def _settings(run: StoredRun, identity: Settings, row: Row, dimension: str) -> Settings:
    """Those that bear on this row's task, data set, model or arm."""
    own = {
        key: value
        for key, value in identity.items()
        if key not in _MORE_OF_THE_SAME and _dimension_of(key) == dimension
    }
    if dimension == "task":
        return {k: v for k, v in own.items() if k.startswith(f"task.{row.instance.task}.")}
    if dimension == "model" and row.model == NO_MODEL:
        return {}
    if dimension != "arm":
        return own
    definition = flatten((run.config.get("arm_definitions") or {}).get(row.arm) or {})
    references = " ".join(str(value) for value in definition.values() if "${" in str(value))
    unused = {key for key in _ARM_DEFAULTS if key not in references} if definition else set()
    if not row.given or row.given["inputs"] == "none":
        unused |= _INPUTS
    return {f"arm.{k}": v for k, v in definition.items() if "${" not in str(v)} | {
        key: value for key, value in own.items() if unused.isdisjoint([key, _root(key)])
    }


def _identities(runs: Sequence[StoredRun]) -> dict[Path, Settings]:
    """Each folder's own list of settings, and what can change under the same names."""
    found: dict[Path, Settings] = {}
    wordings: dict[str | None, dict[Path, Settings]] = defaultdict(dict)
    for run in runs:
        found[run.path] = own = {"context": "sample", **(run.config.get("identity") or {})}
        if fingerprint := (run.config.get("model") or {}).get("fingerprint"):
            own[_FINGERPRINT] = f"#{fingerprint[:6]}"
        if wording := flatten(run.config.get("prompt") or {}):
            wordings[own.get("prompt.name")][run.path] = wording
    for members in wordings.values():
        # A later release has more entries, which alone make no other wording.
        every = members.values()
        keys = [key for key in _differing(every) if all(key in wording for wording in every)]
        for path, wording in members.items() if keys else ():
            found[path]["prompt.wording"] = f"#{digest([wording[key] for key in keys])[:6]}"
    return found


def _dimension_of(key: str) -> str:
    return "arm" if key in _INPUTS else _DIMENSION_OF.get(_root(key), "arm")


def _root(key: str) -> str:
    return key.partition(".")[0]


def _short(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 48 else f"#{digest(value)[:6]}"
