"""Verdicts and tables on the metrics of `report.metric`."""

import math
from dataclasses import replace
from pathlib import Path

import pytest

from graphllm import load_results
from graphllm.core.errors import UserError
from graphllm.report.results import Results
from graphllm.report.summary_table import SummaryTable
from graphllm.store.records import Record
from graphllm.store.stored import StoredRun
from graphllm.tasks.instance import Instance
from graphllm.tasks.kinds import Number, Option
from tests.support.builders import metrics
from tests.support.fake_api import completion
from tests.support.folders import instance_row, record_row, simple_run, write_run


def results(kinds, fields_of, arms="ab", **report):
    """12 instances of each task. `fields_of(task, arm, number)` gives a record's own fields."""
    instances, records = {}, []
    for task, kind in kinds.items():
        for number in range(12):
            row = instance_row(number, prefix=task, task=task)
            instance = Instance.from_row(row)
            is_number = isinstance(kind, Number)
            instances[row["id"]] = replace(instance, gold=10) if is_number else instance
            for arm in arms:
                records.append(
                    Record(**record_row(row, arm, False, **fields_of(task, arm, number)))
                )
    return Results([StoredRun(Path("run"), {}, instances, records, kinds, {"format": 1})], **report)


def verdicts(found):
    rows = found.comparisons.itertuples()
    return {one.metric: (pytest.approx(one.difference), one.verdict) for one in rows}


def test_an_arm_can_be_better_in_error_and_no_better_in_accuracy():
    def off_by(task, arm, number):
        return {"prediction": 10 + (1 if arm == "b" else 3 + 2 * (number % 2))}

    found = results({"count": Number()}, off_by, metric=["mae", "rmse", "scaled_error"])

    assert verdicts(found) == {
        "accuracy": (0, "unclear"),
        "mae": (-3, "better"),
        "rmse": (1 - math.sqrt(17), "better"),
        "scaled_error": (-0.3, "better"),
    }
    assert found.table().loc["a"].tolist() == pytest.approx([4, math.sqrt(17), 0.4])


def test_a_reply_with_no_number_leaves_its_pair_out_of_the_absolute_error():
    def fields(task, arm, number):
        is_blank = arm == "b" and number < 2
        return {"prediction": None, "outcome": "unparsed"} if is_blank else {"prediction": 11}

    [section] = results({"count": Number()}, fields, metric=["mae", "relative_error"]).sections
    paired = {one["metric"]: (one["n"], one["left_out"]) for one in section.comparisons}
    assert paired == {
        "accuracy": (12, {}),
        "mae": (10, {"no_number": 2}),
        "relative_error": (12, {}),
    }


def with_and_without_a_verifier(task, arm, number):
    if task == "plain":
        return {"outcome": "correct"}
    feasible = number < {"a": 3, "b": 12}[arm]
    return {"feasible": feasible, "value": 0.5 * feasible}


def test_pooled_feasibility_is_over_the_tasks_that_have_a_verifier():
    kinds = {"plain": Option(), "verified": Option()}
    found = results(kinds, with_and_without_a_verifier, metric=["feasible", "value"], columns=[])

    [section] = found.sections
    assert [section.metrics["a"][key] for key in ("feasible", "optimal")] == [0.25, 0]
    assert found.table(columns=[]).loc["a"].tolist() == [0.25, (12 + 1.5) / 24]
    assert SummaryTable(found).cells["n"].tolist() == [12, 24, 12, 24]
    assert verdicts(found)["feasible"] == (0.75, "better")
    assert verdicts(found)["value"] == (4.5 / 24, "better")


def test_a_task_has_columns_only_for_its_own_metrics():
    kinds = {"plain": Option(), "verified": Option()}
    table = results(kinds, with_and_without_a_verifier).table(metric=["value", "feasible"])
    assert table.loc["a"].to_dict() == {
        ("plain", "value"): 1,
        ("verified", "value"): 0.125,
        ("verified", "feasible"): 0.25,
    }


def test_a_cell_of_one_size_is_tested_on_that_size_alone():
    def fields(task, arm, number):
        return {"outcome": "correct" if arm == "b" and number % 3 == 0 else "wrong"}

    simple_run("all", {"a": 0, "b": 25})
    cells = SummaryTable(load_results("all", columns="size", totals=True)).cells
    assert cells["verdict"][cells["arm"] == "b"].tolist() == ["better"] * 4
    # Four instances can show nothing, however large the gap.
    few = SummaryTable(results({"plain": Option()}, fields, columns="size")).cells
    assert few["mean"][few["arm"] == "b"].tolist() == [1, 0, 0]
    assert set(few["verdict"]) == {""}


def test_marks_follow_the_verdicts_when_the_prompt_is_a_column():
    for name, right in [("default", 10), ("story", 30)]:
        simple_run(
            f"all/{name}", {"a": right}, prompt={"name": name}, identity={"prompt.name": name}
        )
    cells = SummaryTable(load_results("all", rows="arm", columns="prompt")).cells
    assert cells[["prompt", "best", "verdict"]].to_numpy().tolist() == [
        ["default", False, ""],
        ["story", True, "better"],
    ]


def test_each_wording_of_one_run_is_tested_by_itself(cli, api):
    def respond(body, number):
        is_right = "«WL_LABELS»" in str(body) and "Be brief" in str(body)
        return completion(f"«ANSWER» {10 if is_right else 0}")

    api.respond = respond
    Path("conf/prompt").mkdir(parents=True)
    Path("conf/prompt/brief.yaml").write_text(
        "defaults: [default, _self_]\nname: brief\nsystem: Be brief"
    )
    settings = [
        "data=synthetic",
        "task=node_count",
        "data.sizes=[10]",
        "data.per_size=5",
        *api.overrides,
    ]
    settings += ["encoder=[no_wl,l_owl]", "baseline=[]", "wordings=[default,brief]", "run_dir=run"]
    cli(*settings, "--config-dir", "conf")

    cells = SummaryTable(load_results("run", rows="arm", columns="prompt")).cells
    marked = cells[cells["best"] | (cells["verdict"] != "")]
    assert marked[["arm", "prompt", "verdict"]].to_numpy().tolist() == [
        ["l_owl", "brief", "better"]
    ]


def test_the_order_of_tasks_is_not_that_in_which_replies_arrived():
    instances = [instance_row(0, prefix=task, task=task) for task in ("first", "second")]
    write_run("all", instances, [record_row(one, "a", True) for one in reversed(instances)])
    assert list(load_results("all").table()) == ["first", "second"]


def test_a_run_gives_verdicts_on_its_metric_or_says_that_it_has_none(cli):
    settings = ["encoder=[]", "baseline=[majority,neighbor_vote]", "limit=8", "run_dir=run"]
    assert "Against majority in RMSE" in cli(*settings, "report.metric=[rmse,mae]").out
    found = [one["metric"] for one in metrics("run")["tasks"]["node_class"]["comparisons"]]
    assert found == ["accuracy", "macro_f1", "rmse", "mae"]
    out = cli(*settings, "report.metric=feasible").out
    assert "No task has feasible, so the verdicts are on accuracy." in out


@pytest.mark.parametrize("metric", [[], ["mae", "mae"], "acc"])
def test_a_bad_metric_is_refused(metric):
    simple_run("all", {"a": 1})
    with pytest.raises(UserError, match=r"report\.metric"):
        load_results("all", metric=metric)
