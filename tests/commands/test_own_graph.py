import re
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

from graphllm import UserError
from tests.support.builders import ENCODERS, STRUCTURAL_TASKS, metrics, rows, source, workload
from tests.support.fake_api import by_prompt, completion

ROOT = Path(__file__).parents[2]
OFFICE = ["data=file", f"data.path={ROOT / 'examples/office.csv'}"]


@pytest.fixture
def club():
    """The karate club under other names, with every fifth member's side unknown."""
    graph = nx.karate_club_graph()
    for node in range(0, 34, 5):
        del graph.nodes[node]["club"]
    nx.write_gml(nx.relabel_nodes(graph, lambda node: f"no. {node}, Esq"), "club.gml")
    return ["data=file", "data.path=club.gml", "data.class_attribute=club", "run_dir=run"]


@pytest.mark.parametrize("whole", ["true", "false"])
def test_every_undirected_task_and_encoder_runs_under_the_users_names(cli, api, club, whole):
    api.respond = by_prompt
    every = [
        f"task=[node_class,{','.join(STRUCTURAL_TASKS)}]",
        f"encoder=[{','.join(ENCODERS)},graphml]",
    ]
    outcome = cli(
        *club, *every, f"data.whole={whole}", "data.per_size=1", "min_distance=1", *api.overrides
    )

    assert outcome.err.count("Read club.gml as GML: 34 nodes and 78 undirected edges") == 1
    instances = rows("run/instances.jsonl")
    assert {row["num_nodes"] for row in instances} == ({34} if whole == "true" else {10, 20})
    for row in instances:
        assert row["node_names"] == [f"no. {node}, Esq" for node in row["source_nodes"]]
        assert row["source_nodes"][row["root"]] % 5 != 0
    assert any('"no. 0, Esq"' in body["messages"][1]["content"] for body in api.bodies)
    assert "no. 0, Esq" in Path("run/report.html").read_text()


def test_the_drawn_split_is_stratified_and_leaves_unlabelled_nodes_out(club):
    def split(seed):
        data = source("file", path="club.gml", class_attribute="club", seed=seed)
        return [
            data.graph.y[data.graph[f"{name}_mask"]].tolist() for name in ("train", "val", "test")
        ], data

    (train, val, test), data = split(0)
    assert (Counter(train), Counter(val), len(test)) == ({0: 3, 1: 3}, {0: 3, 1: 3}, 15)
    assert data.class_names == ("Mr. Hi", "Officer")
    assert not data.graph.train_mask.equal(split(1)[1].graph.train_mask)


def test_held_out_questions_on_a_whole_graph_give_no_answer_away(club):
    data = source("file", path="club.gml", class_attribute="club", whole=True, per_size=9)
    with pytest.raises(UserError, match=r"give 0 node_degree examples.*data\.whole=false"):
        workload(data, "node_degree").examples("node_degree", 1)

    node = int(data.graph.train_mask.nonzero()[0])
    named = source("file", **data.model_dump() | {"target": f"no. {node}, Esq"})
    other = workload(named, "node_class").held_out("node_class")[0]
    assert other.visible_classes[other.source_nodes.index(node)] is None
    assert not named.graph.train_mask[node]


@pytest.mark.parametrize(
    ("table", "found"),
    [
        ("Id,Label,modularity_class\nAda,A.,x\nBen,B.,y\nCem,C.,NA\n", ("x", "y")),
        ("who,team\nAda,x\nBen,y\n", ("x", "y")),
        ("Ada Computer Science\nBen Computer Vision\n", "line 1: it has over two cells"),
        ("ADA,x\nBen,y\nCem,x\n", "line 1: the graph has no node 'ADA'"),
    ],
)
def test_class_files(table, found):
    Path("classes").write_text(table)
    data = source("file", path=str(ROOT / "examples/office.csv"), class_file="classes")
    if isinstance(found, str):
        with pytest.raises(UserError, match=found):
            data.prepare()
    else:
        assert (int((data.graph.y >= 0).sum()), data.class_names) == (2, found)


def test_classes_and_the_split_come_from_files(cli):
    Path("classes.csv").write_text("Label;Name\nx;Ada\nx;Ben\nx;Cem\ny;Fay\n;Gus\n")
    Path("split.txt").write_text("Ada test\nBen Train\nFay validation\nGus test\n")
    files = ["data.class_file=classes.csv", "data.split_file=split.txt", "data.targets=all"]
    settings = [*OFFICE, *files, "data.sizes=[3]", "encoder=[]"]
    cli(*settings, "run_dir=run")
    [row] = rows("run/instances.jsonl")
    assert (row["node_names"][row["root"]], row["gold"]) == ("Ada", "x")

    Path("split.txt").write_text("Ada test\nZed test\n")
    assert "split.txt, line 2: the graph has no node 'Zed'" in cli(*settings, ok=False).error


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["data=file"], "give data.path=FILE"),
        (["data=file", "data.path=nowhere.csv"], "Cannot read nowhere.csv"),
        (OFFICE, "keep data.sizes at or below 8"),
        ([*OFFICE, "data.sizes=[4]"], "set data.class_attribute"),
        ([*OFFICE, "command=ask", "task=cycle", "ask.query=[Zed]"], "no node 'Zed'"),
        ([*OFFICE, "command=ask", "task=max_flow", "ask.query=[Ada]"], "2 different nodes"),
        (
            [
                *("command=ask", "experiment=regraph_reformulate", "encoder=edge_list"),
                "task.reformulate.targets=[edge_list]",
            ],
            "the format that edge_list has already",
        ),
    ],
)
def test_mistakes(cli, api, overrides, cause):
    assert cause in cli(*overrides, *api.overrides, ok=False).error


@pytest.mark.parametrize(
    ("question", "reply", "verdict"),
    [
        (["task=shortest_path", "ask.query=[Ada,Hal]"], "5", "Gold: 5. Outcome: correct"),
        (["task=cycle", "ask.query=[Dee]"], "Yes", "Gold: No. Outcome: wrong"),
        (["task=triangle_member", "ask.query=[Eli,Fay,Gus]"], "Hm", "Gold: Yes. Outcome: unparsed"),
        (["task=node_degree", "ask.query=[Cem]"], "3", "Gold: 3. Outcome: correct"),
    ],
)
def test_asking_a_task_says_whether_the_reply_is_right(cli, api, question, reply, verdict):
    api.respond = lambda body, number: completion(f"«ANSWER» {reply}")
    outcome = cli("command=ask", *OFFICE, *question, *api.overrides)
    [body] = api.bodies
    assert body["messages"][1]["content"] in outcome.out
    assert verdict in outcome.out
    assert not Path("runs").exists()


def test_asking_about_a_class_or_a_directed_tree(cli, api, club):
    outcome = cli("command=ask", *club, "ask.query=['no. 33, Esq']", *api.overrides)
    assert "Gold: Officer" in outcome.out
    assert 'Class("no. 33, Esq")' not in outcome.out

    Path("tree.csv").write_text("from,to\nthe top,b-1\nthe top,a\n")
    api.respond = lambda body, number: completion("«ANSWER» b-1, a, the top")
    tree = ["data=file", "data.path=tree.csv", "data.directed=true", "encoder=ascii_tree"]
    assert "Outcome: correct" in cli("command=ask", *tree, "task=postorder", *api.overrides).out


def test_asking_in_free_text_and_drawing_the_refinement(cli, tiny_model):
    settings = [
        "ask.question='Who is most central?'",
        "ask.draw=out/wl.svg",
        "llm.max_new_tokens=3",
    ]
    outcome = cli("command=ask", *OFFICE, *settings, f"llm.model={tiny_model}")
    assert re.search(r"Color\(Hal\):red\n\nWho is most central\?\n\[reply of tiny", outcome.out)
    rounds = re.findall(r"round (\d): (\d)", Path("out/wl.svg").read_text())
    assert rounds == [("0", "1"), ("1", "3"), ("2", "6"), ("3", "7")]


def test_free_text_shows_the_labels_that_a_task_would(cli, api):
    def labels(*overrides):
        out = cli("command=ask", "data.sizes=[6]", *api.overrides, *overrides).out
        return re.findall(r"WL\(\d+\):(\d+)", out)

    in_graph = labels("wl.scope=graph", "ask.question=Why")
    assert in_graph == labels("wl.scope=graph") != labels("ask.question=Why")


@pytest.mark.parametrize("experiment", ["node_cls", "graph_reasoning", "invariance"])
def test_the_example_encoder_is_compared_with_cl_owl(cli, api, monkeypatch, experiment):
    monkeypatch.syspath_prepend(ROOT / "examples")
    settings = [
        f"experiment={experiment}",
        "encoder=[cl_owl,degrees]",
        "limit=2",
        "data.per_size=2",
    ]
    cli(*settings, *api.overrides, "run_dir=run", "--config-dir", ROOT / "examples/conf")
    first = next(iter(metrics("run")["tasks"].values()))["comparisons"][0]
    assert (first["arm"], first["against"]) == ("degrees", "cl_owl")
    # Requests of several arms are in flight at once, so they arrive in any order.
    asked = [row["prompt"] for row in rows("run/records.jsonl") if row["arm"] == "degrees"]
    assert asked[0] in [body["messages"] for body in api.bodies]
    assert all(" (degree " in prompt[1]["content"] for prompt in asked)
