import subprocess
import sys
from pathlib import Path

import pytest

from graphllm import UserError
from graphllm.core import limits
from graphllm.tasks.workload import Workload
from tests.support.builders import experiment, source, task

SYNTHETIC = ["data=synthetic", "task=cycle"]
TOO_MUCH = [
    ["data.per_size=1000000000"],
    ["data.sizes=[100000000]"],
    ["repeats=1000000000"],
    ["variants=1000000000"],
    ["shots=1000000000"],
    ["+arms.many={encoder:tlg_a,shots:1000000000}"],
    ["data.sizes=[5,6,7]", "data.per_size=900000"],
    ["variants=1000", "repeats=1000"],
    ["data=trees", "data.sizes=[1000000]"],
    [*SYNTHETIC, "data.sizes=[10]", "data.per_size=600000"],
    [*SYNTHETIC, "data.sizes=[1000]", "variants=1000"],
    [*SYNTHETIC, "data.weights=[1,100000000000000000000]"],
    *(
        [*SYNTHETIC, f"data.families=[{family}]", "data.sizes=[100000]", "data.per_size=1"]
        for family in ("er", "ba", "sbm", "dag", "bipartite", "complete")
    ),
]


@pytest.mark.parametrize("overrides", TOO_MUCH, ids=" ".join)
def test_the_settings_alone_are_refused(overrides):
    with pytest.raises(UserError, match="and the limit is"):
        experiment(*overrides)


def test_a_refusal_does_not_wait_for_torch():
    command = [sys.executable, "-X", "importtime", "-m", "graphllm", *TOO_MUCH[-1]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "and the limit is" in done.stderr
    assert " torch\n" not in done.stderr


def test_real_use_is_allowed():
    experiment(*SYNTHETIC, "data.per_size=10000", "repeats=5")
    experiment(*SYNTHETIC, "data.families=[tree,grid]", "data.sizes=[100001]", "data.per_size=5")


def test_a_workload_checks_what_its_source_drew(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES_AND_EDGES", 70)
    club = source("karate", sizes=[34], per_size=1)
    with pytest.raises(UserError, match="about 112 nodes and edges"):
        Workload(club, {"cycle": task("cycle")})


def test_the_docs_state_every_limit():
    text = (Path(__file__).parents[1] / "docs/data.md").read_text().partition("## Limits")[2]
    for name, value in vars(limits).items():
        assert not name.startswith("MAX_") or f"| {value:,} |" in text, name
