"""Free generation whose result does not depend on how the prompts are batched."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from transformers import GenerationConfig, PreTrainedModel

from graphllm.llm.drafts import Copier, Drafter
from graphllm.llm.packed.architecture import CacheShape, cache_shape
from graphllm.llm.packed.cache import DecodingCache
from graphllm.llm.packed.model import padded_tokens, step_tokens
from graphllm.llm.packed.slots import Slots
from graphllm.llm.packed.step import Span
from graphllm.llm.padded import generate_padded
from graphllm.llm.sampling import next_tokens
from graphllm.llm.settings import LLMSettings

# More rows gain little speed, and each has logits for the whole vocabulary.
_MOST_ROWS = 512
# A prompt joins only if every row can then grow by this much, so that few are sent back.
_ROOM_TO_GROW = 256
# A step with prompts cannot be replayed, so a batch takes them every rows / this many steps.
_ROWS_PER_STEP_OF_WAITING = 16
# A late prompt may be this many tokens longer than twice the longest first prompt and its reply.
_ROOM_FOR_LATER_TURNS = 8_192

# Gives the index, tokens and seed of each prompt that has become ready since its last call.
LatePrompts = Callable[[], Iterable[tuple[int, list[int], int]]]


def keep_only_stop_tokens(model: PreTrainedModel, *further: int | None) -> None:
    """Drop the model's own sampling defaults, such as a repetition penalty, which would win."""
    own = model.generation_config.eos_token_id
    listed = [*(own if isinstance(own, list) else [own]), *further]
    stops = {token for token in listed if token is not None}
    model.generation_config = GenerationConfig(
        eos_token_id=sorted(stops) or None, pad_token_id=min(stops, default=0)
    )


@torch.inference_mode()
def generate(
    model: PreTrainedModel,
    prompts: Sequence[list[int]],
    seeds: Sequence[int],
    settings: LLMSettings,
    batch_tokens: int,
    late: LatePrompts | None = None,
    kept: list[DecodingCache] | None = None,
) -> Iterator[tuple[int, list[int], bool]]:
    """Yield each prompt's index, the tokens written, and whether the last of them is a stop.

    A reply is yielded as it ends, and a waiting prompt takes its place. The cache holds
    `batch_tokens` tokens, or one prompt with its longest reply if that is more.

    `late` is asked after each step, and its prompts go ahead of those that have yet to start.
    Nothing is yielded for one that the running batch has no room for. With `late`, finished
    sequences stay in the cache for their next turns, and `kept` holds it until the next call.
    """
    shape = cache_shape(model)
    room = shape.longest - settings.max_new_tokens
    if packable := [index for index, prompt in enumerate(prompts) if len(prompt) <= room]:
        rows = (_Row(index, prompts[index], seeds[index]) for index in packable)
        yield from _Batch(model, shape, rows, settings, batch_tokens, late, kept).run()

    rest = [index for index, prompt in enumerate(prompts) if len(prompt) > room]
    if rest and kept:
        kept.clear()
    own_prompts, own_seeds = [prompts[i] for i in rest], [seeds[i] for i in rest]
    budget = min(batch_tokens, padded_tokens(model))
    for place, tokens, stopped in generate_padded(model, own_prompts, own_seeds, settings, budget):
        yield rest[place], tokens, stopped


class _Row:
    """A prompt and its reply so far. `slots` are those of the tokens that have run."""

    def __init__(self, index: int, prompt: list[int], seed: int) -> None:
        self.index = index
        self.prompt = prompt
        self.seed = seed
        self.written: list[int] = []
        self.slots: Slots = np.empty(0, np.int32)
        self.generator: torch.Generator | None = None
        self.draft: list[int] = []
        self.copier: Copier | None = None


class _Batch:
    """Continuous batching. When the cache is full the newest row goes back to wait."""

    def __init__(
        self,
        model: PreTrainedModel,
        shape: CacheShape,
        rows: Iterable[_Row],
        settings: LLMSettings,
        batch_tokens: int,
        late: LatePrompts | None,
        kept: list[DecodingCache] | None,
    ) -> None:
        self._settings = settings
        self._late, self._kept = late, kept
        self._device = model.device
        self._stops = set(model.generation_config.eos_token_id or ())
        self._step_tokens = step_tokens(model)
        self._waiting = deque(sorted(rows, key=lambda row: row.prompt))
        # Rows that were sent back, and then the late ones. They go first.
        self._urgent: deque[_Row] = deque()
        self._running: list[_Row] = []

        most_rows = _MOST_ROWS if late else min(_MOST_ROWS, len(self._waiting))
        longest = max(len(row.prompt) for row in self._waiting) + settings.max_new_tokens
        wanted = 2 * longest + _ROOM_FOR_LATER_TURNS if late else longest
        capacity = max(longest, min(batch_tokens, (most_rows + 1) * wanted))
        # Taken out of `kept`, since a batch that is abandoned leaves it in disorder.
        cache = kept.pop() if kept else None
        if not (cache and late and cache.longest >= longest):
            del cache  # or two would be in memory at once
            cache = DecodingCache(
                model, shape, capacity, most_rows, min(wanted, capacity, shape.longest)
            )
        self._cache, self._slots, self._longest = cache, cache.slots, cache.longest
        self._drafter = Drafter(cache.is_replayed)

    def run(self) -> Iterator[tuple[int, list[int], bool]]:
        steps_waited = 0
        while self._running or self._urgent or self._waiting:
            spans = self._continue_rows()
            steps_waited += 1
            if steps_waited * _ROWS_PER_STEP_OF_WAITING >= len(self._running):
                spans += self._admit_rows()
                # A step that is full of prompts keeps a GPU busy, so another may follow at once.
                if sum(len(span.tokens) for span in spans) < self._step_tokens:
                    steps_waited = 0
            self._write(self._cache.forward(spans))

            rows, self._running = self._running, []
            for row in rows:
                if not self._has_ended(row):
                    self._running.append(row)
                    continue
                if self._late:
                    self._slots.keep(row.prompt + row.written[:-1], row.slots, len(row.prompt))
                self._slots.release(row.slots)
                yield row.index, row.written, row.written[-1] in self._stops
            if self._late:
                self._take(self._late)
        if self._late and self._kept is not None:
            self._kept.append(self._cache)

    def _write(self, logits: Tensor) -> None:
        """Give each row its next token, and one more for each drafted token that was right.

        A row draws noise only for the tokens that it writes, so drafts change no sample.
        """
        starts = accumulate((1 + len(row.draft) for row in self._running), initial=0)
        going = list(zip(self._running, starts, strict=False))
        greedy = None if self._settings.temperature else logits.argmax(1).tolist()
        while going:
            places = [place for _, place in going]
            if greedy is None:
                own = logits if len(places) == len(logits) else logits[places]
                generators = [row.generator for row, _ in going if row.generator]
                tokens = next_tokens(own, generators, self._settings).tolist()
            else:
                tokens = [greedy[place] for place in places]
            pairs = zip(going, tokens, strict=True)
            going = [(row, place + 1) for (row, place), token in pairs if self._add(row, token)]

    def _add(self, row: _Row, token: int) -> bool:
        """Returns whether the row goes on, since its draft had this token."""
        row.written.append(token)
        if row.copier:
            self._drafter.learn(row.copier, token)
        if row.draft and row.draft[0] == token and not self._has_ended(row):
            del row.draft[0]
            return True
        if wrong := len(row.draft):
            self._slots.release(row.slots[-wrong:])
            row.slots, row.draft = row.slots[:-wrong], []
        return False

    def _has_ended(self, row: _Row) -> bool:
        return row.written[-1] in self._stops or len(row.written) == self._settings.max_new_tokens

    def _take(self, late: LatePrompts) -> None:
        with torch.inference_mode(False):  # it runs users' solvers
            rows = sorted((_Row(*prompt) for prompt in late()), key=lambda row: row.prompt)
        room = self._longest - self._settings.max_new_tokens
        self._urgent.extend(row for row in rows if len(row.prompt) <= room)

    def _continue_rows(self) -> list[Span]:
        while self._slots.num_free < len(self._running):
            if len(self._running) == 1:
                self._slots.forget_last()
                break
            newest = min(self._running, key=lambda row: len(row.written))
            self._running.remove(newest)
            self._slots.release(newest.slots)
            self._urgent.appendleft(newest)
        self._draft()
        # Torch's attention pads each few adjacent rows to the longest of them.
        self._running.sort(key=lambda row: (-len(row.draft).bit_length(), -len(row.slots)))
        ends = list(accumulate((1 + len(row.draft) for row in self._running), initial=0))
        new_slots = self._slots.take(ends[-1])
        for row, start, end in zip(self._running, ends, ends[1:], strict=False):
            row.slots = np.concatenate([row.slots, new_slots[start:end]])
        return [Span.with_draft(row.written[-1], row.draft, row.slots) for row in self._running]

    def _draft(self) -> None:
        rows = self._running
        if not (rows and self._drafter.suits(len(rows))):
            for row in rows:
                row.copier = None
            return
        copiers = [row.copier or Copier(row.prompt + row.written) for row in rows]
        lengths = self._drafter.lengths(copiers)
        has_room = len(rows) + sum(lengths) <= self._slots.num_free
        for row, copier, length in zip(rows, copiers, lengths, strict=True):
            # A replayed step wants drafts of one length, even past the end of a reply.
            left = (
                self._longest - len(copier)
                if self._cache.is_replayed
                else self._settings.max_new_tokens - len(row.written) - 1
            )
            row.copier, row.draft = copier, copier.guess(min(length, left)) if has_room else []

    def _admit_rows(self) -> Iterator[Span]:
        promised, taken = sum(map(self._room_to_grow, self._running)), 0
        while len(self._running) < _MOST_ROWS and taken < self._step_tokens:
            if not (queue := self._urgent or self._waiting):
                return
            row = queue[0]
            tokens = row.prompt + row.written
            promised += self._room_to_grow(row)
            if self._running and self._slots.num_needed(tokens) + promised > self._slots.num_free:
                return
            num_new = self._slots.num_new(tokens)
            row.slots = self._slots.place(tokens)
            if self._settings.temperature and row.generator is None:
                row.generator = torch.Generator(self._device).manual_seed(row.seed)
            self._running.append(queue.popleft())
            taken += num_new
            yield Span(tokens[-num_new:], row.slots)

    def _room_to_grow(self, row: _Row) -> int:
        return min(_ROOM_TO_GROW, self._settings.max_new_tokens - len(row.written) - 1)
