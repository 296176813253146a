import errno
import inspect
import random
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
import torch

from graphllm.hashing import digest
from graphllm.llm import generation, scoring
from graphllm.store import records
from graphllm.training.stage import Stage
from tests.support.builders import latest_records, metrics, rows
from tests.support.citation_files import HASHES, planetoid_files
from tests.support.fake_api import by_prompt, failure
from tests.support.fake_wandb import FakeWandb
from tests.support.loopback import FileServer
from tests.support.processes import start_graphllm
from tests.support.wandb_files import read_offline_run
from tests.training.conftest import SMALL

RUN = ["experiment=graph_reasoning", "task=[cycle,max_flow]", "encoder=[tlg_a,cl_owl]"]
RUN += ["data.sizes=[10,15]", "data.per_size=10", "llm.concurrency=4", "cache=false"]


def predictions(folder):
    found = rows(Path(folder, "records.jsonl"))
    assert len(found) == len(latest_records(folder))
    return {key: row["prediction"] for key, row in latest_records(folder).items()}


def test_ten_kills_lose_nothing_and_ask_again_only_what_was_in_flight(cli, api):
    api.respond = by_prompt
    cli(*RUN, *api.overrides, "run_dir=unbroken")
    total, api.delay = len(api.bodies), 0.02
    api.bodies.clear()

    rng, kept = random.Random(0), set()
    for _ in range(10):
        before = len(api.bodies)
        job = start_graphllm(*RUN, *api.overrides, "run_dir=run")
        requests = rng.randrange(total // 11)
        while len(api.bodies) < before + requests:
            assert job.is_alive()
            time.sleep(0.001)
        time.sleep(rng.random() / 50)
        job.kill()
        job.join()
        assert job.exitcode == -signal.SIGKILL
        assert kept.isdisjoint(digest(body["messages"]) for body in api.bodies[before:])
        kept = {digest(one.prompt) for one in records.read_records(Path("run/records.jsonl"))}
    cli(*RUN, *api.overrides, "run_dir=run")

    assert predictions("run") == predictions("unbroken")
    assert metrics("run")["tasks"] == metrics("unbroken")["tasks"]
    assert total < len(api.bodies) <= total + 10 * 4


def test_eight_processes_share_a_data_folder_and_a_cache(cli, api):
    api.respond = by_prompt
    with FileServer(planetoid_files()) as mirror:
        ring = ["data.num_nodes=520", "data.num_edges=520", "data.class_counts=[260,260]"]
        settings = [
            "data=cora",
            *ring,
            f"+data.sha256={HASHES}",
            f"data.mirror={mirror.url}",
            "data.root=data",
            "task=[node_class,cycle]",
        ]
        settings += ["data.sizes=[5]", "encoder=tlg_a", "baseline=gcn", "baseline.gcn.epochs=3"]
        settings += [*api.overrides, "llm.device=cpu"]
        jobs = [start_graphllm(*settings, f"run_dir=run{number}") for number in range(8)]
        for job in jobs:
            job.join()
        assert [job.exitcode for job in jobs] == [0] * 8
        cli(*settings, "run_dir=alone", "cache=false")
    assert all(predictions(f"run{number}") == predictions("alone") for number in range(8))
    assert len(list(Path("cache").rglob("gcn-*.pt"))) == 1


@pytest.mark.parametrize(
    "fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_full_disk_or_ctrl_c_leaves_a_folder_that_resumes(cli, api, monkeypatch, fault):
    api.respond = by_prompt
    settings = [*RUN, *api.overrides, "limit=6"]
    cli(*settings, "run_dir=unbroken")
    written, line = Counter(), records._line

    def fail_halfway(record):
        written["lines"] += 1
        if written["lines"] > 20:
            with Path("run/records.jsonl").open("a") as file:
                file.write(line(record)[:50])
            raise fault
        return line(record)

    with monkeypatch.context() as patch:
        patch.setattr(records, "_line", fail_halfway)
        stopped = cli(*settings, "run_dir=run", ok=False)
    assert "Traceback" not in stopped.err
    assert "rerun" in stopped.err or "resumes" in stopped.err
    cli(*settings, "run_dir=run")
    assert predictions("run") == predictions("unbroken")


@pytest.mark.parametrize(
    ("decoding", "module", "function"),
    [("score", scoring, "score_options"), ("generate", generation, "generate")],
)
def test_out_of_memory_shrinks_the_batch_and_goes_on(
    cli, tiny_model, monkeypatch, decoding, module, function
):
    settings = [f"llm.model={tiny_model}", f"llm.decoding={decoding}", "llm.max_new_tokens=3"]
    settings += ["encoder=tlg_a", "cache=false", "llm.device=cpu"]
    cli(*settings, "run_dir=unbroken")
    real = getattr(module, function)

    def fail_after_one(*arguments):
        for result in real(*arguments):
            yield result
            if inspect.signature(real).bind(*arguments).arguments["batch_tokens"] > 2048:
                raise torch.OutOfMemoryError

    monkeypatch.setattr(module, function, fail_after_one)
    assert "llm.batch_tokens=2048 now" in cli(*settings, "run_dir=run").err
    replies = [
        {k: row["reply"] for k, row in latest_records(f).items()} for f in ("run", "unbroken")
    ]
    assert (replies[0], len(rows("run/records.jsonl"))) == (replies[1], len(replies[1]))


def test_out_of_memory_in_training_keeps_the_size_of_a_step(cli, tiny_model, monkeypatch):
    tried, run = [], Stage.run

    def fail_unless_small(stage, *arguments):
        tried.append(
            (stage.config.per_device_train_batch_size, stage.config.gradient_accumulation_steps)
        )
        if tried[-1][0] > 1:
            raise torch.OutOfMemoryError
        return run(stage, *arguments)

    monkeypatch.setattr(Stage, "run", fail_unless_small)
    cli(*SMALL, f"llm.model={tiny_model}", "train.warmup.steps=0", "train.grpo.steps=1")
    assert tried == [(4, 1), (2, 2), (1, 4)]


def test_a_resumed_job_goes_on_in_its_wandb_run_and_one_command_syncs(cli, api, monkeypatch):
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    monkeypatch.setattr("wandb.login", None)  # under SLURM it must not try to go online
    sweep = ["-m", *api.overrides, "encoder=tlg_a", "limit=1", "seed=0,1", "hydra.sweep.dir=sweep"]
    api.respond = lambda body, number: failure(401) if number == 0 else by_prompt(body, number)
    cli(*sweep, ok=False)
    time.sleep(1)  # wandb names a log by the second
    cli(*sweep)

    with FakeWandb() as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
        refused = cli("command=sync", "report.runs=sweep", ok=False)
    assert "4 of 4 logs were not uploaded" in refused.error

    logs = []

    def upload(command, **_):
        logs.extend(command[4:])
        for log in logs:
            next(log.glob("*.wandb")).with_suffix(".wandb.synced").touch()

    monkeypatch.setattr("subprocess.run", upload)
    cli("command=sync", "report.runs=sweep")
    attempts = [read_offline_run(log) for log in logs]
    by_id = {}
    for attempt in attempts:
        by_id.setdefault(attempt["run"].run.run_id, []).append(attempt["exit"].exit.exit_code)
    assert sorted(by_id.values()) == [[0, 0], [1, 0]]
    assert {attempt["run"].run.run_group for attempt in attempts} == {"sweep"}
