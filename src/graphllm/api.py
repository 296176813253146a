"""Running and loading experiments from Python."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from uuid import uuid4

import pandas as pd

from graphllm.analysis import results as analysis
from graphllm.config.identity import folder_name, run_path
from graphllm.config.training import num_processes
from graphllm.core.errors import MissingSplitError, UserError
from graphllm.encoders.base import Encoder
from graphllm.llm.base import Backend
from graphllm.llm.function import ChatFunction
from graphllm.llm.loaded_model import keeping_model, unload_model
from graphllm.methods.base import Baseline
from graphllm.methods.solver import Solver
from graphllm.report.results import Results, load_results
from graphllm.report.run_files import write_run_files, write_training_page
from graphllm.run.evaluation import Evaluation, Publish, evaluate_in
from graphllm.run.experiment import Experiment
from graphllm.run.from_python import experiment_from_python
from graphllm.run.previewing import preview_rows
from graphllm.run.repeating import repeated
from graphllm.run.runner import Runner
from graphllm.run.session import Session
from graphllm.search.run import run_search
from graphllm.tasks.base import Task

if TYPE_CHECKING:
    from datasets import Dataset

__all__ = ["Results", "evaluate", "load_results", "make_dataset", "preview"]

One = TypeVar("One")
OneOrMore: TypeAlias = str | One | Sequence[str | One] | Mapping[str, str | One]


def evaluate(
    experiment: str | None = None,
    *,
    data: Any = None,
    task: OneOrMore[Task] | None = None,
    encoder: OneOrMore[Encoder] | None = None,
    solver: OneOrMore[Solver] | None = None,
    baseline: OneOrMore[Baseline] | None = None,
    llm: OneOrMore[Backend | ChatFunction] | None = None,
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
        task, encoder, solver, baseline: also an object, a list, or a dict from name to either.
        llm: also a `Backend`, or a function from chat messages to the reply's text. A function's
            replies are reused only within the `run_dir` that you give, and while its code is the
            same. A local model stays loaded for the next call, until `unload_model`. A list, or a
            dict by name, runs one model after another, each in a folder under `run_dir`.
        run_dir: the folder to write or resume. By default it follows from the settings.
        settings: the command line's dotted keys, such as `{"data.sizes": [10], "limit": 20}`.
        config_dir: a folder of your own presets, as `--config-dir` takes.
    """
    groups = {"data": data, "task": task, "encoder": encoder, "solver": solver}
    groups |= {"baseline": baseline, "llm": llm, "experiment": experiment, "run_dir": run_dir}
    if isinstance(llm, Mapping | list | tuple):
        return _evaluate_models(groups, settings or {}, config_dir)
    return _evaluate(repeated(experiment_from_python(groups, settings, config_dir)))


def _evaluate_models(
    groups: dict[str, Any], settings: Mapping[str, Any], config_dir: str | Path | None
) -> Results:
    """Each has a run of its own. All settings are checked before the first is asked."""
    models, folder = groups["llm"], groups["run_dir"]
    named = list(models.items()) if isinstance(models, Mapping) else [(None, one) for one in models]
    own = {key: value for key, value in settings.items() if key != "report.against"}
    experiments = []
    for name, model in named:
        is_backend = isinstance(model, Backend)
        if name and is_backend:
            (model := copy(model)).settings = model.settings.model_copy(update={"name": name})
        naming = {"llm.name": name} if name and not is_backend else {}
        experiments.append(
            experiment_from_python(groups | {"llm": model}, own | naming, config_dir)
        )
    labels, against = (
        [one.settings.llm.label for one in experiments],
        settings.get("report.against"),
    )
    if not labels or len(set(labels)) < len(labels):
        raise UserError(
            'The models need names of their own; give llm={"small": ..., "large": ...}.'
        )
    runs = []
    for label, one in zip(labels, experiments, strict=True):
        one = one.in_several(
            folder and Path(folder, folder_name(label)), None if against in labels else against
        )
        runs += _evaluate(repeated(one)).runs
    report = experiments[0].settings.report.model_dump(exclude={"runs"})
    return Results(runs, **report | {"against": against or report["against"]})


def _evaluate(described: Experiment) -> Results:
    command = described.settings.command
    if command == "train":
        return _train_and_judge(described)
    if command != "evaluate":
        raise UserError(f"evaluate() cannot run command={command}; use `python -m graphllm`.")
    session = _session_of(described)
    try:
        with keeping_model():
            return Results.of(run_session(session, write_run_files))
    except BaseException as error:
        folder = session.folder.path
        has_replies = any(folder.glob("*records.jsonl")) or (folder / "turns.jsonl").exists()
        if has_replies and not isinstance(error, UserError):
            error.add_note(f"The replies so far are saved; run_dir='{folder}' resumes.")
        raise


def preview(
    experiment: str | None = None,
    *,
    data: Any = None,
    task: OneOrMore[Task] | None = None,
    encoder: OneOrMore[Encoder] | None = None,
    solver: OneOrMore[Solver] | None = None,
    baseline: OneOrMore[Baseline] | None = None,
    llm: str | Backend | ChatFunction | None = None,
    run_dir: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    config_dir: str | Path | None = None,
) -> pd.DataFrame:
    """What `evaluate` would send with these arguments. Nothing is sent or written.

    >>> rows = preview(task="cycle", encoder=["tlg_a", "cl_owl"], settings={"limit": 20})
    >>> rows.groupby("arm")["prompt_tokens"].mean()

    Returns:
        A row for each arm that asks the model, instance and repeat. It has the first `prompt`, its
        `prompt_tokens`, and a `status`: "to_ask", "cached", "too_long", or "error" where a solver
        raises. `least_cost` and `most_cost` are the dollars still to pay, given prices. They cover
        later turns only where the solver states its `most_requests`. After a pilot,
        `expected_cost` follows from the replies of the same arm and task.
    """
    groups = {"data": data, "task": task, "encoder": encoder, "solver": solver}
    groups |= {"baseline": baseline, "llm": llm, "experiment": experiment, "run_dir": run_dir}
    described = experiment_from_python(groups, settings, config_dir)
    if described.settings.search or described.settings.command == "train":
        raise UserError(
            "preview() lists the prompts of an evaluation; for a search use `python -m graphllm "
            "command=preview`, and for training use make_dataset()."
        )
    described = repeated(described.changed({"command": "preview"}))
    return pd.DataFrame(preview_rows(_session_of(described)))


def run_session(session: Session, publish: Publish) -> analysis.Results:
    """Evaluate, after a search if the experiment has one."""
    experiment = session.experiment
    if experiment.settings.search is None:
        return evaluate_in(session, publish)
    plan_test = partial(Evaluation, session)
    return run_search(experiment, session.folder, Runner(session), plan_test, publish)


def _session_of(experiment: Experiment) -> Session:
    """A backend that shares no replies gets a new folder, unless the user names one."""
    backend, settings = experiment.objects.get("llm"), experiment.settings
    if settings.run_dir is None and backend is not None and not backend.shares_replies:
        return Session(experiment, Path(f"{run_path(settings)}-{uuid4().hex[:6]}"))
    return Session(experiment)


def _train_and_judge(experiment: Experiment) -> Results:
    train = experiment.settings.train
    if train is None or not train.is_judged or train.trial or train.estimate_gpus:
        raise UserError(
            "evaluate() returns the judged models of a whole training run; set train.judge to "
            "True, with no train.trial or estimate_gpus, or use `python -m graphllm`."
        )
    if num_processes() > 1:
        raise UserError("evaluate() trains in one process; use `torchrun -m graphllm` for more.")
    # Imported here, since TRL takes seconds to load.
    from graphllm.training.heldout_evaluation import evaluate_heldout
    from graphllm.training.run import train_model

    unload_model()
    folder = experiment.folder()
    results = evaluate_heldout(experiment, folder, train_model(experiment, folder).models)
    write_training_page(folder.path, results)
    return Results.of(results)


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

    def of_split(split: str) -> Experiment:
        arguments = {"experiment": "grpo", "data": data, "task": task, "encoder": encoder}
        own = {"command": "evaluate", "data.split": split}
        experiment = experiment_from_python(arguments, {**own, **(settings or {})}, config_dir)
        _ = experiment.workload  # which raises if the split is empty
        return experiment

    if not isinstance(settings, Mapping | None):
        raise UserError('settings must be a dict with dotted keys, such as {"data.sizes": [10]}.')
    try:
        experiment = of_split("train")
    except MissingSplitError:
        experiment = of_split("test")
    return Dataset.from_list(list(dataset_rows(experiment)))
