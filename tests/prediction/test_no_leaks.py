"""Neither a program nor a tool can reach a hidden class or a held-out edge."""

import json

import networkx as nx
import pytest

from graphllm import Code, Solver, Tools, evaluate
from graphllm.methods.problem import instance_of
from graphllm.tasks.base import PredictionTask
from tests.support import builders
from tests.support.programs import call, fenced, results_in

# All that a program is given, with every attribute.
DUMP = """
names = {name for name in globals() if name[0] != "_"} - {"G", "nx"}
answer = __import__("json").dumps(
    [{name: globals()[name] for name in sorted(names)}, nx.node_link_data(G, edges="edges")]
)
"""


def forest():
    graph = nx.connected_watts_strogatz_graph(24, 4, 0.3, seed=0)
    kinds = {node: ["oak", "elm"][node >= 12] for node in graph}
    nx.set_node_attributes(graph, kinds, "kind")
    return nx.relabel_nodes(graph, {node: f"{kinds[node]}_{node}" for node in graph})


class Spy(Solver):
    """Plays `Tools` with a model that looks at every node and pair, and runs `DUMP`."""

    def solve(self, problem):
        seen = [(yield problem.run(DUMP)).answer]
        names, steps = problem.graph.node_names, Tools(annotations=["wl_labels"]).solve(problem)
        chat = next(steps).messages
        for name in names:
            calls = [call(tool, node=name) for tool in ("node", "neighbors")]
            calls += [call("edge", source=name, target=other) for other in problem.query]
            calls += [call("find", text=kind) for kind in ("oak", "elm")]
            request = steps.send(type(reply := (yield chat))("".join(calls), reply.finish_reason))
            seen.append(results_in(request.messages))
        self.seen[instance_of(problem).id] = json.loads(seen[0]), seen[1:]


def spied(task, data):
    Spy.seen = {}
    few = {"limit": 4} | (
        {"data.class_attribute": "kind", "data.sizes": [8]} if task != "graph_class" else {}
    )
    arms = {"solver": Spy(), "encoder": [], "baseline": []}
    records = evaluate(data=data, task=task, llm=lambda chat: "", settings=few, **arms).records
    assert len(Spy.seen) == len(records) > 0, records["reason"].tolist()
    return [(row, *Spy.seen[row.instance]) for row in records.itertuples()]


def test_these_are_all_the_prediction_tasks():
    tasks = {name: builders.task(name) for name in builders.presets("task")}
    predicting = {name for name, task in tasks.items() if isinstance(task, PredictionTask)}
    assert predicting == {"node_class", "link", "graph_class"}


def test_a_nodes_class():
    for _, (values, graph), results in spied("node_class", forest()):
        [target] = values["query"]
        assert set(values) == {"query", "params", "options", "classes"}
        assert target not in values["classes"]
        assert values["params"] == {}
        assert not {"oak", "elm"} & set(json.dumps(graph).replace("_", '"').split('"'))
        shown = {node["node"]: node["class"] for node, *_ in results if node["class"] != "unknown"}
        assert shown == values["classes"]
        assert all(turn[-2:] == [{"nodes": []}] * 2 for turn in results)


def test_a_held_out_edge():
    found = spied("link", forest())
    assert {row.gold for row, *_ in found} == {True, False}
    for _, (values, graph), results in found:
        pair = set(values["query"])
        assert pair not in [{edge["source"], edge["target"]} for edge in graph["edges"]]
        for node, neighbors, *edges, _, _ in results:
            if node["node"] in pair:
                assert not pair & set(neighbors["neighbors"])
                assert edges == [{"exists": False}] * 2
                assert node["degree"] == neighbors["total"]


def test_a_graphs_class():
    graphs = [nx.path_graph(3 + number % 5) for number in range(30)]
    for number, graph in enumerate(graphs):
        graph.graph["y"] = kind = ["oak", "elm"][number % 2]
        nx.relabel_nodes(graph, {node: f"{kind}_{number}_{node}" for node in graph}, copy=False)
    for _, (values, graph), results in spied("graph_class", graphs):
        assert sorted(values.pop("options")) == ["elm", "oak"]
        assert not any(kind in json.dumps([values, graph, results]) for kind in ("oak", "elm"))


@pytest.mark.parametrize("solver", [Code(encoder="composed"), Tools(encoder="composed")])
def test_the_prompt_has_no_telling_name(solver):
    settings = {"data.class_attribute": "kind", "data.sizes": [8], "limit": 2}
    arms = {
        "solver": solver,
        "encoder": [],
        "baseline": [],
        "llm": lambda chat: fenced("answer = 1"),
    }
    prompts = evaluate(data=forest(), task="node_class", settings=settings, **arms).records[
        "prompt"
    ]
    assert not any("oak_" in str(chat) or "elm_" in str(chat) for chat in prompts)
