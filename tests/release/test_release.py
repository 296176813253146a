"""What each release stored still opens, and costs no request and no training step."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from graphllm import load_results
from graphllm.llm.local import LocalModel
from graphllm.methods.baselines.gcn import GCN
from graphllm.methods.baselines.llaga.arm import LLaGA
from graphllm.store.upgrade.comparisons import upgraded_comparison
from graphllm.training.monitor import Monitor
from tests.release.commands import BATCH, LOCAL, SERVED, SHARDED, TRAINING, evaluate_a_function
from tests.support.builders import latest_records, metrics

RELEASES = list(LOCAL)
FIRST, SECOND = RELEASES


def each(commands):
    pairs = [(release, name) for release, named in commands.items() for name in named]
    return pytest.mark.parametrize(("release", "name"), pairs)


@pytest.fixture(autouse=True)
def copy_of_the_release(release, isolated, monkeypatch):
    def refuse(*_):
        pytest.fail("The release's work was done again")

    shutil.copytree(Path(__file__).with_name(release), ".", dirs_exist_ok=True)
    monkeypatch.setattr(LocalModel, "answer", refuse)
    monkeypatch.setattr(GCN, "fit", refuse)
    monkeypatch.setattr(LLaGA, "fit", refuse)


@pytest.fixture
def steps(monkeypatch):
    """The numbers of the training steps that are taken."""
    taken = []
    monkeypatch.setattr(
        Monitor, "on_step_end", lambda _, args, state, *a, **k: taken.append(state.global_step)
    )
    return taken


def folder(name):
    [found] = Path("runs").glob(f"{name}-*")
    return found


def assert_untouched(path, release):
    original = Path(__file__).with_name(release) / path
    for file in original.glob("*.jsonl"):
        assert (path / file.name).read_bytes() == file.read_bytes(), file.name
    now, before = metrics(path)["tasks"], metrics(original)["tasks"]
    if "clarified" in path.name:  # its tokens are now sums over both turns
        now, before = ({t: outcomes_of(own) for t, own in x.items()} for x in (now, before))
    assert_holds(now, before)


def outcomes_of(task):
    return {name: arm["outcomes"] for name, arm in task["arms"].items()}


def as_written_now(comparison, now):
    """The first release had no caveats, and so gave an interval where one now withholds it."""
    upgraded = upgraded_comparison(comparison)
    del upgraded["more_instances"]
    if "conclusion" in comparison or not now["caveats"]:
        return upgraded
    return {key: one for key, one in upgraded.items() if key != "caveats" and now[key] is not None}


def assert_holds(now, before):
    """Later releases may add keys."""
    if isinstance(before, dict):
        before = as_written_now(before, now) if "series" in before else before
        for key, value in before.items():
            if key == "difference_ci" and value:  # ours allows for few disagreements too
                assert now[key][0] <= value[0] + 1e-9 <= value[1] + 1e-9 <= now[key][1] + 2e-9
            else:
                assert_holds(now[key], value)
    elif isinstance(before, list):
        for pair in zip(now, before, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(before)


@each(LOCAL)
def test_a_run_resumes_from_its_records(cli, release, name):
    shutil.rmtree("cache/v1")
    cli(*LOCAL[release][name], "cache_dir=cache")
    assert_untouched(folder(name), release)
    cli(*LOCAL[release][name], "cache_dir=cache")  # now from the format that it was rewritten in
    assert_untouched(folder(name), release)


@each(LOCAL)
def test_the_cache_and_the_baseline_store_answer_a_new_run(cli, release, name):
    # A new run of the arm `mixed` lists the classes in that arm's order, as the release did not.
    command = [item for item in LOCAL[release][name] if not item.startswith("+arms.mixed")]
    cli(*command, "cache_dir=cache", "run_dir=new")
    found = latest_records("new")
    for key, record in latest_records(folder(name)).items():
        if record["arm"] != "mixed":
            assert_holds(found[key], record)


@pytest.mark.parametrize("release", [FIRST])
def test_stored_weights_predict_as_they_did(cli, release):
    for file in Path("cache/baselines/v1").glob("predictions-*"):
        file.unlink()
    cli(*LOCAL[release]["node_cls"], "cache_dir=cache")
    assert_untouched(folder("node_cls"), release)


@pytest.mark.parametrize(("release", "index"), [(FIRST, 0), (FIRST, 1)])
def test_a_shard_resumes(cli, release, index):
    cli(*SHARDED, f"shard.index={index}")
    assert_untouched(folder("shards") / f"shard-00{index}-of-002", release)


@each(SERVED)
def test_a_servers_run_resumes(cli, api, release, name):
    cli(*SERVED[release][name], *api.overrides)
    assert api.bodies == []
    assert_untouched(folder(name), release)


@pytest.mark.parametrize("release", [SECOND])
def test_an_imported_batch_is_complete_and_can_be_imported_again(cli, release):
    cli(*BATCH)
    cli(*BATCH, "command=import", "replies=replies.jsonl")
    assert_untouched(folder("batch"), release)


@pytest.mark.parametrize("release", [SECOND])
def test_a_functions_run_resumes(release):
    assert evaluate_a_function().metrics["spent"]["requests"] == 0
    assert_untouched(folder("function"), release)


@pytest.mark.parametrize(
    ("release", "runs"), [(FIRST, "[runs]"), (SECOND, "[runs/composed-*,runs/batch-*]")]
)
def test_a_report_has_the_releases_figures(cli, runs):
    cli("command=report", f"report.runs={runs}", "run_dir=new")
    assert_holds(metrics("new")["tasks"], metrics("report")["tasks"])
    assert Path("new/report.html").is_file()


@pytest.mark.parametrize("release", RELEASES)
def test_every_run_opens_whole():
    for file in Path("runs").rglob("records.jsonl"):
        assert len(load_results(file.parent).records) == len(latest_records(file.parent))


@pytest.mark.parametrize("release", RELEASES)
def test_finished_training_takes_no_step(cli, steps, release):
    assert f"Model: {folder('trained')}/model" in cli(*TRAINING[release], "name=trained").out
    assert steps == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_checkpoint_resumes_to_the_weights_of_the_unbroken_run(cli, steps, release):
    cli(*TRAINING[release], "name=interrupted", *["train.judge=false"] * (release == SECOND))
    assert steps == [3, 4]
    resumed, unbroken = (
        load_file(folder(name) / "model/model.safetensors") for name in ("interrupted", "trained")
    )
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=1e-6)
