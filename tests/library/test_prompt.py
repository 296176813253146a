import networkx as nx
import pytest

from graphllm import Reply, UserError, preview, prompt

EDGES = [("Ada", "Bo"), ("Bo", "Cy"), ("Cy", "Hal"), ("Bo", "Di")]


@pytest.mark.parametrize("encoder", ["composed", "cl_owl", "tlg_a", "tlg_f", "edge_list"])
def test_the_messages_are_those_of_a_run(encoder):
    line = {"edges": EDGES, "task": "route", "query": ["Ada", "Hal"]}
    [sent] = preview(data=[line], encoder=encoder, llm=lambda _: "")["prompt"]
    assert prompt(EDGES, "route", query=["Ada", "Hal"], encoder=encoder).messages == sent


def test_a_reply_is_read_back_into_the_graphs_own_names():
    asked = prompt(nx.Graph(EDGES), task="route", query=["Ada", "Hal"], encoder="tlg_a")
    assert "Ada" not in asked.messages[-1]["content"]
    assert asked.read("«ANSWER» 0, 1, 2, 3") == ["Ada", "Bo", "Cy", "Hal"]
    assert asked.read(Reply("«ANSWER» 0, 1", "stop")) == ["Ada", "Bo"]
    assert asked.read("I cannot tell.") is None


def test_no_answer_is_computed():
    graph = nx.complete_graph(60)
    nx.set_edge_attributes(graph, 2, "weight")
    assert "59 (weight 2)" in prompt(graph, "tsp").messages[-1]["content"]


@pytest.mark.parametrize(
    ("arguments", "reply", "answer"),
    [
        ({}, "«ANSWER» a chain", "a chain"),
        ({"answer_type": "number"}, "«ANSWER» 3", 3),
        ({"answer_type": "node_set"}, "«ANSWER» 0, 2", ["Ada", "Cy"]),
        ({"options": ["few", "many"]}, "«ANSWER» many", "many"),
    ],
)
def test_a_question_in_the_users_words(arguments, reply, answer):
    asked = prompt(EDGES, question="And {query[0]}?", query="Bo", encoder="tlg_a", **arguments)
    assert asked.messages[-1]["content"].count("«QUESTION» And 1?") == 1
    assert asked.read(reply) == answer


def test_a_question_that_names_nodes_keeps_their_names():
    text = prompt(EDGES, question="Whom does Ada know?", encoder="tlg_a").messages[-1]["content"]
    assert "(Ada, Bo)" in text


def test_known_classes_are_shown():
    asked = prompt(EDGES, "node_class", query="Bo", options=["x", "y"], classes={"Di": "y"})
    assert "Class(Di):y" in asked.messages[-1]["content"]
    assert asked.read("«ANSWER» Class(Bo):y") == "y"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "a task or a question"),
        ({"task": "route", "query": ["Ada"]}, "2 different nodes"),
        ({"task": "route", "query": ["Ada", "Zed"]}, "Zed"),
        ({"task": "node_class", "query": "Ada"}, "give them as options"),
        ({"task": "nodes_at_depth", "query": "Ada"}, "needs a depth"),
        ({"task": "reformulate"}, "encode"),
        ({"question": "Why?", "answer_type": "numbr"}, "number"),
        ({"task": "cycle", "query": "Ada", "settings": {"shots": 1}}, "leave shots out"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(UserError, match=message):
        prompt(EDGES, **arguments)
