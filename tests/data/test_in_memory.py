import networkx as nx
import pytest
import torch
from torch_geometric.data import Batch
from torch_geometric.datasets import KarateClub

from graphllm import UserError
from graphllm.data.graphs import as_graph, to_networkx
from graphllm.data.in_memory import source_of
from tests.support.builders import workload

GRAPHS = [nx.gnp_random_graph(8 + i % 3, 0.4, seed=i) for i in range(10)]


def test_each_graph_is_asked_about_whole_and_no_question_twice():
    data = source_of(GRAPHS, per_size=30)
    golds = [instance.gold for instance in workload(data, "edge_count").all_instances()]
    assert golds == [graph.number_of_edges() for graph in GRAPHS]
    asked = [(one.cluster, *one.query) for one in workload(data, "node_degree").all_instances()]
    assert len(set(asked)) == len(asked) > 70
    assert len({cluster for cluster, _ in asked}) == 10


def test_one_graph_a_list_of_edges_and_a_batch():
    assert source_of(GRAPHS[0]).sizes == (8,)
    assert source_of([(0, 1), (1, 2)]).sizes == (3,)
    assert len(source_of(Batch.from_data_list(list(map(as_graph, GRAPHS)))).graphs) == 10


def test_the_fingerprint_follows_the_content():
    def fingerprint(change=lambda graph: None):
        graph = nx.karate_club_graph()
        change(graph)
        return source_of(graph).model_dump()["fingerprint"]

    changed = [
        fingerprint(lambda graph: graph.remove_edge(0, 1)),
        fingerprint(lambda graph: graph.add_edge(0, 1, weight=9)),
        fingerprint(lambda graph: graph.add_node(0, club="None")),
        fingerprint(lambda graph: graph.add_node("alone")),
    ]
    assert len({fingerprint(), fingerprint(), *changed}) == 5
    assert "graphs" not in source_of(GRAPHS).model_dump()


def test_splits_are_disjoint_whatever_the_order_and_with_copies():
    def splits(graphs):
        data = source_of(graphs, train_share=0.3, val_share=0.2)
        draws = (data.draw(split, data.sizes, 1) for split in ("train", "val", "test"))
        return [{tuple(sample.as_networkx().edges) for sample in draw} for draw in draws]

    train, val, test = splits(GRAPHS)
    assert (len(train), len(val), len(test), len(train | val | test)) == (3, 2, 5, 10)
    assert splits(GRAPHS[::-1] + GRAPHS) == [train, val, test]


def test_without_a_training_split_held_out_questions_are_other_ones(caplog):
    work = workload(source_of(GRAPHS, per_size=2), "node_degree")
    asked, other = (
        {(id(one.graph), *one.query) for one in instances}
        for instances in (work.all_instances(), work.held_out("node_degree"))
    )
    assert other
    assert not asked & other
    work = workload(source_of(GRAPHS), "edge_count")
    assert work.held_out("edge_count") == []
    assert "No held-out graph" in caplog.text
    with pytest.raises(UserError, match=r"data\.train_share"):
        work.examples("edge_count", 1)


def test_a_directed_tree_has_its_root():
    tree = nx.DiGraph([("b", "c"), ("a", "b"), ("a", "d")])
    [instance] = workload(source_of(tree), "preorder").all_instances()
    assert instance.describe_gold() == "a, b, c, d"


def test_samples_keep_attributes_and_direction_but_not_classes():
    club = nx.karate_club_graph().to_directed()
    club.remove_edges_from([(u, v) for u, v in club.edges if u > v and (u + v) % 3])
    nx.set_node_attributes(club, {node: node * 2 for node in club}, "age")
    data = source_of(club, node_classes=True, class_attribute="club", sizes=[9])
    instances = workload(data, "node_class").all_instances()
    assert len({one.source_root for one in instances}) == len(instances) == data.mask("test").sum()
    assert all(one.gold == club.nodes[one.source_root]["club"] for one in instances)
    for sample in data.draw("test", [9], 5):
        shown = nx.relabel_nodes(sample.as_networkx(), dict(enumerate(sample.source_nodes)))
        assert shown.adj == club.subgraph(shown).adj
        assert dict(shown.nodes(data=True)) == {node: {"age": node * 2} for node in shown}


def test_a_pyg_graph_brings_its_classes_masks_and_features():
    club = KarateClub()[0]
    data = source_of(club, node_classes=True, class_names=list("abcd"))
    assert data.mask("train").equal(club.train_mask)
    assert data.mask("test").equal(~club.train_mask)
    assert data.graph.x.equal(club.x)
    for one in workload(data, "node_class").all_instances():
        assert one.gold == "abcd"[club.y[one.source_root]]
        assert set(to_networkx(one.graph).nodes[0]) == {"x"}


def with_attributes(**attributes):
    return as_graph(nx.path_graph(3)).update(attributes)


@pytest.mark.parametrize(
    ("graphs", "settings", "cause"),
    [
        ([], {}, "no graph"),
        (GRAPHS, {"sizes": [5]}, "leave data.sizes out"),
        (GRAPHS, {"split": "val"}, "data.val_share"),
        (GRAPHS, {"per_size": 10**6}, "limit"),
        (GRAPHS, {"families": ["er"]}, "no setting data.families"),
        (GRAPHS, {"node_classes": True}, "one graph"),
        (nx.karate_club_graph(), {"node_classes": True}, "data.class_attribute; .*club"),
        (with_attributes(y=torch.eye(3)), {"node_classes": True}, "no class"),
        (with_attributes(y=[0.5, 1, 2]), {"node_classes": True}, "no class"),
        (with_attributes(y=[1, "1", 2]), {"node_classes": True}, "written alike"),
        (with_attributes(y=[0, 1, 2]), {"node_classes": True, "class_names": ["a"]}, "0 to 0"),
        (
            with_attributes(y=[0, 1, 1], train_mask=[1, 1, 0], test_mask=[0, 1, 1]),
            {"node_classes": True},
            "two of the graph's masks",
        ),
    ],
)
def test_refusals(graphs, settings, cause):
    with pytest.raises(UserError, match=cause):
        workload(source_of(graphs, **settings), "edge_count")
