"""What training is given: the evaluation's own prompts, and right replies for the warm-up."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from graphllm.errors import UserError
from graphllm.hashing import seeded
from graphllm.llm.base import Message
from graphllm.llm.chat import ChatTokenizer
from graphllm.methods.prompting import Prompter
from graphllm.tasks.base import Task
from graphllm.tasks.instance import Instance
from graphllm.tasks.rewriting import Reformulate
from graphllm.tasks.workload import Workload


@dataclass(frozen=True, slots=True)
class Example:
    """One instance in one encoding."""

    messages: list[Message]
    prompter: Prompter
    task: Task
    instance: Instance

    def to_row(self) -> dict[str, Any]:
        """A row of GRPO's data set, with the columns that the rewards read."""
        return {
            "prompt": self.messages,
            "task": self.instance.task,
            # As text, since one column must hold the numbers and lists of every task.
            "instance": json.dumps(self.instance.to_row()),
            "gold": json.dumps(self.instance.gold),
            "graph": self.prompter.answers.graph_text(self.instance),
            "options": list(self.prompter.answers.options(self.task, self.instance) or ()),
        }

    def trace(self, seed: int) -> str:
        """A right reply, which rewrites the graph in another format, drawn at random."""
        rng = seeded("trace", seed, self.instance.id, self.prompter.format)
        rewrite = rng.choice(self.prompter.answers.other_formats(self.instance))
        return self.prompter.answers.solution(self.task, self.instance, rewrite)


def examples_of(workload: Workload, prompters: Sequence[Prompter]) -> list[Example]:
    return [
        Example(request.messages, prompter, task, instance)
        for prompter in prompters
        for name, task in workload.tasks.items()
        for instance, request in zip(
            prompter.instances(workload, name),
            prompter.requests(workload, name, "generate"),
            strict=True,
        )
    ]


def warmup_examples(
    workload: Workload, questions: list[Example], count: int, rewrite_share: float, seed: int
) -> list[Example]:
    """`count` examples: some of the `questions`, and plain requests to rewrite the same graphs."""
    num_rewrites = round(count * rewrite_share)
    chosen = list(_draw(questions, count - num_rewrites, seed))
    if num_rewrites:
        graphs = {example.instance.graph_id for example in questions}
        prompters = list(dict.fromkeys(example.prompter for example in questions))
        requests = examples_of(Workload(workload.source, {"reformulate": Reformulate()}), prompters)
        usable = [example for example in requests if example.instance.graph_id in graphs]
        chosen += _draw(usable, num_rewrites, seed)
    return chosen


def _draw(examples: list[Example], count: int, seed: int) -> Iterator[Example]:
    """None comes twice until all have come once."""
    return islice(cycle(seeded("warmup", seed).sample(examples, len(examples))), count)


def tokenize_traces(
    examples: Sequence[Example], chat: ChatTokenizer, max_new_tokens: int, seed: int
) -> list[dict[str, list[int]]]:
    """Rows for TRL's SFTTrainer. The prompt's tokens are those that evaluation would send."""
    prompts = [chat.render(example.messages) for example in examples]
    traces = [
        example.trace(seed).removeprefix(chat.opening(prompt))
        for example, prompt in zip(examples, prompts, strict=True)
    ]
    replies = [[*tokens, chat.tokenizer.eos_token_id] for tokens in chat.encode(traces)]
    if (longest := max(map(len, replies))) > max_new_tokens:
        raise UserError(
            f"A warm-up trace has {longest} tokens, so the model would learn replies that are cut "
            f"off; raise llm.max_new_tokens={max_new_tokens}, or lower data.sizes."
        )
    return [
        {"input_ids": prompt + reply, "completion_mask": [0] * len(prompt) + [1] * len(reply)}
        for prompt, reply in zip(chat.encode(prompts), replies, strict=True)
    ]
