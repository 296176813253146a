"""One arm's work on one instance: from turn to turn, and at its end a record."""

import json
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from graphllm.core.deadline import DeadlinePassed
from graphllm.core.errors import UserError, first_line
from graphllm.llm.base import ERROR, Reply, Request
from graphllm.methods.solver import Solution, TurnFailed
from graphllm.run.players import Attempt, Judged, Player
from graphllm.store.records import Key, Record, grade_fields, outcome_of
from graphllm.store.transcript import Turn, transcript_of
from graphllm.tasks.grading import Grade
from graphllm.tasks.instance import Instance


@dataclass(slots=True, eq=False)
class Call:
    """A request of an episode. The runner fills in the rest."""

    request: Request
    key: str = ""
    reply: Reply | None = None
    prompt_tokens: int | None = None


class Episode:
    """It knows nothing of where replies come from, and writes no file.

    Attributes:
        calls: the requests that it has made, in order.
        future: the work that it waits for, in place of replies.
        record, grade: set once it has ended.
        fault: what its solver raised, if that ended it.
    """

    def __init__(self, player: Player, instance: Instance, repeat: int = 0) -> None:
        self.player, self.instance, self.repeat = player, instance, repeat
        self.restart()

    def restart(self) -> None:
        self.calls: list[Call] = []
        self.future: Future[Any] | None = None
        self.record: Record | None = None
        self.grade: Grade | None = None
        self.fault: BaseException | None = None
        self._attempt: Attempt | None = None
        self._turn: list[Call] = []
        self._asked_for_one = True
        self._times_asked: Counter[str] = Counter()

    @property
    def key(self) -> Key:
        return self.instance.id, self.player.arm, self.player.model, self.repeat

    @property
    def unanswered(self) -> list[Call]:
        return [call for call in self._turn if call.reply is None]

    @property
    def requests_left(self) -> int:
        """How many more it can make, or 0 if its solver does not say."""
        return max(0, (self.player.most_requests or 0) - len(self.calls))

    @property
    def can_advance(self) -> bool:
        if self.record is not None:
            return False
        return self.future.done() if self.future else not self.unanswered

    def advance(self) -> None:
        """Give the solver what it waited for, and let it run to its next `yield` or its end."""
        solution = None
        try:
            with self.player.time_limit():
                asked = self._resume()
            self._begin_turn(asked)
        except StopIteration as end:
            solution = Solution.of(end.value)
        except TurnFailed as failure:
            self._end(failure.reply, Judged(Grade(correct=False)))
        except (Exception, DeadlinePassed, SystemExit) as error:
            if not self.player.is_guarded:
                raise
            self._fail(error)
        if solution is not None:  # outside the `try`, since a verifier's fault is not the solver's
            self._grade(solution)

    def _resume(self) -> Any:
        if self._attempt is None:
            self._attempt = self.player.start(self.instance)
            return next(self._attempt.steps)
        steps, future, self.future = self._attempt.steps, self.future, None
        if future is not None:
            error = future.exception()
            return steps.throw(error) if error else steps.send(future.result())
        replies = [call.reply for call in self._turn if call.reply]
        if failed := [reply for reply in replies if not reply.answered]:
            return steps.throw(TurnFailed(failed[0]))
        return steps.send(replies[0] if self._asked_for_one else replies)

    def _begin_turn(self, asked: Any) -> None:
        self._turn = []
        if isinstance(asked, Future):
            self.future = asked
            return
        is_list = isinstance(asked, list | tuple)
        self._asked_for_one = not is_list or any(isinstance(one, Mapping) for one in asked)
        requests = [asked] if self._asked_for_one else asked
        if len(self.calls) + max(len(requests), 1) > (limit := self.player.request_limit):
            raise UserError(f"solve did not end within {limit} requests; raise its request_limit.")
        if not requests:
            raise UserError("solve yielded an empty list; yield a chat, or a list of chats.")
        self._turn = [Call(self._as_request(one)) for one in requests]
        self.calls += self._turn

    def _as_request(self, asked: Any) -> Request:
        request = asked if isinstance(asked, Request) else Request(asked)
        if request.tools and not (self.player.backend and self.player.backend.takes_tools):
            raise UserError("This model has no tool calls; see problem.takes_tools.")
        if self.player.is_guarded:
            _check_chat(request.messages)
        # Copies, since a solver may go on to change its chat.
        request = replace(request, messages=list(map(dict, request.messages)), repeat=self.repeat)
        if self.player.shares_samples or (backend := self.player.backend) is None:
            return request
        # A chat that is asked again wants another sample, and so does each instance.
        earlier = self._times_asked[chat := repr(request)]
        self._times_asked[chat] += 1
        own = "" if backend.settings.temperature == 0 else self.instance.id
        return replace(request, draw=f"{own}#{earlier}" if earlier else own)

    def _grade(self, solution: Solution) -> None:
        assert self._attempt is not None
        reply, replies = solution.reply, [call.reply for call in self.calls if call.reply]
        if isinstance(reply, str):
            # The reply itself knows whether it was cut off.
            own = (one for one in reversed(replies) if one.text == solution.reply)
            reply = next(own, None) or Reply(reply, "stop")
        try:
            details = json.loads(json.dumps(dict(solution.details), allow_nan=False))
        except (TypeError, ValueError) as error:
            self._fail(UserError(f"A Solution's details must be JSON ({error})."))
            return
        judged = self._attempt.judge(replace(solution, reply=reply))
        is_computed = self.player.backend is not None and (
            reply is None or solution.value is not None
        )
        shown = reply or next((one for one in reversed(replies) if one.answered), None)
        self._end(shown, judged, details=details or None, computed=is_computed or None)

    def _fail(self, error: BaseException) -> None:
        self.fault = error
        cause = f"{type(error).__name__}: {first_line(error)}"
        if isinstance(error, DeadlinePassed):
            cause = "solve did not yield or return within its seconds_limit"
        elif isinstance(error, UserError):
            cause = str(error)
        self._end(Reply(None, ERROR, error=cause), Judged(Grade(correct=False)))

    def _end(self, reply: Reply | None, judged: Judged, **fields: Any) -> None:
        """`reply` is the one that the record shows, or the failure that ended the episode."""
        grade, backend, (instance, arm, model, repeat) = judged.grade, self.player.backend, self.key
        turns = [Turn(c.request.messages, c.key, c.reply) for c in self.calls if c.reply]
        paid = [turn.reply for turn in turns if turn.reply.answered]
        usage = [sum(one.usage[part] for one in paid) for part in range(3)]
        outcome = outcome_of(reply or Reply("", "stop"), grade)
        if backend is None and reply is None and grade.prediction is None:
            outcome = "wrong"  # a baseline that abstains
        is_told_by_reply = not turns or (
            len(turns) == 1 and turns[0].reply is reply and not reply.tool_calls
        )
        self.grade = grade
        self.record = Record(
            instance=instance,
            arm=arm,
            model=model,
            repeat=repeat,
            prompt=turns[0].messages if turns else [],
            reply=reply.text if reply else None,
            **grade_fields(grade, scored=reply is None or reply.answered),
            outcome=outcome,
            turns=len(paid),
            prompt_tokens=sum(turn.reply.prompt_tokens for turn in turns),
            completion_tokens=sum(turn.reply.completion_tokens for turn in turns),
            cached_tokens=usage[2] or None,
            reasoning_tokens=sum(one.reasoning_tokens or 0 for one in paid) or None,
            cost=backend.settings.cost(*usage) if backend else None,
            decoding=self.player.decoding,
            request=turns[0].request if turns else None,
            finish_reason=reply.finish_reason if reply and backend else None,
            scores=reply.scores if reply else None,
            error=reply.error if reply else None,
            rewrite=grade.rewrite.to_dict() if grade.rewrite else None,
            transcript=None if is_told_by_reply else transcript_of(turns),
            **fields | dict(judged.fields),
        )
        self._attempt, self._turn = None, []
        self._times_asked.clear()


def _check_chat(chat: Any) -> None:
    def is_message(one: Any) -> bool:
        has_role = isinstance(one, Mapping) and isinstance(one.get("role"), str)
        return has_role and isinstance(one.get("content"), str)

    if not (isinstance(chat, list | tuple) and chat and all(map(is_message, chat))):
        raise UserError(
            f"solve yielded {repr(chat)[:60]}; yield a chat, which is a list of messages such as "
            '{"role": "user", "content": "..."}.'
        )
    json.dumps(list(map(dict, chat)))  # raises if a record could not hold it
