import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from graphllm.analysis import paired
from graphllm.report.sentences.caveats import verdict_text
from graphllm.store.upgrade.comparisons import upgraded_comparison
from tests.support.folders import CLASSES, instance_row, record_row, results_of
from tests.support.simulation import cluster_counts, simulate


def share_called_different(graphs, per_graph, accuracies, runs):
    rng = np.random.default_rng(0)
    outcomes = (simulate(rng, graphs, per_graph, accuracies) for _ in range(runs))
    found = [
        paired.paired_difference(*cluster_counts(right), paired.accuracy) for right in outcomes
    ]
    return np.mean([one.p_value < paired.ALPHA for one in found])


@pytest.fixture
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(paired, "_BOOTSTRAPS", 19)
    monkeypatch.setattr(paired, "_PERMUTATIONS", 399)
    paired._few_resamples.cache_clear()
    yield
    paired._few_resamples.cache_clear()


@pytest.mark.usefixtures("fewer_resamples")
@pytest.mark.parametrize(("graphs", "per_graph"), [(200, 1), (34, 6)])
def test_equal_arms_are_seldom_called_different(graphs, per_graph):
    assert share_called_different(graphs, per_graph, [0.6, 0.6], runs=500) <= 0.06


@pytest.mark.usefixtures("fewer_resamples")
def test_a_gap_of_15_points_is_usually_found_at_200():
    assert share_called_different(200, 1, [0.7, 0.55], runs=200) >= 0.8


def comparisons(right, per_graph=1, changes=None, against=None):
    """`right` gives each arm's list of 0 and 1."""
    instances = [instance_row(n, per_graph=per_graph) for n in range(max(map(len, right.values())))]
    records = [
        record_row(instances[n], arm, hit, **(changes or {}).get((arm, n), {}))
        for arm in right
        for n, hit in enumerate(right[arm])
    ]
    [section] = results_of(instances, records, against).sections
    return {(c["metric"], c["arm"]): c for c in section.comparisons}, records


def test_with_one_question_a_graph_the_test_is_mcnemars_exact_one():
    found, _ = comparisons({"a": [1] * 2 + [0] * 9 + [1] * 9, "b": [0] * 2 + [1] * 18})
    one = found["accuracy", "b"]
    assert (one["against"], one["n"], one["difference"]) == ("a", 20, pytest.approx(0.35))
    assert one["p_value"] == pytest.approx(binomtest(2, 11).pvalue)
    # The test gives p = 0.065, and the interval agrees with it.
    assert one["difference_ci"] == pytest.approx([-0.01, 0.67], abs=0.051)
    assert one["difference_ci"][0] < 0


def test_questions_on_one_graph_count_as_one_piece_of_evidence():
    right = {"a": [0] * 18 + [1] * 42, "b": [1] * 60}
    apart, together = (comparisons(right, per_graph)[0]["accuracy", "b"] for per_graph in (1, 6))
    assert (apart["verdict"], together["p_value"]) == ("better", 0.25)
    assert verdict_text(together).startswith("unclear; about ")
    assert together["instances_needed"] > 4 * apart["instances_needed"]
    assert np.ptp(together["difference_ci"]) > 2 * np.ptp(apart["difference_ci"])


def test_the_difference_in_macro_f1_is_scikit_learns():
    rng = np.random.default_rng(0)
    right = {"a": rng.random(50) < 0.5, "b": rng.random(50) < 0.8}
    found, records = comparisons(
        right, changes={("a", 3): {"prediction": None, "outcome": "unparsed"}}
    )
    golds = [CLASSES[n % 3] for n in range(50)]
    a, b = (
        f1_score(golds, [str(r["prediction"]) for r in own], labels=CLASSES, average="macro")
        for own in (records[:50], records[50:])
    )
    assert found["macro_f1", "b"]["difference"] == pytest.approx(b - a)
    assert found["macro_f1", "b"]["verdict"] == "better"


def test_holms_correction():
    assert paired.holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])
    right = {"a": [1] * 20, "b": [0] * 6 + [1] * 14, "c": [1] * 20, "d": [0] * 20}
    found = comparisons(right)[0]
    assert found["accuracy", "b"]["p_value"] < 0.05 < found["accuracy", "b"]["p_adjusted"]
    assert [found["accuracy", arm]["verdict"] for arm in "bcd"] == ["unclear", "unclear", "worse"]


def test_the_instances_needed_follow_the_power_formula():
    # A fifth of the pairs disagree: 0.2 x (2.8 / 0.03)^2 is 1,744.
    right = {"a": ([1, 0] + [1] * 8) * 50, "b": ([0, 1] + [1] * 8) * 50}
    assert comparisons(right)[0]["accuracy", "b"]["instances_needed"] == pytest.approx(
        1744, rel=0.1
    )
    same = comparisons({"a": [1] * 9, "b": [1] * 9})[0]["accuracy", "b"]
    assert (same["p_value"], same["instances_needed"]) == (1, 260)


def test_an_instance_that_one_arm_lacks_is_left_out_for_both():
    unscored = {("a", 0): "too_long", ("b", 1): "error", ("b", 2): "error"}
    changes = {key: {"outcome": why, "prediction": None} for key, why in unscored.items()}
    found, _ = comparisons({"a": [1, 1, 1, 0, 1, 1], "b": [1, 1, 1, 1, 1]}, 1, changes, "b")
    one = found["accuracy", "a"]
    assert (one["n"], one["difference"]) == (2, -0.5)
    assert one["left_out"] == {"too_long": 1, "error": 2, "missing": 1}


def test_repeats_share_their_instances_weight():
    instances = [instance_row(0), instance_row(1)]
    records = [record_row(one, "a", False) for one in instances]
    records += [record_row(instances[0], "b", repeat < 3, repeat=repeat) for repeat in range(4)]
    records.append(record_row(instances[1], "b", False))
    [section] = results_of(instances, records).sections
    assert section.comparisons[0]["difference"] == 0.375


def shown(outcomes):
    """The accuracy verdict of b against a. Each arm has a letter for each instance's outcome."""
    names = {"u": "unparsed", "t": "truncated"}
    instances = [instance_row(number) for number in range(len(outcomes["a"]))]
    records = [
        record_row(instance, arm, letter == "c")
        | ({"outcome": names[letter], "prediction": None} if letter in names else {})
        for arm, letters in outcomes.items()
        for instance, letter in zip(instances, letters, strict=True)
    ]
    return results_of(instances, records).sections[0].comparisons[0]


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ("tt", "tu", "unclear; no answers were read from b (1 unparsed, 1 truncated) or a (2"),
        ("w" * 40, "t" * 40, "unclear; no answers were read from b (40 truncated)"),
        ("cw" * 20, "u" * 40, "worse; no answers were read from b (40 unparsed)"),
        ("c", "w", "unclear; too few independent instances to tell (1, "),
        ("cwcww", "wcccw", "unclear; too few independent instances to tell (5, "),
    ],
)
def test_no_interval_or_estimate_where_the_data_cannot_give_one(a, b, verdict):
    found = shown({"a": a, "b": b})
    assert verdict_text(found).startswith(verdict)
    assert (found["difference_ci"], found["instances_needed"]) == (None, None)
    assert (found["difference"] is None) == verdict.startswith("unclear; no answers")


def test_a_gap_that_never_varies_still_has_an_interval():
    assert shown({"a": "cw" * 20, "b": "cw" * 20})["difference_ci"] == pytest.approx(
        [-0.096, 0.096], abs=0.01
    )
    low, high = shown({"a": "w" * 6, "b": "c" * 6})["difference_ci"]
    assert 0 < low < 0.5
    assert high == 1


MOSTLY = "; most of the gap is replies with no answer "


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ("c" * 20, "uuuutttwwwww" + "c" * 8, f"worse{MOSTLY}(b: 4 unparsed, 3 truncated)"),
        ("t" * 10 + "c" * 10, "c" * 20, f"better{MOSTLY}(a: 10 truncated)"),
        ("c" * 20, "uuuuuuwwwwww" + "c" * 8, "worse"),
        # Replies that the other arm also gets wrong are no part of the gap.
        ("w" * 12 + "c" * 8, "u" * 12 + "w" * 8, "worse"),
        # Nor are those that both arms fail to give equally often.
        ("uuuuuucccccc" + "c" * 18, "ccccccuuuuuu" + "w" * 18, "worse"),
    ],
)
def test_a_verdict_says_when_most_of_the_gap_is_unread_replies(a, b, verdict):
    found = shown({"a": a, "b": b})
    assert verdict_text(found) == verdict
    assert np.ptp(found["difference_ci"]) > 0


@pytest.mark.parametrize(
    "caveats",
    [
        "no instance in common",
        "no answers were read from b (x) (1,001 unparsed, 1 truncated) or a (2 truncated)",
        "the verdict depends on the failures of b (x) (2 too long) and a (1 failed), so rerun to "
        "retry the failed requests and compare by report.metric=solved",
        "too few independent instances to tell (5, and a test needs 6)",
        f"the gap never varies between instances, so there is no interval{MOSTLY}(a: 9 unparsed)",
    ],
)
def test_a_stored_sentence_gives_its_caveats_back(caveats):
    stored = {"series": "b (x)", "of": "arm", "arm": "b (x)", "against": "a", "n": 5}
    stored |= {"verdict": "worse", "estimable": False, "conclusion": f"worse; {caveats}"}
    assert verdict_text(upgraded_comparison(stored)) == f"worse; {caveats}"


def test_a_large_gap_needs_few_more_instances():
    large = shown({"a": "w" * 5 + "c" * 5, "b": "c" * 10})
    small = shown({"a": "wc" + "c" * 8, "b": "cw" + "c" * 8})
    assert (large["verdict"], small["verdict"]) == ("unclear", "unclear")
    assert large["more_instances"] < 50
    assert small["more_instances"] > 1000
