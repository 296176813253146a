"""What training is given: the evaluation's own prompts, and right replies for the warm-up."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, get_args

from graphllm.core.errors import UserError
from graphllm.encoders.formats.base import Format
from graphllm.encoders.formats.similarity import CopyRule
from graphllm.hashing import seeded
from graphllm.llm.base import Message, Reply
from graphllm.llm.chat import ChatTokenizer
from graphllm.methods.prompting import EncoderSolver
from graphllm.tasks.answer import Grade
from graphllm.tasks.base import Task
from graphllm.tasks.grading import grade_reply
from graphllm.tasks.instance import Instance
from graphllm.tasks.rewriting import Reformulate
from graphllm.tasks.workload import Workload

_EVERY_FORMAT: Sequence[Format] = get_args(Format)
_HOLDS_ANY_GRAPH: Format = "graphml"


@dataclass(frozen=True, slots=True)
class Example:
    """One instance in one encoding."""

    messages: list[Message]
    solver: EncoderSolver
    task: Task
    instance: Instance

    def to_row(self, place: int | None = None) -> dict[str, Any]:
        """A row of GRPO's data set. With `place`, that number stands for the instance."""
        return {
            "prompt": self.messages,
            "task": self.instance.task,
            # As text, since one column must hold the numbers and lists of every task.
            "instance": json.dumps(self.instance.to_row()) if place is None else place,
            "gold": json.dumps(self.instance.gold),
            "graph": self.solver.answers.graph_text(self.instance),
            "options": list(self.solver.answers.options(self.task, self.instance) or ()),
        }

    def trace(self, seed: int, formats: Sequence[Format] = _EVERY_FORMAT) -> str:
        """A right reply. It first rewrites the graph in one of `formats`, drawn at random."""
        answers, rewrite = self.solver.answers, None
        if formats and self.solver.format:
            others = [one for one in answers.other_formats(self.instance) if one in formats]
            rng = seeded("trace", seed, self.instance.id, self.solver.format)
            rewrite = rng.choice(others) if others else _HOLDS_ANY_GRAPH
        return answers.solution(self.task, self.instance, rewrite)

    def grade(self, reply: str, cut: bool = False, copies: CopyRule = "format") -> Grade:
        """As evaluation would, which has only the rule "format" for a copy."""
        task, instance, answers = self.task, self.instance, self.solver.answers
        if copies == "format" or self.solver.format is None:
            return self.solver.grade(Reply(reply, "length" if cut else "stop"), task, instance)
        names, text = answers.options(task, instance), answers.graph_text(instance)
        return grade_reply(
            reply, task, instance, names=names, graph_text=text, cut=cut, copies=copies
        )


def examples_of(workload: Workload, solvers: Sequence[EncoderSolver]) -> list[Example]:
    return [
        Example(request.messages, solver, task, instance)
        for solver in solvers
        for name, task in workload.tasks.items()
        for instance, request in zip(
            solver.instances(workload, name),
            solver.requests(workload, name, "generate"),
            strict=True,
        )
    ]


def warmup_examples(
    workload: Workload,
    questions: Sequence[Example],
    count: int,
    rewrite_share: float,
    formats: Sequence[Format],
    seed: int,
) -> list[Example]:
    """`count` examples: some of the `questions`, and plain requests to rewrite the same graphs."""
    num_rewrites = round(count * rewrite_share) if formats else 0
    chosen = list(_draw(questions, count - num_rewrites, seed))
    if num_rewrites:
        graphs = {example.instance.graph_id for example in questions}
        solvers = list(dict.fromkeys(one.solver for one in questions if one.solver.format))
        requests = examples_of(Workload(workload.source, {"reformulate": Reformulate()}), solvers)
        usable = [example for example in requests if example.instance.graph_id in graphs]
        usable = [example for example in usable if example.instance.target in formats]
        if not usable:
            raise UserError(
                "No format that is not held out is left to ask for a rewrite in; set "
                "train.warmup.rewrite_share=0."
            )
        chosen += _draw(usable, num_rewrites, seed)
    return chosen


def _draw(examples: Sequence[Example], count: int, seed: int) -> Iterator[Example]:
    """None comes twice until all have come once."""
    return islice(cycle(seeded("warmup", seed).sample(examples, len(examples))), count)


def tokenize_traces(
    examples: Sequence[Example],
    formats: Sequence[Format],
    chat: ChatTokenizer,
    max_new_tokens: int,
    seed: int,
) -> list[dict[str, list[int]]]:
    """Rows for TRL's SFTTrainer. The prompt's tokens are those that evaluation would send."""
    prompts = [chat.render(example.messages) for example in examples]
    traces = [
        chat.continuation(prompt, example.trace(seed, formats))
        for example, prompt in zip(examples, prompts, strict=True)
    ]
    replies = [[*tokens, chat.end_of_turn] for tokens in chat.encode(traces)]
    if (longest := max(map(len, replies))) > max_new_tokens:
        raise UserError(
            f"A warm-up trace has {longest} tokens, so the model would learn replies that are cut "
            f"off; raise llm.max_new_tokens to {longest}, or lower data.sizes."
        )
    return [
        {"input_ids": prompt + reply, "completion_mask": [0] * len(prompt) + [1] * len(reply)}
        for prompt, reply in zip(chat.encode(prompts), replies, strict=True)
    ]
