import re

import pytest

from graphllm import UserError, ordered_wl
from graphllm.methods.controls import Majority, NeighborVote
from graphllm.methods.labeler import Labeler
from graphllm.methods.settings import WLSettings
from tests.support.builders import ENCODERS, requests, source, user_texts, workload


@pytest.mark.parametrize("visible", ["all", "train"])
@pytest.mark.parametrize("split", ["test", "train"])
def test_a_targets_class_changes_nothing_that_an_arm_sees(split, visible):
    def all_that_is_seen(flip=None):
        data = source("karate", sizes=[20], per_size=3, split=split, visible_labels=visible)
        if flip is not None:
            data.graph.y[flip] = 1 - data.graph.y[flip]
        work = workload(data, "node_class")
        columns = [
            requests(work, encoder, decoding, **around)
            for encoder in [*ENCODERS, "edge_list", "adjacency_list", "graphml"]
            for decoding in ("score", "generate")
            for around in ({}, {"shots": 2, "hops": 2})
        ]
        columns += [control.predict(work, "node_class") for control in (Majority(), NeighborVote())]
        instances = work.all_instances()
        return instances, list(zip([i.id for i in instances], *columns, strict=True))

    instances, before = all_that_is_seen()
    for index, instance in enumerate(instances):
        changed, after = all_that_is_seen(flip=instance.source_root)
        assert changed[index].gold != instance.gold
        assert after[index] == before[index]


def test_the_end_of_a_prompt_for_scoring():
    work = workload(source("karate", sizes=[3], per_size=1), "node_class")
    [request] = requests(work, "c_owl", "score")
    assert request.options == ("Mr. Hi", "Officer")
    assert [message["role"] for message in request.messages] == ["system", "user", "assistant"]
    assert request.messages[1]["content"].split("\n\n")[-1] == (
        "«GRAPH»\n0: 1, 2\n1: 0, 2\n2: 0, 1\n«COLORS»\nColor(0):red, Color(1):red, Color(2):red\n"
        "«CLASSES»\nClass(1):Mr. Hi\nClass(2):Mr. Hi\n«TARGET_NODE» 0"
    )
    assert request.messages[2]["content"] == "«ANSWER» Class(0):"


@pytest.mark.parametrize("encoder", ENCODERS)
def test_all_that_is_shared_comes_first(encoder):
    texts = user_texts(workload(source("synthetic", per_size=2), "cycle"), encoder, shots=2)
    [shared] = {text.rpartition("«GRAPH»\n")[0] for text in texts}
    assert shared.count("«GRAPH»\n") == 2
    assert re.findall(r"^«ANSWER» (\w+)$", texts[0], re.MULTILINE) in (["Yes", "No"], ["No", "Yes"])


def test_no_wl_is_the_owl_prompt_without_labels_and_colours():
    work = workload(source("karate"), "node_class")
    plain, full = (user_texts(work, encoder)[0].splitlines() for encoder in ("no_wl", "cl_owl"))
    assert [x for x in full if not x.startswith(("«WL_", "WL(", "«COLORS", "Color("))] == plain


def test_hops_hide_the_classes_of_far_nodes():
    work = workload(source("karate", sizes=[30], per_size=1), "node_class")
    [instance], [text] = work.all_instances(), user_texts(work, "no_wl", hops=1)
    source_nodes, targets = instance.graph.edge_index
    near = sorted(targets[source_nodes == instance.root].tolist())
    assert list(map(int, re.findall(r"Class\((\d+)\)", text))) == near


def test_graph_scope_takes_labels_and_range_from_the_source_graph(device):
    data = source("karate")
    instances = workload(data, "node_class").all_instances()
    whole = ordered_wl(data.graph.edge_index)
    found = Labeler(data, WLSettings(scope="graph", device=device))(instances)
    for instance, labels in zip(instances, found, strict=True):
        assert labels.values.equal(whole[instance.source_nodes])
        assert labels.span == whole.max() == 26


def test_labels_do_not_depend_on_the_chunks(monkeypatch, device):
    monkeypatch.setattr("graphllm.methods.labeler._EDGES_PER_BATCH", 100)
    data = source("synthetic", per_size=2)
    instances = workload(data, "cycle").all_instances()
    found = Labeler(data, WLSettings(device=device))(instances)
    for instance, labels in zip(instances, found, strict=True):
        alone = ordered_wl(instance.graph.edge_index, num_nodes=instance.size)
        assert (labels.values.tolist(), labels.span) == (alone.tolist(), alone.max())


def test_graph_scope_needs_a_source_graph():
    with pytest.raises(UserError, match=r"use wl.scope=sample"):
        Labeler(source("synthetic"), WLSettings(scope="graph"))
