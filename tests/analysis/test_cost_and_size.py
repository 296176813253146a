"""Cost as a metric, crossovers, breakdowns, several models, and a run repeated from its folder."""

import json
import shutil
from pathlib import Path

import networkx as nx
import pytest

from graphllm import UserError, evaluate, load_results, preview
from tests.support.builders import metrics
from tests.support.fake_api import completion, failure
from tests.support.programs import fenced

PRICES = ["llm.input_price=2", "llm.cached_input_price=0.5", "llm.output_price=8"]
QUESTIONS = [
    {"edges": [[0, n] for n in range(1, size)], "question": "How many nodes?", "answer": size}
    | {"metadata": {"topic": "small" if size < 9 else "large"}}
    for size in range(3, 23)
]


def billing(api):
    """Every third request fails unbilled, and one is billed for a reply with no content."""
    bill = []

    def respond(body, number):
        if number % 3 == 2:
            return failure(503, headers={"Retry-After": "0"})
        response = completion(None if number == 4 else "«ANSWER» Yes")
        read, cached = len(str(body["messages"])), 64 * (len(body["messages"]) > 2)
        response.body["usage"] = {
            **{"prompt_tokens": read, "completion_tokens": 30},
            "prompt_tokens_details": {"cached_tokens": cached},
            "completion_tokens_details": {"reasoning_tokens": 20},
        }
        bill.append((2 * (read - cached) + 0.5 * cached + 8 * 30) / 1e6)
        return response

    api.respond = respond
    return bill


def test_the_cost_is_the_servers_bill_over_retries_turns_and_restarts(cli, api):
    bill = billing(api)
    line = ["task=cycle", "data=synthetic", "encoder=cl_owl", "+arms.x={solver:self_check}"]
    line += [
        "baseline=majority",
        "run_dir=run",
        "llm.concurrency=1",
        "report.metric=[cost,turns,reasoning_tokens]",
    ]
    cli(*line, *api.overrides, *PRICES, "limit=6")
    cli(*line, *api.overrides, *PRICES, "limit=12")
    results = load_results("run")
    assert metrics("run")["spent"]["total_cost"] == pytest.approx(sum(bill))
    # The one billed failure belongs to no answer.
    assert results.costs["total_cost"].sum() == pytest.approx(sum(bill) - bill[3])
    found = results.comparisons.query("arm == 'x'").set_index("metric")
    assert found.loc["cost", "low"] > 0
    assert found.loc[["turns", "reasoning_tokens"], "difference"].tolist() == [1, 20]
    assert results.table(metric="turns").iloc[:2, 0].tolist() == [1, 2]


def test_a_pilot_prices_the_whole_run(api):
    api.respond = lambda body, number: completion("«ANSWER» Yes")
    settings = {
        "llm.model": "fake",
        "llm.base_url": api.url,
        "llm.input_price": 0,
        "llm.output_price": 1,
    }
    given = {
        "data": "synthetic",
        "task": "cycle",
        "solver": "self_check",
        "encoder": [],
        "llm": "server",
        "run_dir": "run",
    }
    assert preview(**given, settings=settings | {"limit": 20})["expected_cost"].isna().all()
    evaluate(**given, settings=settings | {"limit": 4})
    rows = preview(**given, settings=settings | {"limit": 20})
    assert rows["expected_cost"].sum() == pytest.approx(16 * 2 * 10 / 1e6)


def counts_up_to_ten(chat):
    text = chat[-1]["content"]
    if "Python" in text:
        return fenced("answer = len(G)")
    return f"«ANSWER» {5 if len(text) < 450 else 0}"


def test_the_size_from_which_code_overtakes_text_and_the_unbeaten_arms(cli):
    settings = {
        "data.families": ["ba"],
        "data.sizes": [5, 30, 60],
        "data.per_size": 8,
        "data.min_attachment": 2,
    }
    arms = {"encoder": "edge_list", "solver": "code", "baseline": []}
    results = evaluate(
        data="synthetic",
        task="node_count",
        llm=counts_up_to_ten,
        settings=settings,
        run_dir="run",
        **arms,
    )
    assert results.crossovers[["arm", "overtakes", "size"]].to_numpy().tolist() == [
        ["code", "edge_list", 30]
    ]
    assert results.costs.set_index("arm")["unbeaten"].to_dict() == {
        "edge_list": False,
        "code": True,
    }
    assert (
        "From 30 nodes on, code overtakes edge_list."
        in cli("command=report", "report.runs=run").out
    )


def run_questions(llm=lambda chat: "«ANSWER» 4", run_dir="run", **settings):
    return evaluate(data=QUESTIONS, llm=llm, run_dir=run_dir, baseline=[], settings=settings)


def test_breakdowns_by_bins_features_and_own_columns():
    results = run_questions(breakdown=["size", "edges", "topic"], size_bins=[3, 10])
    for own in (results, load_results("run")):
        by, *_ = {
            json.dumps(arm["by"])
            for task in own.metrics["tasks"].values()
            for arm in task["arms"].values()
        }
        counts = {
            name: {key: one["n"] for key, one in groups.items()}
            for name, groups in json.loads(by).items()
        }
        assert counts["size"] == {"3-9": 7, "10+": 13}
        assert counts["edges"] == {"2-6": 5, "7-11": 5, "12-16": 5, "17-21": 5}
        assert counts["topic"] == {"large": 14, "small": 6}
    with pytest.raises(UserError, match="did you mean topic"):
        run_questions(breakdown=["topics"])


def test_several_models_in_one_call():
    def right(chat):
        return f"«ANSWER» {next(n for n in range(30, 0, -1) if str(n) in chat[-1]['content']) + 1}"

    results = run_questions(
        {"small": lambda chat: "«ANSWER» 4", "large": right}, **{"report.against": "small"}
    )
    found = results.comparisons.query("metric == 'accuracy'")
    assert set(zip(found["model"], found["of"], found["verdict"], strict=True)) == {
        ("large", "model", "better")
    }
    assert sorted(path.name for path in Path("run").iterdir()) == ["large", "small"]


def test_several_models_in_one_command(cli, tiny_model):
    Path("mine/llm").mkdir(parents=True)
    for name in "ab":
        Path(f"mine/llm/{name}.yaml").write_text(f"model: {tiny_model}")
    cli(
        "--config-dir=mine",
        "llm=[a,b]",
        "limit=2",
        "encoder=tlg_a",
        "report.against=b",
        "run_dir=run",
    )
    [task] = metrics("run/report")["tasks"].values()
    assert {(one["model"], one["against"]) for one in task["comparisons"]} == {("a", "b")}


@pytest.mark.parametrize(
    "first",
    [
        ["data=questions", "data.path=data/q.jsonl", "solver=tools"],
        [
            "data=file",
            "data.path=data/g.gml",
            "data.class_attribute=club",
            "data.sizes=[8]",
            "limit=4",
        ],
        [
            "data=synthetic",
            "task=[cycle,route]",
            "limit=3",
            "shots=1",
            "+arms.near={encoder:tlg_a,hops:1}",
        ],
    ],
    ids=["questions", "samples of a file", "drawn, with examples"],
)
def test_a_run_is_repeated_from_its_folder_alone(cli, api, first):
    Path("data").mkdir()
    Path("data/q.jsonl").write_text("".join(json.dumps(row) + "\n" for row in QUESTIONS[:4]))
    nx.write_gml(nx.karate_club_graph(), "data/g.gml")
    cli(*first, *api.overrides, "run_dir=first")
    shutil.rmtree("data")
    before, api.bodies = api.bodies, []
    cli("from_run=first", *api.overrides, "llm.model=other", "run_dir=second")
    assert sorted(str(body["messages"]) for body in api.bodies) == sorted(
        str(body["messages"]) for body in before
    )
    compared = load_results("first", "second").comparisons.query("of == 'model'")
    assert set(compared["model"]) == {"other"}
    assert compared["n"].min() >= 3
