"""Reading and grading a reply for a kind of answer, with no run around it."""

from functools import cache

from graphllm import Task, parse_answer, score


@cache
def task_of(kind):
    return type("Asks", (Task,), {"__module__": __name__, "answer_type": kind, "pose": lambda: 0})()


def read(kind, reply, words=None):
    return parse_answer(reply, task_of(kind), options=words)


def row(task, gold, **fields):
    """A row of instances.jsonl about the path 0-1-2-3."""
    labels = {"id": "1", "task": task, "dataset": "mine", "graph_id": "g"}
    graph = {"num_nodes": 4, "edges": [[0, 1], [1, 2], [2, 3]]}
    return labels | graph | {"query": [], "gold": gold} | fields


def grade_text(reply, gold):
    return score(reply, row("free_text", gold, answer_type="text"))
