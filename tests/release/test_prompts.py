"""A changed prompt outdates the replies that users have paid for."""

import json
from pathlib import Path

import pytest

from tests.release.prompts import CASES, prompt_hashes

PINNED = json.loads((Path(__file__).with_name("2a84a7b") / "prompts.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_prompts_are_those_of_the_release(case):
    assert prompt_hashes(case) == PINNED[case]
