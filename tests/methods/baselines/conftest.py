import json

import numpy as np
import pytest

from tests.support.builders import source
from tests.support.models import save_tiny_encoder


@pytest.fixture(scope="session")
def karate_files(tmp_path_factory):
    """Features and texts that hint at each member's side, and a tiny sentence encoder."""
    folder, sides = tmp_path_factory.mktemp("karate"), source("karate").graph.y.numpy()
    noise = np.random.default_rng(0).random((34, 6))
    np.save(folder / "features.npy", noise + 2 * np.eye(6)[sides])
    words = ["the graph has a cycle", "count every triangle now"]
    lines = [json.dumps({"node": v, "text": f"{words[side]} {v}"}) for v, side in enumerate(sides)]
    (folder / "text.jsonl").write_text("\n".join(lines[:-1]))
    save_tiny_encoder(folder / "encoder")
    return folder


@pytest.fixture
def karate(karate_files, tiny_model):
    """Overrides for a run on the karate club with features, and no encoder arm."""
    return [
        *(f"data.features={karate_files}/features.npy", f"text_encoder={karate_files}/encoder"),
        *(f"llm.model={tiny_model}", "llm.max_new_tokens=4", "llm.device=cpu"),
        *("encoder=[]", "run_dir=run"),
    ]
