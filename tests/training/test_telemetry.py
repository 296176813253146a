import os

import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _telemetry, build_hf_headers

from graphllm.llm.checkpoint import Checkpoint


@pytest.fixture(autouse=True)
def as_installed(monkeypatch):
    """The libraries' own defaults, as in a program that imported them first."""
    for name in ("HF_HUB_DISABLE_TELEMETRY", "VLLM_NO_USAGE_STATS", "CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)


def test_training_reports_to_nobody(cli, small, monkeypatch):
    reports = []
    monkeypatch.setattr(_telemetry, "_start_telemetry_thread", lambda: None)
    monkeypatch.setattr(_telemetry._TELEMETRY_QUEUE, "put", reports.append)

    cli(*small, "train.warmup.steps=1", "train.grpo.steps=1")

    assert reports == []
    assert os.environ["VLLM_NO_USAGE_STATS"] == "1"


def test_a_download_does_not_describe_the_machine(monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._headers.detect_agent", lambda: None)
    assert "torch" in build_hf_headers(token=False)["user-agent"]
    Checkpoint("some/model")
    assert "torch" not in build_hf_headers(token=False)["user-agent"]
