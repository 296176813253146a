"""A reply may copy a name as the graph's layout had to escape it."""

import pytest

from graphllm import evaluate


@pytest.mark.parametrize(
    ("encoder", "name", "spelled"),
    [
        ("graphml", "Map<K, V>", "Map&lt;K, V&gt;"),
        ("graphml", "R&D", '"R&amp;D"'),
        ("edge_list", "<think>", r'"\u003cthink>"'),
        ("tlg_a_directed", "New\xa0York", r'"New\u00a0York"'),
    ],
)
def test_the_graphs_spelling_is_right(encoder, name, spelled):
    line = {"edges": [[name, "b"]], "question": "Who is next to b?", "answer": [name]}
    asked = {"data": [line], "encoder": encoder, "baseline": []}
    records = evaluate(**asked, llm=lambda messages: f"«ANSWER» {spelled}").records
    assert spelled in records["prompt"][0][-1]["content"]
    assert list(records["outcome"]) == ["correct"]
