import json
from pathlib import Path

import pytest
from safetensors.torch import load_file

from tests.support.models import save_tiny_model

# Four-node trees and few words keep a step to a few hundred tokens.
SMALL = [
    *("experiment=regraph_train", "task=node_count", "encoder=edge_list", "data.sizes=[4]"),
    "data.vary_size=false",
    *("data.per_size=200", "prompt.system=null", "prompt.instruction.generate='<graph>'"),
    *("prompt.formats.edge_list.legend=null", "llm.max_new_tokens=80", "llm.device=cpu"),
]


def stages(folder="run"):
    return json.loads(Path(folder, "training.json").read_text())["stages"]


def weights(folder):
    return load_file(Path(folder, "model.safetensors"))


def same_weights(a, b):
    first, second = weights(a), weights(b)
    return all(first[name].equal(second[name]) for name in first)


@pytest.fixture(autouse=True)
def no_emulated_training(request):
    if "device" in request.fixturenames and request.getfixturevalue("device") == "emu":
        pytest.skip("the trainer knows only real devices")


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("models") / "blank", initializer_range=0.02)


@pytest.fixture
def small(untrained):
    return [*SMALL, f"llm.model={untrained}", "run_dir=run"]
