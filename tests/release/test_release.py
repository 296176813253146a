"""What release 28712d0 stored still opens, and costs no request and no training step."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from graphllm.llm.local import LocalModel
from graphllm.methods.baselines.gcn import GCN
from graphllm.methods.baselines.llaga.arm import LLaGA
from graphllm.training.monitor import Monitor
from tests.release.runs import LOCAL, SERVED, SHARDED, TRAINING
from tests.support.builders import latest_records, metrics

RELEASE = Path(__file__).with_name("28712d0")


@pytest.fixture(autouse=True)
def copy_of_the_release(isolated, monkeypatch):
    def refuse(*_):
        pytest.fail("The release's work was done again")

    shutil.copytree(RELEASE, ".", dirs_exist_ok=True)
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


def assert_untouched(path):
    for name in ("records.jsonl", "instances.jsonl"):
        assert (path / name).read_bytes() == (RELEASE / path / name).read_bytes()
    assert_holds(metrics(path)["tasks"], metrics(RELEASE / path)["tasks"])


def assert_holds(now, before):
    """Later releases may add keys."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value)
    elif isinstance(before, list):
        for pair in zip(now, before, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(before)


@pytest.mark.parametrize("name", LOCAL)
def test_a_run_resumes_from_its_records(cli, name):
    shutil.rmtree("cache/v1")
    cli(*LOCAL[name], "cache_dir=cache")
    assert_untouched(folder(name))


@pytest.mark.parametrize("name", LOCAL)
def test_the_cache_and_the_baseline_store_answer_a_new_run(cli, name):
    cli(*LOCAL[name], "cache_dir=cache", "run_dir=new")
    found = latest_records("new")
    for key, record in latest_records(folder(name)).items():
        assert_holds(found[key], record)


def test_stored_weights_predict_as_they_did(cli):
    for file in Path("cache/baselines/v1").glob("predictions-*"):
        file.unlink()
    cli(*LOCAL["node_cls"], "cache_dir=cache")
    assert_untouched(folder("node_cls"))


@pytest.mark.parametrize("index", [0, 1])
def test_a_shard_resumes(cli, index):
    cli(*SHARDED, f"shard.index={index}")
    assert_untouched(folder("shards") / f"shard-00{index}-of-002")


def test_a_servers_run_resumes(cli, api):
    cli(*SERVED, *api.overrides)
    assert api.bodies == []
    assert_untouched(folder("served"))


def test_the_report_on_all_runs_has_the_releases_figures(cli):
    cli("command=report", "report.runs=[runs]", "run_dir=new")
    assert_holds(metrics("new")["tasks"], metrics("report")["tasks"])
    assert Path("new/report.html").is_file()


def test_finished_training_takes_no_step(cli, steps):
    assert f"Model: {folder('trained')}/model" in cli(*TRAINING, "name=trained").out
    assert steps == []


def test_a_checkpoint_resumes_to_the_weights_of_the_unbroken_run(cli, steps):
    cli(*TRAINING, "name=interrupted")
    assert steps == [3, 4]
    resumed, unbroken = (
        load_file(folder(name) / "model/model.safetensors") for name in ("interrupted", "trained")
    )
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=1e-6)
