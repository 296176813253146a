from importlib import import_module

import pytest

from graphllm.old_paths import MOVED


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_moved_module_keeps_its_old_path(old, new):
    assert import_module(f"graphllm.{old}") is import_module(f"graphllm.{new}")
