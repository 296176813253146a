"""Several runs as one list of rows, in which runs that differ are never silently pooled."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graphllm.analysis.rows import NO_MODEL, POOLED, Row
from graphllm.analysis.run_settings import RunRows, told_apart
from graphllm.runs.finding import Warn
from graphllm.runs.stored import StoredRun

log = logging.getLogger(__name__)


def merge(runs: Sequence[StoredRun], warn: Warn = log.warning) -> list[Row]:
    """Where runs hold the same reply twice, it counts once: the later one, unless that failed."""
    merged: dict[tuple, tuple[Row, Path]] = {}
    repeated, overruled = 0, Counter[tuple[Path, Path]]()
    for run, rows in _beside_every_model(told_apart([(run, list(_rows(run))) for run in runs])):
        for row in rows:
            key = row.names, row.seed, row.instance.id, row.record.repeat
            if key in merged:
                repeated += 1
                earlier, path = merged[key]
                if earlier.record.scored and not row.record.scored:
                    continue
                if earlier.record.scored and earlier.record.prediction != row.record.prediction:
                    overruled[path, run.path] += 1
            merged[key] = row, run.path
    for (loser, winner), count in overruled.items():
        warn(
            f"{count:,} answers differ between {loser} and {winner}, whose settings are the same; "
            "the latter's count. To keep both, give the runs their own llm.name or seed."
        )
    if repeated and not overruled:
        log.info(f"{repeated:,} records stand in several runs, and count once.")
    return [row for row, _ in merged.values()]


def _beside_every_model(runs: list[RunRows]) -> Iterator[RunRows]:
    """The arms of a run with no model stand beside every model of the others."""
    models = dict.fromkeys(row.model for _, rows in runs for row in rows if row.model != NO_MODEL)
    for run, rows in runs:
        if models and rows and rows[0].model == NO_MODEL:
            yield run, [replace(row, model=model) for model in models for row in rows]
        else:
            yield run, rows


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
