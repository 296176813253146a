"""A model that runs in this process, through transformers or vLLM."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import torch
from transformers import AutoConfig, GenerationConfig

from graphllm.core.devices import free_memory, pick_device
from graphllm.core.errors import UserError, first_line
from graphllm.hashing import digest
from graphllm.llm.base import ERROR, Backend, Reply, Request
from graphllm.llm.chat import ChatTokenizer
from graphllm.llm.checkpoint import Checkpoint, unloadable
from graphllm.llm.feed import RequestFeed, late_requests
from graphllm.llm.loaded_model import kept_or_loaded
from graphllm.llm.placement import Placement, card_sizes, place, size_of
from graphllm.llm.settings import LLMSettings
from graphllm.llm.templates import reasoning_length
from graphllm.llm.tool_calls import with_calls

if TYPE_CHECKING:
    from transformers import PreTrainedModel

    from graphllm.llm.packed.cache import DecodingCache
    from graphllm.llm.vllm_engine import VllmEngine

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_BATCH_TOKENS = 64
_TOKENIZED_AT_ONCE = 512
_SERVER_ONLY = ("base_url", "extra_body", "reasoning_effort", "tokenizer")


class LocalModel(Backend):
    """The weights, and the code that runs them, load on the first `answer`.

    So a preview or a finished run loads neither.
    """

    def __init__(self, settings: LLMSettings, seed: int) -> None:
        super().__init__(settings, seed)
        for name in _SERVER_ONLY:
            if getattr(settings, name) is not None:
                raise UserError(f"llm.{name} does not apply to a local model; add llm=server.")
        if settings.temperature is None:
            raise UserError("A local model needs llm.temperature; give 0 for greedy decoding.")
        self.device = pick_device(settings.device, "llm.device")
        self.dtype = _best_dtype(self.device) if settings.dtype == "auto" else settings.dtype
        self._checkpoint = Checkpoint(str(settings.model), settings.revision)
        self.chat = ChatTokenizer(self._checkpoint, settings)
        self._tails: dict[tuple[str, ...], list[list[int]]] = {}
        self._kept: list[DecodingCache] = []
        if self.chat.begins_by_reasoning and settings.thinking is False:
            raise UserError(f"{settings.model} always thinks first; set llm.thinking=true.")
        if settings.decoding == "score":
            self._check_scoring()

    @property
    def can_score(self) -> bool:  # type: ignore[override]
        return not self.chat.begins_by_reasoning

    @property
    def takes_tools(self) -> bool:  # type: ignore[override]
        return self.chat.takes_tools

    def describe(self) -> dict[str, Any]:
        described = {
            "revision": self._checkpoint.revision,
            "fingerprint": self._checkpoint.fingerprint,
            "dtype": self.dtype,
        }
        optional = {"date": self.chat.date, "engine": self.settings.engine}
        return described | {key: value for key, value in optional.items() if value}

    def rest(self) -> None:
        self._kept.clear()

    def key(self, request: Request) -> str:
        key = super().key(request)
        return digest(key, self.chat.end_of_turn)[:32] if self._needs_end_of_turn(request) else key

    def prepare(self) -> None:
        self.weights_folder(to_load=False)

    def weights_folder(self, to_load: bool = True) -> Path:
        """The model's files, downloaded if need be."""
        from graphllm.llm.weights import check_loadable

        check_loadable(self._config, str(self.settings.model), on_this_machine=to_load)
        return self._checkpoint.with_weights()

    @cached_property
    def context_window(self) -> int | None:
        own = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        chosen = self.settings.context_window
        if own and chosen and chosen > own:
            raise UserError(f"llm.context_window={chosen} is past the model's; give {own} or less.")
        return chosen or own

    @cached_property
    def batch_tokens(self) -> int:
        """How many tokens the cache holds. The default follows the memory beside the weights."""
        from graphllm.llm.packed.model import default_batch_tokens

        return self.settings.batch_tokens or default_batch_tokens(self.model)

    @property
    def hidden_size(self) -> int:
        return self._config.get_text_config().hidden_size

    def render(self, request: Request) -> str:
        return self.chat.render(request.messages, request.tools)

    def count_tokens(self, request: Request) -> int:
        return len(self.chat.encode([self.render(request)])[0])

    def still_fits(self, request: Request, reply: Reply) -> bool:
        # The reply's key covers the tokenizer, so its count holds, and tokenizing is slow.
        return self.fits(request, reply.prompt_tokens or self.count_tokens(request))

    def longest_reply(self, request: Request) -> int:
        if request.options is None:
            return self.settings.max_new_tokens
        return max(map(len, self._option_tokens(request)))

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        scored = [i for i, request in enumerate(requests) if request.decoding == "score"]
        for position, reply in self.within_memory(self._score, [requests[i] for i in scored]):
            yield scored[position], reply
        answered: set[int] = set()
        for index, reply in self._halving_batches(lambda: self._generate(requests, answered)):
            answered.add(index)
            yield index, reply

    def within_memory(
        self, work: Callable[[list[Item]], Iterator[tuple[int, Result]]], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Yield what `work` does. When memory runs out, halve `batch_tokens` and do the rest."""
        waiting = dict(enumerate(items))

        def do_the_rest() -> Iterator[tuple[int, Result]]:
            if indices := list(waiting):
                for position, result in work(list(waiting.values())):
                    del waiting[indices[position]]
                    yield indices[position], result

        return self._halving_batches(do_the_rest)

    def _halving_batches(self, attempt: Callable[[], Iterator[Result]]) -> Iterator[Result]:
        while True:
            try:
                yield from attempt()
                return
            except torch.OutOfMemoryError:
                if "model" not in vars(self):
                    raise UserError(
                        f"The weights of {self.settings.model} do not fit {self.device} in "
                        f"{self.dtype}; use a smaller model, or a GPU with more free memory."
                    ) from None
                if self.batch_tokens <= _FEWEST_BATCH_TOKENS:
                    raise UserError(
                        f"{self.device} ran out of memory on its smallest batch; use a smaller "
                        "model or shorter prompts, and rerun."
                    ) from None
            self.batch_tokens //= 2
            self.rest()
            log.warning(
                f"{self.device} ran out of memory; llm.batch_tokens={self.batch_tokens} now."
            )
            free_memory()

    def _option_tokens(self, request: Request) -> list[list[int]]:
        options = request.options or ()
        if options not in self._tails:
            _, self._tails[options] = self.chat.encode_options(self.render(request), options)
        return self._tails[options]

    def _needs_end_of_turn(self, request: Request) -> bool:
        """Whether the reply would differ if only the model's listed stop tokens were known."""
        end = self.chat.end_of_turn
        if end == self.chat.tokenizer.eos_token_id:
            return False
        if request.options is None:
            return end not in self._listed_stops
        return self._option_tokens(request)[0][-1:] == [end]

    @cached_property
    def stop_tokens(self) -> list[int]:
        every = {*self._listed_stops, *self.chat.stop_tokens}
        return sorted(token for token in every if token is not None)

    @cached_property
    def _listed_stops(self) -> list[int]:
        try:
            listed = GenerationConfig.from_pretrained(self._checkpoint.folder).eos_token_id
        except OSError:
            listed = GenerationConfig.from_model_config(self._config).eos_token_id
        return listed if isinstance(listed, list) else [listed]

    def _check_scoring(self) -> None:
        if not self.can_score:
            raise UserError(
                f"{self.settings.model} begins each reply by thinking, where no option can be "
                "scored; use llm.decoding=generate."
            )

    def _score(self, requests: list[Request]) -> Iterator[tuple[int, Reply]]:
        """In parts, so that the first scores need not wait for the last prompt's tokens."""
        self._check_scoring()
        self.rest()
        # In this order, prompts with a common prefix fall into one part.
        order = sorted(range(len(requests)), key=lambda index: requests[index].texts())
        for start in range(0, len(order), _TOKENIZED_AT_ONCE):
            part = order[start : start + _TOKENIZED_AT_ONCE]
            for position, reply in self._score_part([requests[index] for index in part]):
                yield part[position], reply

    def _score_part(self, requests: list[Request]) -> Iterator[tuple[int, Reply]]:
        from graphllm.llm.scoring import score_options

        options = [request.options or () for request in requests]
        prompts, tails = zip(
            *map(self.chat.encode_options, map(self.render, requests), options), strict=True
        )
        if self.settings.engine:
            scored = self._vllm.score(prompts, tails)
        else:
            scored = score_options(self.model, prompts, tails, self.batch_tokens)
        for index, values in scored:
            if all(map(math.isfinite, values)):
                used = self.count_tokens(requests[index])
                scores = dict(zip(options[index], values, strict=True))
                yield index, Reply(max(scores, key=scores.__getitem__), "stop", used, 0, scores)
            else:
                problem = f"the scores are not finite in {self.dtype}; try llm.dtype=float32"
                yield index, Reply(None, ERROR, error=problem)

    def _generate(
        self, requests: Sequence[Request], answered: Container[int]
    ) -> Iterator[tuple[int, Reply]]:
        from graphllm.llm.generation import generate

        # For each prompt that `generate` was given: its request's index, its text and its length.
        given: list[tuple[int, str, int]] = []

        def prompts_of(candidates: Iterable[int]) -> list[tuple[int, list[int], int]]:
            indices = [i for i in candidates if requests[i].decoding == "generate"]
            texts = [self.render(requests[i]) for i in indices]
            prompts = self.chat.encode(texts) if texts else []
            seeds = [int(self.key(requests[i])[:15], 16) for i in indices]
            numbered = list(zip(count(len(given)), prompts, seeds))
            given.extend(zip(indices, texts, map(len, prompts), strict=True))
            return numbered

        if not (first := prompts_of(i for i in range(len(requests)) if i not in answered)):
            return
        _, prompts, seeds = zip(*first, strict=True)
        has_later_turns = isinstance(requests, RequestFeed) and requests.has_later_turns
        late = (lambda: prompts_of(late_requests(requests))) if has_later_turns else None
        if self.settings.engine:
            written = self._vllm.generate(prompts, seeds, self.settings, self.stop_tokens, late)
        else:
            budget = self.batch_tokens
            written = generate(self.model, prompts, seeds, self.settings, budget, late, self._kept)
        for position, tokens, stopped in written:
            index, prompt, prompt_tokens = given[position]
            text = self.chat.decode_reply(prompt, tokens[:-1] if stopped else tokens)
            reply = Reply(text, "stop" if stopped else "length", prompt_tokens, len(tokens))
            if length := reasoning_length(text):
                [reasoning] = self.chat.encode([text[len(self.chat.opening(prompt)) : length]])
                reply = replace(reply, reasoning_tokens=min(len(reasoning), len(tokens)))
            yield index, with_calls(reply, requests[index])

    @cached_property
    def _config(self) -> Any:
        try:
            return AutoConfig.from_pretrained(self._checkpoint.folder, trust_remote_code=False)
        except Exception as error:  # a mistyped field raises the Hub's own validation errors
            raise unloadable(str(self.settings.model), first_line(error)) from None

    @cached_property
    def placement(self) -> Placement:
        """Raises a `UserError` if the model cannot fit, before any weights are fetched."""
        from graphllm.llm.weights import check_loadable

        check_loadable(self._config, str(self.settings.model))
        size = size_of(self._config, self.dtype) if (cards := card_sizes(self.device)) else None
        return place(self.settings, size, self.context_window or 0, cards)

    @cached_property
    def model(self) -> PreTrainedModel:
        if self.settings.engine:
            raise UserError(
                "This needs the model's own layers, which vLLM hides; set llm.engine=null."
            )
        return kept_or_loaded(self._loaded_as, self._load)

    @cached_property
    def _vllm(self) -> VllmEngine:
        from graphllm.llm.vllm_engine import VllmEngine, check_installed

        def start() -> VllmEngine:
            check_installed()
            placement = self.placement
            return VllmEngine(self.weights_folder(), self.dtype, self.context_window, placement)

        return kept_or_loaded(self._loaded_as, start)

    def _loaded_as(self) -> str:
        context = self.settings.engine and self.context_window
        return digest(self.describe(), str(self.device), self.settings.gpus, context)

    def _load(self) -> PreTrainedModel:
        from graphllm.llm.weights import load_weights

        spread, first = self.placement.spread, self.device.index or 0
        cards = dict(enumerate(card_sizes(self.device)[:spread], first)) if spread > 1 else None
        stops, name = self.chat.stop_tokens, str(self.settings.model)
        model = load_weights(self.weights_folder(), self.dtype, stops, name, cards)
        return (model if cards else model.to(self.device)).eval()


def _best_dtype(device: torch.device) -> str:
    # Most CPUs emulate bfloat16, several times slower than they run float32.
    if device.type != "cuda":
        return "float32"
    return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
