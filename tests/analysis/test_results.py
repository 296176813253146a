import logging
import math
from pathlib import Path

import pytest

from graphllm.core.errors import UserError
from graphllm.report.results import load_results
from tests.support.builders import metrics
from tests.support.folders import instance_row, record_row, simple_run, write_run


@pytest.fixture
def two_models():
    simple_run("all/1", {"b": 10, "a": 30}, "base")
    simple_run("all/2", {"b": 20}, "trained")
    return load_results("all")


def test_a_loaded_run_has_the_metrics_of_its_file(cli, api):
    settings = [*api.overrides, "limit=8", "variants=1", "report.against=majority", "run_dir=run"]
    cli(*settings, "encoder=[tlg_a,cl_owl]")
    cli(*settings, "encoder=tlg_a")  # which lists cl_owl first
    results = load_results("run")
    assert results.metrics == metrics("run")
    assert results.folder == Path("run")


def test_several_runs_have_a_reports_metrics(cli, two_models, monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    cli("command=report", "report.runs=all", "run_dir=out")
    assert two_models.metrics == metrics("out")
    assert (two_models.folder, two_models.folders) == (None, [Path("all/1"), Path("all/2")])


def test_loading_prints_and_writes_nothing(capsys, caplog):
    file = simple_run("all/torn", {"a": 10}) / "records.jsonl"
    file.write_bytes(file.read_bytes()[:-9])
    simple_run("all/future", {"a": 10}, format=99)
    before = set(Path().rglob("*"))
    with caplog.at_level(logging.INFO):
        notes = " ".join(load_results(Path("all")).notes)
    assert (capsys.readouterr(), caplog.text, set(Path().rglob("*"))) == (("", ""), "", before)
    assert "last line of all/torn/records.jsonl" in notes
    assert "Left out: all/future has format 99" in notes


def test_the_mean_of_correct_is_the_accuracy():
    instances = [instance_row(number) for number in range(3)]
    records = [record_row(instances[0], "a", True, reply="\ud83d")]
    records.append(record_row(instances[1], "a", False))
    records.append(record_row(instances[2], "a", False, outcome="error", prediction=None))
    results = load_results(write_run("run", instances, records))
    found = results.records
    assert found["correct"].mean() == results.table().loc["a", "accuracy"] == 0.5
    assert found["prediction"].tolist() == ["red", "blue", None]
    assert (found["size"].sum(), found["reply"][0], found["family"][0]) == (60, "\ud83d", None)
    assert results.comparisons.empty


def test_tables_hold_numbers_in_the_order_of_the_runs(two_models):
    assert two_models.table()["accuracy"].to_dict() == {
        ("base", "b"): 0.25,
        ("base", "a"): 0.75,
        ("trained", "b"): 0.5,
    }
    table = two_models.table(rows="arm", columns="model")
    assert (list(table.index), list(table.columns)) == (["b", "a"], ["base", "trained"])
    assert (table.loc["b", "trained"], math.isnan(table.loc["a", "trained"])) == (0.5, True)
    tokens = two_models.table(["model"], ["size"], "prompt_tokens")
    assert tokens.loc["base"].to_dict() == {10: 100, 20: 200, 30: 300}
    assert two_models.table([], []).to_numpy().tolist() == [[0.5]]
    assert two_models.table("size", "arm")["a"].tolist() == [10 / 14, 10 / 13, 10 / 13]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": "arms"}, "did you mean arm?"),
        ({"columns": ["size", 3]}, "columns=3 is unknown"),
        ({"metric": "acuracy"}, "did you mean accuracy?"),
        ({"metric": "relative_error"}, "have no relative_error"),
        ({"rows": "arm", "columns": "arm"}, "repeat a name"),
    ],
)
def test_a_bad_name_for_a_table_is_refused(two_models, arguments, message):
    with pytest.raises(UserError, match=message):
        two_models.table(**arguments)


@pytest.mark.parametrize(
    ("folders", "message"), [((), "no folder"), ((["a"],), "got a list"), (("a",), "holds no")]
)
def test_what_is_no_run_folder_is_refused(folders, message):
    with pytest.raises(UserError, match=message):
        load_results(*folders)


def test_comparisons_are_a_frame(two_models):
    found = two_models.comparisons.query("metric == 'accuracy'")
    assert found[["model", "arm", "against", "difference", "verdict"]].to_numpy().tolist() == [
        ["base", "a", "b", 0.5, "better"],
        ["trained", "b", "base", 0.25, "better"],
    ]
    assert ((found["low"] < found["difference"]) & (found["difference"] < found["high"])).all()


def test_a_notebook_shows_the_verdicts_and_names_stay_text():
    results = load_results(simple_run("<i>", {"<b>a": 10, "<script>": 30}, finished=False))
    html = results._repr_html_()
    assert "<td>better</td>" in html
    assert "<td>+50.0</td>" in html
    assert "&lt;script&gt;" in html
    assert [tag for tag in ("<script>", "<i>", "<b>a") if tag in html] == []
    assert repr(results).splitlines()[0] == "Results of <i>: 80 records"
    assert "0.750" in repr(results)


def test_a_run_with_no_scored_record_can_be_shown():
    failed = {"outcome": "error", "prediction": None, "error": "down"}
    results = load_results(simple_run("run", {"a": 0, "b": 0}, record=failed))
    assert "80 requests failed (down)" in repr(results)
    assert "unclear; " in results._repr_html_()


def test_seeds_weigh_by_their_instances():
    simple_run("all/full", {"a": 30})
    simple_run("all/trial", {"a": 0}, count=2, prefix="other", data={"seed": 1})
    assert load_results("all").table().loc["a", "accuracy"] == pytest.approx(30 / 42)


def test_records_have_turns_transcripts_costs_and_details():
    instances = [instance_row(number) for number in range(2)]
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "turns": 1, "reply": "red"}
    details = {"covered": True, "calls": 3, "arm": "own"}
    records = [
        record_row(instances[0], "a", True, **usage),
        record_row(instances[1], "a", True, **usage, cost=0.5, details=details),
    ]
    write_run("run", instances, records, llm={"model": "m", "input_price": 2, "output_price": 10})
    found = load_results("run").records
    assert found["cost"].tolist() == pytest.approx([0.003, 0.5])
    assert found["turns"].tolist() == [1, 1]
    assert found["transcript"][0][-1] == {"role": "assistant", "content": "red"}
    assert (found["covered"].mean(), found["calls"].sum()) == (1, 3)
    assert (found["arm"][1], found["details.arm"].tolist()) == ("a", [None, "own"])
