"""Real jobs, on the one-node SLURM that .ci/run starts. They never go to a cluster unasked."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.support.builders import latest_records, metrics, rows
from tests.support.fake_api import by_prompt
from tests.training.conftest import SMALL

ROOT = Path(__file__).parents[2]
RUN = ["experiment=graph_reasoning", "task=cycle", "encoder=tlg_a", "data.sizes=[10]"]
RUN += ["data.per_size=6", "cache=false"]

pytestmark = [
    pytest.mark.skipif(not shutil.which("sbatch"), reason="no sbatch on PATH"),
    pytest.mark.skipif(
        not os.environ.get("GRAPHLLM_TEST_SLURM"),
        reason="GRAPHLLM_TEST_SLURM=1 allows jobs on a one-node SLURM of this machine",
    ),
]


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    settings = {"GRAPHLLM_HOME": ROOT, "PYTHON": sys.executable, "SBATCH_PARTITION": "gpu"}
    settings |= {"OMP_NUM_THREADS": 1, "GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1"}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    yield
    # A failed test's jobs would keep the next test's in the queue.
    queue = subprocess.check_output(["squeue", "--noheader", "--format=%A %Z"], text=True)
    jobs = (line.split(maxsplit=1) for line in queue.splitlines())
    if left := [job for job, folder in jobs if folder == str(tmp_path)]:
        subprocess.run(["scancel", *left])


def sbatch(*arguments, ok=True):
    """Wait for the job, and return its logs."""
    done = subprocess.run(["sbatch", "--wait", *map(str, arguments)], timeout=400)
    logs = "".join(file.read_text() for file in Path().glob("slurm-*.out"))
    assert (done.returncode == 0) == ok, logs
    return logs


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.mark.parametrize("script", sorted(ROOT.glob("slurm/*.sbatch")), ids=lambda path: path.stem)
def test_slurm_accepts_each_script(script):
    assert subprocess.run(["sbatch", "--test-only", "--nodes=1", script]).returncode == 0


def test_a_job_script_runs_as_a_sweep(api):
    api.respond = by_prompt
    command = [ROOT / "jobs/reasoning.sh", *RUN[1:], *api.overrides, "data.seed=0,1"]
    subprocess.run([*command, "hydra/launcher=h100"], check=True, timeout=400)

    assert [metrics(folder)["missing"] for folder in Path("runs").glob("graph_*")] == [0, 0]
    [script] = Path("runs/sweeps").glob("*/.submitit/*/*_submission.sh")
    options = re.findall(r"#SBATCH --(\S+)", script.read_text())
    assert {"array=0-1%2", "gres=gpu:h100:1", "partition=gpu", "requeue"} <= set(options)


def test_an_array_with_a_requeued_shard_gives_the_unbroken_result(cli, api):
    api.respond = by_prompt
    settings = [*RUN, *api.overrides, "llm.concurrency=1"]
    cli(*settings, "run_dir=whole")
    api.bodies.clear()
    held, release = threading.Event(), threading.Event()

    def hold_the_ninth(body, number):
        if number == 8:
            held.set()
            release.wait(300)
        return by_prompt(body, number)

    api.respond = hold_the_ninth
    script = ["--parsable", "--array=0-1%1", ROOT / "slurm/evaluate.sbatch"]
    array = subprocess.check_output(
        ["sbatch", *script, *settings, "run_dir=run"], text=True
    ).strip()

    def jobs(states):
        command = ["squeue", "--noheader", "--format=%i", f"--states={states}", f"--jobs={array}"]
        return subprocess.check_output(command, text=True).split()

    assert held.wait(300)
    [running] = jobs("running")
    subprocess.run(["scancel", "--batch", "--signal=USR1", running], check=True)
    wait_until(lambda: jobs("pending") and not jobs("completing"))
    release.set()

    # SLURM would wait two minutes. It kills a job that restarts in the second in which it was
    # stopped, since the credential then counts as revoked, so "now" is too soon.
    subprocess.run(["scontrol", "update", f"JobId={running}", "StartTime=now+2"], check=True)
    wait_until(lambda: not jobs("pending,running,completing"))

    assert "Reusing 2 replies; 4 to ask for" in Path(f"slurm-{running}.out").read_text()
    assert len(api.bodies) == 12 + 1
    found = [row for shard in Path("run").glob("shard-*") for row in rows(shard / "records.jsonl")]
    assert sorted(map(json.dumps, found)) == sorted(
        map(json.dumps, latest_records("whole").values())
    )
    cli(*settings, "run_dir=run", "command=report")
    assert (
        metrics("run/report")["tasks"]["cycle"]["arms"]
        == metrics("whole")["tasks"]["cycle"]["arms"]
    )


def test_the_server_script_waits_for_its_server_and_stops_it(tiny_model, monkeypatch):
    monkeypatch.setenv("SERVER", "transformers")
    monkeypatch.setenv("SERVER_ARGS", "--device cpu --dtype float32")
    sbatch(
        ROOT / "slurm/serve.sbatch",
        tiny_model,
        *RUN,
        "limit=2",
        "llm.max_new_tokens=3",
        "-m",
        "seed=0,1",
        "run_dir=run${seed}",
    )

    assert [metrics(f"run{seed}")["tasks"]["cycle"]["arms"]["tlg_a"]["n"] for seed in "01"] == [
        2,
        2,
    ]
    port = int(re.search(r"127.0.0.1:(\d+)/v1", Path("run0/config.yaml").read_text())[1])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_server_that_dies_fails_the_job(monkeypatch):
    monkeypatch.setenv("SERVER", "false")
    assert "stopped before it was ready" in sbatch(ROOT / "slurm/serve.sbatch", "model", ok=False)


@pytest.mark.parametrize("script", ["train", "train_multinode"])
def test_two_processes_train(tiny_model, script):
    settings = [*SMALL, "train=cpu", f"llm.model={tiny_model}", "run_dir=run"]
    settings += ["train.warmup.steps=2", "train.grpo.steps=1"]
    sbatch("--nodes=1", "--gres=gpu:h100:2", ROOT / f"slurm/{script}.sbatch", *settings)
    assert "number of processes: 2" in Path("run/config.yaml").read_text()
    assert Path("run/model/model.safetensors").is_file()
