import json

import networkx as nx
import pytest

from graphllm import Tools, UserError, evaluate
from graphllm.llm.base import Request
from graphllm.llm.chat import ChatTokenizer
from graphllm.llm.checkpoint import Checkpoint
from graphllm.llm.settings import LLMSettings
from graphllm.llm.tool_calls import arguments_of, calls_in, tool_call
from tests.support.builders import latest_records
from tests.support.fake_api import completion, failure
from tests.support.programs import call, results_in, walker

TRIPLES = [["Ann Lee", "knows", "Bo"], ["Ann Lee", "likes", "Bo"], ["Cy", "knows", "Ann Lee"]]
ONLY = {"encoder": [], "baseline": []}


def results_of(*calls, solver=None, graph=None):
    """What one turn of calls in the text protocol returns."""
    seen = []

    def model(chat):
        seen.extend(results_in(chat) if len(chat) > 2 else ())
        return "«ANSWER» Yes" if seen else "".join(calls)

    question = (graph or {"triples": TRIPLES}) | {"question": "Is it so?", "answer": True}
    records = evaluate(data=[question], solver=solver or Tools(), llm=model, **ONLY).records
    assert records["correct"].all()
    return seen


def test_the_four_tools_in_one_turn():
    assert results_of(
        call("neighbors", node="Ann Lee", relation="likes"),
        call("neighbors", node="Ann Lee", direction="in"),
        call("node", node="Ann Lee"),
        call("edge", source="Ann Lee", target="Bo"),
        call("edge", source="Bo", target="Ann Lee"),
        call("find", text="le ann"),
    ) == [
        {"neighbors": [{"node": "Bo", "relation": "likes"}], "total": 1},
        {"neighbors": [{"node": "Cy", "relation": "knows"}], "total": 1},
        {"node": "Ann Lee", "degree": 3, "out_degree": 2, "in_degree": 1},
        {"exists": True, "relations": ["knows", "likes"]},
        {"exists": False},
        {"nodes": ["Ann Lee"]},
    ]


def test_a_long_list_comes_in_pages():
    star = {"edges": [[0, leaf] for leaf in range(1, 6)]}
    calls = [call("neighbors", node=0, page=page) for page in (1, 2, 3, 4)]
    *pages, beyond = results_of(*calls, solver=Tools(max_results=2), graph=star)
    assert [page["neighbors"] for page in pages] == [["1", "2"], ["3", "4"], ["5"]]
    assert ["more" in page for page in pages] == [True, True, False]
    assert beyond == {"error": "The last page is 3."}


def test_a_bad_call_gets_an_error_and_the_episode_goes_on():
    causes = {
        call("walk"): "no tool 'walk'",
        call("node"): "node: Field required",
        call("node", node="Di"): "no node 'Di'",
        call("neighbors", node="Bo", direction="up"): "'out', 'in' or 'both'",
        call("neighbors", node="Bo", relation="hates"): "relation 'hates'",
        '<tool_call>{"name": node}</tool_call>': "not valid JSON",
    }
    for cause, result in zip(causes.values(), results_of(*causes), strict=True):
        assert cause in result["error"]


def path_length(graph, source: str, target: str) -> int:
    """Count the edges on a shortest path."""
    return nx.shortest_path_length(graph, source, target)


@pytest.mark.parametrize("tool", [path_length, f"{__name__}.path_length"])
def test_a_users_tool(tool):
    calls = (
        call("path_length", source="Cy", target="Bo"),
        call("path_length", source="Bo", target="Cy"),
    )
    length, failed = results_of(*calls, solver=Tools(tools=[tool]))
    assert length == 2
    assert failed["error"].startswith("NetworkXNoPath")


def test_node_shows_wl_colors():
    calls = [call("node", node=node) for node in range(3)]
    graph = {"edges": [[0, 1], [1, 2]]}
    end, middle, other = results_of(*calls, solver=Tools(annotations=["wl_colors"]), graph=graph)
    assert end["colors"] == other["colors"] != middle["colors"]


@pytest.mark.parametrize(
    ("last", "outcome"), [("«ANSWER» 4", "correct"), (call("node", node=4), "unparsed")]
)
def test_at_max_turns_the_model_is_asked_once_for_its_answer(last, outcome):
    def model(chat):
        return last if "cannot call" in chat[-1]["content"] else call("node", node=0)

    given = {"data": [nx.path_graph(4)], "task": "node_count", "solver": Tools(max_turns=3)}
    [record] = evaluate(**given, llm=model, **ONLY).records.itertuples()
    assert (record.outcome, record.turns, record.tool_calls) == (outcome, 4, 3)


def natively(body, number):
    said, calls = calls_in(walker(body["messages"]))
    return completion(None, "tool_calls", tool_calls=calls) if calls else completion(said)


RUN = ["data=synthetic", "data.sizes=[8]", "data.per_size=2", "task=neighbors", "solver=tools"]
RUN += ["encoder=[]", "baseline=[]", "run_dir=run"]


def test_native_calls_on_a_server(cli, api):
    api.respond = natively
    cli(*RUN, *api.overrides)
    assert {record["outcome"] for record in latest_records("run").values()} == {"correct"}
    last = api.bodies[-1]
    assert [tool["function"]["name"] for tool in last["tools"]] == ["neighbors", "node", "edge"]
    asked, result = last["messages"][-2:]
    assert result["tool_call_id"] == asked["tool_calls"][0]["id"]
    assert "<tool_call>" not in json.dumps(last)


def test_a_server_without_tool_calls_names_the_fix(cli, api):
    api.respond = lambda *_: failure(400, '"auto" tool choice requires --enable-auto-tool-choice')
    assert "solver.tools.protocol=text" in cli(*RUN, *api.overrides, ok=False).error
    api.respond = lambda body, _: completion(walker(body["messages"]))
    cli(*RUN, *api.overrides, "solver.tools.protocol=text")
    assert "tools" not in api.bodies[-1]


def test_native_calls_are_refused_for_a_model_without_them():
    with pytest.raises(UserError, match="use protocol=text"):
        results_of(solver=Tools(protocol="native"))


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "node", "arguments": {"node": "a"}}\n</tool_call>',
        '[TOOL_CALLS][{"name": "node", "arguments": {"node": "a"}}]',
        '[TOOL_CALLS]node[ARGS]{"node": "a"}',
        '{"name": "node", "parameters": {"node": "a"}}',
        "<tool_call>\n<function=node>\n<parameter=node>\na\n</parameter>\n</function>",
        call("node", node="a") + "<tool_response>made up</tool_response>" + call("node", node="b"),
    ],
)
def test_the_forms_of_a_call(text):
    [found] = calls_in(text)[1]
    assert (found["function"]["name"], arguments_of(found)) == ("node", {"node": "a"})


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("name", "has_tools"), [("SmolLM3-3B", True), ("SmolLM2-135M-Instruct", False)]
)
def test_real_templates(name, has_tools):
    model = f"HuggingFaceTB/{name}"
    chat = ChatTokenizer(
        Checkpoint(model), LLMSettings(model=model, thinking=False if has_tools else None)
    )
    assert chat.takes_tools == has_tools
    if has_tools:
        asked = {
            "role": "assistant",
            "content": "",
            "tool_calls": [tool_call("node", {"node": "a"}, 0)],
        }
        tools = [{"type": "function", "function": {"name": "node", "description": "Looks."}}]
        messages = [
            {"role": "user", "content": "?"},
            asked,
            {"role": "tool", "content": "found it"},
        ]
        text = chat.render(Request(messages).messages, tools)
        assert text.index("Looks.") < text.index('{"node": "a"}') < text.index("found it")
