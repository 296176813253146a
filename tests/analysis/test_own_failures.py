"""No verdict, bold figure or headline comes from leaving out what an arm could not do."""

import csv
import itertools
from pathlib import Path

import pytest

from graphllm import load_results
from graphllm.report.charts import accuracy_figure
from graphllm.report.regraph_figures import regraph_figures
from tests.support.builders import metrics
from tests.support.folders import instance_row, record_row, write_run

FAILURES = {"L": "too_long", "E": "error"}
# The long arm is ahead on the easy half, and has no answer on the other.
SHORT = "c" * 12 + "w" * 8 + "c" * 20


def run(folder="run", **arms):
    """Each arm has a letter for each instance: correct, wrong, too Long or Error."""
    instances = [instance_row(number) for number in range(max(map(len, arms.values())))]
    records = []
    for arm, letters in arms.items():
        for instance, letter in zip(instances, letters, strict=True):
            right = letter == "c"
            row = record_row(instance, arm, right, feasible=right, value=float(right))
            row |= {"completion_tokens": 5 if right else 9}
            row["rewrite"] = {"format": "graphml" if right else "none"}
            if letter in FAILURES:
                row |= {"outcome": FAILURES[letter], "prediction": None, "reply": None}
                row |= {"completion_tokens": 0, "value": None, "feasible": None, "rewrite": None}
            records.append(row)
    return write_run(folder, instances, records)


WITHHELD = ("unclear", True)


def verdicts(results):
    rows = results.comparisons.itertuples()
    return {one.metric: (one.verdict, "depends_on_failures" in one.caveats) for one in rows}


@pytest.fixture
def report(cli, monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)

    def make(*settings):
        out = cli("command=report", "report.runs=[run]", "run_dir=out", *settings).out
        return " ".join(out.split())

    return make


def cells():
    with Path("out/table.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("failure", "LE")
@pytest.mark.parametrize("against", ["short", "long"])
def test_no_metric_favours_the_arm_that_failed(report, failure, against):
    run(short=SHORT, long="c" * 20 + failure * 20)
    every = "accuracy,macro_f1,value,feasible,mae,rmse,scaled_error,completion_tokens,rewrites.rate"
    report(f"report.against={against}", f"report.metric=[{every}]")

    found = {one["metric"]: one for one in metrics("out")["tasks"]["node_class"]["comparisons"]}
    for metric in every.split(","):
        assert found[metric]["verdict"] == "unclear", metric
        assert found[metric]["difference"] is None
        cause = "error" if failure == "E" else "too_long"
        assert found[metric]["caveats"] == {"depends_on_failures": {"long": {cause: 20}}}
    fix = "rerun" if failure == "E" else "metric=solved"
    assert fix in Path("out/verdicts.md").read_text()
    assert {(cell["best"], cell["verdict"]) for cell in cells()} == {("False", "")}
    assert "textbf" not in Path("out/table.tex").read_text()


def test_by_default_the_share_solved_leads_where_a_prompt_was_too_long(report):
    run(short=SHORT, long="c" * 20 + "L" * 20)
    out = report()

    assert "Against short in share solved, long (-30.0 points) is worse." in out
    table = Path("out/table.tex").read_text()
    assert (table.count("textbf"), r"\textbf{80.0}" in table) == (1, True)
    page = Path("out/report.html").read_text("utf-8")
    assert '"finding">Against short in share solved, long (-30.0 points) is worse' in page
    assert "Share solved against the number of nodes" in page
    results = load_results("run")
    assert results.table(metric="solved")["solved"].to_dict() == {"short": 0.8, "long": 0.5}
    assert results.table()["accuracy"].to_dict() == {"short": 0.8, "long": 1}
    assert "0.500" in repr(results)
    assert "<td>worse</td>" in results._repr_html_()


def test_plots_count_what_was_too_long():
    results = load_results(run(short=SHORT, long="c" * 20 + "L" * 20))
    [axes] = accuracy_figure(results.sections[0]).axes
    assert [points[0].get_xdata()[0] for points in axes.containers] == [80, 50]
    assert "share solved" in axes.get_xlabel()

    [(_, figure)] = regraph_figures({"model": results.metrics["tasks"]})
    heights = [[bar.get_height() for bar in axes.patches] for axes in figure.axes]
    assert all(short > long > 0 for short, long in heights)
    assert "share solved" in figure.axes[0].get_ylabel()


@pytest.mark.parametrize("metric", ["accuracy", "solved"])
def test_a_servers_errors_do_not_make_the_other_arm_better(report, metric):
    run(a="c" * 40, b="c" * 20 + "E" * 20, c="w" * 40)
    out = report(f"report.metric={metric}")
    assert "b (20 failed), so rerun" in out
    assert [cell["verdict"] for cell in cells()] == ["", "", "worse"]


def test_a_verdict_stands_if_no_way_of_counting_the_failures_changes_it(report):
    run(a="w" * 29 + "E" + "c" * 10, b="L" + "c" * 38 + "E")
    report("report.metric=[accuracy,macro_f1,value]")
    marks = [(cell["best"], cell["verdict"]) for cell in cells() if cell["arm"] == "b"]
    assert marks == [("True", "better")] * 3


@pytest.mark.parametrize("wins", [5, 6, 7, 8, 10, 12])
def test_a_verdict_is_given_only_if_every_rerun_would_give_it(wins):
    def verdict(name, first, second):
        a, b = "w" * wins + "cccc" + first, "c" * wins + "ccc" + second + "c"
        return verdicts(load_results(run(name, a=a, b=b)))["accuracy"]

    reruns = {verdict(a + b, a, b) for a, b in itertools.product("cw", repeat=2)}
    given = verdict("failed", "E", "E")
    assert given == WITHHELD if len(reruns) > 1 else {given} == reruns


def test_instances_that_are_too_long_for_both_arms_favour_neither():
    results = load_results(run(a="w" * 10 + "c" * 10 + "L" * 20, b="c" * 20 + "L" * 20))
    found = results.comparisons.set_index("metric")
    assert found["difference"][["accuracy", "solved"]].tolist() == [0.5, 0.25]
    assert set(found["verdict"]) == {"better"}


def test_without_failures_there_is_no_share_solved_unless_asked(report):
    run(a="cw" * 10, b="c" * 20)
    assert "solved" not in report() + Path("out/table.csv").read_text()
    assert list(verdicts(load_results("run"))) == ["accuracy", "macro_f1"]


def test_the_mean_error_is_not_lowered_by_giving_no_number():
    instances = [instance_row(number, gold=10, options=None) for number in range(40)]
    records = []
    for number, one in enumerate(instances):
        row = {"instance": one["id"], "prompt": [], "outcome": "wrong"}
        records.append(row | {"arm": "a", "prediction": 12})
        shy = {"prediction": 11} if number < 20 else {"prediction": None, "outcome": "unparsed"}
        records.append(row | {"arm": "b"} | shy)
    found = verdicts(load_results(write_run("run", instances, records), metric="mae"))
    assert found["mae"] == WITHHELD


def test_an_arm_is_not_more_stable_for_failing_on_variants():
    originals = [instance_row(number) for number in range(40)]
    variants = [one | {"id": f"{one['id']}~1", "variant_of": one["id"]} for one in originals]
    failed = {"outcome": "too_long", "prediction": None}
    records = [record_row(one, "a", True) for one in originals]
    records += [record_row(one, "a", number >= 8) for number, one in enumerate(variants)]
    for number, one in enumerate(originals):
        records.append(record_row(one, "b", True) | (failed if number >= 20 else {}))
    records += [record_row(one, "b", True) for one in variants]
    results = load_results(
        write_run("run", originals + variants, records), metric="flips.variants.rate"
    )
    assert verdicts(results)["flips.variants.rate"] == WITHHELD


def test_the_gain_under_a_wording_counts_what_was_too_long():
    instances = [instance_row(number) for number in range(40)]
    records, arms = [], {}
    for wording in ("terse", "story"):
        for arm, letters in {"short": SHORT, "long": "c" * 20 + "L" * 20}.items():
            arms[f"{arm}@{wording}"] = {"encoder": {"prompt": {"name": wording}}}
            for one, letter in zip(instances, letters, strict=True):
                row = record_row(one, f"{arm}@{wording}", letter == "c")
                records.append(row | ({"outcome": "too_long"} if letter == "L" else {}))
    folder = write_run("run", instances, records, wordings=["terse", "story"], arm_definitions=arms)
    [found] = load_results(folder, against="short").by_wording
    assert found["long"]["each"]["story"]["difference"] == pytest.approx(-0.3)


def test_the_headline_of_one_arm_tells_what_it_leaves_out(report):
    run(a="c" * 20 + "E" * 20)
    assert "The accuracy of a is 100.0% (leaving out 20 failed)" in report()


@pytest.mark.parametrize(("failure", "words"), [("L", "too long"), ("E", "failed")])
def test_a_cell_with_no_answer_says_why(report, failure, words):
    run(a="c" * 30, b=f"cc{failure}" * 10)
    out = report("report.columns=size")
    assert "missing" not in out
    assert words in out.partition("Summary")[2]
    assert f"| {words} " in Path("out/table.md").read_text()
    assert f"{{\\scriptsize {words}}}" in Path("out/table.tex").read_text()


def test_a_run_in_which_every_prompt_was_too_long_has_a_report(report):
    run(a="L" * 10)
    assert "The share solved of a is 0.0%" in report()
