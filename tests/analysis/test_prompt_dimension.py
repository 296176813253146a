import pytest

from graphllm.report.results import load_results
from tests.support.folders import simple_run


@pytest.fixture
def two_wordings():
    for name, right in [("default", {"a": 10, "b": 20}), ("story", {"a": 30, "b": 40})]:
        simple_run(f"all/{name}", right, prompt={"name": name}, identity={"prompt.name": name})
    return load_results("all")


def test_merged_runs_are_labelled_by_their_prompt(two_wordings):
    assert two_wordings.table()["accuracy"].to_dict() == {
        "a (prompt=default)": 0.25,
        "b (prompt=default)": 0.5,
        "a (prompt=story)": 0.75,
        "b (prompt=story)": 1.0,
    }
    assert set(two_wordings.records["wording"]) == {"default", "story"}


def test_as_a_dimension_the_prompt_leaves_the_labels(two_wordings):
    assert two_wordings.table("arm", "prompt").to_dict() == {
        "default": {"a": 0.25, "b": 0.5},
        "story": {"a": 0.75, "b": 1.0},
    }
