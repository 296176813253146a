"""`llm.engine=vllm`: tokens in and tokens out, so that prompts and records stay our own."""

import asyncio
import os
import weakref
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib.util import find_spec
from itertools import chain, count, islice, starmap
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from graphllm.core.errors import UserError, first_line
from graphllm.llm.generation import LatePrompts
from graphllm.llm.placement import Placement
from graphllm.llm.settings import LLMSettings

Result = TypeVar("Result")

# For each copy of the model. More would only wait inside vLLM, ahead of later turns.
_MOST_IN_FLIGHT = 1024
_MOST_LOGPROBS = 128  # vLLM's limit for one request
_SECONDS_BETWEEN_LOOKS = 0.05


def check_installed() -> None:
    if find_spec("vllm") is None:
        raise UserError("llm.engine=vllm needs vLLM; run pip install 'graphllm[vllm]'.")


class VllmEngine:
    """vLLM's asynchronous engine, on its own thread, since a notebook's already runs a loop."""

    def __init__(self, folder: Path, dtype: str, context: int | None, placement: Placement) -> None:
        os.environ.update(VLLM_NO_USAGE_STATS="1", VLLM_DO_NOT_TRACK="1")
        os.environ.setdefault("VLLM_LOGGING_LEVEL", "WARNING")
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
        # Its processes talk over sockets, which no other machine need reach.
        os.environ.setdefault("VLLM_HOST_IP", "127.0.0.1")
        from vllm import AsyncEngineArgs, AsyncLLMEngine
        from vllm.platforms import current_platform

        arguments = AsyncEngineArgs(
            model=str(folder),
            dtype=dtype,
            max_model_len=context,
            tensor_parallel_size=placement.spread,
            data_parallel_size=placement.copies,
            enable_prefix_caching=True,
            enforce_eager=current_platform.is_cpu(),  # compiling takes minutes there
            generation_config="vllm",  # and not the model's own sampling defaults
            disable_log_stats=True,
        )
        try:
            self._engine = AsyncLLMEngine.from_engine_args(arguments)
        except (RuntimeError, ValueError) as error:
            raise UserError(
                f"vLLM could not start ({first_line(error)}); see its log above, and try a lower "
                "llm.context_window or more llm.gpus."
            ) from None
        self._ids, self._most_in_flight = count(), _MOST_IN_FLIGHT * placement.copies
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, name="vllm", daemon=True).start()
        weakref.finalize(self, _shut_down, self._engine, self._loop)

    def generate(
        self,
        prompts: Sequence[list[int]],
        seeds: Sequence[int],
        settings: LLMSettings,
        stops: Sequence[int],
        late: LatePrompts | None = None,
    ) -> Iterator[tuple[int, list[int], bool]]:
        """As `generation.generate`."""

        async def write(index: int, prompt: list[int], seed: int) -> tuple[int, list[int], bool]:
            sampling = {"temperature": settings.temperature, "top_p": settings.top_p or 1}
            sampling |= {"top_k": settings.top_k or 0, "seed": seed}
            output = await self._ask(
                prompt, max_tokens=settings.max_new_tokens, stop_token_ids=list(stops), **sampling
            )
            return index, list(output.token_ids), output.finish_reason == "stop"

        order = sorted(range(len(prompts)), key=prompts.__getitem__)
        first = (write(index, prompts[index], seeds[index]) for index in order)
        return self._as_completed(first, lambda: starmap(write, late() if late else ()))

    def score(
        self, prompts: Sequence[list[int]], options: Sequence[list[list[int]]]
    ) -> Iterator[tuple[int, list[float]]]:
        """As `scoring.score_options`.

        Each distinct prefix of the options is one request. `prompt_logprobs` would turn the prefix
        cache off, and so read the prompt once for each option.
        """

        async def log_probabilities(context: list[int], tokens: list[int]) -> dict[int, float]:
            found: dict[int, float] = {}
            for start in range(0, len(tokens), _MOST_LOGPROBS):
                part = tokens[start : start + _MOST_LOGPROBS]
                output = await self._ask(
                    context, max_tokens=1, temperature=0, logprob_token_ids=part
                )
                found |= {token: output.logprobs[0][token].logprob for token in part}
            return found

        async def score(index: int) -> tuple[int, list[float]]:
            steps = [
                [(tuple(one[:end]), token) for end, token in enumerate(one)]
                for one in options[index]
            ]
            after = defaultdict(list)
            for prefix, token in sorted(set(chain(*steps))):
                after[prefix].append(token)
            first, *rest = (log_probabilities([*prompts[index], *one], after[one]) for one in after)
            # The first alone, so that the others find the prompt in the cache.
            found = dict(zip(after, [await first, *await asyncio.gather(*rest)], strict=True))
            return index, [sum(found[prefix][token] for prefix, token in own) for own in steps]

        return self._as_completed(map(score, sorted(range(len(prompts)), key=prompts.__getitem__)))

    async def _ask(self, prompt: list[int], **sampling: Any) -> Any:
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        only_tokens = {"detokenize": False, "output_kind": RequestOutputKind.FINAL_ONLY}
        request = {"prompt_token_ids": prompt}, SamplingParams(**sampling, **only_tokens)
        [result] = [one async for one in self._engine.generate(*request, str(next(self._ids)))]
        [output] = result.outputs
        if output.finish_reason not in ("stop", "length"):
            raise UserError(f"vLLM ended a reply with '{output.finish_reason}'; rerun to resume.")
        return output

    def _as_completed(
        self,
        waiting: Iterator[Coroutine[Any, Any, Result]],
        late: Callable[[], Iterable[Coroutine[Any, Any, Result]]] = tuple,
    ) -> Iterator[Result]:
        running: set[Future[Result]] = set()

        def start(jobs: Iterable[Coroutine[Any, Any, Result]]) -> None:
            running.update(asyncio.run_coroutine_threadsafe(job, self._loop) for job in jobs)

        try:
            while True:
                start(late())
                start(islice(waiting, max(0, self._most_in_flight - len(running))))
                if not running:
                    return
                for done in wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                    running.remove(done)
                    yield done.result()
        finally:
            for future in running:
                future.cancel()


def _shut_down(engine: Any, loop: asyncio.AbstractEventLoop) -> None:
    engine.shutdown()
    loop.call_soon_threadsafe(loop.stop)
