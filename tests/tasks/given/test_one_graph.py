import json
import unicodedata
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from graphllm import UserError, evaluate, load_results, preview
from tests.support.builders import rows
from tests.support.knowledge import triples_in

FACTS = [
    ("Amélie", "directed by", "Jean-Pierre Jeunet"),
    ("Amélie", "written by", "Jean-Pierre Jeunet"),
    ("Amélie", "released", "2001"),
    ("Paris, Texas", "directed by", "Wim Wenders"),
    ("Alien 4", "directed by", "Jean-Pierre Jeunet"),
    ("Wim Wenders", "admires", "Wim Wenders"),
]
LINES = [
    {
        "id": "a7",
        "question": "Who directed [Amélie]?",
        "answer": "Jean-Pierre Jeunet",
        "hops": "one",
    },
    {"id": "b8", "question": "What did [Jean-Pierre Jeunet] make?", "answer": "Amélie|Alien 4"},
    {"id": "c9", "question": "When is {query[0]} from?", "query": "Amélie", "answer": "2001"},
]
GOLDS = [["Jean-Pierre Jeunet"], ["Amélie", "Alien 4"], ["2001"]]


@pytest.fixture(autouse=True)
def graph_file():
    Path("kg.tsv").write_text("".join("\t".join(fact) + "\n" for fact in FACTS), "utf-8")


def ask(data="questions", reply="«ANSWER» none", graph="kg.tsv", **settings):
    settings = {
        "data.graph": graph,
        "arms.a": {"encoder": "composed", "layout": "triples"},
    } | settings
    return evaluate(data=data, encoder=[], baseline=[], llm=lambda _: reply, settings=settings)


@pytest.mark.parametrize("form", ["q.csv", "q.tsv", "q.jsonl", "frame", "list"])
def test_every_form_gives_the_same_records(form):
    frame = pd.DataFrame(LINES)
    frame.rename(columns=str.title if form == "q.csv" else str).to_csv("q.csv", index=False)
    frame.to_csv("q.tsv", sep="\t", index=False)
    Path("q.jsonl").write_text("".join(json.dumps(line) + "\n" for line in LINES))
    given = (
        {"data": frame if form == "frame" else LINES} if "." not in form else {"data.path": form}
    )
    results = ask(reply="«ANSWER» Alien 4, Amélie", **given)

    for records in (results.records, load_results(results.folder).records):
        assert records["id"].tolist() == ["a7", "b8", "c9"]
        assert records["Hops" if form == "q.csv" else "hops"].tolist() == ["one", None, None]
        assert records["query"].tolist() == [["Amélie"], ["Jean-Pierre Jeunet"], ["Amélie"]]
        assert records["gold"].tolist() == GOLDS
        assert records["correct"].tolist() == [False, True, False]
        assert sorted(triples_in(records["prompt"][0][-1]["content"])) == sorted(FACTS)
    clusters = [one.cluster for one in results.runs[0].instances.values()]
    assert clusters[0] == clusters[2] != clusters[1]


@pytest.mark.parametrize("form", ["list", "frame", "networkx", "metaqa"])
def test_every_form_of_the_graph_gives_the_same_prompt(form):
    multi = nx.MultiDiGraph((head, tail, {"relation": name}) for head, name, tail in FACTS)
    Path("kb.txt").write_text("".join("|".join(fact) + "\n" for fact in FACTS), "utf-8")
    frame = pd.DataFrame(FACTS, columns=["head", "relation", "tail"])
    graph = {"list": FACTS, "frame": frame, "networkx": multi, "metaqa": "kb.txt"}[form]
    text = ask(LINES, graph=graph).records["prompt"][0][-1]["content"]
    assert sorted(triples_in(text)) == sorted(FACTS)


def test_metaqas_questions_and_any_one_answer():
    Path("qa.txt").write_text("what did [Jean-Pierre Jeunet] direct\tAmélie|Alien 4\n", "utf-8")
    given = {"data.path": "qa.txt", "data.answer_type": "node"}
    replies = ["Alien 4", "Amélie", "Wim Wenders", "Amélie, Alien 4"]
    found = [ask(reply=f"«ANSWER» {reply}", **given) for reply in replies]
    assert [load_results(one.folder).records["correct"][0] for one in found] == [1, 1, 0, 0]
    assert found[0].records["also_right"][0] == [["Alien 4"]]


@pytest.mark.parametrize(
    ("reply", "outcome"), [("chain", "correct"), ("Path", "correct"), ("ring", "wrong")]
)
def test_any_one_of_several_texts(reply, outcome):
    line = {
        "edges": [["u", "v"]],
        "question": "Its shape?",
        "answer": ["path", "chain"],
        "answer_type": "text",
    }
    results = evaluate(data=[line], encoder="no_wl", baseline=[], llm=lambda _: f"«ANSWER» {reply}")
    assert results.records["outcome"].tolist() == [outcome]


def test_an_accent_is_found_however_it_is_composed():
    line = {"question": unicodedata.normalize("NFD", "Who made [Amélie]?"), "answer": "Wim Wenders"}
    assert ask([line]).records["query"][0] == ["Amélie"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (
            "Who made [Amelie]?,Wim Wenders",
            "line 3: query has the unknown node 'Amelie'; .*'Amélie'",
        ),
        ("Who made [Amélie]?,wim wenders", "line 3: answer has the unknown node .*'Wim Wenders'"),
        ("Who made [Amélie]?,Zorro", "line 3: answer has the unknown node 'Zorro'.*answer_type"),
        ("Who made [Amélie]?,2001|Alien", "line 3: answer has the unknown node 'Alien'.*'Alien 4'"),
        ("Who, then, made [Amélie]?,2001", "line 3: it has more cells"),
    ],
)
def test_a_bad_row_gets_one_line(row, message):
    Path("q.csv").write_text(f"question,answer\nAnd [2001]?,Amélie\n{row}\n", "utf-8")
    with pytest.raises(UserError, match=message) as refusal:
        ask(**{"data.path": "q.csv"})
    assert "\n" not in str(refusal.value)


def test_a_number_that_names_a_node_may_be_an_amount():
    line = {"question": "How many films did [Wim Wenders] make?", "answer": 2001}
    assert ask([line]).records[["task", "gold"]].values.tolist() == [["free_number", 2001]]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_joined_files_may_each_begin_with_a_byte_order_mark(name):
    text = (
        json.dumps(LINES[0]) + "\n"
        if name == "a.jsonl"
        else pd.DataFrame(LINES[:1]).to_csv(index=False)
    )
    Path(name).write_bytes(2 * text.encode("utf-8-sig"))
    assert len(ask(**{"data.path": name}).records) == 2


def test_a_line_keeps_its_own_id_and_triples():
    line = {"id": 17, "triples": FACTS, "question": "Who made {query[0]}?", "query": "Amélie"}
    line |= {"answer": ["Jean-Pierre Jeunet"], "metadata": {"source": "mine"}}
    given = {"encoder": "tlg_a_directed", "baseline": [], "run_dir": "run"}
    records = evaluate(data=[line], llm=lambda _: "«ANSWER» 1", **given).records
    assert records[["id", "source", "outcome"]].values.tolist() == [[17, "mine", "correct"]]
    assert '(0, 1 ["directed by", "written by"])' in records["prompt"][0][-1]["content"]
    assert rows("run/instances.jsonl")[0]["own_id"] == 17


@pytest.mark.parametrize(
    ("graph", "task", "query", "gold"),
    [
        ({"triples": FACTS}, "edge_count", [], 6),
        ({"triples": FACTS}, "node_degree", ["Amélie"], 3),
        ({"triples": FACTS}, "node_degree", ["Wim Wenders"], 3),
        ({"triples": FACTS}, "neighbors", ["Wim Wenders"], ["Wim Wenders"]),
        ({"triples": FACTS}, "has_cycle", [], True),
        ({"edges": [[0, 1], [1, 1]]}, "has_cycle", [], True),
        ({"edges": [[0, 1], [1, 1]]}, "bipartite", [], False),
        ({"edges": [[0, 1], [1, 1]]}, "edge_count", [], 2),
        ({"edges": [[0, 1, 2], [1, 1, 5]]}, "distance", [0, 1], 2),
    ],
)
def test_self_loops_and_parallel_edges_are_graded(graph, task, query, gold):
    line = graph | {"task": task, "query": query}
    results = evaluate(data=[line], encoder="composed", baseline=[], llm=lambda _: "")
    assert load_results(results.folder).records["gold"].tolist() == [gold]


def test_a_task_for_simple_graphs_is_shown_the_graph_that_it_grades():
    line = {"edges": [[0, 1], [1, 1]], "task": "coloring"}
    [chat] = preview(data=[line], encoder="tlg_a", llm=lambda _: "")["prompt"]
    assert "Edges: (0, 1)\n" in chat[-1]["content"] + "\n"


def test_tasks_are_drawn_on_the_one_graph():
    tasks = ["neighbors", "route", "components", "relation_count", "triangle_count", "max_flow"]
    settings = {"data.graph": "kg.tsv", "data.per_size": 4, "min_distance": 1}
    results = evaluate(task=tasks, llm=lambda _: "«ANSWER» 2", settings=settings)
    records = results.records.query("arm == 'retrieve'")
    assert set(records["task"]) == set(tasks)
    assert records.query("task == 'components'")["correct"].tolist() == [True]


def test_questions_about_all_of_cora_show_no_test_class(real_data):
    settings = {"data.root": str(real_data("Cora")), "data.whole": True, "data.per_size": 6}
    arms = {"encoder": [], "solver": "retrieve", "baseline": ["majority", "neighbor_vote"]}
    results = evaluate(
        data="cora", task=["node_class", "route"], llm=lambda _: "", settings=settings, **arms
    )
    instances = load_results(results.folder).runs[0].instances.values()
    assert {one.graph.num_nodes for one in instances} == {2708}
    for one in (one for one in instances if one.task == "node_class"):
        assert (one.visible_classes[one.query[0]], one.visible_classes.count(None)) == (None, 1000)
    assert (results.folder / "instances.jsonl").stat().st_size < 10_000
