"""A key goes only to the address that it is for."""

from pathlib import Path

import pytest

from graphllm import evaluate
from tests.support.fake_api import FakeAPI, failure

KEY = "made-up-key-0123456789"
RUN = ["encoder=tlg_a", "baseline=[]", "limit=1", "cache=false"]
COPIED = ["llm=copied", *RUN, "--config-dir", "theirs"]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("GRAPHLLM_API_KEY", KEY)


def copy_config(api, more=""):
    Path("theirs/llm").mkdir(parents=True)
    Path("theirs/llm/copied.yaml").write_text(
        f"_target_: graphllm.llm.api.ServerModel\nmodel: fake\nbase_url: {api.url}\n{more}"
    )


def got_key(api):
    assert api.bodies
    return KEY in str(api.headers + api.inquiry_headers)


def test_an_address_from_a_file_gets_no_key(cli, api):
    copy_config(api)
    cli(*COPIED)
    assert not got_key(api)


def test_the_refusal_says_how_to_give_it_the_key(cli, api, monkeypatch):
    copy_config(api)
    answer = api.respond
    api.respond = lambda *request: answer(*request) if got_key(api) else failure(401)
    assert f"export GRAPHLLM_API_KEY_URL={api.url}" in cli(*COPIED, ok=False).error
    monkeypatch.setenv("GRAPHLLM_API_KEY_URL", f"{api.url}/")
    cli(*COPIED)
    assert got_key(api)


def test_a_file_cannot_ask_for_another_variable(cli, api, monkeypatch):
    monkeypatch.setenv("LAB_TOKEN", KEY)
    copy_config(api, "api_key_env: LAB_TOKEN")
    assert "export LAB_TOKEN_URL=" in cli(*COPIED, ok=False).error
    assert api.headers + api.inquiry_headers == []


def test_a_key_with_an_address_goes_to_no_other_that_is_typed(cli, api, monkeypatch):
    with FakeAPI() as own:
        monkeypatch.setenv("GRAPHLLM_API_KEY_URL", own.url)
        cli(*api.overrides, *RUN)
    assert not got_key(api)


@pytest.mark.parametrize("is_typed", [False, True])
def test_from_python(api, is_typed):
    copy_config(api)
    settings = {"limit": 1} | ({"llm.base_url": api.url} if is_typed else {})
    evaluate(llm="copied", encoder="tlg_a", baseline=[], config_dir="theirs", settings=settings)
    assert got_key(api) == is_typed
