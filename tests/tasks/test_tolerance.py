"""How close a decimal must be to its gold."""

import pytest

from graphllm.tasks.kinds import KINDS, Number


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        (0.008, [0.008, 0.0081, 0.01], [0, 0.001, 0.004, 0.016, -0.008]),
        (0.0016, [0.0016, 0.002, 0.0015], [0, 0.01, 0.001, 0.003]),
        (0.00032, [0.0003, 0.00032], [0, 0.001, 0.0004, 0.01]),
        (-4e-9, [-4e-9], [0, 4e-9]),
        (0.01, [0.01, 0.0105], [0]),
        (1 / 60, [0.02, 0.017, 0.01], [0, 0.03]),
        (2 / 3, [0.67, 0.66, 0.667], [0.7, 0.65]),
        (0, [0, 0.01], [0.02]),
    ],
)
def test_zero_is_no_answer_for_a_tiny_gold_but_a_rounding_is(gold, right, wrong):
    passed = [x for x in right + wrong if KINDS["decimal"].compare(x, gold, ()).correct]
    assert passed == right


def test_a_whole_gold_keeps_a_wide_tolerance():
    assert Number(tolerance=1).compare(0, 1, ()).correct


def test_the_reason_shows_a_tiny_gold():
    assert KINDS["decimal"].compare(0, 4e-9, ()).reason == "the answer is 4e-09"
