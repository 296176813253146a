import json
import os
import re
import shlex
import signal
import zlib
from pathlib import Path

import networkx as nx
import pytest

from graphllm import encode, evaluate, load_results
from graphllm.core.errors import UserError
from graphllm.encoders.parts.layouts import Layout
from graphllm.report.page.commands import repeating
from tests.support.fake_api import by_prompt, failure
from tests.support.processes import start_graphllm

ONE = {"layout": "tuples", "order": "given", "nodes": "own", "annotations": [[]], "hops": [None]}
ONE |= {"prompt": "default"}
ARGUMENTS = [
    *("experiment=search", "data=synthetic", "task=cycle", "data.sizes=[8]", "data.per_size=12"),
    *("search.space.layout=[tuples,json,incident]", "search.space.order=[given,bfs]"),
    *("search.space.nodes=own", "search.space.annotations=[[]]", "search.space.hops=[null]"),
    *("search.space.prompt=default", "search.budget=40", "data.families=[er]"),
]


def search(llm, budget=60, data="synthetic", task="node_count", settings=(), **space):
    own = {f"search.space.{factor}": levels for factor, levels in (ONE | space).items()}
    if data == "synthetic":
        own |= {"data.sizes": [7], "data.families": ["er"], "data.per_size": 12}
    own |= {"search.budget": budget, **dict(settings)}
    return evaluate("search", data=data, task=task, llm=llm, settings=own)


def likes(*words):
    return lambda messages: f"Answer: {7 * all(word in str(messages) for word in words)}"


def never(messages):
    pytest.fail("The model was asked")


def lines(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def test_it_finds_the_encoding_and_proves_it():
    asked = []

    def model(messages):
        asked.append(messages)
        return likes("JSON", "friend", "in 2 friendships")(messages)

    space = {"layout": ["tuples", "json", "matrix"], "annotations": [None, "degree"]}
    trees = {"data.families": ["path"], "data.per_size": 12}
    results = search(model, 120, prompt=["default", "story"], settings=trees, **space)
    found = results.search
    assert found["best"] == ONE | {
        "layout": "json", "annotations": ["degree"], "hops": None, "prompt": "story"
    }  # fmt: skip
    assert found["format"] == 2
    assert found["requests"] == len(asked) - 2 * 12 <= 120
    assert [found["comparison"]] == results.metrics["tasks"]["node_count"]["comparisons"]
    assert (found["comparison"]["against"], found["comparison"]["verdict"]) == ("cl_owl", "better")
    assert results.metrics["spent"]["requests"] == len(asked)
    effects = {(one["factor"], one["level"]): one["effect_ci"] for one in found["effects"]}
    assert effects["layout", "json"][0] > 0 > effects["prompt", "default"][1]
    front = [one for one in found["ranking"] if one["on_front"]]
    shortest = min(one["prompt_tokens"] for one in found["ranking"])
    assert front[0] == found["ranking"][0]
    assert shortest in [one["prompt_tokens"] for one in front]
    assert "layout=json" in (results.folder / "report.html").read_text()
    assert load_results(results.folder.parent).search == found

    # The preset gives the tested prompts again, also under another wording and palette.
    preset = results.folder / found["preset"]
    other = {"data.sizes": [7], "prompt": "terse", "hops": 1, **trees}
    later = evaluate(
        data="synthetic", task="node_count", encoder=preset, baseline=[], llm=model, settings=other
    )
    tested = results.records.query("arm == 'best'")["prompt"].tolist()
    assert later.records["prompt"].tolist() == tested
    assert encode(nx.path_graph(2), preset).endswith("1 is in 1 friendships.")


def test_no_test_graph_reaches_the_search():
    # So few graphs of 4 nodes exist that the validation split draws the test's again.
    small = {"data.sizes": [4], "data.families": ["tree"], "data.per_size": 10}
    folder = search(likes("JSON"), layout=["tuples", "json"], settings=small).folder
    test, searched = (
        {frozenset(map(frozenset, row["edges"])) for row in lines(folder / name)}
        for name in ("instances.jsonl", "search-instances.jsonl")
    )
    assert searched
    assert searched.isdisjoint(test)
    known = {row["id"] for row in lines(folder / "search-instances.jsonl")}
    assert {row["instance"] for row in lines(folder / "search-records.jsonl")} <= known


def test_no_test_target_or_its_class_reaches_the_search():
    folder = search(likes(), data="karate", task="node_class", layout=["tuples", "json"]).folder
    shown = set()
    for row in lines(folder / "search-instances.jsonl"):
        assert row["source_nodes"][row["root"]] % 4 == 1
        pairs = zip(row["source_nodes"], row["visible_classes"], strict=True)
        shown |= {node % 4 for node, name in pairs if name}
    assert shown == {0, 1}  # the test nodes are 2 and 3 of every four


def test_candidates_that_cannot_help_are_dropped():
    space = {"layout": ["tuples", "graphml", "ascii_tree"], "nodes": ["own", "integers"]}
    limit = {"search.max_prompt_tokens": 200, "data.families": ["ba"]}
    found = search(never_long, hops=[None, 1], settings=limit, **space).search
    assert found["candidates"] == 1
    assert found["requests"] == 0
    reasons = " ".join(found["dropped"])
    assert sum(found["dropped"].values()) == 11
    for words in ("whole graph", "another candidate", "max_prompt_tokens=200", "tree"):
        assert words in reasons


@pytest.mark.parametrize(("task", "left"), [("cycle", 1), ("neighbors", 2)])
def test_hops_that_can_hide_the_answer_are_dropped(task, left):
    found = search(likes(), task=task, hops=[None, 0, 1]).search
    assert found["candidates"] == left
    assert f"hops=0 can hide what the answer to {task} depends on" in found["dropped"]


def never_long(messages):
    assert "graphml" not in str(messages)
    return "7"


def test_an_order_that_hides_what_the_task_needs_is_dropped():
    settings = {"report.against": "edge_list", "data.per_size": 10, "data.sizes": [8]}
    results = search(
        likes(), data="trees", task="preorder", order=["bfs", "given"], settings=settings
    )
    assert results.search["best"]["order"] == "given"
    assert results.search["comparison"]["against"] == "edge_list"
    assert set(results.records["arm"]) == {"edge_list", "best"}


def test_a_users_own_part_joins_the_space():
    class Counted(Layout):
        def write(self, graph, wording):
            return f"There are {len(graph.names)}."

    results = search(likes("There are 7"), layout=["json", Counted()])
    assert results.search["best_levels"]["layout"] == "Counted"
    assert results.search["best"]["layout"]["_target_"].endswith("Counted")
    assert results.search["comparison"]["verdict"] == "better"


def test_several_tasks_get_one_winner_and_one_verdict():
    results = search(likes("JSON"), task=["node_count", "edge_count"], layout=["tuples", "json"])
    assert results.search["best"]["layout"] == "json"
    assert results.search["comparison"]["n"] == 24
    page = (results.folder / "report.html").read_text("utf-8")
    assert '"finding">Over all 2 tasks, against CL-OWL in accuracy, best (+' in page


def test_second_requests_count_against_the_budget():
    asked = []

    def mute(messages):
        asked.append(messages)
        return "Hmm."

    results = search(mute, layout=["tuples", "json"], settings={"clarify": True})
    tested = set(map(str, results.records["prompt"]))
    assert results.search["requests"] == len(asked) - 2 * len(tested) == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"budget": 5, "layout": ["tuples", "json"]}, "too small for 2 candidates; raise it to 20"),
        ({"layout": []}, "search.space.layout is empty"),
        ({"layout": ["jsno"]}, "In search.space, layout cannot be 'jsno'; .*json"),
        ({"prompt": ["stroy"]}, "There is no prompt 'stroy'"),
        ({"settings": {"search.max_prompt_tokens": 5}}, r"raise search.max_prompt_tokens to \d+"),
        ({"hops": [1]}, "No candidate of the space is left .*whole graph"),
        ({"data": [nx.path_graph(n) for n in range(3, 9)]}, "no node_count question.*val_share"),
        ({"data": [{"edges": [[0, 1]], "task": "node_count"}]}, 'add lines with "split": "val"'),
        ({"data": "trees", "task": "preorder"}, "tested beside cl_owl: preorder needs the"),
        ({"settings": {"data.split": "val"}}, "tests its winner on the test split"),
        ({"settings": {"shard.index": 0, "shard.count": 2}}, "Shards cannot search"),
    ],
)
def test_bad_input_gets_one_line_before_any_request(arguments, message):
    with pytest.raises(UserError, match=message) as refusal:
        search(never, **arguments)
    assert "\n" not in str(refusal.value)
    assert not Path("runs").exists()


def test_a_list_of_graphs_is_searched_once_it_has_a_validation_share():
    graphs = [nx.gnm_random_graph(7, 9, seed) for seed in range(20)]
    share = {"data.val_share": 0.5}
    found = search(likes("JSON"), data=graphs, layout=["tuples", "json"], settings=share).search
    assert (found["instances"], found["comparison"]["n"]) == (10, 10)


def test_the_preview_bounds_the_search_and_the_cache_repeats_it(cli, api):
    api.respond = by_prompt
    cli(*ARGUMENTS, *api.overrides, "command=preview", "run_dir=a")
    most = json.loads(Path("a/preview.json").read_text())["to_ask"]
    assert not api.bodies

    out = cli(*ARGUMENTS, *api.overrides, "run_dir=a").out
    assert re.search(r"layout=json +[+-]\d", out)
    assert out.count("adjusted p") == 1
    assert most["requests"] - 12 < len(api.bodies) <= most["requests"]
    sent = sum(len(one["content"]) for body in api.bodies for one in body["messages"])
    assert most["prompt_tokens"] > sent / 4

    api.bodies.clear()
    # The command that the page gives for repeating the run.
    again = shlex.split(repeating(load_results("a").runs[0])[0])[3:]
    cli(*again, f"llm.base_url={api.url}", "run_dir=b")
    assert Path("b/search.json").read_text() == Path("a/search.json").read_text()
    later = ["experiment=graph_reasoning", *ARGUMENTS[1:5], ARGUMENTS[-1], *api.overrides]
    cli(*later, "encoder=[cl_owl,best]", "--config-dir", "a/presets")
    assert not api.bodies


def test_killed_three_times_it_ends_as_an_unbroken_search(cli, api):
    def respond(body, number):
        if number in kills:
            os.kill(process.pid, signal.SIGKILL)
        is_refused = zlib.crc32(str(body["messages"]).encode()) % 12 == 0
        return failure(500) if is_refused else by_prompt(body, number)

    api.respond, kills = respond, ()
    arguments = [
        *ARGUMENTS,
        *api.overrides,
        "cache=false",
        "llm.max_retries=0",
        "llm.concurrency=2",
    ]
    cli(*arguments, "run_dir=whole")
    total = len(api.bodies)
    assert Path("whole/search-failures.json").is_file()

    # In the first round, in a later one, and in the test.
    kills = [total + 5, total + 25, 2 * total - 8]
    for _ in kills:
        process = start_graphllm(*arguments, "run_dir=killed")
        process.join()
        assert process.exitcode == -signal.SIGKILL
    cli(*arguments, "run_dir=killed")

    assert Path("killed/search.json").read_text() == Path("whole/search.json").read_text()
    for name in ("search-records.jsonl", "records.jsonl"):
        whole, killed = (sorted(map(str, lines(f"{run}/{name}"))) for run in ("whole", "killed"))
        assert killed == whole
    assert len(api.bodies) - 2 * total < 15


def test_max_cost_covers_the_search_and_its_test(cli, api):
    api.respond = by_prompt
    prices = ["llm.input_price=10", "llm.output_price=0", "llm.max_cost=0.06"]
    assert "llm.max_cost" in cli(*ARGUMENTS, *api.overrides, *prices, ok=False).error
    # Each costs $0.001, so either the search or the test alone would stay within the limit.
    assert 40 < len(api.bodies) <= 60


def test_the_winners_later_runs_pool_with_its_test():
    found = search(repr, task="node_degree", hops=[1], prompt="story")
    later = evaluate(
        data="synthetic", task="node_degree", encoder=found.folder / found.search["preset"],
        baseline=[], llm=repr, settings={"data.sizes": [7], "data.per_size": 6, "data.seed": 1},
    )  # fmt: skip
    assert set(load_results(found.folder, later.folder).records["arm"]) == {"cl_owl", "best"}


def test_encode_follows_the_winners_preset():
    labelled = {"hops": [1], "annotations": [["wl_labels"]]}
    found = search(repr, task="node_degree", settings={"wl.rounds": 1}, **labelled)
    preset, path = found.folder / found.search["preset"], nx.path_graph(7)
    same = {"layout": "tuples", "annotations": ["wl_labels"], "num_rounds": 1}
    assert encode(path, preset) == encode(path, "composed", **same)
    assert encode(path, preset, query=3) == encode(path, "composed", query=3, hops=1, **same)


def test_a_baseline_can_be_the_reference():
    found = search(likes("Edges"), settings={"report.against": "majority"})
    assert found.search["comparison"]["against"] == "majority"
    assert set(found.records["arm"]) == {"best", "majority"}
