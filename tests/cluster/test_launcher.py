import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def nothing_is_submitted(monkeypatch):
    monkeypatch.setattr("submitit.AutoExecutor", None)


def test_the_launcher_is_refused_without_a_sweep(cli):
    assert "add -m" in cli("hydra/launcher=h100", ok=False).error


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["limit=1,0"], "job 1. limit=0 is not valid"),
        (["data=karate,corra"], "job 1. There is no data 'corra'"),
        (["baseline=gcn", "baseline.gcn.dropout=2"], "job 0. arms.gcn.dropout=2 is not valid"),
        (["data=file", "data.path=nope.gml"], "job 0. data.path=nope.gml is not a file"),
        (["encoder=tlg_a,cl_owl"], "job 1. It would write to the folder of job 0"),
    ],
)
def test_every_jobs_config_is_checked_before_any_is_submitted(cli, overrides, cause):
    assert cause in cli("hydra/launcher=h100", "-m", *overrides, ok=False).error
    assert not Path("runs").exists()


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="no shellcheck on PATH")
def test_every_script_passes_shellcheck():
    scripts = [*ROOT.glob("slurm/*"), *ROOT.glob("jobs/*"), ROOT / ".ci/run"]
    done = subprocess.run(["shellcheck", "-x", *scripts], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
