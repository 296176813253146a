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
        (["report.against=typo"], "job 0. report.against=typo is no arm"),
        (["encoder=[]", "baseline=neighbor_vote", "task=cycle"], "job 0. No arm applies"),
        (["llm.model=./no/folder"], "job 0. llm.model=./no/folder is not a folder"),
        (["encoder=tlg_a,cl_owl"], "job 1. It would write to the folder of job 0"),
    ],
)
def test_every_jobs_config_is_checked_before_any_is_submitted(cli, overrides, cause):
    assert cause in cli("hydra/launcher=h100", "-m", *overrides, ok=False).error
    assert not Path("runs").exists()


def test_a_report_tells_of_the_jobs_that_never_started(cli):
    settings = ["encoder=[]", "hydra.sweep.dir=sweep"]
    with pytest.raises(TypeError):  # where the jobs would have been submitted
        cli("-m", "hydra/launcher=h100", *settings, "data.seed=0,1")
    cli(*settings)
    assert cli("command=report", "report.runs=sweep").out.count("has no records.jsonl") == 1


def test_each_job_is_checked_with_its_own_values(cli):
    sweep = ["encoder=[]", "hydra.sweep.dir=sweep", "data.seed=0,1", "run_dir=of/${data.seed}"]
    with pytest.raises(TypeError):  # where the jobs would have been submitted
        cli("-m", "hydra/launcher=h100", *sweep)
    assert {file.read_text() for file in Path("sweep").glob("*.run")} == {"../of/0", "../of/1"}


@pytest.mark.parametrize("flags", [["--config-dir", "."], ["-cd", "."], ["--config-dir=."]])
def test_overrides_may_stand_on_both_sides_of_a_flag(cli, flags):
    shown = cli("limit=3", *flags, "seed=7", "--cfg", "job", "hops=2").out.splitlines()
    assert {"limit: 3", "seed: 7", "hops: 2"} <= set(shown)


def test_a_job_script_can_show_its_config(cli):
    assert "name: compression" in cli("-m", "experiment=compression", "--cfg", "job").out


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="no shellcheck on PATH")
def test_every_script_passes_shellcheck():
    scripts = [*ROOT.glob("slurm/*"), *ROOT.glob("jobs/*"), ROOT / ".ci/run"]
    done = subprocess.run(["shellcheck", "-x", *scripts], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
