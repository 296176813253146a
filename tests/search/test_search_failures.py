"""A search's winner and verdict owe nothing to the instances that a candidate could not do."""

import json
import zlib
from collections import Counter
from pathlib import Path

import pytest

from tests.support.fake_api import completion, failure

SEARCH = [
    *("experiment=search", "data=synthetic", "task=node_count", "data.sizes=[8,9]"),
    *("data.per_size=20", "data.families=[er]", "search.space.layout=[tuples,json]"),
    *("search.space.order=[given]", "search.space.nodes=own", "search.space.annotations=[[]]"),
    *("search.space.hops=[null]", "search.space.prompt=default", "search.budget=160"),
    *("llm.max_retries=0", "run_dir=run"),
]


@pytest.fixture
def search(cli, api):
    def run(respond):
        """`respond` gets the prompt, and the right reply."""

        def answer(body, number):
            prompt = body["messages"][-1]["content"]
            return respond(prompt, completion(f"«ANSWER» {9 if '8' in prompt else 8}"))

        api.respond = answer
        out = cli(*SEARCH, *api.overrides).out
        return json.loads(Path("run/search.json").read_text()), out

    return run


def sometimes_wrong(prompt, right):
    return completion("«ANSWER» 0") if zlib.crc32(prompt.encode()) % 4 == 0 else right


def test_a_candidate_that_always_fails_on_large_graphs_does_not_win(search):
    def respond(prompt, right):
        if "JSON" not in prompt:
            return sometimes_wrong(prompt, right)
        return failure(400, "flagged", "invalid_prompt") if "8" in prompt else right

    found, out = search(respond)
    assert found["best"]["layout"] == "tuples"
    assert f"{found['failed']} requests failed twice" in out


def test_passing_errors_do_not_cost_a_candidate_the_search(search):
    asked = Counter()

    def respond(prompt, right):
        asked[prompt] += 1
        if "JSON" not in prompt:
            return sometimes_wrong(prompt, right)
        return (
            failure(400, "flagged", "invalid_prompt")
            if "8" in prompt and asked[prompt] == 1
            else right
        )

    found, _ = search(respond)
    assert found["best"]["layout"] == "json"
    assert not Path("run/search-failures.json").exists()


def test_the_winners_verdict_counts_what_was_too_long_for_the_reference(search):
    def respond(prompt, right):
        if "«WL_LABELS»" not in prompt:
            return sometimes_wrong(prompt, right)
        return failure(400, "too much", "context_length_exceeded") if "8" in prompt else right

    found, out = search(respond)
    assert (found["comparison"]["metric"], found["comparison"]["n"]) == ("solved", 40)
    assert found["comparison"]["difference"] > 0
    assert "share solved" in out.partition("On the test split")[2]
