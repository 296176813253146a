import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import wandb

from graphllm.store.tracking import Tracker, WandbSettings, tracking
from tests.support.builders import metrics
from tests.support.fake_api import completion, failure
from tests.support.fake_wandb import FakeWandb, ReceivingWandb
from tests.support.wandb_files import history, read_offline_run

KEY = "0" * 40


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
    cli("-m", f"llm.model={tiny_model}", "encoder=cl_owl", "limit=3", "data.seed=0,1")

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


def test_the_table_is_the_one_that_wandb_makes_of_all_rows():
    data = [["a", None, 1], ["b", "yes", 2], ["c", None, 3], ["d", "no", None]]
    columns, logged = ["id", "reply", "tokens"], {}
    rows = [dict(zip(columns, row, strict=True)) for row in data]

    Tracker(SimpleNamespace(log=logged.update)).log({}, rows)

    made, whole = logged["records"], wandb.Table(columns, data)
    assert made.to_json(wandb.Artifact("a", "table")) == whole.to_json(wandb.Artifact("b", "table"))


def test_a_failed_job_is_a_failed_run(cli, api):
    api.respond = lambda body, number: failure(401)
    cli(*api.overrides, "wandb.mode=offline", "run_dir=run", ok=False)
    assert read_offline_run("run")["exit"].exit.exit_code == 1


@pytest.fixture
def server(monkeypatch):
    with FakeWandb() as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", KEY)
        yield server


def logged_offline(folder):
    """Log through `tracking`, and return the id of the offline run that holds it."""
    with tracking(WandbSettings(mode="online"), {}, folder, None) as tracker:
        tracker.log({"accuracy": 0.5}, [])
    [offline] = folder.glob("wandb/offline-run-*")
    log = read_offline_run(offline)
    assert values(log["history"].history.item)["accuracy"] == 0.5
    return log["run"].run.run_id


@pytest.mark.parametrize("login", ["variable", "netrc"])
def test_a_refused_key_goes_offline(server, tmp_path, monkeypatch, caplog, login):
    if login == "netrc":
        monkeypatch.delenv("WANDB_API_KEY")
        host = server.url.removeprefix("http://")
        (tmp_path / "netrc").write_text(f"machine {host} login user password {KEY}\n")
    server.knows_key = False
    assert logged_offline(tmp_path) == (tmp_path / "wandb/run-id").read_text()
    assert server.queries
    assert "wandb cannot go online" in caplog.text


def test_a_server_that_is_down_goes_offline(server, tmp_path, monkeypatch):
    with FakeWandb() as gone:
        monkeypatch.setenv("WANDB_BASE_URL", gone.url)
    monkeypatch.setenv("WANDB_HTTP_TIMEOUT", "1")
    assert logged_offline(tmp_path) == (tmp_path / "wandb/run-id").read_text()


def test_a_refused_run_goes_offline(server, tmp_path, caplog):
    logged_offline(tmp_path)
    run_id = (tmp_path / "wandb/run-id").read_text()
    assert any(run_id in query for query in server.queries)
    assert "wandb cannot go online" in caplog.text


def test_the_attempts_of_a_requeued_job_sync_as_one_curve(cli, monkeypatch):
    folder = Path("run")
    for steps in ([0, 1, 2], [3, 4]):
        with tracking(WandbSettings(mode="offline"), {}, folder, None) as tracker:
            for step in steps:
                tracker.log_step("grpo", {"step": step}, [])
    (folder / "config.yaml").touch()

    with ReceivingWandb() as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", KEY)
        cli("command=sync", "report.runs=run")

    sent = [(line, row["_step"], row["grpo/step"]) for line, row in server.history.items()]
    assert sent == [(step, step, step) for step in range(5)]


def test_wandb_gets_the_share_solved(cli, api):
    too_long = failure(400, "too much", "context_length_exceeded")
    api.respond = lambda _, number: too_long if number % 2 else completion("«ANSWER» 8")
    graphs = ["data=synthetic", "data.sizes=[8]", "data.families=[er]", "data.per_size=4"]
    arm = ["task=node_count", "encoder=tlg_a", "baseline=[]"]
    cli(*api.overrides, *graphs, *arm, "wandb.mode=offline", "run_dir=run")
    [logged] = history("run")
    assert (logged["node_count/tlg_a/accuracy"], logged["node_count/tlg_a/solved"]) == (1, 0.5)
