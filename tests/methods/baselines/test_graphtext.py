from statistics import fmean

import networkx as nx
import numpy as np
import pytest
import torch

from graphllm.encoders.wording import Wording
from graphllm.llm.base import Reply
from graphllm.methods.baselines.graphtext.propagation import Propagation
from graphllm.methods.baselines.graphtext.relations import pagerank, related_nodes
from graphllm.methods.baselines.graphtext.tree import TreeWriter, class_letters
from graphllm.methods.baselines.views import View
from tests.support import builders
from tests.support.builders import experiment, metrics
from tests.support.fake_api import completion
from tests.support.graphs import edge_index_of


def view_of(graph, labels):
    return View(
        edge_index_of(graph), torch.arange(len(graph)), torch.tensor(labels), torch.tensor([0])
    )


@pytest.mark.parametrize(
    ("data", "folder", "expected"),
    [
        ("cora", "Cora", [47.2, 59.5]),
        ("citeseer", "CiteSeer", [20.7, 33.0]),
        ("pubmed", "PubMed", [9.7, 32.5]),
    ],
)
def test_pseudo_labels_on_the_public_split(real_data, data, folder, expected):
    whole = ["context=graph", "data.targets=all", "data.sizes=[1]", "baseline=graphtext"]
    run = experiment(f"data={data}", f"data.root={real_data(folder)}", *whole)
    golds = [instance.gold for instance in run.workload.all_instances()]
    found = [
        builders.arm(run, name).predict(run.workload, "node_class")
        for name in ("pseudo_a2y", "pseudo_a3y")
    ]
    assert len(golds) == 1000
    assert [round(100 * fmean(map(str.__eq__, golds, map(str, f))), 1) for f in found] == expected


def test_the_tree_of_a_small_graph():
    features = torch.tensor([[1.0, 0], [0, 1], [1, 1], [1, 0.1], [0, 1]])
    graph = Propagation(view_of(nx.path_graph(5), [0, 1, -1, 0, -1]), 2, features)
    writer = TreeWriter(
        attributes=["choice", "a1y_t", "a0x_t", "text"],
        relations=["spd0", "spd1", "a0x_sim", "spd3"],
        list_size=5,
        letters="AB",
        wording=Wording(experiment().settings.prompt),
        centroids=lambda steps: np.eye(2, dtype=np.float32),
        texts=["first words", None, None, None, None],
    )
    assert writer.write(graph, 0).replace("\t", " ").splitlines() == [
        "<information>",
        " <center_node_feature>",
        "  <center_node>[0]</center_node>",
        "  <feature_similarity_graph>[0, 0]</feature_similarity_graph>",
        "  <first-hop_neighbor>[1]</first-hop_neighbor>",
        "  <third-hop_neighbor>[0]</third-hop_neighbor>",
        " </center_node_feature>",
        " <center_node_text>",
        "  <center_node>['first words']</center_node>",
        " </center_node_text>",
        " <first-order_pseudo_labels>",
        "  <center_node>['A']</center_node>",
        "  <feature_similarity_graph>['A', 'A']</feature_similarity_graph>",
        "  <first-hop_neighbor>['A']</first-hop_neighbor>",
        "  <third-hop_neighbor>['A']</third-hop_neighbor>",
        " </first-order_pseudo_labels>",
        " <neighbor_labels>",
        "  <feature_similarity_graph>['A']</feature_similarity_graph>",
        "  <first-hop_neighbor>['B']</first-hop_neighbor>",
        "  <third-hop_neighbor>['A']</third-hop_neighbor>",
        " </neighbor_labels>",
        "</information>",
    ]


def test_propagation_and_pagerank_agree_with_dense_formulas():
    club = nx.Graph(nx.karate_club_graph().edges)
    features = torch.rand(34, 5, generator=torch.Generator().manual_seed(0))
    graph = Propagation(view_of(club, [-1] * 34), 2, features)
    adjacency = nx.to_numpy_array(club, range(34))
    smooth = np.linalg.matrix_power(adjacency + np.eye(34), 2) @ features.numpy()
    cosine = smooth @ smooth[5] / np.linalg.norm(smooth, axis=1)
    assert related_nodes("a2x_sim", 5, graph, 4) == np.argsort(-cosine)[1:5].tolist()

    exact = nx.pagerank(club, alpha=0.75, personalization={2: 1}, tol=1e-10)
    assert pagerank(graph.view.adjacency, 2) == pytest.approx(exact, abs=2e-3)
    assert related_nodes("ppr", 2, graph, 5) == sorted(exact, key=exact.get, reverse=True)[1:5]


def test_an_isolated_node_has_no_related_nodes():
    graph = Propagation(view_of(nx.empty_graph(2), [-1, 0]), 2, torch.zeros(2, 3))
    assert [related_nodes(r, 0, graph, 5) for r in ("spd2", "ppr", "a1x_sim")] == [[], [], []]


def test_no_letter_begins_another():
    assert class_letters(3) == ["A", "B", "C"]
    assert class_letters(40)[::13] == ["AA", "AN", "BA", "BN"]


@pytest.mark.parametrize(
    ("text", "finish", "prediction"),
    [
        ("<answer>B</answer>", "stop", "Officer"),
        ("<answer>A</answer> No: <answer> **B**: Officer</answer>", "stop", "Officer"),
        ("B", "stop", "Officer"),
        ("<answer>Mr. Hi</answer>", "stop", "Mr. Hi"),
        ("A node like this is hard to place.", "stop", None),
        ("<answer>C</answer>", "stop", None),
        ("<think><answer>A</answer>", "length", None),
        ("<answer>A", "length", None),
    ],
)
def test_reading_a_reply(karate, text, finish, prediction):
    run = experiment(*karate, "baseline=graphtext")
    arm, work = builders.arm(run, "graphtext"), run.workload
    graded = arm.grade(Reply(text, finish), work.tasks["node_class"], work.all_instances()[0])
    assert graded.prediction == prediction


def test_it_runs_on_an_api_with_an_example_for_each_class(cli, api, karate):
    api.respond = lambda body, number: completion("<answer>A</answer>")
    cli(*karate, "baseline=graphtext", *api.overrides)
    [message] = api.bodies[0]["messages"]
    assert [part[0] for part in message["content"].split("</question>\n<answer>")[1:]] == ["A", "B"]
    outcomes = metrics("run")["tasks"]["node_class"]["arms"]["graphtext"]["outcomes"]
    assert outcomes["correct"] + outcomes["wrong"] == 8


def test_it_scores_the_40_classes_of_arxiv(real_data):
    settings = ["baseline=graphtext", "context=graph", "data.sizes=[1]", "data.per_size=2"]
    run = experiment("data=arxiv", f"data.root={real_data('ogbn_arxiv')}", *settings)
    arm, work = builders.arm(run, "graphtext"), run.workload
    request, _ = arm.requests(work, "node_class", "score")
    assert len(request.options) == request.messages[0]["content"].count("<information>") - 1 == 40
    reply = Reply("BN", "stop", scores={})
    assert arm.grade(reply, work.tasks["node_class"], work.all_instances()[0]).prediction == "cs.DM"
