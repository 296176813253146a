"""The turns of an episode as one list of chat messages, in which each message stands once.

A message follows the one before it, unless `after` gives the index of another, or null where it
opens a new chat. A model's reply also has the hash of its `request`, and the fields of `Reply`.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import NamedTuple

from graphllm.llm.base import Message, Reply

_REPLY_FIELDS = [one.name for one in fields(Reply) if one.name != "text"]


class Turn(NamedTuple):
    messages: list[Message]
    request: str
    reply: Reply


def transcript_of(turns: Iterable[Turn]) -> list[Message]:
    transcript: list[Message] = []
    places: dict[tuple[int | None, str], int] = {}

    def add(message: Message, after: int | None) -> int:
        previous = len(transcript) - 1 if transcript else None
        transcript.append(message if after == previous else message | {"after": after})
        return len(transcript) - 1

    for turn in turns:
        last: int | None = None
        for message in turn.messages:
            step = last, json.dumps(message, sort_keys=True)
            if step not in places:
                places[step] = add(message, last)
            last = places[step]
        said = turn.reply.as_message()
        own = {name: getattr(turn.reply, name) for name in _REPLY_FIELDS if name not in said}
        known = {name: value for name, value in own.items() if value is not None}
        place = add(said | {"request": turn.request} | known, last)
        places.setdefault((last, json.dumps(said, sort_keys=True)), place)
    return transcript


def replies_in(transcript: Sequence[Message]) -> Iterator[tuple[str, Reply]]:
    """Each reply, also of a request that failed, with the hash of its request."""
    for message in transcript:
        if "request" in message:
            own = {name: message[name] for name in _REPLY_FIELDS if name in message}
            yield message["request"], Reply(message["content"], **own)
