"""The tasks of free questions, one for each kind of answer. Each line brings its own words."""

from collections.abc import Sequence
from random import Random

from graphllm.core.errors import UserError
from graphllm.data.source import Sample
from graphllm.tasks.base import Question, Task


def free_params(question: str, options: Sequence[str] | None) -> dict[str, str]:
    """What the prompt shows after the graph."""
    listed = {} if options is None else {"options": "".join(f"\n- {one}" for one in options)}
    return {"question": question} | listed


class FreeQuestion(Task):
    """Nothing tells what its answer depends on, so a prompt must show all that its graph has."""

    wording = "Answer the «QUESTION» that follows the graph."
    needs = frozenset({"direction", "weights"})
    weights_are_optional = True

    def pose(self, sample: Sample, rng: Random, turn: int) -> Question:
        raise UserError("Free questions come from your own lines; use data=questions.")


class FreeBoolean(FreeQuestion):
    answer_type = "boolean"


class FreeNumber(FreeQuestion):
    answer_type = "number"


class FreeDecimal(FreeQuestion):
    answer_type = "decimal"
    wording = "Answer the «QUESTION» that follows the graph, to within 0.01."


class FreeChoice(FreeQuestion):
    answer_type = "choice"
    wording = "Answer the «QUESTION» that follows the graph with one of its «OPTIONS»."


class FreeNode(FreeQuestion):
    answer_type = "node"


class FreeNodes(FreeQuestion):
    answer_type = "nodes"


class FreeNodeSet(FreeQuestion):
    answer_type = "node_set"


class FreeText(FreeQuestion):
    answer_type = "text"
