"""Judging a training run: its models on held-out graphs, against the last but one."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from graphllm.analysis.results import Results
from graphllm.config.identity import run_identity
from graphllm.core.devices import free_memory
from graphllm.hashing import digest
from graphllm.run.evaluation import evaluate_at
from graphllm.run.experiment import Experiment
from graphllm.store.folder import RunFolder
from graphllm.store.judged import with_sizes_apart
from graphllm.store.training_log import JUDGED
from graphllm.training.splits import heldout_experiment


def evaluate_heldout(
    experiment: Experiment, folder: RunFolder, models: Mapping[str, Path | None]
) -> Results:
    """Evaluate each of `models` in a run folder of its own. None stands for `llm.model`."""
    assert experiment.settings.train is not None
    shared, runs = heldout_experiment(experiment), []
    for name, model in models.items():
        free_memory()
        weights = {} if model is None else {"llm.model": str(model), "llm.revision": None}
        one = shared.changed({"llm.name": name, "report.against": None, **weights})
        # Under its hash, so that a finished run can be judged again on other graphs.
        place = folder.path / JUDGED / f"{name}-{digest(run_identity(one.settings))[:8]}"
        runs += evaluate_at(place, one).runs
    sizes = experiment.settings.train.holdout.sizes
    runs = [replace(run, instances=with_sizes_apart(run.instances, sizes)) for run in runs]
    report = experiment.settings.report.model_dump(exclude={"runs"})
    report["against"] = report["against"] or list(models)[-2]
    results = Results(runs, folder=folder.path, **report)
    folder.write_summary("metrics", results.report_metrics)
    return results
