"""Judging a training run: its models on held-out graphs, against the last but one."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from graphllm.analysis.results import Results
from graphllm.core.devices import free_memory
from graphllm.hashing import digest
from graphllm.run.job import Job
from graphllm.run.run import run_evaluation
from graphllm.store.judged import with_sizes_apart
from graphllm.store.training_log import JUDGED
from graphllm.training.splits import judging_job


def judge_models(job: Job, models: Mapping[str, Path | None]) -> Results:
    """Evaluate each of `models` in a run folder of its own. None stands for `llm.model`."""
    assert job.settings.train is not None
    shared, runs = judging_job(job), []
    for name, folder in models.items():
        free_memory()
        weights = {} if folder is None else {"llm.model": str(folder), "llm.revision": None}
        one = shared.changed({"llm.name": name, "report.against": None, **weights})
        one.whole_workload = shared.whole_workload
        # Under its hash, so that a finished run can be judged again on other graphs.
        place = job.folder.path / JUDGED / f"{name}-{digest(one.folder.identity)[:8]}"
        one.folder = type(one.folder)(place, one.folder.identity)
        runs += run_evaluation(one, lambda _: None).runs
    sizes = job.settings.train.holdout.sizes
    runs = [replace(run, instances=with_sizes_apart(run.instances, sizes)) for run in runs]
    report = job.settings.report.model_dump(exclude={"runs"})
    report["against"] = report["against"] or list(models)[-2]
    results = Results(runs, folder=job.folder.path, **report)
    job.folder.write_summary("metrics", results.report_metrics)
    return results
