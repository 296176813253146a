import networkx as nx
import numpy as np
import pytest
import torch

from graphllm import UserError
from graphllm.methods.baselines.llaga import templates
from graphllm.methods.baselines.llaga.frozen import FrozenReader
from graphllm.methods.baselines.naming import only_class_named
from graphllm.methods.baselines.views import View
from graphllm.run.evaluation import checked_arm
from graphllm.run.session import Session
from tests.support.builders import experiment, metrics, rows
from tests.support.graphs import edge_index_of


def llaga(karate, *overrides):
    run = experiment(*karate, "baseline=llaga", *overrides)
    return run, checked_arm(Session(run), run, "llaga")


def view_of(graph, target):
    nodes = torch.arange(len(graph))
    return View(edge_index_of(graph), nodes, -torch.ones_like(nodes), torch.tensor([target]))


def test_the_hop_overview_is_the_targets_rows_of_the_smoothed_features():
    graph, features = nx.lollipop_graph(4, 3), torch.rand(7, 3)
    smooth = np.eye(7) - nx.normalized_laplacian_matrix(graph).toarray()
    [(vectors, real)] = templates.hop_overview(view_of(graph, 4), features)
    expected = [(np.linalg.matrix_power(smooth, k) @ features.numpy())[4] for k in range(5)]
    assert vectors.numpy() == pytest.approx(np.array(expected), abs=1e-6)
    assert real.all()


def test_the_neighbourhood_detail_is_a_padded_tree_in_level_order():
    view, positions = view_of(nx.star_graph(14), 3), templates.laplacian_positions()
    slots = templates.detail_slots(view, 3, seed=0)
    assert slots[:11] + slots[21:] == [3, 0] + [templates.PAD] * 99
    assert len(set(slots[11:21]) & set(range(1, 15))) == 10

    vectors, real = templates.neighborhood_detail(view, 3, torch.ones(15, 2), positions, seed=0)
    assert vectors[:, 0].bool().tolist() == real.tolist() == [slot >= 0 for slot in slots]
    assert vectors[:, 2:].equal(positions)
    tree = nx.Graph((slot, (slot - 1) // 10) for slot in range(1, 111))
    laplacian = nx.normalized_laplacian_matrix(tree, range(111)).toarray()
    diagonal = positions.numpy().T @ laplacian @ positions.numpy()
    assert diagonal == pytest.approx(np.diag(np.diag(diagonal)), abs=1e-5)


def test_reading_vectors_equals_splicing_them_into_the_embeddings(karate, device):
    llm = experiment(*karate, f"llm.device={device}", "llm.dtype=float32").new_backend()
    reader = FrozenReader(llm, "Class of <graph>?", ["Mr. Hi", "Officer"])
    graphs = torch.randn(3, 5, 32, generator=torch.Generator().manual_seed(0)).to(device)
    before, after = llm.chat.encode(["<s>[user]Class of ", "?</s>[assistant]"])
    answers = llm.chat.encode(["Mr. Hi</s>", "Officer</s>"])

    def log_probability(graph, answer):
        tokens = torch.tensor([*before, *after, *answer], device=device)
        own = llm.model.get_input_embeddings()(tokens)
        spliced = torch.cat([own[: len(before)], graph, own[len(before) :]])
        logits = llm.model(inputs_embeds=spliced[None]).logits[0, -len(answer) - 1 : -1]
        return logits.log_softmax(-1)[range(len(answer)), answer].sum().item()

    expected = torch.tensor([[log_probability(g, answer) for answer in answers] for g in graphs])
    assert torch.allclose(reader.score(graphs), expected, atol=1e-3)
    for graph, reply in zip(graphs, reader.write(graphs, range(3)), strict=True):
        own = llm.model.get_input_embeddings()(torch.tensor([*before, *after], device=device))
        spliced = torch.cat([own[: len(before)], graph, own[len(before) :]])
        [written] = llm.model.generate(inputs_embeds=spliced[None], max_new_tokens=4).tolist()
        assert reply == llm.chat.tokenizer.decode(written)
    tokens = 2 * len(answers[0]) + len(answers[1])
    loss = -expected[range(3), [0, 1, 0]].sum() / tokens
    assert reader.loss(graphs, [0, 1, 0]).item() == pytest.approx(loss.item(), abs=1e-3)


@pytest.mark.parametrize(("template", "projector"), [("ho", "linear"), ("nd", "mlp")])
def test_the_loss_falls_and_the_language_model_does_not_move(
    karate, monkeypatch, device, template, projector
):
    losses, loss = [], FrozenReader.loss
    monkeypatch.setattr(FrozenReader, "loss", lambda *a: losses.append(loss(*a)) or losses[-1])
    own = [f"template={template}", f"projector={projector}", "passes=15", "learning_rate=0.05"]
    run, arm = llaga(karate, f"llm.device={device}", *(f"baseline.llaga.{item}" for item in own))
    model = arm._resources.backend().model
    before = {name: value.clone() for name, value in model.state_dict().items()}

    weights = arm.fit(run.source)

    assert losses[-1] < losses[0] - 0.1
    assert all(value.equal(before[name]) for name, value in model.state_dict().items())
    assert all(parameter.grad is None for parameter in model.parameters())
    assert ("positions" in weights) == (template == "nd")


def released(path, shapes, dtype=torch.bfloat16):
    weights = {f"model.mm_projector.{key}": torch.randn(*shape) for key, shape in shapes.items()}
    torch.save({key: value.to(dtype) for key, value in weights.items()}, path)
    return f"baseline.llaga.checkpoint={path}"


LINEAR = {"weight": (32, 6), "bias": (32,)}
MLP = {"0.weight": (32, 117), "0.bias": (32,), "2.weight": (32, 32), "2.bias": (32,)}
ND_MLP = ["baseline.llaga.template=nd", "baseline.llaga.projector=mlp"]


@pytest.mark.parametrize("decoding", ["score", "generate"])
def test_a_released_projector_is_used_as_it_is(cli, karate, monkeypatch, decoding):
    monkeypatch.setattr(FrozenReader, "loss", None)
    monkeypatch.setattr(FrozenReader, "token_norm", None)
    torch.save(torch.rand(111, 111), "laplacian.pt")
    nd = [released("nd.bin", MLP), *ND_MLP, "baseline.llaga.positions=laplacian.pt"]
    for overrides in ([released("ho.bin", LINEAR)], nd):
        cli(*karate, "baseline=llaga", f"llm.decoding={decoding}", *overrides)
        found = metrics("run")["tasks"]["node_class"]["arms"]["llaga"]
        assert (found["n"], found["given"]["training_labels"]) == (8, None)
        assert found["given"]["decoding"] == decoding


@pytest.mark.parametrize(
    ("shapes", "overrides", "cause"),
    [
        ({"weight": (4096, 6), "bias": (4096,)}, [], "width 4096, and this one has 32"),
        ({"weight": (32, 2432), "bias": (32,)}, [], "vectors of 2432 values, and these have 6"),
        ({"weight": (32, 6), "bias": (31,)}, [], r"bias of shape \[31\]"),
        ({"weight": (32, 6)}, [], "not those of a linear projector"),
        (MLP, [], "not those of a linear projector"),
        (MLP, ND_MLP, "position matrix"),
    ],
)
def test_a_projector_that_does_not_fit_is_refused(karate, monkeypatch, shapes, overrides, cause):
    monkeypatch.setattr("graphllm.llm.weights.load_weights", None)
    with pytest.raises(UserError, match=cause):
        llaga(karate, released("mm_projector.bin", shapes), *overrides)


def test_a_released_projector_is_refused_on_the_datas_own_features(karate):
    run = experiment(*karate, "baseline=llaga", "data.features=null", released("p.bin", LINEAR))
    run.source.graph.x = torch.rand(34, 6)
    with pytest.raises(UserError, match="not trained on karate's own features"):
        checked_arm(Session(run), run, "llaga")


def test_a_checkpoint_that_holds_other_objects_is_refused(karate):
    torch.save(torch.nn.Linear(6, 32), "module.bin")
    with pytest.raises(UserError, match="other than plain tensors"):
        llaga(karate, "baseline.llaga.checkpoint=module.bin")


def test_the_released_models_spellings_are_read():
    names = ["cs.LG", "Neural Networks", "Diabetes Mellitus Type 1"]
    replies = ["cs.LG(Machine Learning)", "neural_networks", "Diabetes Mellitus Type1.", "cs.LGx"]
    replies.append("cs.LG or Neural Networks")
    assert [only_class_named(reply, names) for reply in replies] == [0, 1, 2, -1, -1]
    nested = ["Theory", "Graph Theory", "C", "C++", "spam", "non-spam"]
    assert [only_class_named(f"It is {name}.", nested) for name in nested] == [0, 1, 2, 3, 4, 5]
    assert only_class_named("Graph Theory, or Theory", nested) == -1


def test_generated_replies_are_kept_in_the_records(cli, karate, monkeypatch):
    def write(self, graphs, seeds):
        return ["Officer, surely", "no idea"]

    monkeypatch.setattr("graphllm.methods.baselines.llaga.frozen.FrozenReader.write", write)
    quick = ["baseline=llaga", "baseline.llaga.max_steps=1", "limit=2"]
    cli(*karate, *quick, "llm.decoding=generate")
    first, second = rows("run/records.jsonl")
    assert (first["reply"], first["prediction"]) == ("Officer, surely", "Officer")
    assert (second["reply"], second["outcome"]) == ("no idea", "unparsed")
