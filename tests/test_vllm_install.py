import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_manual_installs_vllm_by_the_extra_that_ci_resolves():
    [extra] = re.findall(r"pip install --editable '\.\[(\w+)\]'", read("docs/training.md"))
    extras = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]

    assert "trl[vllm]" in extras[extra]
    assert f"--extra {extra} pyproject.toml" in read(".ci/run")


def read(name):
    return (ROOT / name).read_text("utf-8")
