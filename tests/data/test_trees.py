import networkx as nx

from graphllm.data.graphs import written_edges
from graphllm.data.source import Skip
from tests.support.builders import source


def drawn(split, **settings):
    data = source("trees", **settings)
    return list(data.draw(split, data.sizes, data.per_size))


def test_the_default_is_the_papers_27000_prompts_split_10_to_90():
    train, test = drawn("train"), drawn("test")
    assert (len(train) * 6 * 3, len(test) * 6 * 3) == (2_700, 24_300)
    for size, smallest in [(8, 5), (16, 9), (32, 17)]:
        counts = {sample.graph.num_nodes for sample in test if sample.size == size}
        assert counts == set(range(smallest, size + 1))


def test_trees_are_rooted_with_shuffled_labels_and_children():
    samples = drawn("test", sizes=[8], per_size=100)
    assert {sample.root for sample in samples} == set(range(8))
    for sample in samples:
        tree = sample.as_networkx()
        assert nx.is_arborescence(tree)
        assert tree.in_degree(sample.root) == 0
    in_numeric_order = [written_edges(s.graph) == sorted(written_edges(s.graph)) for s in samples]
    assert 0.1 < sum(in_numeric_order) / len(samples) < 0.6


def test_no_tree_is_on_both_sides_whatever_the_seed():
    def trees(split):
        every = (drawn(split, sizes=[4], vary_size=False, per_size=600, seed=s) for s in range(3))
        return {frozenset(written_edges(sample.graph)) for samples in every for sample in samples}

    train, test = trees("train"), trees("test")
    assert len(train) + len(test) == len(train | test) == 4**3
    assert trees("val") == train


def test_more_trees_keep_the_ones_there_were():
    few, many = (drawn("test", sizes=[8], per_size=count) for count in (4, 40))
    assert [written_edges(s.graph) for s in few] == [written_edges(s.graph) for s in many[:4]]


def test_a_side_with_no_tree_of_a_size_is_skipped():
    sides = [drawn(split, sizes=[1], per_size=1)[0] for split in ("train", "test")]
    assert sorted(isinstance(side, Skip) for side in sides) == [False, True]
