import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("module", "planted", "contract"),
    [
        ("tasks/base.py", "graphllm.run.session", "Imports run one way"),
        ("tasks/answer.py", "graphllm.tasks.grading", "No imports run in a circle"),
    ],
)
def test_the_layer_check_fails_on_a_planted_import(module, planted, contract):
    shutil.copytree(ROOT / "src/graphllm", "graphllm", ignore=shutil.ignore_patterns("*.pyc"))
    with Path("graphllm", module).open("a") as file:
        file.write(f"import {planted}\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--config", ROOT / "pyproject.toml"]
    check = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": "."}
    )
    assert check.returncode == 1
    assert f"{contract} BROKEN" in check.stdout
