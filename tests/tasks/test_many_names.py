import pytest

from graphllm import score
from graphllm.tasks.replies import mentions

ODD = ["Paris, TX", "São Paulo", "a<b>", "line\nbreak", "???", "AT&T", "X", "O'Neil", "17"]
NAMES = [*ODD, *(f"Entity {n}" for n in range(3000))]
ROW = {"id": "a", "task": "neighbors", "dataset": "d", "graph_id": "g", "query": [0], "gold": [1]}
ROW |= {"node_names": NAMES, "edges": [[0, 1]]}


@pytest.mark.parametrize(
    "text",
    [
        *('"Paris, TX"; São Paulo', '"line\\nbreak", "???"', "AT&amp;T, a<b>", "x", "X, 17"),
        *("O\u2019Neil", "Entity 12, Entity 2999", "Entity 12, Entity 3000", "none", "I wonder."),
    ],
)
def test_a_reply_is_read_as_if_every_name_had_been_tried(text, monkeypatch):
    narrowed = score(f"«ANSWER» {text}", ROW)
    monkeypatch.setattr(mentions, "_FEW_NAMES", len(NAMES))
    assert narrowed == score(f"«ANSWER» {text}", ROW)
