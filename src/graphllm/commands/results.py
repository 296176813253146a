"""An evaluation's records as metrics, a page, terminal output and rows for wandb."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from graphllm.analysis.rows import NO_MODEL, Row, values_of
from graphllm.analysis.sections import analyze
from graphllm.commands.heading import task_heading
from graphllm.commands.job import Job
from graphllm.files import write_atomically
from graphllm.hashing import digest
from graphllm.methods.base import Method
from graphllm.report import tables
from graphllm.report.page.build import write_page
from graphllm.report.plotting import save_figure
from graphllm.report.regraph_figures import regraph_figures
from graphllm.runs.records import Record
from graphllm.runs.spending import Spending
from graphllm.tasks.node_class import NodeClass
from graphllm.versions import installed_version


class Results:
    """`missing` counts the replies that a stopped run lacks."""

    def __init__(
        self,
        job: Job,
        methods: Mapping[str, Method],
        records: Sequence[Record],
        missing: int,
        spending: Spending,
    ) -> None:
        self._job = job
        self._records = records
        self._missing = missing
        self._spending = spending
        rows = list(_rows(job, methods, records))
        self._model = next((row.model for row in rows if row.asks_model), None)
        against = job.settings.report.against
        # A run that was stopped early may not have reached its reference.
        against = against if against in values_of(rows, "arm") else None
        self._sections = analyze(rows, against, job.settings.distance_bins)

    @property
    def metrics(self) -> dict[str, Any]:
        """The content of metrics.json."""
        workload, found = self._job.workload, {part.task: part for part in self._sections}
        tasks = {
            name: {
                "instances": len(workload.instances[name]),
                "skipped": dict(workload.skipped[name]),
                "arms": found[name].metrics if name in found else {},
                "comparisons": found[name].comparisons if name in found else [],
            }
            for name in workload.tasks
        }
        spent = self._spending.to_dict()
        return {"model": self._model, "missing": self._missing, "spent": spent, "tasks": tasks}

    def write(self) -> None:
        job, metrics = self._job, self.metrics
        settings, path = job.settings, job.folder.path
        job.folder.write_summary("metrics", metrics)
        _draw_if_changed(path / "plots", {settings.llm.label: metrics["tasks"]})
        facts = {
            "model": self._model or "none",
            "data": f"{settings.data.name}, {settings.data.split} split",
            "sizes": ", ".join(map(str, settings.data.sizes)),
            "seeds": f"{settings.seed}, data {settings.data.seed}",
            "run": path.name,
        }
        title = f"{settings.name} on {settings.data.name}"
        order = list(job.workload.tasks)
        sections = sorted(self._sections, key=lambda section: order.index(section.task))
        warnings = [*_warnings(self._records, self._missing)]
        write_page(path / "report.html", title, sections, facts=facts, warnings=warnings)


def summarize(
    job: Job, records: Sequence[Record], missing: int, spending: Spending
) -> dict[str, Any]:
    """The content of metrics.json, less what each arm was given."""
    return Results(job, {}, records, missing, spending).metrics


def print_results(
    job: Job, metrics: dict[str, Any], records: Sequence[Record], spending: Spending
) -> None:
    for task, part in metrics["tasks"].items():
        if arms := part["arms"]:
            blocks = [task_heading(job, task, metrics["model"]), tables.results_table(arms)]
            more = (tables.rewrite_rows(arms), tables.flip_rows(arms))
            blocks += [tables.table(rows) for rows in more if rows]
            blocks += [tables.breakdown_table(arms, d) or "" for d in job.settings.breakdown]
            blocks.append(tables.verdicts_text(part.get("comparisons", ())))
            print("", "\n\n".join(filter(None, blocks)), sep="\n")
    print("", *_warnings(records, metrics["missing"]), sep="\n")
    if spending.requests:
        print(f"Spent: {spending}")
    if figures := sorted(job.folder.path.glob("plots/*.png")):
        print(f"Plots: {', '.join(map(str, figures))}")
    if (page := job.folder.path / "report.html").is_file():
        print(f"Report: {page}")
    print(f"Run folder: {job.folder.path}", flush=True)


def record_rows(job: Job, records: Sequence[Record]) -> Iterator[dict[str, Any]]:
    """Flat rows in which each column has one type, as a wandb table needs."""
    for row in _rows(job, {}, records):
        instance, record = row.instance, row.record
        yield {
            "instance": instance.id,
            "task": instance.task,
            "size": instance.size,
            "arm": record.arm,
            "repeat": record.repeat,
            "gold": str(instance.gold),
            "prediction": None if record.prediction is None else str(record.prediction),
            "outcome": record.outcome,
            "prompt": "\n\n".join(message["content"] for message in record.prompt),
            "reply": record.reply,
            "prompt_tokens": record.prompt_tokens,
        }


def _draw_if_changed(folder: Path, by_model: dict[str, Any]) -> None:
    """Drawing takes seconds, so a file notes what the plots in `folder` were drawn from."""

    def state() -> str:
        files = sorted(file.name for file in folder.glob("*"))
        return digest(by_model, files, installed_version("graphllm"))

    note = folder.with_name(".plots-drawn-from")
    if note.is_file() and note.read_bytes() == state().encode():
        return
    note.unlink(missing_ok=True)
    for name, figure in regraph_figures(by_model):
        save_figure(figure, folder / name)
    if folder.is_dir():
        write_atomically(note, [state()])


def _warnings(records: Sequence[Record], missing: int) -> Iterator[str]:
    if too_long := sum(record.outcome == "too_long" for record in records):
        yield (
            f"{too_long:,} prompts leave no room for a reply in the context, and are not in n. "
            "Lower data.sizes or hops, or for generation llm.max_new_tokens."
        )
    if errors := [record.error for record in records if record.outcome == "error"]:
        yield f"{len(errors):,} requests failed ({errors[0]}), and are not in n. A rerun retries."
    if missing:
        yield f"Unfinished: {missing:,} replies are missing. A rerun asks for them."


def _rows(job: Job, methods: Mapping[str, Method], records: Sequence[Record]) -> Iterator[Row]:
    workload, settings = job.whole_workload, job.settings
    instances = {instance.id: instance for instance in workload.all_instances()}
    given = {
        (name, arm): asdict(own)
        for name, task in workload.tasks.items()
        for arm, method in methods.items()
        if isinstance(task, NodeClass) and method.applies_to(task)
        if (own := method.describe_given(workload, name))
    }
    has_model = any(record.model for record in records) or any(
        g["decoding"] for g in given.values()
    )
    model = settings.llm.label if has_model else NO_MODEL
    for record in records:
        instance = instances[record.instance]
        yield Row(
            instance,
            record,
            workload.tasks[instance.task].answer_type,
            instance.task,
            instance.dataset,
            model,
            record.arm,
            str(settings.seed),
            unit=(instance.id,),
            given=given.get((instance.task, record.arm)),
        )
