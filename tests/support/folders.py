"""Made-up run folders with only the fields that format 1 requires, and their results."""

import json
from pathlib import Path

import yaml

from graphllm.report.results import Results
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import Option

CLASSES = ["red", "green", "blue"]


def instance_row(number, *, per_graph=1, prefix="i", **changes):
    size = 10 * (1 + number // per_graph % 3)
    return {
        "id": f"{prefix}{number}",
        "task": "node_class",
        "dataset": "toy",
        "graph_id": f"{prefix}g{number // per_graph}",
        "num_nodes": size,
        "directed": False,
        "edges": [[v // 2, v] for v in range(1, size)],
        "node_names": [str(v) for v in range(size)],
        "query": [1],
        "gold": CLASSES[number % 3],
        "options": CLASSES,
    } | changes


def record_row(instance, arm, right, model="m", **changes):
    wrong = CLASSES[(CLASSES.index(instance["gold"]) + 1) % 3] if "options" in instance else None
    prediction = instance["gold"] if right else wrong
    return {
        "instance": instance["id"],
        "arm": arm,
        "model": model,
        "repeat": 0,
        "prompt": [{"role": "user", "content": f"About {instance['id']}"}],
        "reply": str(prediction),
        "prediction": prediction,
        "outcome": "correct" if right else "wrong",
        "prompt_tokens": 10 * instance["num_nodes"],
    } | changes


def write_run(folder, instances, records, finished=True, **config):
    folder = Path(folder)
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text(yaml.safe_dump({"format": 1, **config}))
    for name, rows in [("instances", instances), ("records", records)]:
        with (folder / f"{name}.jsonl").open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    if finished:
        (folder / "metrics.json").write_text('{"format": 1}')
    return folder


def simple_run(folder, right, model="m", count=40, prefix="i", record=(), **config):
    """`right` gives, for each arm, how many of the first instances it gets right."""
    instances = [instance_row(number, prefix=prefix) for number in range(count)]
    records = [
        record_row(instance, arm, number < right[arm], model, **dict(record))
        for arm in right
        for number, instance in enumerate(instances)
    ]
    return write_run(folder, instances, records, **config)


def results_of(instances, records, against=None):
    by_id = {row["id"]: Instance.from_row(row) for row in instances}
    records = [Record(**row) for row in records]
    run = StoredRun(Path("run"), {}, by_id, records, {"node_class": Option()}, {"format": 1})
    return Results([run], against=against)
