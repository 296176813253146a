"""A report on a training folder is the table that the training printed."""

import shutil
from pathlib import Path

import pytest

pytest.importorskip("trl")
pytest.importorskip("datasets")

from graphllm import load_results
from tests.support.builders import metrics
from tests.training.test_any_task import GRPO


def tables(out):
    return [line for line in out.splitlines() if line.startswith(("base", "warmup ", "Against"))]


def test_a_report_repeats_the_last_judging(cli, monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    settings = [*GRPO, "task=node_count", "encoder=tlg_a", "report.metric=scaled_error"]
    cli(*settings, "train.holdout.limit=2")
    printed = cli(*settings, "train.holdout.sizes=[9]").out.partition("Model: ")[2]
    judged = metrics("run")["tasks"]
    assert list(judged) == ["node_count on small, held-out size 9", "node_count on small"]
    shutil.move("run", "moved")

    reported = cli("command=report", "report.runs=[moved]", "run_dir=out").out
    assert tables(reported.partition("Summary")[0]) == tables(printed)
    assert "Against warmup in scaled error" in reported
    assert metrics("out")["tasks"] == judged
    results = load_results("moved")
    assert (results.metrics["tasks"], results.folder) == (judged, Path("moved"))

    chosen = load_results("moved", against="base", metric="accuracy")
    assert set(chosen.comparisons["against"]) == {"base"}
    assert chosen.shown_metrics == ["accuracy"]
    assert load_results("moved", rows="arm", columns=[]).table(columns=[]).shape == (3, 1)
