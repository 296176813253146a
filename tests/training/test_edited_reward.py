import linecache
import sys
from pathlib import Path

import pytest
import yaml

from tests.training.test_any_task import GRPO

REWARD = """
def cost(reply):
    return len(reply) / 100

def brief(reply, instance, grade):
    return grade.value - cost(reply)  # shorter is better
"""
# What a run of 2a84a7b stored for it.
SOURCE_HASH = "00985e2707eb8083"


@pytest.fixture
def train(cli, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def with_edit(before="", after="", ok=True):
        Path("own_reward.py").write_text(REWARD.replace(before, after))
        sys.modules.pop("own_reward", None)
        linecache.clearcache()
        settings = ["task=node_count", "encoder=tlg_a", "train.warmup.steps=0", "train.judge=false"]
        return cli(*GRPO, *settings, "train.reward=own_reward.brief", ok=ok)

    yield with_edit
    sys.modules.pop("own_reward", None)


def test_an_edited_helper_is_another_reward(train):
    train()
    assert "another reward function" in train("100", "50", ok=False).error


def test_an_edited_comment_is_not(train, monkeypatch):
    train()
    monkeypatch.setattr("graphllm.training.stage.load_weights", None)
    train("shorter is better", "brevity pays")


def test_a_run_that_stored_a_hash_of_the_source_resumes(train, monkeypatch):
    train()
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    config["training_basis"]["reward function"] = SOURCE_HASH
    Path("run/config.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.setattr("graphllm.training.stage.load_weights", None)

    assert "another reward function" in train("value -", "value +", ok=False).error
    train()
    assert "another reward function" in train("100", "50", ok=False).error
