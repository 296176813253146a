import logging
import os
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.loopback import DeadEndProxy

pytest_plugins = ["tests.support.gpu"]

os.environ.update(
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_UPDATE_CHECK="1",
    WANDB_ERROR_REPORTING="false",
    TOKENIZERS_PARALLELISM="false",
)
# Building the sandbox takes a minute, so all tests share one.
os.environ.setdefault("GRAPHLLM_SANDBOX", str(Path(__file__).parents[1] / ".pytest_cache/sandbox"))
settings.register_profile("graphllm", deadline=None, derandomize=True)
settings.load_profile("graphllm")
PRIVATE = ("OPENAI_", "WANDB_API", "WANDB_BASE_URL", "WANDB_IDENTITY", "GRAPHLLM_API", "SLURM_JOB")


@pytest.fixture(scope="session")
def dead_end():
    with DeadEndProxy() as proxy:
        yield proxy


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch, dead_end):
    """Keep every test away from the user's keys, caches and logins, and off the network."""
    for name in list(os.environ):
        if name.startswith(PRIVATE):
            monkeypatch.delenv(name)
    for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_CONFIG_DIR", "TIKTOKEN_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    monkeypatch.setenv("WANDB_MODE", "disabled")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("GRAPHLLM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("real_model"):
        monkeypatch.setattr(socket, "getaddrinfo", _loopback_only(socket.getaddrinfo))
        # Child processes, such as wandb's, resolve names themselves, but they obey a proxy.
        for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, dead_end.url)
    dead_end.wanted.clear()
    yield
    assert not dead_end.wanted, "A test tried to leave this machine"


def _loopback_only(resolve):
    def guarded(host, *args, **kwargs):
        if host != "127.0.0.1":
            pytest.fail(f"A test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    return guarded


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests.support.models import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture(scope="session")
def real_data():
    """The folder of the real citation graphs. Call it with the subfolder that a test needs."""

    def root_with(folder):
        root = os.environ.get("GRAPHLLM_DATA")
        if not root or not Path(root, folder, "raw").is_dir():
            pytest.skip(f"GRAPHLLM_DATA does not hold {folder}")
        return root

    return root_with


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.code == 1
        line = self.err.splitlines()[-1]
        assert line.startswith("error: ")
        return line


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process, which saves importing torch each time."""
    from graphllm.__main__ import main

    def run(*arguments, ok=True):
        monkeypatch.setattr(sys, "argv", ["graphllm", *map(str, arguments)])
        code = 0
        try:
            main()
        except SystemExit as exit_:
            code = exit_.code
        logging.getLogger().handlers.clear()  # Hydra's handler holds this test's stderr
        outcome = Outcome(code, *capsys.readouterr())
        assert (code == 0) == ok, outcome.err
        return outcome

    return run


@pytest.fixture
def api():
    from tests.support.fake_api import FakeAPI

    with FakeAPI() as server:
        yield server
