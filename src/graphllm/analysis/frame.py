"""Records as one DataFrame, which all of the analysis groups, pairs and pivots.

The frame has a row for each record, with these columns:

    task, dataset, model, arm, seed: the names in a table, with any settings that tell runs apart.
    prompt: the name of the arm's wording, or `ABSENT` for a baseline.
    size, family, distance, target: the instance's, or `ABSENT`.
    instance, record: the `Instance` and the `Record` themselves.
    id, base_task: the instance's id, and its task's name with no settings added.
    repeat, outcome, scored: the record's.
    cost: in dollars, or NaN where the run has no prices.
    answer_type, given: the task's kind of answer, and what the arm was given, as in metrics.json.
    decoding, asks_model: how the answer was got from a model, and whether there was a model.
    look, fraction: as in `Look`, for the record's arm and task. The latter may be NaN.
    run: the run's place in the list of runs.
    pool: numbers the values of the pooled dimensions. Records pair only within one pool.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphllm.store.looks import look_number
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun
from graphllm.tasks.instance import Instance

POOLED = "all"
NO_MODEL = "none"
ABSENT = "-"


def frame_of(run: StoredRun, place: int = 0) -> pd.DataFrame:
    """The run's records by arm and instance, so that no table depends on when replies arrived."""
    rank = {arm: number for number, arm in enumerate(_arm_order(run))}
    for record in run.records:
        rank.setdefault(record.arm, len(rank))
    position = {name: number for number, name in enumerate(run.instances)}
    records = sorted(run.records, key=lambda one: (rank[one.arm], position[one.instance]))
    instances = [run.instances[record.instance] for record in records]
    tasks = [instance.task for instance in instances]
    arms = [run.base_arm(record.arm) for record in records]
    given_to = {key: metrics.get("given") for key, metrics in run.arm_metrics.items()}
    given = [given_to.get(key) for key in zip(tasks, arms, strict=True)]
    decoding = [
        record.decoding or (own or {}).get("decoding")
        for record, own in zip(records, given, strict=True)
    ]
    model = _model_of(run)
    prompts = {arm: run.prompt_of(arm) or ABSENT for arm in {record.arm for record in records}}
    objects: dict[str, list] = {
        "task": tasks,
        "dataset": [instance.dataset for instance in instances],
        "model": [record.model or model for record in records],
        "arm": arms,
        "prompt": [prompts[record.arm] for record in records],
        "seed": [_seed_of(run)] * len(records),
        **{
            name: [ABSENT if (value := getattr(one, name)) is None else value for one in instances]
            for name in ("size", "family", "distance", "target")
        },
        "instance": instances,
        "record": records,
        "id": [instance.id for instance in instances],
        "base_task": tasks,
        "outcome": [record.outcome for record in records],
        "answer_type": [run.answer_types[task] for task in tasks],
        "given": given,
        "decoding": decoding,
    }
    asks_model = [bool(one.model or how) for one, how in zip(records, decoding, strict=True)]
    frame = pd.DataFrame({name: as_objects(own) for name, own in objects.items()}, dtype=object)
    return frame.assign(
        repeat=np.array([record.repeat for record in records], dtype=int),
        scored=np.array([record.scored for record in records], dtype=bool),
        cost=np.array([_cost_of(record, run) for record in records], dtype=float),
        asks_model=np.array(asks_model, dtype=bool),
        **_looks(run, list(zip(tasks, arms, strict=True)), instances),
        run=place,
        pool=0,
    )


def _looks(
    run: StoredRun, keys: list[tuple[str, str]], instances: list[Instance]
) -> dict[str, np.ndarray]:
    """`keys` are the task and the arm of each record."""
    counts, planned = Counter(keys), Counter(one.task for one in run.instances.values())
    asked = Counter(key for key, _ in set(zip(keys, (one.id for one in instances), strict=True)))
    looks = {key: look_number(run.looks, *key, count) for key, count in counts.items()}
    stops = run.config.get("stop_early")
    fractions = [asked[key] / planned[key[0]] if stops else np.nan for key in keys]
    return {
        "look": np.array([looks[key] for key in keys], int),
        "fraction": np.array(fractions, float),
    }


def as_objects(values: Sequence[Any]) -> pd.Series:
    """A column whose values stay as they are: pandas' own types change None and refuse bad text."""
    return pd.Series(np.fromiter(values, dtype=object, count=len(values)), dtype=object)


def grouped(rows: Iterable[Any], dimensions: Sequence[str]) -> dict[tuple, list[Any]]:
    """The rows of `itertuples` by their values, in order of first appearance.

    A report can have thousands of groups of a few records, and a DataFrame for each is slow.
    """
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(getattr(row, name) for name in dimensions)].append(row)
    return groups


def pool(frame: pd.DataFrame, dimensions: Sequence[str]) -> pd.DataFrame:
    """Treat all values of each of `dimensions` as one."""
    if not dimensions:
        return frame
    # Controls are no part of a model's pooled result.
    if "arm" in dimensions and frame["asks_model"].any():
        frame = frame[frame["asks_model"]]
    pools = frame.groupby(list(dimensions)).ngroup()
    return frame.assign(pool=pools, **dict.fromkeys(dimensions, POOLED))


def _arm_order(run: StoredRun) -> list[str]:
    """As the arms were defined, but with each task's in the order of the run's own table."""
    order = list(run.config.get("arm_definitions") or ())
    for task in run.answer_types:
        listed = [arm for own, arm in run.arm_metrics if own == task and arm in order]
        places = [place for place, arm in enumerate(order) if arm in listed]
        for place, arm in zip(places, listed, strict=True):
            order[place] = arm
    return order


def _cost_of(record: Record, run: StoredRun) -> float | None:
    """What the episode cost when it ran, or else what it costs at the run's stored prices."""
    llm = run.config.get("llm") or {}
    prices = llm.get("input_price"), llm.get("output_price")
    if record.cost is not None or prices[0] is None or prices[1] is None:
        return record.cost
    return (record.prompt_tokens * prices[0] + record.completion_tokens * prices[1]) / 1e6


def _model_of(run: StoredRun) -> str:
    """The name that the run's baselines are listed under."""
    if named := next((record.model for record in run.records if record.model), None):
        return named
    if any(metrics.get("given", {}).get("decoding") for metrics in run.arm_metrics.values()):
        llm = run.config["llm"]
        return llm.get("name") or Path(llm["model"]).name
    return NO_MODEL


def _seed_of(run: StoredRun) -> str:
    seed, data_seed = run.config.get("seed", 0), (run.config.get("data") or {}).get("seed", 0)
    return f"{seed} (data {data_seed})" if data_seed else str(seed)
