"""A key in `llm.extra_body` goes to the server, and nowhere else."""

import json
import shutil
from pathlib import Path

import pytest
import wandb
import yaml

from graphllm import load_results
from tests.support.builders import rows
from tests.support.fake_api import by_prompt, failure
from tests.support.fake_wandb import FakeWandb

KEY, OTHER_KEY = "planted7c1f0a9e", "planted55b2d4e8"
AS_STORED = ["llm.revision=r1", "data.sizes=[6]"]


@pytest.fixture
def run(cli, api, monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    monkeypatch.setenv("MY_KEY", KEY)
    api.respond = by_prompt
    settings = [*api.overrides, "encoder=tlg_a", "baseline=[]", "limit=2"]
    return lambda *overrides, ok=True: cli(*settings, *overrides, ok=ok)


def files_with(text):
    files = (file for file in Path().rglob("*") if file.is_file())
    return [str(file) for file in files if text.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("override", "sent"),
    [
        ("llm.extra_body={api_key: ${oc.env:MY_KEY}}", {"api_key": KEY}),
        ("llm.extra_body={user: 'me ${oc.env:MY_KEY}'}", {"user": f"me {KEY}"}),
        (f"+llm.extra_body.accessToken={OTHER_KEY}", {"accessToken": OTHER_KEY}),
        (
            f"llm.extra_body={{hosts: [{{X-Api-Key: {OTHER_KEY}, id: '1', pass: 12345678}}]}}",
            {"hosts": [{"X-Api-Key": OTHER_KEY, "id": "1", "pass": 12345678}]},
        ),
    ],
)
def test_a_key_reaches_the_server_and_no_file_or_output(run, api, override, sent):
    commands = ("preview", "export", "evaluate", "report")
    outcomes = [run(override, f"command={command}") for command in commands]
    outcomes.append(run("-m", override, "seed=1"))
    assert api.bodies
    assert all(body | sent == body for body in api.bodies)
    assert files_with("planted") == []
    assert "planted" not in str(outcomes)


@pytest.mark.parametrize("status", [401, 500])
def test_a_key_that_the_server_quotes_in_an_error_is_hidden(run, api, status):
    refusal = failure(status, f"{KEY} has expired")
    api.respond = lambda body, number: refusal if number else by_prompt(body, number)
    settings = ["llm.max_retries=0", "llm.concurrency=1"]
    outcome = run("llm.extra_body={api_key: ${oc.env:MY_KEY}}", *settings, ok=status == 500)
    assert "KEY has expired" in outcome.err or files_with("KEY has expired")
    assert KEY not in outcome.out + outcome.err
    assert files_with(KEY) == []


def test_an_export_keeps_all_but_the_key(run):
    schema = "{properties: {key: {type: string}}}"
    body = f"{{api_key: {KEY}, eos_token: end, guided_json: {schema}}}"
    run(f"llm.extra_body={body}", "command=export", "run_dir=run")
    exported = rows("run/requests.jsonl")[0]["body"]
    assert "api_key" not in exported
    assert (exported["eos_token"], exported["guided_json"]) == ("end", yaml.safe_load(schema))


def test_a_new_key_is_the_same_run_and_another_value_is_not(run):
    def folders_after(body):
        run(f"llm.extra_body={body}", "command=preview")
        return len(list(Path("runs").iterdir()))

    assert folders_after(f"{{api_key: {KEY}, stop_token: a}}") == 1
    assert folders_after(f"{{api_key: {OTHER_KEY}, stop_token: a}}") == 1
    assert folders_after(f"{{api_key: {OTHER_KEY}, stop_token: b}}") == 2


def test_wandb_logs_no_key(run):
    wandb.teardown()
    run(f"llm.extra_body={{api_key: {OTHER_KEY}}}", "wandb.mode=offline", "run_dir=run")
    wandb.teardown()
    assert any(name.endswith(".wandb") for name in files_with("api_key"))
    assert files_with("planted") == []


@pytest.mark.parametrize("source", ["typed", "preset"])
def test_a_submitted_sweep_stores_no_key(cli, api, source):
    preset = Path("conf/llm/mine.yaml")
    preset.parent.mkdir(parents=True)
    preset.write_text(json.dumps({"defaults": ["server"], "extra_body": {"api_key": KEY}}))
    given = {
        "typed": ["llm=server", f"llm.extra_body={{api_key: {KEY}}}"],
        "preset": ["llm=mine", "--config-dir", "conf"],
    }
    settings = [*api.overrides[1:], "encoder=tlg_a", "baseline=[]", "limit=1", *given[source]]
    outcome = cli("-m", "hydra/launcher=submitit_local", *settings)
    assert {body["api_key"] for body in api.bodies} == {KEY}
    assert list(Path("runs/sweeps").rglob("*result.pkl"))
    assert files_with(KEY) == [str(preset)]
    assert KEY not in outcome.out + outcome.err


@pytest.mark.parametrize(
    "override",
    [
        f"llm.extra_body={{api_key: {KEY}",
        f"llm.extra_body=[{{api_key: {KEY}}}]",
        f"llm.extra_body={{api_key: {KEY}}},{{api_key: {OTHER_KEY}}}",
    ],
)
def test_a_mistake_in_the_setting_does_not_quote_the_key(run, override):
    error = run(override, ok=False).error
    assert "extra_body" in error
    assert "planted" not in error


@pytest.fixture
def stored():
    """A finished and exported run of 2a84a7b, which stored `KEY`. `AS_STORED` has its settings."""
    shutil.copytree(Path(__file__).with_name("stored_key"), "runs")
    [folder] = Path("runs").iterdir()
    log = folder / "wandb/offline-run-20261201_120000-abc/run-abc.wandb"
    log.parent.mkdir(parents=True)
    log.write_text(KEY)
    return folder


def test_a_key_that_a_release_stored_is_not_reported_or_uploaded(cli, stored):
    failed = rows(stored / "records.jsonl")[0] | {"reply": None, "prediction": None}
    failed |= {"outcome": "error", "finish_reason": "error", "error": f"{KEY} has expired"}
    with (stored / "records.jsonl").open("a") as file:
        file.write(json.dumps(failed) + "\n")
    assert KEY not in str(load_results(stored).runs[0].config)
    cli("command=report", "report.runs=runs", "run_dir=report")
    assert [name for name in files_with(KEY) if name.startswith("report")] == []
    with FakeWandb() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("WANDB_BASE_URL", server.url)
        assert "hold a key" in cli("command=sync", "report.runs=runs", ok=False).error


@pytest.mark.parametrize("key", [KEY, OTHER_KEY])
def test_a_releases_folder_is_found_and_rewritten_without_its_key(run, stored, key):
    run(*AS_STORED, f"llm.extra_body={{api_key: {key}}}")
    assert list(Path("runs").iterdir()) == [stored]
    assert files_with("planted") == []
    assert len(rows(stored / "requests.jsonl")) == 2
