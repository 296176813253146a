import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from graphllm.report.sentences.caveats import verdict_text
from tests.support.builders import metrics, rows
from tests.support.fake_api import completion
from tests.support.folders import instance_row, record_row, simple_run, write_run


@pytest.fixture
def report(cli, monkeypatch):
    """Without the plots, which are slow and have a test of their own."""
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    return lambda *more, ok=True: cli(
        "command=report", "report.runs=all", "run_dir=out", *more, ok=ok
    )


def markdown(name="table"):
    lines = Path(f"out/{name}.md").read_text().splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:2] == "| "]


def verdicts():
    found = metrics("out")["tasks"]["node_class"]["comparisons"]
    return {(c["label"], c["against"]): verdict_text(c) for c in found if c["metric"] == "accuracy"}


def test_a_sweep_merges_to_means_over_seeds_and_every_file(cli, api):
    cli("-m", *api.overrides, "encoder=[tlg_a,placebo]", "data.seed=0,1", "hydra.sweep.dir=sweep")
    asked = len(api.bodies)

    outcome = cli("command=report", "report.runs=[sweep]", "run_dir=out")

    assert len(api.bodies) == asked
    assert [row[0] for row in markdown()] == [
        "arm",
        "tlg_a",
        "placebo",
        "majority",
        "neighbor_vote",
    ]
    votes = [
        metrics(f)["tasks"]["node_class"]["arms"]["neighbor_vote"] for f in Path("runs").iterdir()
    ]
    mean = 50 * (votes[0]["accuracy"] + votes[1]["accuracy"])
    assert markdown()[-1][1].startswith(f"{mean:.1f} ± ")
    assert "over 2 seeds" in outcome.out
    tables = {f"{name}.{kind}" for name in ("table", "verdicts") for kind in ("md", "csv", "tex")}
    files = {"metrics.json", "records.csv", "report.html", "plots", ".graphllm-files"}
    assert {file.name for file in Path("out").iterdir()} == tables | files
    plots = {
        f"node_class-karate-{n}.{k}" for n in ("accuracy", "size", "tokens") for k in ("png", "pdf")
    }
    assert {file.name for file in Path("out/plots").iterdir()} == plots


def test_a_report_on_one_run_gives_its_own_metrics_and_parses_again(cli, api, report):
    api.respond = lambda body, number: completion(f"<answer>{number % 9}</answer>")
    settings = ["experiment=regraph_qa", "task=[node_count,preorder]", "data.sizes=[8]"]
    settings += ["data.per_size=6", *api.overrides, "run_dir=all"]
    cli(*settings)
    stale = [
        row | {"prediction": 99, "outcome": "wrong"} if row["model"] else row
        for row in rows("all/records.jsonl")
    ]
    Path("all/records.jsonl").write_text("".join(json.dumps(row) + "\n" for row in stale))

    cli(*settings, "command=report")

    before, after = metrics("all")["tasks"], metrics("all/report")["tasks"]
    assert after == {t: {k: part[k] for k in part if k != "skipped"} for t, part in before.items()}
    assert "holds a run" in report("run_dir=all", ok=False).error


def test_models_are_compared_within_each_arm(report):
    simple_run("all/1", {"a": 10, "b": 20}, "base")
    simple_run("all/2", {"a": 30, "b": 20}, "trained")

    report("report.against=base")
    found = verdicts()
    assert list(found) == [("trained / a", "base"), ("trained / b", "base")]
    assert [text.partition(";")[0] for text in found.values()] == ["better", "unclear"]

    report("report.against=b")
    assert verdicts() == {("base / a", "b"): "worse", ("trained / a", "b"): "better"}

    assert "Pooled over every arm" in report("report.rows=model", "report.columns=[]").out
    [pooled, _] = metrics("out")["tasks"]["node_class"]["comparisons"]
    assert (pooled["label"], pooled["n"], pooled["difference"]) == ("trained", 40, 0.25)
    pooled_away = report("report.rows=model", "report.columns=[]", "report.against=a", ok=False)
    assert "add arm to report.rows" in pooled_away.error
    assert "did you mean base?" in report("report.against=bass", ok=False).error


def test_missing_cells_and_mixed_decoding_are_marked(report):
    simple_run("all/1", {"a": 10, "b": 20}, "local", record={"decoding": "score"})
    simple_run("all/2", {"a": 30}, "api", record={"decoding": "generate"})
    simple_run("all/3", {"a": 20}, "local", record={"decoding": "generate"}, seed=1)
    report("report.rows=arm", "report.columns=model")
    assert markdown() == [
        ["arm", "local", "api"],
        ["a", "37.5 ± 17.7‡", "75.0 (1 of 2 seeds)†"],
        ["b", "50.0 (1 of 2 seeds)", "missing"],
    ]
    with Path("out/table.csv").open() as file:
        assert [line["mean"] for line in csv.DictReader(file)] == ["0.375", "0.75", "0.5", ""]


def test_the_user_picks_rows_columns_and_metric(report):
    simple_run("all", {"a": 10})
    report("report.columns=size", "report.metric=prompt_tokens")
    assert markdown() == [["arm", "size 10", "size 20", "size 30"], ["a", "100", "200", "300"]]
    assert "have no relative_error" in report("report.metric=relative_error", ok=False).error


def test_runs_with_other_settings_are_told_apart_and_repeats_count_once(report):
    simple_run("all/1", {"a": 10}, identity={"hops": 1, "limit": 40})
    simple_run("all/2", {"a": 30}, identity={"hops": 2})
    simple_run("all/3", {"a": 30}, identity={"hops": 2, "limit": 20}, count=20)
    assert "20 records stand in several runs" in report().err
    assert verdicts() == {("a (hops=2)", "a (hops=1)"): "better"}


def test_arms_are_compared_only_under_the_same_model_settings(report):
    simple_run("all/1", {"a": 10, "b": 30}, identity={"llm.temperature": 0})
    simple_run("all/2", {"a": 10}, identity={"llm.temperature": 1})
    simple_run("all/3", {"c": 30}, identity={"llm.temperature": 2})
    simple_run("all/4", {"vote": 10}, None, identity={"llm.temperature": 3})
    report("report.against=a")
    assert list(verdicts()) == [
        ("m (temperature=0) / b", "a"),
        ("m (temperature=0) / vote", "a"),
        ("m (temperature=1) / vote", "a"),
    ]


def test_other_wording_or_weights_under_one_name_are_no_seeds(cli, api, report):
    settings = [*api.overrides, "encoder=tlg_a", "baseline=majority", "limit=2"]
    cli(*settings, "run_dir=all/1")
    cli(*settings, "prompt.system=Guess", "seed=1", "run_dir=all/2")
    cli(*settings, "+prompt.of_a_later_release=text", "seed=2", "run_dir=all/3")
    report()
    assert sorted(row[0][:15] for row in markdown()[1:]) == ["majority", *["tlg_a (wording="] * 2]

    shutil.rmtree("all")
    for seed, weights in enumerate(["aaaaaaaa", "bbbbbbbb"]):
        folder = simple_run(f"all/{seed}", {"a": 10}, seed=seed)
        with (folder / "config.yaml").open("a") as file:
            file.write(f"model: {{fingerprint: {weights}}}\n")
    report()
    assert [row[0][:12] for row in markdown()[1:]] == ["m (weights=#"] * 2


def test_wording_splits_only_the_arms_that_use_it(cli, api, report):
    settings = [*api.overrides, "encoder=tlg_a", "baseline=graphtext", "limit=2"]
    settings += ["baseline.graphtext.trees.default={attributes:[choice],relations:[spd1]}"]
    cli(*settings, "run_dir=all/1")
    other = ["prompt.graphtext.role=Guess", "prompt.tasks.cycle=Unused", "seed=1"]
    cli(*settings, *other, "run_dir=all/2")
    report()
    arms = Counter(row[0].partition("=")[0] for row in markdown()[1:])
    assert (arms["tlg_a"], arms["graphtext (wording"]) == (1, 2)


def test_text_splits_the_arms_that_show_it_but_not_a_killed_shard(cli, api, report):
    settings = [*api.overrides, "encoder=tlg_a", "baseline=majority", "show_text=all", "limit=4"]
    for name in "ab":
        Path(f"{name}.csv").write_text(f"node,text\n0,{name}\n")
    for index in (0, 1):
        cli(*settings, "data.text=a.csv", "shard.count=2", f"shard.index={index}", "run_dir=all/a")
    Path("all/a/shard-001-of-002/metrics.json").unlink()
    report()
    assert [row[0] for row in markdown()[1:]] == ["tlg_a", "majority"]

    cli(*settings, "data.text=b.csv", "seed=1", "run_dir=all/b")
    report()
    assert sorted(row[0][:12] for row in markdown()[1:]) == ["majority", *["tlg_a (text="] * 2]


def test_decoding_counts_as_it_was_done_and_not_as_it_was_set(cli, api, report):
    settings = [*api.overrides, "baseline=[]", "limit=2"]
    cli(*settings, "encoder=tlg_a", "llm.decoding=generate", "run_dir=all/1")
    cli(*settings, "encoder=cl_owl", "run_dir=all/2")
    report()
    assert list(verdicts()) == [("cl_owl", "tlg_a")]

    shutil.rmtree("all/2")
    cli(*settings, "encoder=cl_owl", "llm.temperature=1", "run_dir=all/2")
    assert "has no verdict" in report().out


def test_a_failed_trial_does_not_replace_answers(report):
    simple_run("all/full", {"a": 10})
    simple_run("all/trial", {"a": 0}, count=4, record={"outcome": "error", "prediction": None})
    assert "differ" not in report().out
    assert metrics("out")["tasks"]["node_class"]["arms"]["a"]["outcomes"]["correct"] == 10


def test_runs_that_share_no_instances_still_give_a_table(report):
    simple_run("all/1", {"a": 10}, "one")
    simple_run("all/2", {"a": 30}, "two", prefix="other")
    assert "share no instances" in report().out
    assert verdicts() == {("two / a", "one"): "unclear; no instance in common"}
    assert len(markdown()) == 3


def test_an_unfinished_run_with_a_torn_line_gives_what_it_has(report):
    file = simple_run("all", {"a": 10, "b": 30}, finished=False) / "records.jsonl"
    file.write_bytes(file.read_bytes()[:-20])
    outcome = report()
    assert "last line of all/records.jsonl is unfinished" in outcome.err
    assert "all is unfinished; its 79 records" in outcome.out
    assert "Left out of b against a: 1 not asked of both." in outcome.out


def test_what_cannot_be_read_is_refused(report):
    assert "holds no records.jsonl" in report(ok=False).error
    simple_run("all", {"a": 1}, format=3)
    assert "has format 3" in report(ok=False).error
    shutil.rmtree("all")
    simple_run("all", {"a": 1}, record={"outcome": "skipped"})
    assert "Line 1 of all/records.jsonl is not a record" in report(ok=False).error
    assert not Path("out").exists()


def test_words_stay_text_in_every_table(report):
    instance = instance_row(0, node_names=["=1+1"] * 10)
    arm = r"[a]_50% \input{x} | <b>"
    write_run("all", [instance], [record_row(instance, arm, True, reply='@SUM(A1),"\ud83d')])
    report()
    with Path("out/records.csv").open() as file:
        [line] = csv.DictReader(file)
    assert (line["query"], line["reply"]) == ("'=1+1", "'@SUM(A1),\"\\ud83d")
    latex = r"{[}a{]}\_50\% \textbackslash{}input\{x\} \textbar{} \textless{}b\textgreater{}"
    assert latex in Path("out/table.tex").read_text()
    assert r"\[a\]\_50% \\input{x} \| \<b\>" in Path("out/table.md").read_text()


def test_a_run_compares_with_the_arm_that_is_named(cli, api):
    outcome = cli(*api.overrides, "encoder=tlg_a", "report.against=majority", "run_dir=run")
    found = metrics("run")["tasks"]["node_class"]["comparisons"]
    assert [(c["arm"], c["against"]) for c in found[:2]] == [
        ("tlg_a", "majority"),
        ("neighbor_vote", "majority"),
    ]
    assert "no clear difference; about " in outcome.out
    asked = len(api.bodies)
    assert "no arm or model" in cli(*api.overrides, "report.against=x", ok=False).error
    assert len(api.bodies) == asked


def test_models_share_one_correction_over_the_arms(report):
    simple_run("all/1", dict.fromkeys("abc", 10), "base")
    simple_run("all/2", {"a": 16, "b": 10, "c": 10}, "trained")
    report("report.against=base")
    first = metrics("out")["tasks"]["node_class"]["comparisons"][0]
    assert (first["p_value"], first["p_adjusted"]) == (1 / 32, 3 / 32)


def test_controls_from_a_run_with_no_model_meet_every_model(report):
    simple_run("all/1", {"a": 10}, "one")
    simple_run("all/2", {"a": 10}, "two")
    simple_run("all/3", {"vote": 30}, None)
    report("report.against=vote")
    assert verdicts() == {("one / a", "vote"): "worse", ("two / a", "vote"): "worse"}
    report("report.rows=model", "report.columns=[]")
    assert [row[1][:4] for row in markdown()[1:]] == ["25.0", "25.0"]


def test_what_could_mislead_is_pointed_out(report):
    simple_run("all/1", {"a": 30}, "base", identity={"shots": 0})
    simple_run("all/2", {"a": 0}, "base", identity={"shots": 0}, count=2, seed=1)
    simple_run("all/3", {"a": 10}, "trained", identity={"shots": 4})
    simple_run("all/4", {"a": 11}, "trained", identity={"shots": 4})
    simple_run("all/5", {"a": 1}, format=3)
    outcome = report()
    assert "also differ in shots (0 or 4)" in outcome.out
    assert "Left out: all/5 has format 3" in outcome.out
    assert "1 answers differ between all/3 and all/4" in Path("out/report.html").read_text()
    assert markdown()[1][2] == "71.4 ± 22.6 n=40/2"


def test_only_the_arms_that_use_a_setting_are_split_by_it(cli, report):
    for context in ("sample", "graph"):
        arms = ["encoder=[]", "baseline=[majority,label_propagation]"]
        cli(*arms, f"context={context}", f"run_dir=all/{context}")
    report()
    assert [[row[0], row[2]] for row in markdown()] == [
        ["arm", "structure"],
        ["majority", "none"],
        ["label_propagation (context=graph)", "graph"],
        ["label_propagation (context=sample)", "sample"],
    ]
