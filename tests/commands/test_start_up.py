"""A command imports, and does again, only what it needs."""

import gc
import json
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

from graphllm.cli import preview
from graphllm.llm.chat import ChatTokenizer
from graphllm.report import run_files
from graphllm.store.folder import RunFolder
from graphllm.store.records import Record
from tests.support.builders import latest_records, metrics
from tests.support.fake_api import completion

RUN = ["encoder=[tlg_a,cl_owl]", "limit=2", "run_dir=run"]
MODEL_CODE = {f"graphllm.llm.{name}" for name in ("generation", "scoring", "weights", "packed")}
NEVER = {*MODEL_CODE, "transformers.modeling_utils", "openai", "sklearn", "trl", "datasets"}
NEVER.add("scipy.stats")
TOKENIZER = "transformers.models.auto.tokenization_auto"
PROGRAM = """
import json, pathlib, sys
from graphllm.__main__ import main

main()
pathlib.Path("modules.json").write_text(json.dumps(list(sys.modules)))
"""


def imported_by(*arguments):
    subprocess.run([sys.executable, "-c", PROGRAM, *arguments], check=True)
    return set(json.loads(Path("modules.json").read_text()))


@pytest.fixture
def local(tiny_model):
    return [*RUN, f"llm.model={tiny_model}", "llm.device=cpu"]


def test_a_preview_imports_no_model_statistics_plots_or_wandb(local):
    modules = imported_by(*local, "command=preview", "wandb.mode=offline")
    assert TOKENIZER in modules
    assert modules & {*NEVER, "scipy.stats", "matplotlib", "wandb"} == set()


def test_a_report_imports_no_model_tokenizer_or_wandb(cli, local):
    cli(*local)
    modules = imported_by(*local, "command=report", "wandb.mode=offline")
    assert "matplotlib.figure" in modules
    assert modules & {*NEVER, TOKENIZER, "wandb"} == set()


@pytest.mark.parametrize("served", [False, True])
def test_a_finished_run_imports_no_model_client_or_plots(cli, api, local, served):
    settings = [*RUN, *api.overrides] if served else local
    cli(*settings)
    modules = imported_by(*settings)
    assert (TOKENIZER in modules) != served
    assert modules & {*NEVER, "matplotlib.figure", "wandb"} == set()


def test_a_finished_run_tokenizes_no_prompt(cli, local, monkeypatch):
    settings = [*local, "llm.decoding=generate", "llm.max_new_tokens=2"]
    cli(*settings)
    before = latest_records("run")
    monkeypatch.delattr(ChatTokenizer, "encode")
    cli(*settings)
    assert latest_records("run") == before


@pytest.mark.parametrize("served", [False, True])
def test_a_cached_reply_is_too_long_for_a_smaller_context(cli, api, local, served):
    settings = [*RUN, *api.overrides, "llm.max_new_tokens=2"] if served else local
    cli(*settings, "command=preview")
    counts = json.loads(Path("run/preview.json").read_text())["tasks"]["node_class"]["arms"]
    cli(*settings)

    cli(*settings, f"llm.context_window={counts['tlg_a']['most_tokens'] + 12}", "run_dir=small")

    arms = metrics("small")["tasks"]["node_class"]["arms"]
    assert (arms["tlg_a"]["n"], arms["cl_owl"]["outcomes"]["too_long"]) == (2, 2)
    assert metrics("small")["spent"]["requests"] == 0


def test_records_are_read_again_only_if_another_job_added_some():
    mine, other = (RunFolder(Path("run"), {"llm": "any"}) for _ in range(2))
    with mine.locked():
        mine.write_config({})
    for arm in ("first", "second"):
        read = mine.records
        with mine.locked():
            assert mine.records is read
        with other.locked():
            record = Record(instance="a", arm=arm, prompt=[], prediction=1, outcome="wrong")
            other.records.add(record)
        with mine.locked():
            assert mine.records.has_arm(arm)


def test_plots_are_drawn_again_only_if_changed_or_missing(cli, api, monkeypatch):
    drawn, save = [], run_files.save_figure
    monkeypatch.setattr(run_files, "save_figure", lambda *given: drawn.append(save(*given)))
    settings = ["experiment=regraph_qa", "task=node_count", "data.sizes=[6]", "data.per_size=4"]
    settings += ["run_dir=run", *api.overrides]
    api.respond = lambda body, number: completion("<answer>5</answer>")

    def times_drawn(encoder):
        cli(*settings, f"encoder={encoder}")
        return len(drawn)

    assert [times_drawn(name) for name in ("edge_list", "edge_list", "ascii_tree")] == [1, 1, 2]
    Path("run/plots/question_answering.pdf").unlink()
    assert times_drawn("ascii_tree") == 3


def test_a_sweep_frees_each_job_before_the_next(cli, monkeypatch):
    earlier, alive = [], []

    def run(job):
        alive.extend(reference() is not None for reference in earlier)
        _ = job.resources  # which refers back to the job
        earlier.append(weakref.ref(job))
        gc.freeze()  # as importing the command does to the first job

    monkeypatch.setattr(preview, "run", run)
    cli("-m", "command=preview", "seed=0,1")
    assert alive == [False]
