import json
import re
from pathlib import Path

import pandas as pd
import pytest

from graphllm import evaluate, load_results, score
from graphllm.core.errors import UserError
from graphllm.tasks.base import as_task
from graphllm.tasks.given.source import Questions
from graphllm.tasks.workload import Workload
from tests.support.builders import metrics, presets, rows
from tests.support.prompts import read_prompt

PATH = [[0, 1], [1, 2], [2, 3]]
LINES = [
    {"edges": PATH, "task": "shortest_path", "query": [0, 3]},
    {"edges": [[0, 1, 2.5], [1, 2, 1]], "directed": True, "task": "route", "query": [0, 2]},
    {"edges": PATH, "nodes": [0, 1, 2, 3, 4], "task": "node_count"},
    {"edges": PATH, "question": "Is it a tree?", "answer": True},
    {"edges": PATH, "question": "How many leaves?", "answer": 2},
    {"edges": PATH, "question": "Its density?", "answer": 0.5},
    {"edges": PATH, "question": "Its shape?", "options": ["star", "path"], "answer": "path"},
    {"edges": PATH, "question": "Its leaves?", "answer": [3, 0]},
    {"edges": PATH, "question": "Name its family.", "answer": "linear forest"},
]
REPLIES = {
    "Count the edges on": "3",
    "Find a shortest": "0, 1, 2",
    "Count the nodes": "5",
    "a tree?": "Yes",
    "How many leaves?": "2",
    "density?": "1/2",
    "shape?": "path",
    "Its leaves?": "0, 3",
    "family.": "Linear forest.",
}


def knows(messages):
    return "«ANSWER» " + next(v for key, v in REPLIES.items() if key in messages[-1]["content"])


def saved(text, encoding="utf-8"):
    Path("q.jsonl").write_text(text, encoding)
    return "q.jsonl"


def as_lines(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def instances(lines, **options):
    source = Questions(rows=lines)
    tasks = {line.task: as_task(line.task) for line in source.evaluated}
    return Workload(source, tasks, **options).all_instances()


def test_every_kind_of_line_is_graded_and_reopens():
    results = evaluate(data=LINES, llm=knows, run_dir="run")
    for records in (results.records, load_results("run").records):
        asked = records[records["arm"].str.endswith("directed")]
        assert list(asked["outcome"]) == ["correct"] * 2 * len(LINES)
    [choice] = [row for row in rows("run/instances.jsonl") if row["task"] == "free_choice"]
    assert [score(f"«ANSWER» {one}", choice).correct for one in ("path", "star")] == [True, False]


def test_the_command_needs_only_the_path_and_its_report_not_even_that(cli, api):
    cli("data=questions", f"data.path={saved(as_lines(LINES[:2]))}", *api.overrides, "run_dir=run")
    assert list(metrics("run")["tasks"]) == ["shortest_path", "route"]
    cli("data=questions", "data.path=q.jsonl", "task=route", "encoder=[]", "run_dir=one")
    assert list(metrics("one")["tasks"]) == ["route"]
    Path("q.jsonl").unlink()
    cli("command=report", "data=questions", "data.path=q.jsonl", "run_dir=run")
    assert Path("run/report/report.html").is_file()


def test_questions_as_people_save_them_are_the_same():
    def fingerprint(*file):
        return Questions(path=saved(*file)).fingerprint()

    clean = as_lines(LINES)
    as_text = re.sub(r"(?<=[\[ ])(\d+(?:\.\d)?|true)(?=[,\]}])", r'"\1"', clean)
    assert '"2.5"' in as_text
    assert {
        fingerprint(json.dumps(LINES, indent=2)),
        fingerprint("\n" + clean.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        fingerprint(as_text),
        fingerprint(pd.DataFrame(LINES).to_json(orient="records", lines=True)),
        Questions(rows=pd.DataFrame(LINES)).fingerprint(),
    } == {fingerprint(clean)}
    assert fingerprint(as_lines(LINES[1:])) != fingerprint(clean)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"task": "cycle", "query": [9]}, "unknown node '9'"),
        ({"task": "cylce", "query": [0]}, "no task 'cylce'; did you mean cycle"),
        ({"task": "cycle", "qeury": [0]}, "no field 'qeury'; did you mean query"),
        ({"task": "cycle"}, "asks about 1 nodes"),
        ({"task": "tsp", "edges": [[n, n + 1] for n in range(30)]}, "NP-hard"),
        ({"task": "node_count", "edges": [[0, 1, 1], [1, 0, 2]]}, "two weights"),
        ({"question": "Why?"}, "no answer"),
        ({"question": "Is {query[0]} a leaf?", "answer": True}, "query has 0 nodes"),
        ({"question": "Which?", "options": ["a", "b"], "answer": "c"}, "not among the options"),
        ('{"edges": [[0, 1], [1', "breaks off"),
        ("{'edges': []}", "not valid JSON"),
    ],
)
def test_a_bad_line_gets_its_file_number_and_cause(line, cause):
    text = line if isinstance(line, str) else json.dumps({"edges": PATH} | line)
    settings = {"data.path": saved(f"{as_lines(LINES[:1])}\n{text}")}
    with pytest.raises(UserError, match=rf"^q.jsonl, line 3: .*{cause}"):
        evaluate(data="questions", llm=knows, settings=settings)


@pytest.mark.parametrize(
    "line",
    [
        {"question": "Which nodes are next to {query[0]}?", "query": [0], "answer": [1]},
        {"question": "Which nodes are next to node 0?", "answer": [1]},
    ],
)
def test_a_question_about_a_node_stays_right_under_namings_and_variants(line):
    def reader(messages):
        graph, _ = read_prompt(text := messages[-1]["content"])
        return "«ANSWER» " + ", ".join(graph[re.search(r"(\w+)\?", text)[1]])

    settings = {"variants": 4}
    arms = ["tlg_a", "tlg_f", "cl_owl_directed"]
    data = [{"edges": PATH} | line]
    evaluate(data=data, encoder=arms, baseline=[], llm=reader, settings=settings, run_dir="run")
    records = load_results("run").records
    assert list(records["outcome"]) == ["correct"] * 15
    assert ("Rachel" in str(list(records["prompt"]))) == ("query" in line)


def test_a_plain_answer_that_may_be_a_node_keeps_the_names():
    lines = [{"edges": PATH, "question": q, "answer": 1} for q in ("Which?", "How many?")]
    assert [line.keep_names for line in Questions(rows=lines).evaluated] == [True, False]


def test_equal_graphs_are_one_cluster_and_equal_questions_both_count():
    graphs = [PATH, PATH, [[3, 2], [1, 0], [2, 1]], PATH[:2]]
    found = instances([{"edges": edges, "task": "edge_count"} for edges in graphs], variants=1)
    assert len({one.id for one in found}) == 8
    assert [one.cluster == found[0].cluster for one in found[:4]] == [True, True, True, False]
    assert len({one.cluster for one in found}) == 2


def test_every_shipped_task_can_be_named():
    extras = {
        "nodes_at_depth": {"depth": 3},
        "node_class": {"options": ["a", "b"], "answer": "a", "classes": {"1": "a"}},
        "tsp": {"edges": [[0, 1, 1], [1, 2, 1], [0, 2, 1]], "directed": False},
        "spanning_tree": {"directed": False},
    }
    names = [
        name for name in presets("task") if not re.match("free_|link|graph_cl|relation_", name)
    ]
    graph = {"edges": [[*edge, 2] for edge in PATH], "directed": True}
    lines = [
        graph | {"task": n, "query": [0, 1, 2][: as_task(n).query_size]} | extras.get(n, {})
        for n in names
    ]
    golds = {one.task: one.gold for one in instances(lines)}
    assert list(golds) == names
    assert (golds["preorder"], golds["node_class"]) == ([0, 1, 2, 3], "a")
    assert golds.get("nodes_at_depth", [3]) == [3]


def test_training_lines_feed_majority_and_examples():
    train = {"edges": PATH[:1], "task": "edge_count", "split": "train"}
    data = [{"edges": PATH, "task": "edge_count"}, train]
    records = evaluate(data=data, llm=lambda _: "", settings={"shots": 1}).records.set_index("arm")
    assert records["prediction"]["majority"] == 1
    assert "Edges: (0, 1)\n«ANSWER» 1" in records["prompt"]["tlg_a_directed"][-1]["content"]
