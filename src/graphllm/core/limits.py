"""The largest sizes and counts that graphllm takes. docs/data.md states them.

They stand well above real use, and turn a slip such as three zeros too many into a refusal at
once. This module imports no torch, so that the settings can be checked before anything loads.
"""

from pydantic import AfterValidator

from graphllm.core.errors import UserError

# One graph that a source draws.
MAX_DRAWN_NODES = 1_000_000
MAX_DRAWN_EDGES = 2_000_000
MAX_WEIGHT = 1_000_000_000
# One graph from Python. `ordered_wl` keeps no Python object for a node, so it takes more.
MAX_NODES = 10_000_000
MAX_EDGES = 10_000_000
MAX_CLASSES = 1_000
MAX_WL_NODES = 200_000_000
# One run.
MAX_GRAPHS = 1_000_000
MAX_QUESTIONS = 2_000_000
MAX_NODES_AND_EDGES = 100_000_000
MAX_CANDIDATES = 20_000
MAX_REPEATS = MAX_VARIANTS = MAX_SHOTS = 1_000
# One reply. That is about 250,000 tokens, more than any model writes.
MAX_REPLY_CHARACTERS = 1_000_000


def check_limit(count: float, limit: int, what: str, fix: str) -> None:
    """Refuse a count past its limit. `what` says what was counted, with `{}` for the count."""
    if count > limit:
        cause = what.replace("{}", f"{round(count):,}")
        raise UserError(f"{cause}, and the limit is {limit:,}; {fix}.")


def at_most(limit: int, setting: str) -> AfterValidator:
    """The limit of one setting, as an annotation of its field."""

    def check(value: int | None) -> int | None:
        check_limit(value or 0, limit, f"{setting} is {{}}", "lower it")
        return value

    return AfterValidator(check)


def check_draw(graphs: int, nodes_and_edges: float) -> None:
    fix = "lower data.per_size or data.sizes"
    check_limit(graphs, MAX_GRAPHS, "The run would draw {} graphs", fix)
    what = "The run's graphs would have about {} nodes and edges"
    check_limit(nodes_and_edges, MAX_NODES_AND_EDGES, what, fix)


def check_questions(
    graphs: int,
    nodes_and_edges: float,
    tasks: int,
    limit: int | None,
    variants: int | None,
    repeats: int = 1,
) -> None:
    """Refuse a run that asks too much about `graphs` graphs with `nodes_and_edges` in all."""
    questions = min(graphs, limit or graphs) * tasks * (1 + (variants or 0))
    what = "Each arm would answer {} questions (graphs x tasks x variants x repeats)"
    check_limit(questions * repeats, MAX_QUESTIONS, what, "lower one of those, or set limit")
    check_limit(
        questions * nodes_and_edges / max(1, graphs),
        MAX_NODES_AND_EDGES,
        "The questions would show about {} nodes and edges in all",
        "lower data.per_size, data.sizes or variants, or set limit",
    )
