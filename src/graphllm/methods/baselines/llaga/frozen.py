"""A frozen language model that reads vectors among its tokens."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from graphllm.core.devices import without_cudnn_attention
from graphllm.core.errors import UserError
from graphllm.llm.generation import generate
from graphllm.llm.local import LocalModel
from graphllm.llm.prefix import PAD, SharedPrefix, attends_to_all
from graphllm.llm.scoring import score_options

PLACEHOLDER = "<graph>"
_NO_LOSS = -100


class FrozenReader:
    """Asks one question about many graphs, each given as [slots, width] vectors.

    A vector gets a token id past the vocabulary, and a hook on the embedding layer puts it in
    place. So scoring and generation share the question's prefix, as they do for any prompt.
    """

    def __init__(self, llm: LocalModel, question: str, options: Sequence[str]) -> None:
        prompt = llm.chat.render([{"role": "user", "content": question}])
        if prompt.count(PLACEHOLDER) != 1:
            raise UserError(f"prompt.llaga.question needs {PLACEHOLDER} once; mend it.")
        before, _, after = prompt.partition(PLACEHOLDER)
        self._llm = llm
        self._prompt = prompt
        [self._before] = llm.chat.encode([before])
        self._after, tails = llm.chat.encode_options(after, options)
        # The answers end, as they do in training.
        end = llm.chat.end_of_turn
        self._answers = [tail if tail[-1] == end else [*tail, end] for tail in tails]

    def length(self, slots: int) -> int:
        """The tokens of the prompt and the longest answer."""
        return len(self._before) + slots + len(self._after) + max(map(len, self._answers))

    @cached_property
    def token_norm(self) -> float:
        """The mean length of the model's own token embeddings."""
        embedding = self._llm.model.get_input_embeddings()
        tokens = torch.arange(embedding.num_embeddings, device=self._llm.device)
        with torch.no_grad():
            norms = [embedding(part).float().norm(dim=1) for part in tokens.split(8192)]
        return torch.cat(norms).mean().item()

    def loss(self, graphs: Tensor, classes: Sequence[int]) -> Tensor:
        """The cross-entropy of the answers' tokens alone."""
        model = self._llm.model.requires_grad_(False)
        answers = [torch.tensor(self._answers[index]) for index in classes]
        wanted = pad_sequence(answers, batch_first=True, padding_value=_NO_LOSS).to(model.device)
        with self._reading(graphs) as prompts, without_cudnn_attention():
            # Padding comes last, where no real token attends to it.
            begun = wanted[:, :-1].masked_fill(wanted[:, :-1] == _NO_LOSS, PAD)
            tokens = torch.cat([torch.tensor(prompts, device=model.device), begun], dim=1)
            if attends_to_all(model, tokens.size(1)):
                prefix = self._prefix
                logits = model(
                    tokens[:, prefix.length :],
                    logits_to_keep=wanted.size(1),
                    **prefix.cache_for(len(prompts)),
                ).logits
            else:
                logits = model(tokens, use_cache=False).logits[:, -wanted.size(1) :]
        return cross_entropy(logits.float().flatten(0, 1), wanted.flatten(), ignore_index=_NO_LOSS)

    def score(self, graphs: Tensor) -> Tensor:
        """[graphs, options] summed log-probabilities."""
        llm = self._llm

        def work(prompts: list[list[int]]) -> Iterator[tuple[int, list[float]]]:
            answers = [self._answers] * len(prompts)
            return score_options(llm.model, prompts, answers, llm.batch_tokens)

        with self._reading(graphs) as prompts:
            scores = dict(llm.within_memory(work, prompts))
        return torch.tensor([scores[index] for index in range(len(prompts))])

    def write(self, graphs: Tensor, seeds: Sequence[int]) -> list[str]:
        llm = self._llm

        def work(pairs: list[tuple[list[int], int]]) -> Iterator[tuple[int, str]]:
            prompts, own_seeds = zip(*pairs, strict=True)
            written = generate(llm.model, prompts, own_seeds, llm.settings, llm.batch_tokens)
            for index, tokens, stopped in written:
                yield index, llm.chat.decode_reply(self._prompt, tokens[:-1] if stopped else tokens)

        with self._reading(graphs) as prompts:
            replies = dict(llm.within_memory(work, list(zip(prompts, seeds, strict=True))))
        return [replies[index] for index in range(len(prompts))]

    @cached_property
    def _prefix(self) -> SharedPrefix:
        return SharedPrefix(self._llm.model, [[*self._before, PAD]])

    @contextmanager
    def _reading(self, graphs: Tensor) -> Iterator[list[list[int]]]:
        """Yield a prompt for each graph, which the model can read while this lasts."""
        embedding = self._llm.model.get_input_embeddings()
        first, table = embedding.num_embeddings, graphs.flatten(0, 1)
        seen: list[Tensor] = []

        def hide(_: object, inputs: tuple[Tensor]) -> Tensor:
            seen.append(inputs[0])
            return inputs[0].masked_fill(inputs[0] >= first, PAD)

        def fill(_: object, __: object, output: Tensor) -> Tensor:
            row = seen.pop() - first
            if not (row >= 0).any():
                return output
            return torch.where(row[..., None] >= 0, table[row.clamp(min=0)].to(output), output)

        ids = torch.arange(first, first + len(table)).view(len(graphs), -1).tolist()
        with embedding.register_forward_pre_hook(hide), embedding.register_forward_hook(fill):
            yield [[*self._before, *slots, *self._after] for slots in ids]
