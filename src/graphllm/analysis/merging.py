"""Several runs as one list of rows, in which runs that differ are never silently pooled."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graphllm.analysis.rows import POOLED, Row
from graphllm.hashing import digest
from graphllm.nested import flatten
from graphllm.runs.stored import StoredRun

log = logging.getLogger(__name__)

# These only add instances or replies of the same kind.
_MORE_OF_THE_SAME = {"seed", "limit", "repeats", "variants", "task"}
_MORE_OF_THE_SAME |= {"data.seed", "data.sizes", "data.per_size", "data.families"}
_DIMENSION_OF = {"llm": "model", "data": "dataset", "task": "task"}

# Task, data set, model and arm.
Names = tuple[str, str, str, str]
_NAMES = ("task", "dataset", "model", "arm")


def merge(runs: Sequence[StoredRun]) -> list[Row]:
    """Where runs hold the same reply twice, the later run's counts."""
    named = [(run, list(_rows(run))) for run in runs]
    sources: dict[Names, list[StoredRun]] = defaultdict(list)
    for run, rows in named:
        for names in dict.fromkeys(map(_names, rows)):
            sources[names].append(run)

    merged: dict[tuple, Row] = {}
    for run, rows in named:
        labels = {names: _told_apart(names, run, sources[names]) for names in {*map(_names, rows)}}
        for row in rows:
            row = replace(row, **changes) if (changes := labels[_names(row)]) else row
            merged[_names(row), row.seed, row.instance.id, row.record.repeat] = row
    if repeated := sum(len(rows) for _, rows in named) - len(merged):
        log.info(f"{repeated:,} records stand in several runs, and count once.")
    return list(merged.values())


def pool(rows: Sequence[Row], dimensions: Sequence[str]) -> list[Row]:
    """Merge the values of `dimensions`. Rows still pair only with those of their own value."""
    if not dimensions:
        return list(rows)
    names: dict = dict.fromkeys(dimensions, POOLED)
    return [
        replace(row, unit=(*row.unit, *(str(row.value(d)) for d in dimensions)), **names)
        for row in rows
    ]


def _rows(run: StoredRun) -> Iterator[Row]:
    config, llm = run.config, run.config.get("llm") or {}
    own_model = next((record.model for record in run.records if record.model), None)
    own_model = own_model or llm.get("name") or Path(str(llm.get("model") or "none")).name
    data_seed = (config.get("data") or {}).get("seed", 0)
    seed = f"{config.get('seed', 0)}" + (f" (data {data_seed})" if data_seed else "")
    stored = run.metrics.get("tasks") or {}
    order = {arm: place for place, arm in enumerate(config.get("arm_definitions") or ())}
    for record in sorted(run.records, key=lambda record: order.get(record.arm, len(order))):
        instance = run.instances[record.instance]
        yield Row(
            instance,
            record,
            run.answer_types[instance.task],
            instance.task,
            instance.dataset,
            record.model or own_model,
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
    for key in sorted({key for settings in every for key in settings}):
        if len({json.dumps(settings.get(key)) for settings in every}) > 1:
            dimension = _DIMENSION_OF.get(key.partition(".")[0], "arm")
            added[dimension].append(f"{key.rpartition('.')[2]}={_short(own.get(key))}")
    old = dict(zip(_NAMES, names, strict=True))
    return {d: f"{old[d]} ({', '.join(dict.fromkeys(parts))})" for d, parts in added.items()}


def _settings(run: StoredRun, task: str, arm: str) -> dict:
    identity = dict(run.config.get("identity") or {})
    definition = (run.config.get("arm_definitions") or {}).get(arm) or {}
    # A key that refers to the run's default, such as ${hops}, is in the identity already.
    own = {f"arm.{key}": value for key, value in flatten(definition).items()}
    return {
        key: value
        for key, value in (identity | own).items()
        if key not in _MORE_OF_THE_SAME
        and not str(value).startswith("${")
        and (not key.startswith("task.") or key.startswith(f"task.{task}."))
    }


def _short(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= 48 else f"#{digest(value)[:6]}"
