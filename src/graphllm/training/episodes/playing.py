"""Playing evaluation's own episodes, with replies from an expert or from the model in training."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field
from typing import NamedTuple

from graphllm.core.errors import UserError
from graphllm.llm.base import TOO_LONG, Backend, Reply, Request
from graphllm.llm.local import LocalModel
from graphllm.llm.tool_calls import with_calls
from graphllm.methods.solver import Solver
from graphllm.run.arms import build_arm, solver_episodes
from graphllm.run.episode import Call, Episode
from graphllm.run.experiment import Experiment
from graphllm.tasks.workload import Workload


class Question(NamedTuple):
    """An instance under one solver. `episode` is only a pattern for those that are played."""

    solver: Solver
    episode: Episode


@dataclass(frozen=True)
class SolverData:
    """The solvers that a run trains on, and their instances."""

    experiment: Experiment
    names: Sequence[str]
    workload: Workload
    validation: Workload | None

    def questions(self, backend: Backend, workload: Workload | None = None) -> list[Question]:
        found = []
        for name in self.names:
            if not isinstance(solver := build_arm(self.experiment, name), Solver):
                raise UserError(f"{name} asks no model, so there is nothing to train; drop it.")
            own = {"workload": workload or self.workload, "repeats": 1}
            episodes = solver_episodes(self.experiment, name, solver, backend, **own)  # type: ignore[arg-type]
            found += [Question(solver, episode) for episode in episodes]
        return found


class Tokens(NamedTuple):
    """One sequence. `mask` is 1 for the tokens that the model wrote, and 0 for all others."""

    ids: list[int]
    mask: list[int]


@dataclass
class Play:
    """An episode under way.

    Attributes:
        sequences: its turns. One that goes on from the very tokens of the last shares its sequence.
            Any other starts a new one, as where a chat template rewrites earlier turns.
    """

    solver: Solver
    episode: Episode
    sequences: list[Tokens] = field(default_factory=list)

    @classmethod
    def of(cls, question: Question) -> "Play":
        return cls(question.solver, Episode(question.episode.player, question.episode.instance))

    def add(self, prompt: list[int], reply: list[int]) -> None:
        goes_on = self.sequences and prompt[: len(self.sequences[-1].ids)] == self.sequences[-1].ids
        mask = self.sequences.pop().mask if goes_on else []
        self.sequences.append(
            Tokens(prompt + reply, mask + [0] * (len(prompt) - len(mask)) + [1] * len(reply))
        )


class Turn(NamedTuple):
    play: Play
    request: Request
    text: str
    tokens: list[int]


# Gives each turn's reply as tokens. It is also called with no turns, as long as `any_left` says so.
Writer = Callable[[Sequence[Turn]], Sequence[list[int]]]


def waiting_calls(plays: Sequence[Play]) -> Iterator[tuple[Play, Call]]:
    """Play each as far as it goes without the model. Programs run side by side."""
    while moving := [one.episode for one in plays if one.episode.can_advance or one.episode.future]:
        for episode in moving:
            if episode.can_advance:
                episode.advance()
        wait(episode.future for episode in moving if episode.future)
    for play in plays:
        if isinstance(play.episode.fault, Exception) and not play.episode.calls:
            raise UserError(f"{play.episode.player.arm} cannot be trained: {play.episode.fault}")
        yield from ((play, call) for call in play.episode.unanswered)


def play_out(
    plays: Sequence[Play],
    model: LocalModel,
    write: Writer,
    max_prompt_tokens: int,
    any_left: Callable[[bool], bool] = bool,
) -> None:
    """Every prompt is the one that evaluation would send. One over the limit ends its episode."""
    chat, stops = model.chat, model.stop_tokens
    while any_left(bool(calls := list(waiting_calls(plays)))):
        if scoring := next((play for play, call in calls if call.request.options), None):
            raise UserError(
                f"{scoring.episode.player.arm} scores options, so it writes no tokens to learn "
                "from; have it ask for a written reply."
            )
        texts = [model.render(call.request) for _, call in calls]
        turns = []
        for (play, call), text, tokens in zip(
            calls, texts, chat.encode(texts) if texts else (), strict=True
        ):
            if len(tokens) > max_prompt_tokens or not model.fits(call.request, len(tokens)):
                call.reply = Reply(None, TOO_LONG, len(tokens))
            else:
                turns.append((call, Turn(play, call.request, text, tokens)))
        for (call, turn), reply in zip(turns, write([turn for _, turn in turns]), strict=True):
            turn.play.add(turn.tokens, reply)
            has_ended = reply[-1] in stops
            text = chat.decode_reply(turn.text, reply[:-1] if has_ended else reply)
            said = Reply(text, "stop" if has_ended else "length", len(turn.tokens), len(reply))
            call.reply = with_calls(said, call.request)
