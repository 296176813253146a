import json
from pathlib import Path

from graphllm import evaluate, load_results
from tests.support.builders import metrics


def test_each_wrong_given_answer_is_listed_by_its_line_and_the_notes_count_them():
    paths = [[[v, v + 1] for v in range(size)] for size in range(2, 27)]
    lines = [{"edges": edges, "task": "has_cycle", "answer": len(edges) > 2} for edges in paths]
    Path("q.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    asked = {"data": "questions", "encoder": "no_wl", "baseline": [], "llm": lambda _: "No"}
    results = [
        evaluate(**asked, settings={"data.path": "q.jsonl", "limit": 2}, run_dir=folder)
        for folder in ("one", "two")
    ]
    rejected = metrics("one")["tasks"]["has_cycle"]["rejected_answers"]
    assert list(rejected) == [f"q.jsonl, line {number}" for number in range(2, 26)]
    for found in (results[0], load_results("one"), load_results("one", "two")):
        assert sum("reject 24 given answers" in note for note in found.notes) == 1
