import pytest

from graphllm.llm.checkpoint import Checkpoint
from tests.support.real_servers import SMOL, VLLM_ON_CPU, save_caller


@pytest.fixture(scope="session")
def smol():
    return Checkpoint(SMOL).with_weights()


@pytest.fixture(scope="session")
def caller(tmp_path_factory):
    return save_caller(tmp_path_factory.mktemp("caller"))


@pytest.fixture(autouse=True)
def on_cpu(monkeypatch):
    for name, value in VLLM_ON_CPU.items():
        monkeypatch.setenv(name, value)
