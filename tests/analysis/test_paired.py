import numpy as np
import pytest
from scipy import stats

from graphllm.analysis.paired import accuracy, paired_difference


@pytest.mark.parametrize("clusters", [5, 12, 13, 200, 3000])
def test_the_interval_and_the_p_value_are_scipys(clusters):
    rng = np.random.default_rng(clusters)
    right = rng.integers(1, 3, clusters).astype(float)
    gain = rng.choice([-1.0, 1.0], clusters)
    first, second = (np.stack([hits, np.full(clusters, 3.0)], 1) for hits in (right + gain, right))
    seeded = {"batch": 2**22 // clusters, "vectorized": True}

    found = paired_difference(first, second, accuracy)

    interval = stats.bootstrap(
        (gain / 3,),
        np.mean,
        n_resamples=1999,
        method="percentile",
        random_state=np.random.default_rng(0),
        **seeded,
    )
    test = stats.permutation_test(
        (gain,),
        lambda values, axis: abs(values.sum(axis)),
        permutation_type="samples",
        alternative="greater",
        n_resamples=4999,
        random_state=np.random.default_rng(0),
        **seeded,
    )
    assert found.interval == pytest.approx(tuple(interval.confidence_interval))
    assert found.standard_error == pytest.approx(interval.standard_error)
    assert found.p_value == pytest.approx(test.pvalue)
