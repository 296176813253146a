import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.builders import experiment, metrics, presets, rows
from tests.support.fake_api import FakeAPI, Response, completion, failure

JOBS = Path(__file__).parents[2] / "jobs"
SMALL = {
    "node_cls": ([], 8, 1),
    "compression": (["data=karate", "data.sizes=[20]"], 9, 1),
    "colors": (["data=karate"], 14, 1),
    "graph_reasoning": (["data.sizes=[10]"], 7, 4),
    "invariance": (["variants=null", "repeats=1"], 8, 1),
    "link_pred": (["data=karate"], 5, 1),
    "long_range": (["data.sizes=[30]"], 6, 2),
    "scaling": (["data.sizes=[20]", "solver.tools.max_turns=1"], 4, 4),
    "study": (["data.sizes=[10]", "solver.tools.max_turns=1", "llm.thinking=null"], 7, 4),
    "search": (["search.space.order=bfs", "search.space.prompt=terse", "search.budget=100"], 2, 1),
    "wording": (["wordings=[story]"], 2, 1),
}


@pytest.mark.parametrize(
    "experiment",
    [
        name
        for name in presets("experiment")
        if not re.match("regraph|grpo|baselines|questions|nlgraph|graph(_cls)?$|algorithms", name)
    ],
)
def test_every_experiment_runs_small(cli, tiny_model, experiment):
    overrides, num_arms, num_tasks = SMALL[experiment]
    model = [f"llm.model={tiny_model}", "llm.max_new_tokens=3"]
    cli(f"experiment={experiment}", *model, *overrides, "limit=2", "run_dir=run")
    tasks = metrics("run")["tasks"].values()
    assert [[arm["n"] for arm in task["arms"].values()] for task in tasks] == [
        [2] * num_arms
    ] * num_tasks
    asked = [row for row in rows("run/records.jsonl") if row["model"]]
    assert len({row["request"] for row in asked}) > len(asked) / 2


def test_algorithms_asks_every_structural_task_under_both_encoders(cli, api):
    small = ["data.sizes=[8]", "data.per_size=2", "limit=1", "baseline=shortcut"]
    cli("experiment=algorithms", *api.overrides, *small, "run_dir=run")
    tasks = metrics("run")["tasks"]
    not_structural = {"node_class", "link", "graph_class", "reformulate", "preference"}
    shipped = {name for name in presets("task") if not name.startswith(("free_", "relation_"))}
    assert set(tasks) == shipped - not_structural
    for task in tasks.values():
        assert task["arms"]["tlg_a_directed"]["n"] == task["arms"]["cl_owl_directed"]["n"] == 1


@pytest.mark.parametrize("script", sorted(JOBS.glob("*.sh")), ids=lambda path: path.stem)
def test_every_job_script_passes_overrides_through(script, tmp_path, cli, api):
    recorder = tmp_path / "record-arguments"
    recorder.write_text("#!/bin/sh\nprintf '%s ' \"$@\"\necho\n")
    recorder.chmod(0o755)
    extra = ["command=preview", "data.per_size=2", *api.overrides]
    environment = os.environ | {"PYTHON": str(recorder)}
    lines = subprocess.check_output([script, *extra], env=environment, text=True).splitlines()
    assert lines
    for line in lines:
        arguments = line.split()
        assert (arguments[:2], arguments[-len(extra) :]) == (["-m", "graphllm"], extra)
        # The citation graphs are not at hand everywhere, so their commands are only composed.
        if re.search("cora|compression|colors|baselines", line):
            single = [a.split(",")[0] if a.startswith("data=") else a for a in arguments[2:]]
            assert "llm:" in cli(*[a for a in single if a != "-m"], "--cfg", "job").out
        elif "regraph_tiny" in line:  # each of its steps needs the models of the one before
            single = [re.sub(r"=(\w+),.*", r"=\1", a) for a in arguments[2:] if a != "-m"]
            assert "command=report" in line or "llm:" in cli(*single, "--cfg", "job").out
        elif "command=report" not in line:
            assert "To ask: " in cli(*arguments[2:]).out


REASONING = ["experiment=graph_reasoning", "data.sizes=[10]", "data.per_size=3", "run_dir=run"]


def test_each_outcome_is_counted(cli, api):
    script = [
        completion("So: **«ANSWER» 2**"),
        completion("«ANSWER» 9"),
        completion("Hard to say."),
        completion("Let me count: 1, 2", "length"),
        completion("<think>«ANSWER» 2"),
        failure(400, code="context_length_exceeded"),
        failure(500),
    ]
    api.respond = lambda body, number: script[number] if number < 7 else script[0]
    short = ["task=shortest_path", "data.families=[path]", "data.sizes=[3]", "min_distance=2"]
    arguments = [*REASONING, *api.overrides, *short, "llm.max_retries=0", "llm.concurrency=1"]
    arguments += ["encoder=tlg_a", "data.per_size=1", "repeats=7"]

    outcome = cli(*arguments)

    found = metrics("run")["tasks"]["shortest_path"]["arms"]["tlg_a"]
    assert list(found["outcomes"].values()) == [1, 1, 1, 2, 1, 1]
    assert (found["n"], found["accuracy"], found["mae"]) == (5, 0.2, 3.5)
    assert "1 requests failed (HTTP 500" in outcome.out

    cli(*arguments)
    assert len(api.bodies) == 9
    assert metrics("run")["tasks"]["shortest_path"]["arms"]["tlg_a"]["outcomes"]["correct"] == 3


def test_max_cost_stops_a_run_that_then_resumes(cli, api):
    priced = ["llm.input_price=1", "llm.output_price=1000", "llm.max_new_tokens=10"]
    arguments = [*REASONING, *api.overrides, "task=cycle", "encoder=[tlg_a,cl_owl]", *priced]

    stopped = cli(*arguments, "llm.max_cost=0.09", ok=False)

    assert "llm.max_cost=0.09" in stopped.error
    assert "Spent: 8 requests, 800 prompt tokens, 80 completion tokens, $0.0808" in stopped.out
    assert (len(api.bodies), metrics("run")["missing"]) == (8, 4)
    cli(*arguments)
    assert (len(api.bodies), metrics("run")["missing"]) == (12, 0)
    assert metrics("run")["spent"]["cost"] == pytest.approx(0.0404)


def test_a_key_reaches_no_file_or_output(cli, api, monkeypatch, tmp_path):
    key = "made-up-key-0123456789"
    monkeypatch.setenv("GRAPHLLM_API_KEY", key)
    script = [
        completion("Yes"),
        failure(500, f"Bearer {key} broke it"),
        failure(401, f"Bad key {key}"),
    ]
    api.respond = lambda body, number: script[number]
    settings = ["task=cycle", "llm.max_retries=0", "llm.concurrency=1", "wandb.mode=offline"]

    outcome = cli(*REASONING, *api.overrides, *settings, ok=False)

    assert "refused the key" in outcome.error
    assert key in api.headers[0]["Authorization"]
    assert key not in outcome.out + outcome.err
    assert [f for f in tmp_path.rglob("*") if f.is_file() and key.encode() in f.read_bytes()] == []


@pytest.mark.parametrize(
    "override",
    ["+llm.api_key=sk-x1", "llm.api_key_env=sk-x1", "llm.base_url=http://me:sk-x1@host/v1"],
)
def test_a_key_on_the_command_line_is_refused_without_echo(cli, api, override):
    assert "sk-x1" not in cli(*api.overrides, override, ok=False).error


def test_a_run_of_nothing_but_errors_fails(cli, api):
    api.respond = lambda body, number: Response(200, {"error": {"message": "No credit"}})
    outcome = cli(*api.overrides, "encoder=tlg_a", "limit=2", "llm.max_retries=0", ok=False)
    assert "No credit" in outcome.error


def test_a_server_at_a_new_address_resumes(cli, api):
    cli(*api.overrides, "encoder=tlg_a")
    with FakeAPI() as moved:
        cli(*moved.overrides, "encoder=tlg_a")
        assert moved.bodies == []
        cli(*moved.overrides, "encoder=tlg_a", "run_dir=another")
        assert len(moved.bodies) == len(api.bodies) == 8


def test_an_api_model_refuses_to_score(cli, api):
    assert "cannot score" in cli(*api.overrides, "llm.decoding=score", ok=False).error


def test_a_job_script_ends_with_its_paper_table(tmp_path, cli, api, monkeypatch):
    """The script's commands are recorded, and then run in this process."""
    for slow in ("write_plots", "write_page"):
        monkeypatch.setattr(f"graphllm.report.report_files.{slow}", lambda *_, **__: None)
    extra = ["data.sizes=[10]", "data.per_size=2", "encoder=[tlg_a,cl_owl]", *api.overrides]
    extra += ["hydra.sweep.dir=sweep", "report.names={cl_owl:Ours}"]
    for command in recorded_commands(JOBS / "reasoning.sh", extra, tmp_path):
        outcome = cli(*command)

    assert "Table: sweep/table2/table.tex" in outcome.out
    lines = Path("sweep/table2/table.tex").read_text().splitlines()
    tasks, metrics_, *rows_ = [line for line in lines if " & " in line]
    assert re.findall(r"\{c\}\{(.*?)\}", tasks) == [
        "Cycle check",
        "Maximum flow",
        "Shortest path",
        "Triangle counting",
    ]
    assert metrics_ == "Method" + r" & Acc. (\%) & Error $\downarrow$" * 4 + r" \\"
    assert [row.split(" & ")[0] for row in rows_] == ["TLG-A", "Ours", "Majority"]


@pytest.mark.parametrize("script", sorted(JOBS.glob("*.sh")), ids=lambda path: path.stem)
def test_every_job_script_ends_with_a_valid_report(script, tmp_path):
    commands = recorded_commands(script, [], tmp_path)
    assert "command=report" in commands[-1]
    for command in commands:
        if "command=report" in command:
            single = [re.sub(r"^([\w.]+=\d+),.*", r"\1", one) for one in command if one != "-m"]
            assert experiment(*single).settings.report.runs


@pytest.mark.parametrize("script", sorted(JOBS.glob("*.sh")), ids=lambda path: path.stem)
def test_a_copy_of_a_job_script_runs_as_sbatch_would_run_it(script, tmp_path, monkeypatch):
    copy = shutil.copy(script, tmp_path / "slurm_script")
    monkeypatch.setenv("GRAPHLLM_HOME", str(JOBS.parent))
    assert "command=report" in recorded_commands(copy, [], tmp_path)[-1]


def recorded_commands(script, overrides, folder):
    recorder = folder / "record-arguments"
    recorder.write_text("#!/bin/sh\nshift 2\n{ printf '%s\\t' \"$@\"; echo; } >> commands\n")
    recorder.chmod(0o755)
    subprocess.run([script, *overrides], env=os.environ | {"PYTHON": str(recorder)}, check=True)
    return [line.split("\t")[:-1] for line in Path("commands").read_text().splitlines()]
