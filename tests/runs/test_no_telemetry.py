"""With default settings nothing leaves the machine, also for a user who is logged in to wandb."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.fake_api import by_prompt
from tests.support.fake_wandb import FakeWandb
from tests.training.conftest import SMALL

KEY = "planted7c1f0a9e"
# What the suite or the machine sets, and a user does not: any of these could hide a connection.
SWITCHES = re.compile("WANDB_MODE|ERROR_REPORTING|TELEMETRY|UPDATE_CHECK|OFFLINE|DO_NOT_TRACK|^CI$")

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")


@pytest.fixture
def addresses_reached(tmp_path, dead_end):
    """Run the command line, and return where it and its children connected or sent to.

    A host that is named anywhere shows as the suite's proxy, which forwards nothing.
    """

    def run(*overrides):
        with FakeWandb() as wandb:
            environment = {k: v for k, v in os.environ.items() if not SWITCHES.search(k)}
            environment |= {"WANDB_BASE_URL": wandb.url, "WANDB_API_KEY": "0" * 40}
            environment |= {"HF_ENDPOINT": wandb.url, "HF_HOME": str(tmp_path / "hub")}
            environment |= dict.fromkeys(("MY_KEY", "OPENAI_API_KEY", "HF_TOKEN"), KEY)
            watch = ["strace", "-f", "--seccomp-bpf", "-s0", "-o", "calls"]
            watch += ["-e", "trace=connect,sendto,sendmsg,sendmmsg"]
            command = [*watch, sys.executable, "-m", "graphllm", *overrides]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert (wandb.queries, dead_end.wanted) == ([], [])
        assert list(Path("runs").glob("*/wandb/offline-run-*"))
        files = [file for file in Path().rglob("*") if file.is_file()]  # the cache is among them
        assert [file for file in files if KEY.encode() in file.read_bytes()] == []
        assert KEY not in done.stdout + done.stderr
        calls = Path("calls").read_text()
        assert "AF_UNIX" in calls  # wandb's own process was started, and spoken to
        found = re.findall(r'sin6?_port=htons\((\d+)\).*?"(.*?)"', calls)
        return {(host, int(port)) for port, host in found}

    return run


def test_the_main_job_reaches_only_its_server_and_stores_no_key(addresses_reached, api):
    api.respond = by_prompt
    body = "llm.extra_body={api_key: ${oc.env:MY_KEY}}"
    keys = [body, "llm.api_key_env=MY_KEY"]
    reached = addresses_reached("experiment=node_cls", "limit=2", *api.overrides, *keys)
    assert reached == {("127.0.0.1", api.server_port)}
    assert {body["api_key"] for body in api.bodies} == {KEY}


def test_training_reaches_nothing(addresses_reached, tiny_model):
    steps = ["train.warmup.steps=1", "train.grpo.steps=1", "llm.max_new_tokens=80"]
    assert addresses_reached(*SMALL, f"llm.model={tiny_model}", *steps) == set()
    assert list(Path("runs").glob("*/model/model.safetensors"))
