"""Solvers from Python: what they are given, what they may yield and return, and their faults."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import pytest

from graphllm import Solution, Solver, TurnFailed, UserError, evaluate, load_results, preview
from graphllm.config.objects import describe_arm
from graphllm.core.presets import build
from tests.support.builders import rows
from tests.support.fake_api import completion, failure
from tests.support.solvers import Rethink, continued

SMALL = {"data.families": ["er"], "data.sizes": [8], "data.per_size": 4, "cache": False}
PATH = nx.path_graph(["Ada", "Bo", "Cy", "Di"])


def solver_of(solve, **attributes):
    return type("Own", (Solver,), {"solve": lambda self, problem: solve(problem), **attributes})()


def run(solver, llm=lambda messages: "«ANSWER» Yes", call=evaluate, **changes):
    arguments = {"data": "synthetic", "task": "cycle", "encoder": [], "baseline": []}
    settings = SMALL | changes.pop("settings", {}) if "data" not in changes else {}
    return call(**arguments | changes, solver=solver, llm=llm, run_dir="run", settings=settings)


def served(api, **settings):
    return {"llm": "server", "settings": {"llm.model": "fake", "llm.base_url": api.url, **settings}}


def test_a_record_holds_every_turn_and_their_sums(api):
    api.respond = lambda body, _: completion("«ANSWER» " + ["No", "Yes"][len(body["messages"]) > 2])
    prices = {"llm.input_price": 1000, "llm.output_price": 10_000}
    records = run(Rethink(), encoder="tlg_a", **served(api, **prices)).records

    assert len(api.bodies) == 8  # the plain arm and the first turn are one request
    for record in records[records["arm"] == "rethink"].itertuples():
        assert (record.turns, record.prompt_tokens, record.completion_tokens) == (2, 200, 20)
        assert (record.prediction, record.cost) == (True, pytest.approx(0.4))
        texts = [message["content"] for message in record.transcript[-3:]]
        assert texts == ["«ANSWER» No", "Check that.", "«ANSWER» Yes"]
    assert not Path("run/turns.jsonl").exists()
    run(Rethink(), encoder="tlg_a", **served(api, **prices))
    assert len(api.bodies) == 8


def test_a_problem_has_names_and_no_gold():
    seen = []

    def solve(problem):
        seen.append(problem)
        return nx.shortest_path(problem.as_networkx(), *problem.query)

    [record] = run(solver_of(solve), data=PATH, task="route").records.itertuples()
    [problem] = seen
    assert sorted(problem.query) == ["Ada", "Di"]
    assert " and ".join(problem.query) in problem.question
    assert (record.outcome, record.turns) == ("correct", 0)
    assert all(getattr(value, "gold", None) is None for value in vars(problem).values())


@pytest.mark.parametrize(
    ("value", "outcome"),
    [(4, "correct"), (4.0, "correct"), (3, "wrong"), (True, "unparsed"), (None, "unparsed")],
)
def test_a_returned_value_is_judged_as_it_is(value, outcome):
    results = run(solver_of(lambda problem: value), data=PATH, task="node_count")
    assert (
        set(results.records["outcome"]) == set(load_results("run").records["outcome"]) == {outcome}
    )


def test_a_reply_is_read_under_the_names_of_the_last_prompt():
    def solve(problem):
        return (yield problem.prompt({"encoder": "composed", "nodes": "integers"})).text

    def model(messages):
        return "«ANSWER» " + (
            "0, 1, 2, 3" if messages[-1]["content"].endswith("3") else "3, 2, 1, 0"
        )

    results = run(solver_of(solve), model, data=PATH, task="route")
    assert (
        set(results.records["outcome"])
        == set(load_results("run").records["outcome"])
        == {"correct"}
    )


def test_a_list_of_equal_chats_gets_samples_of_its_own_and_resumes():
    answers = iter(["Yes", "No", "Yes"] * 4)

    def vote(problem):
        replies = yield [problem.prompt("tlg_a")] * 3
        votes = Counter(problem.read(reply) for reply in replies)
        return Solution(value=votes.most_common(1)[0][0], details={"agreeing": max(votes.values())})

    def model(messages):
        return next(answers)

    for _ in range(2):
        records = run(solver_of(vote), model, settings={"llm.revision": "1"}).records
        assert records[["turns", "agreeing", "prediction"]].values.tolist() == [[3, 2, True]] * 4
    assert [one.get("after") for one in records["transcript"][0][2:]] == [None, 1, 1]


@pytest.mark.parametrize(("temperature", "requests"), [(0, 1), (0.7, 4)])
def test_instances_share_a_prompts_reply_only_when_it_is_greedy(api, temperature, requests):
    def solve(problem):
        return (yield [{"role": "user", "content": "Guess."}])

    run(solver_of(solve), **served(api, **{"llm.temperature": temperature}))
    assert len(api.bodies) == len({body["seed"] for body in api.bodies}) == requests


def test_a_chat_that_is_changed_later_is_recorded_as_it_was_sent():
    def solve(problem):
        chat = problem.prompt("tlg_a")
        for _ in range(2):
            reply = yield chat
            chat += [reply.as_message(), {"role": "user", "content": "Again."}]
        return reply

    records = run(solver_of(solve)).records
    assert (set(map(len, records["prompt"])), set(map(len, records["transcript"]))) == ({2}, {5})


def test_a_returned_text_that_was_cut_off_is_truncated(api):
    api.respond = lambda body, number: completion("Let me see", "length")
    assert set(run(Rethink(), **served(api)).records["outcome"]) == {"truncated"}


def raises(chat):
    yield chat
    raise KeyError("mine")


def asks_forever(chat):
    while True:
        yield chat


def computes_forever(chat):
    while chat:
        pass
    yield chat


def yields_text(chat):
    yield "Hello"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (raises, "KeyError: 'mine'"),
        (asks_forever, "request_limit"),
        (computes_forever, "seconds_limit"),
        (yields_text, "yield a chat"),
    ],
)
def test_a_solvers_fault_fails_its_own_instance_only(fault, cause):
    graphs = [nx.cycle_graph(size) for size in (4, 5, 6)]

    def solve(problem):
        chat = problem.prompt("tlg_a")
        return (yield from fault(chat)) if problem.graph.num_nodes == 5 else (yield chat)

    limits = {"seconds_limit": 2} if fault is computes_forever else {}
    records = run(solver_of(solve, **limits), data=graphs).records
    assert Counter(records["outcome"]) == {"correct": 2, "error": 1}
    [failed] = [row for row in rows("run/records.jsonl") if row["outcome"] == "error"]
    assert cause in failed["error"]


def test_the_turns_before_a_fault_are_not_paid_for_again(api):
    def mended(problem):
        return (yield problem.prompt("tlg_a"))

    broken = solver_of(lambda problem: raises(problem.prompt("tlg_a")))
    with pytest.raises(UserError, match="KeyError"):
        run(broken, **served(api))
    assert "error" not in set(run(solver_of(mended), **served(api)).records["outcome"])
    assert len(api.bodies) == 4


def test_an_unknown_encoder_is_refused_before_any_request():
    def solve(problem):
        yield problem.prompt("tlga")

    with pytest.raises(UserError, match="did you mean tlg_a"):
        run(solver_of(solve), llm=pytest.fail)


def test_a_failed_turn_ends_the_episode_unless_the_solver_catches_it(api):
    def careful(problem):
        first = yield (chat := problem.prompt("tlg_a"))
        try:
            return (yield continued(chat, first, "Check that."))
        except TurnFailed:
            return first

    too_long = failure(400, "This model's maximum context length is 4096 tokens.")
    api.respond = lambda body, _: too_long if len(body["messages"]) > 2 else completion("Yes")
    records = run({"bold": Rethink(), "careful": solver_of(careful)}, **served(api)).records
    is_too_long = records["outcome"].eq("too_long").groupby(records["arm"]).mean()
    assert is_too_long.to_dict() == {"bold": 1, "careful": 0}


def test_a_slow_request_holds_up_no_other_episode(api):
    others_are_done, waited = threading.Event(), []

    def respond(body, number):
        if number == 1:
            waited.append(others_are_done.wait(30))
        if sum(len(one["messages"]) > 2 for one in api.bodies) == 3:
            others_are_done.set()
        return completion("Yes")

    api.respond = respond
    run(Rethink(), **served(api))
    assert waited == [True]


def test_other_episodes_go_on_while_one_waits_for_its_future():
    others_are_done, calls, begun = threading.Event(), [], []

    def solve(problem):
        begun.append(problem)
        first = yield (chat := problem.prompt("tlg_a"))
        waited = yield pool.submit(others_are_done.wait, 30 * (problem is begun[0]))
        reply = yield continued(chat, first, "Go on.")
        return Solution(reply=reply, details={"waited": waited})

    def model(messages):
        calls.append(len(messages))
        if calls.count(4) == 3:
            others_are_done.set()
        return "Yes"

    with ThreadPoolExecutor(4) as pool:
        assert run(solver_of(solve), model).records["waited"][0]


def test_a_cost_limit_buys_whole_episodes(api):
    prices = {"llm.input_price": 0, "llm.output_price": 100_000, "llm.max_new_tokens": 10}
    with pytest.raises(UserError, match=r"llm\.max_cost=5"):
        run(Rethink(), **served(api, **prices, **{"llm.max_cost": 5}))
    assert (len(api.bodies), [row["turns"] for row in rows("run/records.jsonl")]) == (4, [2, 2])


def test_clarifying_wraps_any_solver():
    def model(messages):
        return "«ANSWER» Yes" if "final answer alone" in messages[-1]["content"] else "Hard to say."

    records = run(Rethink(), model, settings={"clarify": True}).records
    assert records[["turns", "prediction"]].values.tolist() == [[3, True]] * 4


def test_self_check_keeps_the_last_readable_answer():
    def model(messages):
        return {2: "«ANSWER» No", 4: "«ANSWER» Yes", 6: "I stand by it."}[len(messages)]

    records = run("self_check", model, settings={"solver.self_check.rounds": 2, "shots": 1}).records
    assert records[["turns", "prediction"]].values.tolist() == [[3, True]] * 4
    assert all(
        "«ANSWER» " in prompt[1]["content"].partition("\n\n")[2] for prompt in records["prompt"]
    )


def test_a_preview_has_the_prompts_and_prices_and_sends_nothing(api):
    arguments = served(api, **{"llm.input_price": 1, "llm.output_price": 2})
    before = run("self_check", call=preview, encoder="cl_owl", **arguments)
    assert (api.bodies, api.inquiries, Path("run").exists()) == ([], [], False)
    assert before.groupby("arm")["most_completion_tokens"].max().tolist() == [1024, 2048]
    assert before["least_cost"].tolist() == pytest.approx(before["prompt_tokens"] / 1e6)

    records = run("self_check", encoder="cl_owl", **arguments).records
    assert before["prompt"].tolist() == records["prompt"].tolist()
    after = run("self_check", call=preview, encoder="cl_owl", **arguments)
    assert (set(before["status"]), set(after["status"])) == ({"to_ask"}, {"cached"})
    assert after["most_cost"].sum() == 0


@pytest.mark.real_model
def test_a_real_model_rethinks():
    settings = {"limit": 2, "llm.max_new_tokens": 8}
    records = run(Rethink(), "smollm2_135m", settings=settings).records
    assert records["turns"].tolist() == [2, 2]
    assert all(transcript[-1]["content"] for transcript in records["transcript"])


class Vote(Solver):
    samples: int = 3

    def solve(self, problem):
        return (yield [problem.prompt("tlg_a")] * self.samples)[0]


class Built(Vote):
    def __init__(self, samples):
        super().__init__()
        self.samples = samples


@pytest.mark.parametrize("kind", [Vote, Built])
def test_a_solver_takes_its_settings_and_refuses_others(kind):
    target = {"_target_": f"{__name__}.{kind.__name__}"}
    assert build("solver.vote", target | {"samples": 2}).samples == 2
    with pytest.raises(UserError, match=r"sample\b"):
        build("solver.vote", target | {"samples": 2, "sample": 2})


def test_a_solvers_field_is_checked_and_tells_arms_apart():
    assert Vote().samples == 3
    assert describe_arm(Vote(samples=2)) != describe_arm(Vote())
    with pytest.raises(UserError, match=r"solver\.vote\.samples='many' is not valid"):
        build("solver.vote", {"_target_": f"{__name__}.Vote", "samples": "many"})


def test_a_target_that_cannot_be_imported_gives_the_cause():
    with pytest.raises(UserError, match="No module named 'no_such_module'"):
        build("task.mine", {"_target_": "no_such_module.Mine"})
