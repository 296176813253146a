"""Write the fixtures of a release, from a checkout of it.

python -m tests.release.write tests/release/COMMIT
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np

from graphllm.__main__ import main
from graphllm.training.monitor import Monitor
from tests.release.runs import LOCAL, SERVED, SHARDED, TRAINING
from tests.support.fake_api import FakeAPI, by_prompt
from tests.support.models import save_tiny_model

# Every run writes these again from its records.
DERIVED = ("report.html", "plots", "*.lock", "*.csv", "*.tex", "*.md")


def run(*overrides):
    sys.argv = ["graphllm", *overrides, "wandb.mode=disabled", "cache_dir=cache"]
    main()


def interrupt_grpo(self, args, state, control, **_):
    if state.global_step == 3:
        raise KeyboardInterrupt


def write():
    shape = {"hidden_size": 8, "intermediate_size": 16, "num_hidden_layers": 1}
    save_tiny_model(Path("model"), num_attention_heads=2, tie_word_embeddings=True, **shape)
    np.save("features.npy", np.random.default_rng(0).random((34, 4), dtype=np.float32))
    for overrides in LOCAL.values():
        run(*overrides)
    for index in range(2):
        run(*SHARDED, f"shard.index={index}")
    with FakeAPI() as api:
        api.respond = by_prompt
        run(*SERVED, *api.overrides)
    run("command=report", "report.runs=[runs]", "run_dir=report")
    run(*TRAINING, "name=trained")
    with patch.object(Monitor, "on_step_end", interrupt_grpo), suppress(SystemExit):
        run(*TRAINING, "name=interrupted")
    for path in [path for pattern in DERIVED for path in Path().rglob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    os.chdir(folder)
    write()
