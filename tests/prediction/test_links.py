from pathlib import Path

import networkx as nx
import pytest

from graphllm import UserError, evaluate
from graphllm.encoders.composed import ComposedEncoder
from graphllm.methods.link_controls import AdamicAdar, CommonNeighbors, best_threshold
from graphllm.tasks.workload import Workload
from tests.support import builders

GRAPH = nx.relabel_nodes(nx.powerlaw_cluster_graph(60, 3, 0.7, seed=0), "n{}".format)
ORDERED = ComposedEncoder(order="wl", nodes="integers", annotations=["degree", "community"])


def work_on(graph, variants=None, per_size=20, whole=False, **task):
    Path("g.csv").write_text("from,to\n" + "".join(f"{u},{v}\n" for u, v in graph.edges))
    data = builders.source("file", path="g.csv", sizes=[9], per_size=per_size, whole=whole)
    return Workload(data, {"link": builders.task("link", **task)}, variants=variants)


def names(instance):
    return tuple(instance.graph.node_names[node] for node in instance.query)


def prompts(work):
    shots = 0 if work.source.whole else 2
    arms = [("cl_owl", {"wl": {"scope": "graph"}, "shots": shots}), (ORDERED, {"hops": 1})]
    return [builders.user_texts(work, encoder, **around) for encoder, around in arms]


@pytest.mark.parametrize("whole", [False, True])
def test_adding_or_removing_the_asked_edge_changes_no_prompt(whole):
    drawn = work_on(GRAPH, per_size=4, whole=whole)
    as_drawn = prompts(drawn)
    for place, instance in enumerate(drawn.all_instances()):
        pair = names(instance)
        # The file's order of nodes changes too.
        changed = nx.Graph(reversed(list(GRAPH.edges)))
        (changed.remove_edge if instance.gold else changed.add_edge)(*pair)
        before, after = (work_on(g, 1, whole=whole, pair=pair) for g in (GRAPH, changed))
        assert [one.gold for one in after.all_instances()] == [not instance.gold] * 2
        texts = prompts(after)
        assert texts == prompts(before)
        assert [arm[0] for arm in texts] == [arm[place] for arm in as_drawn]


@pytest.mark.parametrize("negatives", ["two_hop", "random"])
def test_half_are_linked_and_a_sample_lacks_only_the_asked_edge(negatives):
    instances = work_on(GRAPH, negatives=negatives).all_instances()
    assert sum(one.gold for one in instances) == 10
    assert len({frozenset(names(one)) for one in instances}) == 20
    for one in instances:
        assert one.gold == GRAPH.has_edge(*names(one))
        shown = nx.relabel_nodes(one.as_networkx(), dict(enumerate(one.graph.node_names)))
        induced = {frozenset(edge) for edge in GRAPH.subgraph(shown).edges}
        assert set(map(frozenset, shown.edges)) == induced - {frozenset(names(one))}
    far = {nx.shortest_path_length(GRAPH, *names(one)) for one in instances if not one.gold}
    assert (far == {2}) == (negatives == "two_hop")


def test_the_controls_score_as_networkx_and_fit_on_training_pairs_alone():
    work = work_on(GRAPH, negatives="random")
    pairs = work.tasks["link"].pairs_of(work.source)
    node_names, training = work.source.graph.node_names, pairs.pairs("train", 1000)
    known = nx.relabel_nodes(nx.Graph(pairs.adjacency("train")), dict(enumerate(node_names)))
    assert not any(known.has_edge(*names(one)) for one in work.all_instances())
    scorers = {
        CommonNeighbors: lambda graph, pair: len(list(nx.common_neighbors(graph, *pair))),
        AdamicAdar: lambda graph, pair: next(nx.adamic_adar_index(graph, [pair]))[2],
    }
    named = [(node_names[u], node_names[v]) for u, v in training]
    for control, score in scorers.items():
        scores = [round(score(known, pair), 9) for pair in named]
        threshold, above = best_threshold(scores, [known.has_edge(*pair) for pair in named])
        expected = [score(GRAPH, names(one)) > threshold for one in work.all_instances()]
        assert above
        assert control(context="graph").predict(work, "link") == expected


def test_a_threshold_may_put_the_linked_pairs_below_it():
    assert best_threshold([0, 0, 1, 1, 3], [True, True, False, False, True]) == (0.5, False)


def test_a_graph_from_python_needs_no_classes():
    results = evaluate("link_pred", data=GRAPH, llm=lambda messages: "«ANSWER» Yes")
    assert results.metrics["tasks"]["link"]["arms"]["cl_owl"]["accuracy"] == 0.5
    with pytest.raises(UserError, match="gives 0 pairs"):
        work_on(nx.complete_graph(8))
    with pytest.raises(UserError, match="one large graph"):
        builders.workload(builders.source("synthetic"), "link")
