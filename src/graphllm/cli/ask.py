"""`command=ask`: one graph and one question, with the prompt and the reply. It writes no run."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.core.presets import build
from graphllm.data.files.source import FileGraph
from graphllm.data.source import Sample, Source
from graphllm.llm.base import Backend, Reply, Request
from graphllm.methods.prompting import EncoderSolver, decoding_for
from graphllm.report.refinement_figure import refinement_figure
from graphllm.run.arms import build_arm
from graphllm.run.experiment import Experiment
from graphllm.run.session import Session
from graphllm.store.records import outcome_of
from graphllm.tasks.workload import Workload

# In a drawing's metadata, so that it can be told from a picture of the user's.
_CREATOR = "graphllm ask.draw"


def run(session: Session) -> None:
    experiment = session.experiment
    ask = experiment.settings.ask
    experiment = experiment.with_source(source := _one_graph(experiment))
    backend = cache(experiment.new_backend)
    if ask.question is not None:
        draws = source.draw(source.split, source.sizes, source.per_size)
        sample = next((draw for draw in draws if isinstance(draw, Sample)), None)
        if sample is None:
            raise UserError("These data settings give no graph; loosen them.")
        _draw(sample.graph, ask.draw)
        for name, solver in _solvers(experiment):
            _converse(backend(), name, solver.free_request(sample, ask.question, ask.query))
        return

    if len(experiment.settings.task) > 1:
        raise UserError("command=ask takes one question; give task=NAME, or ask.question=TEXT.")
    [(task_name, settings)] = experiment.settings.task.items()
    task = build(f"task.{task_name}", settings)
    workload = Workload(source, {task_name: task}, query=ask.query)
    _draw(workload.instances[task_name][0].graph, ask.draw)
    decoding = decoding_for(task_name, task, backend())
    for name, solver in _solvers(experiment):
        instance = next(iter(solver.instances(workload, task_name)), None)
        if instance is None:
            raise UserError(
                f"{task_name} asks only for the format that {name} has already; choose another "
                "encoder or target."
            )
        reply = _converse(backend(), name, next(solver.requests(workload, task_name, decoding)))
        graded = solver.grade(reply, task, instance)
        answer, gold = instance.describe(graded.prediction), instance.describe_gold()
        print(f"\nAnswer: {answer}. Gold: {gold}. Outcome: {outcome_of(reply, graded)}.")


def _one_graph(experiment: Experiment) -> Source:
    """A file's whole graph, unless the command asks for a size; else a graph of the first size."""
    source, query = experiment.source, experiment.settings.ask.query
    changes: dict = {"sizes": source.sizes[:1]}
    if isinstance(source, FileGraph):
        changes["per_size"] = 1
        if not any(
            item.startswith(("data.sizes=", "data.whole=")) for item in experiment.overrides
        ):
            changes["whole"] = True
        if query and (not changes.get("whole") or "node_class" in experiment.settings.task):
            changes["target"] = query[0]
    return source.model_copy(update=changes)


def _solvers(experiment: Experiment) -> Iterator[tuple[str, EncoderSolver]]:
    """The encoders that the command chooses, or else cl_owl alone."""
    chosen = any(item.startswith(("encoder=", "+arms.")) for item in experiment.overrides)
    names = [name for name, definition in experiment.arms.items() if definition.kind == "encoder"]
    if not names:
        raise UserError("command=ask needs an encoder; give one, as in encoder=cl_owl.")
    for name in names if chosen or "cl_owl" not in names else ["cl_owl"]:
        if isinstance(method := build_arm(experiment, name), EncoderSolver):
            yield name, method


def _converse(backend: Backend, arm: str, request: Request) -> Reply:
    if not backend.fits(request, tokens := backend.count_tokens(request)):
        raise UserError(
            f"The prompt has {tokens:,} tokens, and leaves no room in a context of "
            f"{backend.context_window:,}; ask about a sample, as with data.sizes=[30], or set hops."
        )
    budget = backend.budget
    if not budget.covers(budget.cost(backend.most_usage(request))):
        raise budget.exhausted()
    print(f"\n===== {arm} =====\n{request}", flush=True)
    [(_, reply)] = backend.answer([request])
    budget.charge(reply.usage)
    if not reply.answered:
        raise UserError(f"The request failed ({reply.error or reply.finish_reason}); try again.")
    cut = " (cut off at llm.max_new_tokens)" * (reply.finish_reason == "length")
    print(f"[reply of {backend.settings.label}{cut}]\n{reply.text}")
    return reply


def _draw(graph: Data, file: str | None) -> None:
    if file is not None:
        path = Path(file).expanduser()
        if path.exists() and _CREATOR.encode() not in path.read_bytes():
            raise UserError(
                f"ask.draw={file} would replace a file that graphllm did not draw; move that away, "
                "or choose another name."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        refinement_figure(graph).savefig(path, dpi=160, metadata={"Creator": _CREATOR})
        print(f"Drawing: {path}")
