"""A config.yaml that is cut short, and a cache that cannot be written."""

from pathlib import Path

import pytest
import torch

from graphllm import UserError
from graphllm.llm.base import Reply
from graphllm.methods.baselines.store import Store
from graphllm.store.folder import read_config
from graphllm.store.reply_cache import ReplyCache
from tests.support.builders import latest_records


@pytest.fixture
def run(cli, api):
    settings = [*api.overrides, "encoder=tlg_a", "baseline=[]", "limit=2", "run_dir=run"]
    return lambda *overrides, ok=True: cli(*settings, *overrides, ok=ok)


def test_a_config_is_damaged_wherever_it_is_cut(run):
    run()
    file = Path("run/config.yaml")
    whole = file.read_bytes()
    ends = [*range(40), *range(40, len(whole), 97), *range(len(whole) - 60, len(whole))]
    for text in [*(whole[:end] for end in ends), whole[:-300] + bytes(300), bytes(300)]:
        file.write_bytes(text)
        with pytest.raises(UserError, match=r"config\.yaml is damaged"):
            read_config(file.parent)


def test_a_run_with_a_damaged_config_recovers_with_its_replies(run, cli, api):
    run("cache=false")
    file, asked = Path("run/config.yaml"), len(api.bodies)
    whole, records = file.read_text(), latest_records("run")
    file.write_text(whole[: whole.index("identity:")])
    assert "is damaged" in cli("command=report", "report.runs=run", ok=False).err
    assert "rename it to config.yaml.damaged" in run("cache=false", ok=False).error

    file.rename("run/config.yaml.damaged")
    run("cache=false")
    assert (file.read_text(), latest_records("run"), len(api.bodies)) == (whole, records, asked)


def test_a_run_goes_on_without_its_cache(run, api):
    Path("taken").touch()  # unlike permissions, this stops root too
    assert run("cache_dir=taken/cache").err.count("cannot be written") == 1
    assert len(latest_records("run")) == len(api.bodies) > 1


def test_the_replies_and_the_baselines_of_a_cache_share_one_warning(tmp_path, caplog):
    cache = tmp_path / "taken"
    cache.touch()
    store = Store(cache / "baselines")
    assert [store.get_or_make("weights", "key", lambda v=v: v) for v in (1, 2)] == [1, 1]
    ReplyCache(cache).put("key", Reply("Yes", "stop"))
    assert len(caplog.messages) == 1


def test_a_store_that_cannot_be_locked_is_still_read(tmp_path):
    store = Store(tmp_path)
    store.get_or_make("weights", "key", lambda: torch.ones(1))
    lock = store.path("weights", "key").with_suffix(".lock")
    lock.unlink(missing_ok=True)
    lock.mkdir()
    assert Store(tmp_path).get_or_make("weights", "key", lambda: torch.zeros(1)) == 1
