"""Running and loading experiments from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from uuid import uuid4

from graphllm.analysis.results import Results, load_results
from graphllm.config.training import num_processes
from graphllm.core.errors import MissingSplitError, UserError
from graphllm.encoders.base import Encoder
from graphllm.llm.base import Backend
from graphllm.llm.function import ChatFunction
from graphllm.llm.loaded_model import keeping_model, unload_model
from graphllm.methods.base import Baseline
from graphllm.report.run_files import write_run_files, write_training_page
from graphllm.run.from_python import job_from_python
from graphllm.run.job import Job
from graphllm.run.run import run_evaluation
from graphllm.search.run import run_search
from graphllm.tasks.base import Task

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["Results", "evaluate", "load_results", "make_dataset"]

One = TypeVar("One")
OneOrMore: TypeAlias = str | One | Sequence[str | One] | Mapping[str, str | One]


def evaluate(
    experiment: str | None = None,
    *,
    data: Any = None,
    task: OneOrMore[Task] | None = None,
    encoder: OneOrMore[Encoder] | None = None,
    baseline: OneOrMore[Baseline] | None = None,
    llm: str | Backend | ChatFunction | None = None,
    run_dir: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    config_dir: str | Path | None = None,
) -> Results:
    """Run an experiment as the command line does, in the same run folder, and return its results.

    An argument that is None keeps the experiment's choice. Text is the name of a preset.

    >>> results = evaluate(task="cycle", encoder=["tlg_a", "cl_owl"], settings={"limit": 20})
    >>> results.table()

    Args:
        experiment: by default node_cls. "grpo" trains first, and returns the judged models.
        data: also a `Source`, a networkx or PyG graph, a list of graphs, or questions as a
            list of dicts or a DataFrame.
        task, encoder, baseline: also an object, a list, or a dict from name to either.
        llm: also a `Backend`, or a function from chat messages to the reply's text. A function's
            replies are reused only within the `run_dir` that you give, and while its code is the
            same. A local model stays loaded for the next call, until `unload_model`.
        run_dir: the folder to write or resume. By default it follows from the settings.
        settings: the command line's dotted keys, such as `{"data.sizes": [10], "limit": 20}`.
        config_dir: a folder of your own presets, as `--config-dir` takes.
    """
    groups = {"data": data, "task": task, "encoder": encoder, "baseline": baseline, "llm": llm}
    arguments = {"experiment": experiment, **groups, "run_dir": run_dir}
    job = job_from_python(arguments, settings, config_dir)
    if job.settings.command == "train":
        return _train_and_judge(job)
    if job.settings.command != "evaluate":
        raise UserError(
            f"evaluate() cannot run command={job.settings.command}; use `python -m graphllm`."
        )
    if job.settings.run_dir is None and "llm" in job.objects and not job.backend.shares_replies:
        job.folder.path = Path(f"{job.folder.path}-{uuid4().hex[:6]}")
    try:
        with keeping_model():
            return (run_search if job.settings.search else run_evaluation)(job, write_run_files)
    except BaseException as error:
        if not isinstance(error, UserError) and any(job.folder.path.glob("*records.jsonl")):
            error.add_note(f"The replies so far are saved; run_dir='{job.folder.path}' resumes.")
        raise


def _train_and_judge(job: Job) -> Results:
    train = job.settings.train
    if train is None or not train.is_judged or train.trial or train.estimate_gpus:
        raise UserError(
            "evaluate() returns the judged models of a whole training run; set train.judge to "
            "True, with no train.trial or estimate_gpus, or use `python -m graphllm`."
        )
    if num_processes() > 1:
        raise UserError("evaluate() trains in one process; use `torchrun -m graphllm` for more.")
    # Imported here, since TRL takes seconds to load.
    from graphllm.training.heldout_evaluation import judge_models
    from graphllm.training.run import train_model

    unload_model()
    results = judge_models(job, train_model(job).models)
    write_training_page(job.folder.path, results)
    return results


def make_dataset(
    data: Any = None,
    task: OneOrMore[Task] | None = None,
    encoder: OneOrMore[Encoder] | None = None,
    settings: Mapping[str, Any] | None = None,
    config_dir: str | Path | None = None,
) -> "Dataset":
    """The prompts that `experiment=grpo` would train on, for any other trainer.

    >>> row = make_dataset(task="route", encoder="cl_owl")[0]
    >>> score(row["solution"], row["instance"]).value
    1.0

    The arguments are as for `evaluate`. The rows are those of the train split, or all of them if
    your own graphs or questions have none. `settings={"data.split": "test"}` gives another split.

    Returns:
        A row for each instance in each encoding, with "prompt" (chat messages), "instance" (for
        `score`), "task", "encoder", "solution" (a right reply) and "graph" (for `regraph_reward`).
    """
    from datasets import Dataset

    from graphllm.training.dataset import dataset_rows

    def job_of(split: str) -> Job:
        arguments = {"experiment": "grpo", "data": data, "task": task, "encoder": encoder}
        own = {"command": "evaluate", "data.split": split}
        job = job_from_python(arguments, {**own, **(settings or {})}, config_dir)
        _ = job.workload  # which raises if the split is empty
        return job

    if not isinstance(settings, Mapping | None):
        raise UserError('settings must be a dict with dotted keys, such as {"data.sizes": [10]}.')
    try:
        job = job_of("train")
    except MissingSplitError:
        job = job_of("test")
    return Dataset.from_list(list(dataset_rows(job)))
