"""Against `transformers serve` on loopback."""

import sys
from pathlib import Path

import pytest

from graphllm.llm.checkpoint import Checkpoint
from tests.support.builders import latest_records
from tests.support.models import SMOLLM
from tests.support.served import serving

pytestmark = pytest.mark.real_model
SMALL = [
    *("experiment=graph_reasoning", "task=[cycle,shortest_path]", "encoder=cl_owl", "baseline=[]"),
    *("data.sizes=[6]", "limit=1", "llm.decoding=generate", "llm.max_new_tokens=8"),
]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = Checkpoint(SMOLLM).with_weights()
    command = [Path(sys.executable).with_name("transformers"), "serve", folder]
    command += ["--device", "cpu", "--dtype", "float32"]
    with serving(command, tmp_path_factory.mktemp("server") / "log") as url:
        yield ["llm=server", f"llm.model={folder}", f"llm.base_url={url}"]


def replies(folder):
    records = latest_records(folder)
    return {
        key: (r["reply"], r["prompt_tokens"], r["completion_tokens"]) for key, r in records.items()
    }


def test_the_server_replies_as_the_local_model_does(cli, served):
    cli(*SMALL, *served, "run_dir=served")
    cli(*SMALL, "llm=smollm2_135m", "llm.device=cpu", "run_dir=local")
    assert len(replies("local")) == 2
    assert replies("served") == replies("local")


def test_temperature_turns_sampling_on(cli, served):
    cli(*SMALL, *served, "task=cycle", "llm.temperature=1.5", "repeats=2", "run_dir=run")
    assert len(set(replies("run").values())) == 2


def test_a_model_that_is_not_served(cli, served):
    assert "llm.model" in cli(*SMALL, *served, "llm.model=other", ok=False).error


def test_a_prompt_past_the_servers_context(cli, served):
    large = ["task=cycle", "data.families=[path]", "data.sizes=[900]"]
    cli(*SMALL, *served, *large, "run_dir=run")
    assert [record["outcome"] for record in latest_records("run").values()] == ["too_long"]
