"""The warm-up's rows: episodes that the verifier has found right."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from graphllm.config.training import OWN, TrainSettings
from graphllm.core.devices import free_memory
from graphllm.core.errors import UserError
from graphllm.hashing import seeded
from graphllm.llm.base import Reply, Request
from graphllm.llm.function import FunctionModel
from graphllm.llm.generation import generate
from graphllm.llm.local import LocalModel
from graphllm.training.episodes.experts import check_expert, own_expert, scripted_reply
from graphllm.training.episodes.playing import (
    Play,
    Question,
    SolverData,
    Turn,
    Writer,
    play_out,
    waiting_calls,
)

_PLAYED_AT_ONCE = 512
_QUESTIONS_FOR_VOCABULARY = 300


def warmup_rows(
    questions: Sequence[Question], model: LocalModel, train: TrainSettings
) -> list[dict[str, list[int]]]:
    """It plays as many questions as the warm-up has room for, and each at most once."""
    warmup, is_own = train.warmup, train.warmup.expert == OWN
    wanted = min(len(questions), warmup.steps * warmup.sequences_per_step)
    chosen = seeded("warmup", model.seed).sample(questions, wanted)
    # A second copy, so that its weights can go before the trainer loads them.
    write = (
        _sampling(LocalModel(model.settings, model.seed), train)
        if is_own
        else _scripted(chosen, model, train)
    )
    rows = []
    for start in range(0, wanted, _PLAYED_AT_ONCE):
        plays = list(map(Play.of, chosen[start : start + _PLAYED_AT_ONCE]))
        play_out(plays, model, write, train.max_prompt_tokens)
        for play in plays:
            record = play.episode.record
            if record and record.correct and record.turns <= (warmup.max_turns or record.turns):
                rows += [
                    {"input_ids": ids, "completion_mask": mask} for ids, mask in play.sequences
                ]
    del write
    free_memory()
    if not rows:
        fix = "leave train.warmup.expert null" if is_own else "raise train.max_prompt_tokens"
        raise UserError(
            f"None of the warm-up's {wanted:,} episodes is right and short enough; {fix}, or "
            "raise llm.max_new_tokens, train.warmup.max_turns or the solver's max_turns."
        )
    return rows


def episode_texts(data: SolverData, train: TrainSettings) -> Iterator[str]:
    """The messages of some episodes, for the vocabulary of a model that does not exist yet."""
    settings = data.experiment.settings
    questions = data.questions(FunctionModel(settings.llm, settings.seed, str, ""))
    chosen = seeded("vocabulary").sample(questions, min(len(questions), _QUESTIONS_FOR_VOCABULARY))
    reply_of, plays = _expert(chosen, train), list(map(Play.of, chosen))
    while calls := list(waiting_calls(plays)):
        for play, call in calls:
            call.reply = Reply(reply_of(play, call.request), "stop")
    for play in plays:
        assert play.episode.record is not None
        yield from (message["content"] for message in play.episode.record.messages())


def _expert(questions: Sequence[Question], train: TrainSettings) -> Callable[[Play, Request], str]:
    if train.warmup.expert not in (None, OWN):
        expert = own_expert(str(train.warmup.expert))
        return lambda play, request: expert(request.messages, play.episode.instance)
    for solver, episode in questions:
        check_expert(solver, episode.player.arm, episode.player.task)
    return lambda play, _: scripted_reply(play)


def _scripted(questions: Sequence[Question], model: LocalModel, train: TrainSettings) -> Writer:
    reply_of, chat = _expert(questions, train), model.chat

    def write(turns: Sequence[Turn]) -> list[list[int]]:
        texts = [chat.continuation(one.text, reply_of(one.play, one.request)) for one in turns]
        replies = ([*tokens, chat.end_of_turn] for tokens in (chat.encode(texts) if texts else ()))
        return [reply[: model.settings.max_new_tokens] for reply in replies]

    return write


def _sampling(model: LocalModel, train: TrainSettings) -> Writer:
    """As GRPO samples."""
    own = {"temperature": train.grpo.temperature, "top_p": 1.0, "top_k": None}
    settings, seeds = model.settings.model_copy(update=own), count(model.seed % 2**31 << 24)

    def write(turns: Sequence[Turn]) -> list[list[int]]:
        prompts = [turn.tokens for turn in turns]
        written = generate(
            model.model, prompts, [next(seeds) for _ in turns], settings, model.batch_tokens
        )
        return [tokens for _, tokens, _ in sorted(written)]

    return write
