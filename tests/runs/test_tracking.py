import json
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
import wandb

from graphllm.runs.tracking import WandbSettings, tracking
from tests.support.builders import metrics
from tests.support.fake_api import failure
from tests.support.wandb_files import read_offline_run


@pytest.fixture(autouse=True)
def fresh_wandb(monkeypatch):
    """wandb reads the environment once, and keeps a login for the life of the process."""
    monkeypatch.delenv("WANDB_MODE")
    wandb.teardown()
    yield
    wandb.teardown()


def values(items):
    return {item.key or "/".join(item.nested_key): json.loads(item.value_json) for item in items}


def test_each_job_of_a_sweep_is_one_offline_run_without_a_login(cli, tiny_model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)  # a prompt would now raise
    outcome = cli("-m", f"llm.model={tiny_model}", "encoder=cl_owl", "limit=3", "data.seed=0,1")
    assert outcome.err.count("wandb is offline") == 2

    runs = {}
    for folder in Path("runs").glob("node_cls-*"):
        log = read_offline_run(folder)
        runs[values(log["run"].run.config.update)["data"]["seed"]] = log["run"].run
        accuracy = metrics(folder)["tasks"]["node_class"]["arms"]["cl_owl"]["accuracy"]
        assert values(log["history"].history.item)["node_class/cl_owl/accuracy"] == accuracy
        assert log["exit"].exit.exit_code == 0
        [table] = folder.glob("wandb/offline-run-*/files/media/table/*.json")
        assert len(json.loads(table.read_text())["data"]) == 9
    assert runs[0].run_id != runs[1].run_id
    assert runs[0].run_group == runs[1].run_group != ""


def test_a_failed_job_is_a_failed_run(cli, api):
    api.respond = lambda body, number: failure(401)
    cli(*api.overrides, "wandb.mode=offline", "run_dir=run", ok=False)
    assert read_offline_run("run")["exit"].exit.exit_code == 1


@pytest.mark.parametrize("login", ["variable", "netrc"])
def test_a_login_goes_online_and_offline_if_that_fails(tmp_path, monkeypatch, login):
    if login == "variable":
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    else:
        (tmp_path / "netrc").write_text(f"machine api.wandb.ai login user password {'0' * 40}\n")
    modes = []

    def init(mode, **settings):
        modes.append(mode)
        if mode == "online":
            raise wandb.errors.CommError("no route")
        return Mock(offline=True, dir="run/files")

    monkeypatch.setattr(wandb, "init", init)
    with tracking(WandbSettings(), {}, tmp_path, None):
        assert modes == ["online", "offline"]
