"""What the prompts of `code` and `tools` share: they describe a graph that they need not show."""

from graphllm.data.edge_table import edge_table
from graphllm.llm.base import Message
from graphllm.methods.problem import Problem, instance_of, task_of

_MOST_RELATIONS_LISTED = 100


def graph_description(problem: Problem) -> str:
    """Whether its edges are directed, and have weights or relations."""
    wording, edges = problem.wording, edge_table(instance_of(problem).graph)
    parts = [wording("hidden.directed" if edges.directed else "hidden.undirected")]
    if edges.directed and getattr(task_of(problem), "ignores_direction", False):
        parts.append(wording("ignore_direction"))
    parts.append(wording("hidden.unweighted" if edges.weight is None else "hidden.weighted"))
    if names := edges.relation_names:
        listed = [
            *map(repr, names[:_MOST_RELATIONS_LISTED]),
            *["..."] * (len(names) > _MOST_RELATIONS_LISTED),
        ]
        parts.append(wording("hidden.relations", relations=", ".join(listed)))
    return " ".join(parts)


def first_chat(problem: Problem, *paragraphs: str | None) -> list[Message]:
    system = problem.wording("system")
    opening = [{"role": "system", "content": system}] if system else []
    return [*opening, {"role": "user", "content": "\n\n".join(filter(None, paragraphs))}]
