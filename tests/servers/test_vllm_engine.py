"""`llm.engine=vllm` against our own engine. CPU processes stand in for GPUs."""

import networkx as nx
import pytest

from graphllm import Tools, evaluate, unload_model
from graphllm.llm.local import LocalModel
from graphllm.llm.placement import Placement

pytestmark = pytest.mark.real_model
TOLERANCE = 1e-3  # of an option's log-probability, in float32


@pytest.fixture(autouse=True)
def one_engine_at_a_time():
    yield
    unload_model()


def test_the_main_job_scores_and_writes_as_our_engine_does():
    def run(engine, **more):
        settings = {"llm.engine": engine, "limit": 3, "llm.context_window": 4096} | more
        arms = {"encoder": ["tlg_a", "cl_owl"], "baseline": []}
        results = evaluate("node_cls", llm="smollm2_135m", settings=settings, **arms)
        return results.frame["record"].tolist()

    writing = {"llm.decoding": "generate", "llm.max_new_tokens": 16}
    ours, our_texts = run(None), run(None, **writing)
    theirs, their_texts = run("vllm"), run("vllm", **writing)
    gaps = [
        abs(a.scores[key] - b.scores[key])
        for a, b in zip(ours, theirs, strict=True)
        for key in a.scores
    ]
    print(f"The largest gap between scores is {max(gaps):.1e}.")
    assert max(gaps) < TOLERANCE
    assert [one.as_reply() for one in their_texts] == [one.as_reply() for one in our_texts]


@pytest.mark.parametrize("placement", [Placement(spread=2), Placement(copies=2)], ids=str)
def test_tool_calls_on_two_devices(caller, monkeypatch, placement):
    monkeypatch.setattr(LocalModel, "placement", placement)
    monkeypatch.setenv("VLLM_CPU_OMP_THREADS_BIND", "nobind")
    graphs = [nx.star_graph(size) for size in range(2, 6)]
    arms = {"solver": Tools(max_turns=2), "encoder": [], "baseline": []}
    settings = {"llm.model": str(caller), "llm.engine": "vllm", "llm.max_new_tokens": 20}
    records = evaluate(data=graphs, task="node_count", settings=settings, **arms).records
    assert records[["turns", "tool_calls", "bad_calls"]].to_numpy().tolist() == [[3, 2, 0]] * 4
