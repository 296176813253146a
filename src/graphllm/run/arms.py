"""From an arm's spec to its object, and from that to its episodes."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from omegaconf import DictConfig

from graphllm.config.arms import changed_preset
from graphllm.core.errors import UserError
from graphllm.core.presets import as_dict, build
from graphllm.encoders.base import Encoder
from graphllm.encoders.original import OriginalText
from graphllm.llm.base import Backend
from graphllm.methods.base import Arm, Baseline
from graphllm.methods.original import OriginalSolver
from graphllm.methods.problem import TaskPrompts
from graphllm.methods.prompting import EncoderSolver, decoding_for
from graphllm.methods.questions import NoGraph
from graphllm.methods.retrieval.solver import Retrieve, RetrievingSolver
from graphllm.methods.settings import PromptSettings
from graphllm.methods.solver import PromptSolver, Solver
from graphllm.run.episode import Episode
from graphllm.run.experiment import Experiment
from graphllm.run.players import BaselinePlayer, SolverPlayer
from graphllm.store.arm_spec import ArmSpec
from graphllm.tasks.workload import Workload


def build_arm(experiment: Experiment, name: str, spec: ArmSpec | None = None) -> Arm:
    """One of the experiment's arms, or the one that `spec` describes."""
    spec = spec or experiment.arms[name]
    built = experiment.build(f"arms.{name}", spec.settings)
    if spec.kind == "encoder":
        return encoder_solver(experiment, built, experiment.prompt_settings(name, spec))
    if not isinstance(built, Solver | Baseline):
        raise UserError(
            f"The {spec.kind} {name} is a {type(built).__name__}; make it a subclass of "
            f"{spec.kind.capitalize()}."
        )
    return built


def encoder_solver(
    experiment: Experiment, encoder: Encoder, around: PromptSettings
) -> EncoderSolver:
    solver = OriginalSolver if isinstance(encoder, OriginalText) else EncoderSolver
    return solver(encoder, around, experiment.labeler(around.wl))


def encoder_solvers(experiment: Experiment) -> dict[str, EncoderSolver]:
    """The experiment's arms that are one encoder's prompt."""
    names = (name for name, spec in experiment.arms.items() if spec.kind == "encoder")
    arms = {name: build_arm(experiment, name) for name in names}
    return {name: arm for name, arm in arms.items() if isinstance(arm, EncoderSolver)}


def tasks_for(arm: Arm, workload: Workload) -> list[str]:
    tasks, instances = workload.tasks, workload.instances
    return [name for name in tasks if instances[name] and arm.applies_to(tasks[name])]


def baseline_episodes(name: str, baseline: Baseline, workload: Workload) -> list[Episode]:
    players = (BaselinePlayer(name, baseline, workload, t) for t in tasks_for(baseline, workload))
    return [Episode(player, one) for player in players for one in workload.instances[player.task]]


def solver_episodes(
    experiment: Experiment,
    name: str,
    solver: Solver,
    backend: Backend,
    *,
    spec: ArmSpec | None = None,
    workload: Workload | None = None,
    repeats: int | None = None,
) -> list[Episode]:
    """Making them sends nothing. What is left out is the experiment's own."""
    workload, episodes = workload or experiment.workload, []
    repeats = repeats or experiment.settings.repeats
    for task in tasks_for(solver, workload):
        prompts = task_prompts(experiment, name, solver, backend, workload, task, spec)
        player = SolverPlayer(name, solver, prompts, experiment.settings.clarify)
        for instance in solver.instances(workload, task):
            count = 1 if instance.variant_of else repeats
            episodes += [Episode(player, instance, repeat) for repeat in range(count)]
    return episodes


def task_prompts(
    experiment: Experiment,
    name: str,
    solver: Solver,
    backend: Backend,
    workload: Workload,
    task: str,
    spec: ArmSpec | None = None,
) -> TaskPrompts:
    if isinstance(solver, Retrieve):
        solver, spec = (
            _solver_for(experiment, name, spec or experiment.arms[name], backend, solver),
            None,
        )
    if isinstance(solver, PromptSolver) and (spec is None or spec.kind != "solver"):
        decoding = decoding_for(task, workload.tasks[task], backend)
        return TaskPrompts(
            workload, task, backend, decoding, solver, lambda _: solver, experiment.sandbox
        )
    if backend.settings.decoding == "score":
        raise UserError(
            f"llm.decoding=score, but the solver {name} needs written replies; use "
            "llm.decoding=generate."
        )
    solver_for = partial(_solver_for, experiment, name, spec or experiment.arms[name], backend)
    return TaskPrompts(
        workload, task, backend, "generate", solver_for(NoGraph()), solver_for, experiment.sandbox
    )


def _solver_for(
    experiment: Experiment, name: str, spec: ArmSpec, backend: Backend, choice: Any
) -> PromptSolver:
    """The prompts that a solver asks for, under the settings of the solver's arm."""
    built, spec = _built(experiment, name, spec, choice)
    if not isinstance(built, Retrieve):
        return encoder_solver(experiment, built, experiment.prompt_settings(name, spec))
    encoder, spec = _built(experiment, name, spec, built.encoder)
    around = experiment.prompt_settings(name, spec)
    return RetrievingSolver(built, encoder, around, experiment.labeler(around.wl), backend)


def _built(experiment: Experiment, name: str, spec: ArmSpec, choice: Any) -> tuple[Any, ArmSpec]:
    """The encoder or `Retrieve` that `choice` stands for, and the settings around its text."""
    if isinstance(choice, Encoder | Retrieve):
        return choice, spec
    if not isinstance(choice, str | Mapping):
        raise UserError(
            f"{name} asks for the encoder {choice!r}; give a preset's name, an Encoder, or "
            'settings such as {"encoder": "tlg_a", "hops": 2}.'
        )
    named = {"encoder": choice} if isinstance(choice, str) else dict(as_dict(DictConfig(choice)))
    if "solver" not in named:
        named.setdefault("encoder", "composed")
    own = changed_preset(name, named, experiment.composer).resolved_within(spec, experiment.config)
    built = build(f"arms.{name}.encoder", own.settings)
    if not isinstance(built, Encoder | Retrieve):
        raise UserError(f"{name} asks for the prompt of {choice!r}; name an encoder, or retrieve.")
    return built, own
