"""Several runs as one list of rows, in which runs that differ are never silently pooled."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graphllm.analysis.rows import NO_MODEL, POOLED, Row
from graphllm.hashing import digest
from graphllm.nested import flatten
from graphllm.runs.stored import StoredRun

log = logging.getLogger(__name__)

# These only add instances or replies of the same kind.
_MORE_OF_THE_SAME = {"seed", "limit", "repeats", "variants", "task"}
_MORE_OF_THE_SAME |= {"data.seed", "data.sizes", "data.per_size", "data.families"}
# These change only the arms that refer to them.
_ARM_DEFAULTS = {"hops", "shots", "wl", "palette", "prompt", "show_text", "text_words", "context"}
_DIMENSION_OF = {"llm": "model", "data": "dataset", "task": "task"}

# Task, data set, model and arm.
Names = tuple[str, str, str, str]
_NAMES = ("task", "dataset", "model", "arm")


def merge(runs: Sequence[StoredRun]) -> list[Row]:
    """Where runs hold the same reply twice, the later run's counts."""
    named = [(run, list(_rows(run))) for run in runs]
    # The arms of a run with no model stand beside every model of the others.
    models = dict.fromkeys(row.model for _, rows in named for row in rows if row.model != NO_MODEL)
    named = [
        (run, [replace(row, model=model) for model in models for row in rows])
        if models and rows and rows[0].model == NO_MODEL
        else (run, rows)
        for run, rows in named
    ]
    sources: dict[Names, list[StoredRun]] = defaultdict(list)
    for run, rows in named:
        for names in dict.fromkeys(map(_names, rows)):
            sources[names].append(run)

    merged: dict[tuple, Row] = {}
    repeated = conflicts = 0
    for run, rows in named:
        labels = {names: _told_apart(names, run, sources[names]) for names in {*map(_names, rows)}}
        for row in rows:
            row = replace(row, **changes) if (changes := labels[_names(row)]) else row
            key = _names(row), row.seed, row.instance.id, row.record.repeat
            if key in merged:
                repeated += 1
                conflicts += merged[key].record.prediction != row.record.prediction
            merged[key] = row
    if conflicts:
        log.warning(
            f"{conflicts:,} answers differ between runs of the same settings, and the later run's "
            "count. To keep both, give the runs their own llm.name or seed."
        )
    elif repeated:
        log.info(f"{repeated:,} records stand in several runs, and count once.")
    return list(merged.values())


def confounders(runs: Sequence[StoredRun]) -> list[str]:
    """The settings of prompts and baselines in which runs of one task differ, with their values."""
    found = {}
    for task in dict.fromkeys(task for run in runs for task in run.answer_types):
        every = [_identity(run) for run in runs if task in run.answer_types]
        for key in sorted({key for own in every for key in own if _root(key) in _ARM_DEFAULTS}):
            if len(values := dict.fromkeys(_short(own.get(key)) for own in every)) > 1:
                found[key] = f"{key} ({' or '.join(values)})"
    return list(found.values())


def pool(rows: Sequence[Row], dimensions: Sequence[str]) -> list[Row]:
    """Merge the values of `dimensions`. Rows still pair only with those of their own value."""
    if not dimensions:
        return list(rows)
    if "arm" in dimensions:  # a model's pooled result is no place for its controls
        rows = [row for row in rows if row.asks_model] or rows
    names: dict = dict.fromkeys(dimensions, POOLED)
    return [
        replace(row, unit=(*row.unit, *(str(row.value(d)) for d in dimensions)), **names)
        for row in rows
    ]


def _rows(run: StoredRun) -> Iterator[Row]:
    config, llm = run.config, run.config.get("llm") or {}
    own_model = next((record.model for record in run.records if record.model), None)
    stored = run.metrics.get("tasks") or {}
    arms = (arm for task in stored.values() for arm in task.get("arms", {}).values())
    if not own_model and any(arm.get("given", {}).get("decoding") for arm in arms):
        own_model = llm.get("name") or Path(llm["model"]).name
    data_seed = (config.get("data") or {}).get("seed", 0)
    seed = f"{config.get('seed', 0)}" + (f" (data {data_seed})" if data_seed else "")
    order = {arm: place for place, arm in enumerate(config.get("arm_definitions") or ())}
    for record in sorted(run.records, key=lambda record: order.get(record.arm, len(order))):
        instance = run.instances[record.instance]
        yield Row(
            instance,
            record,
            run.answer_types[instance.task],
            instance.task,
            instance.dataset,
            record.model or own_model or NO_MODEL,
            record.arm,
            seed,
            unit=(instance.id,),
            given=stored.get(instance.task, {}).get("arms", {}).get(record.arm, {}).get("given"),
        )


def _names(row: Row) -> Names:
    return row.task, row.dataset, row.model, row.arm


def _told_apart(names: Names, run: StoredRun, runs: Sequence[StoredRun]) -> dict:
    """New names such as "cl_owl (hops=2)", where runs of the same names have other settings."""
    task, arm = names[0], names[-1]
    every = [_settings(other, task, arm) for other in runs]
    own, added = _settings(run, task, arm), defaultdict(list)
    with_model = [settings for settings in every if any(_root(key) == "llm" for key in settings)]
    for key in sorted({key for settings in every for key in settings}):
        among = with_model if _root(key) == "llm" else every
        if len({json.dumps(settings.get(key)) for settings in among}) > 1:
            dimension = _DIMENSION_OF.get(_root(key), "arm")
            added[dimension].append(f"{key.rpartition('.')[2]}={_short(own.get(key))}")
    old = dict(zip(_NAMES, names, strict=True))
    return {d: f"{old[d]} ({', '.join(dict.fromkeys(parts))})" for d, parts in added.items()}


def _settings(run: StoredRun, task: str, arm: str) -> dict:
    """Those that bear on this task and arm."""
    definition = flatten((run.config.get("arm_definitions") or {}).get(arm) or {})
    references = " ".join(str(value) for value in definition.values() if "${" in str(value))
    unused = {key for key in _ARM_DEFAULTS if key not in references} if definition else set()
    own = {f"arm.{key}": value for key, value in definition.items() if "${" not in str(value)}
    return own | {
        key: value
        for key, value in _identity(run).items()
        if key not in _MORE_OF_THE_SAME
        and _root(key) not in unused
        and (_root(key) != "task" or key.startswith(f"task.{task}."))
        # Controls that stand beside another run's model were not made with their own run's.
        and (_root(key) != "llm" or run.config.get("model", True))
    }


def _identity(run: StoredRun) -> dict:
    return {"context": "sample", **(run.config.get("identity") or {})}


def _root(key: str) -> str:
    return key.partition(".")[0]


def _short(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 48 else f"#{digest(value)[:6]}"
