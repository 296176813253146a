"""No arm sees a name that could give a class or a link away."""

import re

import networkx as nx
import pytest

from graphllm import Encoder, Question, Task, evaluate, load_results
from graphllm.tasks.base import PredictionTask

KINDS = ["oak", "elm"]


class Names(Encoder):
    def write(self, graph, wording):
        return " ".join(graph.node_names)


ENCODERS = ("tlg_a", "cl_owl", "cl_owl_directed", "adjacency_list", "graphml", Names())


def forest(name=lambda kind, node: f"{kind}_plot_{node}"):
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.3, seed=0)
    nx.set_node_attributes(graph, {node: KINDS[node // 20] for node in graph}, "kind")
    return nx.relabel_nodes(graph, {node: name(KINDS[node // 20], node) for node in graph})


def run(data, task, encoder=ENCODERS, **settings):
    asked = {"data": data, "task": task, "encoder": encoder, "baseline": []}
    return evaluate(**asked, llm=lambda messages: "«ANSWER» oak", settings=settings).records


def text_of(records):
    return "\n".join(prompt[-1]["content"] for prompt in records["prompt"])


def from_file(graph, **settings):
    nx.write_gml(graph, "forest.gml")
    return {"data.path": "forest.gml", "data.class_attribute": "kind", **settings}


FEW = {"data.sizes": [8], "data.per_size": 4}


@pytest.mark.parametrize("task", ["node_class", "link"])
@pytest.mark.parametrize("given_as", ["file", "graph"])
def test_samples_are_numbered_in_prompts_and_named_in_results(task, given_as):
    settings = FEW | {"shots": 1, "variants": 1, "data.class_attribute": "kind"}
    if given_as == "file":
        records = run("file", task, **from_file(forest(), **settings))
    else:
        records = run(forest(), task, **settings)
    assert "_plot_" not in text_of(records)
    assert all("_plot_" in name for query in records["query"] for name in query)


def test_a_stored_reply_is_read_under_the_numbers_of_its_prompt():
    class Nearest(PredictionTask):
        answer_type = "nodes"
        wording = "Which node is most like the target?"

        def pose(self, sample, rng, turn):
            return Question([0], [1])

    asked = {"data": nx.path_graph(["oak_1", "oak_2", "elm_1"]), "task": Nearest(), "baseline": []}
    results = evaluate(**asked, encoder="cl_owl", llm=lambda _: "«ANSWER» 1", run_dir="run")
    for found in (results, load_results("run")):
        assert list(found.records["outcome"]) == ["correct"]


def test_ids_that_follow_the_classes_are_hidden_too():
    graph = forest(lambda kind, node: 7000 + 1000 * KINDS.index(kind) + node)
    records = run("file", "node_class", **from_file(graph, **FEW))
    assert not re.search(r"\b[78]0\d\d\b", text_of(records))


def test_a_whole_graph_is_not_numbered_in_the_order_of_its_file():
    settings = from_file(forest(), **{"data.whole": True, "data.per_size": 1})
    [(prompt, [target])] = run("file", "node_class", "cl_owl", **settings)[
        ["prompt", "query"]
    ].values
    classes = re.findall(r"Class\(\d+\):(oak|elm)", prompt[-1]["content"])
    assert classes not in (sorted(classes), sorted(classes, reverse=True))
    assert (len(classes), classes.count(target[:3])) == (39, 19)


def test_the_names_of_classified_graphs_are_hidden_unless_they_only_count():
    def graphs(name):
        for number in range(10):
            graph = nx.Graph([(2, 1), (1, 3)], y=KINDS[number % 2])
            yield nx.relabel_nodes(graph, {node: name(graph.graph["y"], node) for node in graph})

    assert "_plot_" not in text_of(run(list(graphs("{}_plot_{}".format)), "graph_class"))
    assert "\n2 1 3" in text_of(run(list(graphs(lambda _, node: node)), "graph_class", Names()))


def test_a_given_line_and_an_own_task_hide_them_too():
    class Kind(Task):
        answer_type = "option"
        wording = "Which kind?"

        def pose(self, sample, rng, turn):
            return Question([sample.root], sample.root_class, options=sample.class_names)

    line = {"edges": [["oak_plot_1", "elm_plot_2"]], "task": "node_class", "query": "oak_plot_1"}
    line |= {"options": KINDS, "answer": "oak", "classes": {"elm_plot_2": "elm"}}
    assert "_plot_" not in text_of(run([line], "node_class"))
    assert "_plot_" not in text_of(run(forest(), Kind(), **FEW, **{"data.class_attribute": "kind"}))


def test_other_tasks_and_users_who_ask_keep_the_names():
    settings = from_file(forest(), **FEW)
    both = run("file", ["node_class", "node_degree"], "cl_owl", **settings)
    assert {task: "_plot_" in text_of(own) for task, own in both.groupby("task")} == {
        "node_class": False,
        "node_degree": True,
    }
    settings["task.node_class.show_names"] = True
    assert "_plot_" in text_of(run("file", "node_class", "cl_owl", **settings))
