"""Runs whose numbers would mislead without a word beside them."""

import linecache
import sys
from pathlib import Path

import pytest

from graphllm.report.results import load_results
from tests.support.builders import metrics
from tests.support.fake_api import completion
from tests.support.folders import simple_run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)


@pytest.mark.parametrize(("edit", "versions"), [("(valence ", 2), ("(degree ", 1)])
def test_shards_across_an_edited_encoder_are_named_apart(cli, api, monkeypatch, edit, versions):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delitem(sys.modules, "degrees", raising=False)
    source = (EXAMPLES / "degrees.py").read_text()
    settings = [*api.overrides, "encoder=[tlg_a,degrees]", "baseline=[]", "limit=4", "run_dir=run"]
    for index, text in enumerate([source, f"# edited\n{source.replace('(degree ', edit)}"]):
        Path("degrees.py").write_text(text)
        linecache.clearcache()
        cli(*settings, "shard.count=2", f"shard.index={index}", "-cd", EXAMPLES / "conf")
        del sys.modules["degrees"]

    outcome = cli("command=report", "run_dir=run")

    arms = metrics("run/report")["tasks"]["node_class"]["arms"]
    assert arms.pop("tlg_a")["n"] == 4
    assert [own["n"] for own in arms.values()] == [4 // versions] * versions
    assert ("the code of degrees.Degrees" in outcome.out) == (versions == 2)


@pytest.mark.parametrize(("file", "kept"), [("records", 4), ("records", 7), ("instances", 3)])
def test_a_file_cut_at_a_lines_end_makes_the_run_unfinished(cli, file, kept):
    cli("encoder=[]", "baseline=[majority,neighbor_vote]", "limit=4", "run_dir=run")
    path = Path(f"run/{file}.jsonl")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:kept]))
    lost = 8 - kept if file == "records" else 2

    outcome = cli("command=report", "run_dir=run")

    for text in (outcome.out, Path("run/report/report.html").read_text(), str(load_results("run"))):
        assert f"run is unfinished; its {8 - lost} records" in text
        assert "of neighbor_vote)" in text
    assert load_results("run").metrics["missing"] == lost


def test_a_run_with_only_truncated_replies_gives_no_estimate(cli, api):
    api.respond = lambda body, number: completion("Let me think", finish_reason="length")
    settings = [*api.overrides, "encoder=[tlg_a,cl_owl]", "baseline=[]", "limit=2", "run_dir=run"]
    printed = [cli(*settings).out, cli("command=report", "run_dir=run").out]

    files = ["report.html", "report/report.html", "report/verdicts.md"]
    for text in [*printed, *(Path("run", file).read_text() for file in files)]:
        assert "no answers were read from cl_owl (2 truncated) or tlg_a (2 truncated)" in text
        assert "+0.0" not in text
        assert "would be needed" not in text
    assert "raise llm.max_new_tokens" in printed[0]
    comparison = metrics("run")["tasks"]["node_class"]["comparisons"][0]
    assert (comparison["verdict"], comparison["difference"]) == ("unclear", None)
    assert comparison["caveats"] == {
        "no_answers": {arm: {"truncated": 2} for arm in ("cl_owl", "tlg_a")}
    }


def test_a_gap_of_unparsed_replies_is_named_wherever_the_verdict_is(cli, api):
    def respond(body, number):
        unsure = "WL_LABELS" in str(body) and number % 4
        return completion("Hard to say." if unsure else "«ANSWER» Yes")

    api.respond = respond
    settings = ["experiment=graph_reasoning", "task=cycle", "data.sizes=[10]", "data.per_size=12"]
    outcome = cli(*settings, *api.overrides, "encoder=[tlg_a,cl_owl]", "baseline=[]", "run_dir=run")

    assert "mostly_unread" in metrics("run")["tasks"]["cycle"]["comparisons"][0]["caveats"]
    for text in (outcome.out, Path("run/report.html").read_text()):
        assert "most of the gap is replies with no answer (cl_owl: " in text


def test_a_setting_that_is_not_in_the_identity_still_names_a_models_arms_apart():
    simple_run("all/1", {"a": 10})
    simple_run("all/2", {"a": 10}, clarify=False, seed=1)
    simple_run("all/3", {"a": 30}, clarify=True, seed=2)
    accuracy = load_results("all").table()["accuracy"]
    assert accuracy.to_dict() == {"a (clarify=false)": 0.25, "a (clarify=true)": 0.75}


def test_an_unknown_setting_of_the_identity_names_runs_apart():
    for seed in (0, 1):
        simple_run(f"all/{seed}", {"a": 10}, seed=seed, identity={"new": seed, "limit": 40 + seed})
    assert list(load_results("all").table().index) == ["a (new=0)", "a (new=1)"]
