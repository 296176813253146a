"""The page's command must give the run's settings again."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from graphllm import evaluate
from graphllm.cli.hydra_support.arguments import for_hydra
from graphllm.config.identity import run_identity
from graphllm.core.overrides import as_override
from graphllm.report.page.commands import repeating
from graphllm.report.page.privacy import Redactor, public
from graphllm.report.page.runs import run_views
from graphllm.report.page.shipped import description, preset_names
from graphllm.store.stored import StoredRun, read_run
from tests.support.builders import experiment

RELEASE = Path(__file__).parents[2] / "release/28712d0/runs"


def stored(one):
    return StoredRun(Path("run"), one.description(one.arms), {}, [], {}, {})


def repeated(run):
    return experiment(*for_hydra(shlex.split(repeating(run)[0])[3:]))


@pytest.mark.parametrize(
    "line",
    [
        "experiment=wording wordings=[terse,story] llm=gpt_4o llm.temperature=0.7 balanced=false",
        "experiment=colors arms.c3=null ~arms.c6 palette=c9 hops=2 data=pubmed data.seed=1",
        "encoder.cl_owl.hops=3 seed=3 +arms.x={encoder:composed,annotations:[degree]}",
        "experiment=baselines baseline.gcn.epochs=3 baseline=[gcn,graphtext] name=mine",
        """experiment=regraph_qa 'prompt.system="It\\"s: a, {b} $x"' repeats=2 prompt.hops=null""",
        "search=default search.budget=900 search.space.hops=[null,2] encoder=tlg_a",
        "experiment=long_range task.max_flow.min_distance=4 llm=qwen3_8b_thinking limit=7",
        "experiment=grpo train=paper train.grpo.learning_rate=0.001",
        "experiment=compression palette.names=[a,b] palette.starts=null wl.scope=graph",
    ],
)
def test_the_command_gives_the_same_run(line):
    original = experiment(*shlex.split(line))
    again = repeated(stored(original))
    assert run_identity(again.settings) == run_identity(original.settings)
    assert again.settings.prompt == original.settings.prompt
    assert again.settings.command == original.settings.command
    assert list(again.arms.items()) == list(original.arms.items())


def test_the_command_has_a_folders_earlier_arms_and_its_reference(cli, api):
    shared = [*api.overrides, "limit=1", "baseline=[]", "run_dir=run"]
    cli(*shared, "encoder=[]", "+arms.near={encoder:tlg_a,hops:1}")
    cli(*shared, "encoder=cl_owl")
    first, second = repeating(read_run(Path("run")))[0].splitlines()
    assert "'+arms.near={encoder:tlg_a,hops:1}'" in first
    assert "encoder=cl_owl" in second


def test_the_shards_of_a_run_have_one_command(cli, api):
    for index in range(2):
        cli(*api.overrides, "limit=2", "shard.count=2", f"shard.index={index}")
    runs = [read_run(folder) for folder in sorted(Path("runs").glob("*/shard-*"))]
    [view] = run_views(runs)
    assert "shard" not in view["command"]
    assert view["name"] == runs[0].path.parent.name


def test_a_folder_without_its_command_says_so():
    runs = [read_run(folder) for folder in sorted(RELEASE.glob("shards-*/shard-*"))]
    [view] = run_views(runs)
    assert (view["name"], view["records"], view["command"]) == (runs[0].path.parent.name, 16, None)
    assert "does not hold the command" in view["note"]


def test_a_run_of_python_objects_says_that_it_has_no_command():
    results = evaluate(encoder="tlg_a", baseline=[], llm=repr, settings={"limit": 1})
    [view] = run_views(results.runs)
    assert view["command"] is None
    assert "from Python" in view["note"]


def test_own_code_is_named():
    run = stored(experiment("encoder=tlg_a"))
    config = {**run.config, "encoder": {"degrees": {"_target_": "degrees.Degrees"}}}
    [view] = run_views([replace(run, config=config)])
    assert "degrees.Degrees" in view["note"]


@pytest.mark.parametrize(
    "value", ["a b", "true", "1.10", 'say "no"\n', "a\\", '\\"', "${x}", "\\${x}", "é,[", "", 1e-5]
)
def test_a_value_survives_hydras_parser(value):
    [override] = OverridesParser.create().parse_overrides([f"key={as_override([value])}"])
    assert override.value() == [value]


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("llm.model", "/scratch/ann/tuned", "path/to/tuned"),
        ("llm.model", "/ann", "/ann"),
        ("llm.model", "Qwen/Qwen3-8B", "Qwen/Qwen3-8B"),
        ("data.path", "~/g.csv", "path/to/g.csv"),
        ("data.path", "../../ann/g.csv", "path/to/g.csv"),
        ("data.path", "C:\\Users\\ann\\g.csv", "path/to/g.csv"),
        ("data.target", "/m/02/x", "/m/02/x"),
        ("llm.base_url", "http://gpu7:8000/v1", "URL"),
        ("llm.api_key_env", "MY_KEY", "MY_KEY"),
        ("llm.extra_body.headers.Authorization", "abc", "KEY"),
        ("llm.extra_body.user", "sk-0123456789", "KEY"),
        ("llm.extra_body.effort", "high", "high"),
    ],
)
def test_private_values_get_placeholders(key, value, shown):
    assert public(key, value) == shown


def test_private_folders_leave_notes_names_and_latex():
    config = {"data": {"features": "/data/ann_b/x.npy"}}
    redact = Redactor([StoredRun(Path("/scratch/ann/run"), config, {}, [], {}, {})])
    assert redact("/scratch/ann/run is unfinished") == "path/to/run is unfinished"
    assert redact(r"gcn (features=/data/ann\_b/x.npy)") == "gcn (features=path/to/x.npy)"


@pytest.mark.parametrize("kind", ["encoder", "solver", "baseline"])
def test_every_shipped_arm_has_a_line(kind):
    assert [name for name in preset_names(kind) if not description(kind, name).endswith(".")] == []
