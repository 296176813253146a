import pytest
import yaml

from graphllm.report.page.build import write_page
from graphllm.report.results import load_results
from graphllm.report.summary_table import SummaryTable
from tests.support.browser import tab, visit  # noqa: F401
from tests.support.builders import experiment
from tests.support.folders import instance_row, record_row, write_run

TASKS = [f"task_{number}" for number in range(12)]
COUNT = 32


def define(folder, *encoders, **config):
    """Write config.yaml again, with these arms in this order."""
    specs = experiment(f"encoder=[{','.join(encoders)}]", "baseline=majority").arms
    arms = {name: specs[name].to_stored() for name in [*encoders, "majority"]}
    config = {"arm_definitions": arms, "format": 2, **config}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def record(instance, arm, right, model, **changes):
    if arm == "majority":
        return record_row(instance, arm, right, None, prompt=[], reply=None, prompt_tokens=0)
    return record_row(instance, arm, right, model, decoding="generate", **changes)


def write_study(folder, model, seed, tasks):
    """Of the 32 instances TLG-A gets 16 right, and so does CL-OWL but on tasks 0, 1 and 2."""
    instances, records = [], []
    for task in tasks:
        gain = {"task_0": 16, "task_1": 14, "task_2": -14}.get(task, 0)
        right = {"tlg_a": 16, "cl_owl": 16 + gain, "placebo": 15, "majority": 8}
        right["majority"] += 24 * (task == "task_3")
        if model == "large":
            right |= {"tlg_a": 31, "cl_owl": 32, "placebo": 30}
        for number in range(COUNT):
            one = instance_row(number, per_graph=2, prefix=f"{task}-", task=task, num_nodes=10)
            one |= {"edges": one["edges"][:9], "node_names": one["node_names"][:10]}
            instances.append(one | {"size": 10 + number // 2 % 2})
            records += [record(one, arm, number < right[arm], model) for arm in right]
    for row in records:
        if (row["instance"], row["arm"]) == ("task_4-31", "cl_owl"):
            error = "503 from http://gpu7.lab.example:8000/v1"
            row |= {"outcome": "error", "error": error, "reply": None, "prediction": None}
        if (row["instance"], row["arm"]) == ("task_5-31", "tlg_a"):
            row |= {"category": "no_such_edge", "reason": "3-7 is no edge"}
    define(write_run(folder, instances, records), "tlg_a", "cl_owl", "placebo", seed=seed)


def write_trees(folder):
    """Other arms than the study's. On `uneven`, three of nine instances have a second reply."""
    instances, records = [], []
    for number in range(9):
        one = instance_row(number, per_graph=3, prefix="uneven-", task="uneven")
        instances.append(one)
        for repeat in range(2 if number >= 6 else 1):
            records.append(record(one, "edge_list", False, "small", repeat=repeat))
            records.append(record(one, "placebo", False, "small", repeat=repeat))
            records.append(record(one, "ascii_tree", number < 3, "small", repeat=repeat))
    for number in range(COUNT):
        one = instance_row(number, prefix="even-", task="even")
        instances.append(one)
        records += [
            record(one, arm, True, "small") for arm in ("edge_list", "placebo", "ascii_tree")
        ]
    define(write_run(folder, instances, records), "edge_list", "placebo", "ascii_tree")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The page of four runs: 14 tasks, two models, two seeds, an error and 425 instances."""
    folder = tmp_path_factory.mktemp("study")
    write_study(folder / "1", "small", 0, TASKS)
    write_study(folder / "2", "small", 1, TASKS[:2])
    write_study(folder / "3", "large", 0, TASKS[:1])
    write_trees(folder / "4")
    results = load_results(folder)
    write_page(folder / "report.html", "Study", results, summary=SummaryTable(results))
    return folder
