import json
import os
from pathlib import Path

import pytest

from graphllm import evaluate, load_results
from graphllm.core.errors import UserError

# In our own words, with the marks that the reader goes by.
RECORDS = {
    "connectivity": ("Links (i,j): (0,1) (1,2)\nQ: Does 0 reach 5?", "It is no."),
    "cycle": ("Ids from 0 to 3: (0,1) (1,2) (2,0)\nQ: Any ring?", "Yes."),
    "flow": ("Ids from 0 to 2:\n0 to 1 holds 4,\n1 to 2 holds 3.\nQ: Pump 0 to 2.", "0 to 2: 3."),
    "shortest_path": (
        "Ids from 0 to 2:\n0, 1 costs 1\n1, 2 costs 1\n0, 2 costs 5\nQ: Go 0 to 2.",
        "0 to 2 by 0,1,2 at 2",
    ),
    "topology": ("Ids from 0 to 2:\n2 ahead of 1\n1 ahead of 0\nQ: Sort them.", "2,1,0."),
    "hamilton": ("Ids from 0 to 2: (0,2) (2,1)\nQ: Walk them all.", "Yes: 0,2,1"),
    "matching": (
        "People from 0 to 1, posts from 0 to 1.\n0 wants 0\n0 wants 1\n1 wants 0\nQ: Pair them.",
        "applicant 0: job 1\napplicant 1: job 0\n2 in all",
    ),
}
REPLIES = {"reach": "No", "ring": "Yes", "Pump": "3", "Go": "0,1,2", "Sort": "2,1,0"}
REPLIES |= {"Walk": "1,2,0", "Pair": "(0, 1), applicant 1: job 0"}


def run(records, **settings):
    for task, (question, answer) in records.items():
        Path("nl", task).mkdir(parents=True)
        record = {"question": question, "answer": answer, "difficulty": "easy"}
        Path("nl", task, "test.json").write_text(json.dumps({"0": record}))

    def knows(messages):
        query = messages[-1]["content"].rpartition("Q:")[2]
        return "«ANSWER» " + next((reply for key, reply in REPLIES.items() if key in query), "")

    return evaluate("nlgraph", llm=knows, run_dir="run", settings={"data.path": "nl"} | settings)


def test_the_original_arm_asks_in_the_files_words_and_is_the_reference(caplog):
    results = run(RECORDS)
    for records in (results.records, load_results("run").records):
        original = records[records["arm"] == "original"]
        assert list(original["outcome"]) == ["correct"] * 7
    for prompt, (question, _) in zip(original["prompt"], RECORDS.values(), strict=True):
        assert prompt[-1]["content"].endswith(f"\n\n{question}")
    assert "original" in set(results.comparisons["against"])
    assert "wrong" not in caplog.text


def test_a_wrong_answer_of_the_file_is_reported_and_not_used(caplog):
    results = run({"shortest_path": (RECORDS["shortest_path"][0], "0 to 2 by 0,2 at 5")})
    assert 'test.json, question "0": Its answer is wrong: length 5, the best is 2' in caplog.text
    assert results.records["gold"][0] == ["0", "1", "2"]


def test_the_main_files_are_a_split():
    run({"hamilton": RECORDS["hamilton"]})
    Path("nl/hamilton/test.json").rename("nl/hamilton/main.json")
    settings = {"data.path": "nl", "data.split": "main"}
    assert len(evaluate("nlgraph", llm=lambda _: "", settings=settings).runs[0].instances) == 1


def test_fixed_text_is_refused_under_variants():
    with pytest.raises(UserError, match="fixed text"):
        run({"hamilton": RECORDS["hamilton"]}, variants=1)


def test_the_real_files_load_and_show_their_shortcuts(caplog):
    folder = Path(os.environ.get("GRAPHLLM_DATA", "."), "NLGraph")
    if not folder.is_dir():
        pytest.skip("GRAPHLLM_DATA does not hold NLGraph")
    results = evaluate("nlgraph", encoder=[], baseline="shortcut", settings={"data.path": folder})
    right = results.records.groupby("task")["correct"]
    assert (len(right), right.size().sum()) == (7, 961)
    assert "wrong" not in caplog.text
    assert right.sum()["has_cycle"] == 191
    assert right.mean()["reachability"] > 0.95
    print(right.agg(["sum", "size"]))
