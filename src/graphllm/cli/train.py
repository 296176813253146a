"""`command=train`: train a model, and print how each stage went and how the models compare."""

import json
import shlex
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from graphllm.analysis.results import Results
from graphllm.config.training import TrainSettings
from graphllm.report.run_files import write_training_page
from graphllm.report.sentences.notes import notes_of
from graphllm.report.tables import MISSING, table
from graphllm.report.task_text import task_text
from graphllm.report.terminal import paragraph
from graphllm.run.experiment import Experiment
from graphllm.run.session import Session
from graphllm.training.diagnosis import WINDOW
from graphllm.training.fit import Footprint, gigabytes
from graphllm.training.hardware import Hardware
from graphllm.training.heldout_evaluation import evaluate_heldout
from graphllm.training.memory import StageSize
from graphllm.training.run import (
    Summary,
    estimate_memory,
    is_first_process,
    train_model,
    try_training,
)


def run(session: Session) -> None:
    experiment = session.experiment
    train = experiment.settings.train
    assert train is not None  # the settings' check has seen to it
    if train.estimate_gpus:
        _print_estimate(
            *estimate_memory(experiment, session.folder, Hardware.h100s(train.estimate_gpus))
        )
    elif train.trial:
        report = try_training(experiment, session.folder)
        if is_first_process():
            _print_trial(report)
    else:
        trained = train_model(experiment, session.folder)
        if not is_first_process():
            return
        _print_summary(trained.summary, trained.result)
        if train.is_judged:
            results = evaluate_heldout(experiment, session.folder, trained.models)
            write_training_page(session.folder.path, results)
            _print_verdicts(session.folder.path, train, results)
        elif "experiment=regraph_train" not in experiment.overrides:
            print("To judge it on held-out graphs, run this again with train.judge=true.")
        else:
            overrides = shlex.join(_evaluation(experiment, trained.result))
            print(f"Evaluate it: python -m graphllm {overrides}")


def _print_estimate(footprint: Footprint, stages: Sequence[StageSize]) -> None:
    rows = [
        {"stage": stage.name, "phase": phase, "estimate for each GPU": gigabytes(size)}
        for stage in stages
        for phase, size in footprint.estimate(stage).phases().items()
    ]
    print(f"\n{table(rows)}\n\nDisk: {gigabytes(footprint.disk)}")


def _print_summary(summary: Summary, result: Path) -> None:
    rows = [
        {
            "stage": name,
            "steps": stage["steps"],
            "time": _duration(stage["seconds"]),
            f"first {WINDOW} steps": f"{stage['objective']} {stage['first']:.3f}",
            f"last {WINDOW} steps": f"{stage['objective']} {stage['last']:.3f}",
            "groups with no variance": _share(stage["groups_without_variance"]),
            "cut off": _share(stage["cut_off"]),
        }
        for name, stage in summary.items()
    ]
    print(f"\n{table(rows)}\n\nModel: {result}", flush=True)


def _print_verdicts(folder: Path, train: TrainSettings, results: Results) -> None:
    for section in results.sections:
        heading = f"{section.title}: {section.num_instances:,} {train.holdout.split} instances"
        print("", paragraph(heading), "", task_text(section), sep="\n")
    print("", *map(paragraph, notes_of(results)), sep="\n")
    if unseen := train.holdout.encoders:
        print(f"Encoders that training never saw: {', '.join(unseen)}")
    print(f"Report: {folder / 'report.html'}\nRun folder: {folder}")


def _evaluation(experiment: Experiment, model: Path) -> list[str]:
    """Overrides for the test side of the same data, under the same wording and sampling."""
    llm = experiment.settings.llm
    same = ("data=", "data.", "task=", "encoder=", "prompt=", "prompt.")
    other_side = ("data.split=", "data.per_size=", "data.sizes=")
    return [
        "experiment=regraph_qa",
        *(
            item
            for item in experiment.overrides
            if item.startswith(same) and not item.startswith(other_side)
        ),
        f"data.sizes=[{','.join(map(str, experiment.settings.data.sizes))}]",
        f"llm.model={model}",
        "llm.name=trained",
        f"llm.max_new_tokens={llm.max_new_tokens}",
        *(
            f"llm.{key}={json.dumps(value)}"
            for key in ("thinking", "temperature", "top_p", "top_k")
            if (value := getattr(llm, key)) != type(llm).model_fields[key].default
        ),
    ]


def _print_trial(report: Summary) -> None:
    rows = [
        {
            "stage": name,
            "steps": f"{stage['steps']:,}",
            "seconds a step": f"{stage['seconds_per_step']:.1f}",
            "expected time": _duration(stage["expected_seconds"]),
            "peak memory": f"{gigabytes(stage['peak_bytes'])} {stage['hardware']}",
            "estimate": gigabytes(stage["estimated_bytes"]),
            "cut off": _share(stage["cut_off"]),
        }
        for name, stage in report.items()
    ]
    total = sum(stage["expected_seconds"] for stage in report.values())
    print(f"\n{table(rows)}\n\nExpected time of the full run: {_duration(total)}")
    print("Nothing was saved. Time and peak follow reply length, which training changes.")
    print("The estimate counts tensors alone, and takes the longest replies.")


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _share(value: float | None) -> str:
    return MISSING if value is None else f"{value:.0%}"
