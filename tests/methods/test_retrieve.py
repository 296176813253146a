import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch

from graphllm import Retrieve, UserError, evaluate, load_results, preview
from graphllm.data.edge_table import edge_table
from graphllm.data.graphs import as_graph
from graphllm.encoders.parts.layouts import LAYOUTS
from graphllm.methods.retrieval.pagerank import PageRank
from tests.support.builders import latest_records, rows
from tests.support.knowledge import perfect_reader, random_triples, triples_in, two_hop_questions

SELECTORS = ["bfs", "pagerank", "paths", "similar"]
TRIPLES = random_triples(3000)
QUESTIONS = two_hop_questions(TRIPLES, 40)


def retrieve(select="bfs", max_tokens=700, layout="triples"):
    return Retrieve(encoder={"layout": layout}, select=select, max_tokens=max_tokens)


def arguments(solver, data=QUESTIONS, graph=TRIPLES, **settings):
    settings["data.graph"] = graph
    return {"data": data, "solver": solver, "encoder": [], "baseline": [], "settings": settings}


def prompts(*given, **more):
    found = preview(**arguments(*given, **more), llm=perfect_reader)
    return [chat[-1]["content"] for chat in found["prompt"]]


@pytest.mark.parametrize("select", SELECTORS)
def test_a_perfect_reader_is_right_where_its_prompt_holds_the_chain(select):
    results = evaluate(**arguments(retrieve(select, 400)), llm=perfect_reader)
    records = results.records
    for row in records.itertuples():
        assert set(triples_in(row.prompt[-1]["content"])) <= set(TRIPLES)
        assert row.correct == (set(row.prediction) == set(row.gold))
    assert records["covered"][records["correct"]].all()
    assert 0 < records["correct"].sum() < len(records)
    counts = results.metrics["tasks"]["free_node_set"]["arms"]["retrieve"]["retrieval"]
    wrong = records[~records["correct"]]
    assert counts["not_retrieved"] == (~wrong["covered"]).sum() > 0
    assert counts["retrieved_but_wrong"] == wrong["covered"].sum()
    assert records["prompt_tokens"].between(370, 400).all()


@pytest.mark.parametrize("select", SELECTORS)
def test_for_a_drawn_chain_covered_is_exactly_being_right(select):
    given = arguments(retrieve(select, 400), data="graph")
    records = evaluate(**given, task="relation_chain", llm=perfect_reader).records
    assert records["covered"].tolist() == records["correct"].tolist()
    assert 0 < records["correct"].sum() < len(records)


@pytest.mark.parametrize("select", SELECTORS)
def test_neither_the_gold_nor_the_other_questions_change_a_prompt(select):
    changed = [row | {"answer": "Entity 7"} for row in QUESTIONS]
    usual = prompts(retrieve(select))
    assert prompts(retrieve(select), changed) == usual
    assert prompts(retrieve(select), QUESTIONS[:-4:-1]) == usual[:-4:-1]


def test_pagerank_is_that_of_networkx(device):
    graph = nx.barabasi_albert_graph(300, 2, seed=0)
    graph.add_node(300)
    queries = [[0], [17, 250], [300], [5, 300]]
    found = PageRank(edge_table(as_graph(graph)), torch.device(device))(queries)
    for ranks, query in zip(found, queries, strict=True):
        wanted = nx.pagerank(
            graph, personalization=dict.fromkeys(query, 1), tol=1e-14, max_iter=500
        )
        assert np.abs(ranks - list(wanted.values())).max() < 1e-9


@pytest.mark.parametrize("select", SELECTORS)
@pytest.mark.parametrize("start", ["Ann", "World"])
def test_a_hub_does_not_fill_the_budget(select, start):
    crowd = [(f"Person {n}", "lives_in", "World") for n in range(3000)]
    graph = [*crowd, ("Ann", "lives_in", "World"), ("World", "twinned_with", "Ann")]
    graph += [("Ann", "knows", "Bo"), ("Bo", "owns", "Rex")]
    graph += [(f"Person {n}", "owns", f"Pet {n}") for n in range(3000)]
    line = {"question": f"Who owns what near [{start}]?", "answer": "Rex"}
    [shown] = map(triples_in, prompts(retrieve(select), [line], graph))
    assert sum("World" in triple for triple in shown) <= 0.6 * len(shown)
    assert start == "World" or ("Bo", "owns", "Rex") in shown


def test_paths_holds_a_route_that_is_too_long_for_bfs():
    grid = nx.relabel_nodes(nx.grid_2d_graph(20, 20), lambda node: "r{}c{}".format(*node))
    line = {"task": "route", "query": ["r0c0", "r19c15"]}
    solvers = {name: retrieve(name, 800) for name in ("bfs", "paths")}
    records = evaluate(**arguments(solvers, [line], grid), llm=lambda _: "").records
    assert records["covered"].tolist() == [False, True]


def test_similar_prefers_the_relation_that_the_question_names():
    graph = [("Heat", "features", f"Actor {n}") for n in range(300)]
    graph += [("Heat", "directed_by", "Mann"), ("Thief", "directed_by", "Mann")]
    line = {"question": "What else did the director of [Heat] direct?", "answer": "Thief"}
    [shown] = map(triples_in, prompts(retrieve("similar", 250), [line], graph))
    assert set(graph[-2:]) <= set(shown)


def successors(graph, query, question):
    return graph.successors(query[0])


@pytest.mark.parametrize("select", [successors, f"{__name__}.successors"])
def test_a_function_selects(select):
    graph = [*TRIPLES, ("Ann", "knows", "Bo"), ("Cy", "knows", "Ann")]
    [text] = prompts(
        retrieve(select), [{"question": "Whom does [Ann] know?", "answer": "Bo"}], graph
    )
    assert triples_in(text) == [("Ann", "knows", "Bo")]
    assert "Only a part of the graph is shown" in text


@pytest.mark.parametrize("layout", sorted(set(LAYOUTS) - {"ascii_tree"}))
def test_the_budget_holds_by_the_models_tokenizer_in_every_layout(tiny_model, layout):
    encoder = {"encoder": "cl_owl_directed", "layout": layout, "order": "bfs"}
    given = arguments(Retrieve(encoder=encoder, max_tokens=1500), QUESTIONS[:2])
    given["settings"] |= {"llm.model": str(tiny_model), "llm.max_new_tokens": 4}
    assert preview(**given)["prompt_tokens"].between(1200, 1500).all()


def test_a_graph_that_fits_is_shown_as_a_plain_encoder_shows_it():
    given = {"task": "cycle", "data": nx.cycle_graph(6), "baseline": [], "llm": lambda _: "Yes"}
    results = evaluate(encoder="tlg_a", solver=Retrieve(encoder="tlg_a"), **given)
    plain, retrieved = results.records["prompt"]
    assert (plain, results.metrics["spent"]["requests"]) == (retrieved, 1)


def test_a_plain_encoder_is_too_long_without_its_prompt():
    given = arguments([], QUESTIONS[:3], **{"llm.context_window": 2000}) | {"encoder": "composed"}
    results = evaluate(**given, llm=perfect_reader)
    assert results.records[["outcome", "prompt"]].values.tolist() == [["too_long", []]] * 3
    assert "solver=retrieve" in " ".join(results.notes)


def test_the_graph_is_stored_once_and_the_run_reads_back():
    results = evaluate(**arguments(retrieve()), llm=perfect_reader, run_dir="run")
    [stored] = Path("run/shared-graphs").iterdir()
    assert {row["graph_file"] for row in rows("run/instances.jsonl")} == {
        f"shared-graphs/{stored.name}"
    }
    again = load_results("run")
    assert again.records.equals(results.records)
    assert len({id(one.graph) for one in again.runs[0].instances.values()}) == 1
    assert "about further such questions" in " ".join(again.notes)
    stored.write_bytes(b"")
    with pytest.raises(UserError, match="missing or damaged"):
        load_results("run")


def test_a_renamed_node_is_read_under_its_name_in_the_whole_graph():
    def first_neighbor(messages):
        text = messages[-1]["content"]
        target = text.split("«TARGET_NODE» ")[-1].split()[0]
        return "«ANSWER» " + ", ".join({v for u, _, v in triples_in(text) if u == target})

    solver = Retrieve(encoder={"layout": "triples", "nodes": "letters"})
    given = arguments(solver, "graph", **{"data.per_size": 5})
    results = evaluate(**given, task="neighbors", llm=first_neighbor, run_dir="run")
    assert "Entity" not in str(results.records["prompt"][0])
    assert results.records["correct"].all()
    assert load_results("run").records["correct"].all()


def test_select_and_max_tokens_are_factors_of_a_search():
    space = {
        "layout": "triples",
        "order": "given",
        "nodes": "own",
        "annotations": [[]],
        "hops": [None],
    }
    space |= {"prompt": "default", "select": ["bfs", "similar"], "max_tokens": [200, 900]}
    settings = {f"search.space.{key}": value for key, value in space.items()}
    settings |= {
        "search.budget": 200,
        "report.against": "retrieve",
        "task.relation_chain.lengths": [2],
    }
    given = arguments(retrieve(), "graph", **settings)
    search = evaluate(
        "search", **given, task="relation_chain", llm=perfect_reader, run_dir="run"
    ).search
    assert (search["candidates"], search["best"]["max_tokens"]) == (4, 900)
    later = arguments("best", "graph") | {"task": "relation_chain", "config_dir": "run/presets"}
    later["settings"]["task.relation_chain.lengths"] = [2]
    wanted = [row["prompt"] for row in latest_records("run").values() if row["arm"] == "best"]
    found = preview(**later, llm=perfect_reader)["prompt"]
    assert sorted(map(json.dumps, found)) == sorted(map(json.dumps, wanted))


def test_mistakes():
    with pytest.raises(UserError, match="did you mean pagerank"):
        prompts("retrieve", **{"solver.retrieve.select": "page_rank"})
    with pytest.raises(UserError, match="variants=null"):
        prompts("retrieve", variants=1)
    with pytest.raises(UserError, match="shots=0"):
        prompts("retrieve", shots=1)
    results = evaluate(**arguments(retrieve(max_tokens=20)), llm=perfect_reader)
    assert "max_tokens=20 leaves no room" in " ".join(results.notes)
