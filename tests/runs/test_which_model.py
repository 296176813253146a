"""Stored and new replies meet only where the model is known to be the same."""

import pytest

from graphllm import UserError, evaluate, load_results
from tests.support.builders import rows
from tests.support.fake_api import completion, failure

RUN = ["data=synthetic", "data.families=[er]", "data.sizes=[8]", "data.per_size=6", "task=cycle"]
RUN += ["baseline=[]", "run_dir=run"]
BOTH = "encoder=[tlg_a,cl_owl]"


@pytest.fixture
def run(cli, api):
    """Its result is the number of requests that were sent."""

    def count_requests(*overrides):
        before = len(api.bodies)
        cli(*api.overrides, *RUN, *overrides)
        return len(api.bodies) - before

    return count_requests


def serve(api, weights, answer):
    api.weights = weights
    api.respond = lambda body, number: completion(f"«ANSWER» {answer}")


def replies(folder):
    return set(load_results(folder).records["reply"])


@pytest.mark.parametrize("folder", ["run", "new"])
def test_other_weights_under_one_name_are_asked_again(run, api, folder):
    serve(api, "old", "No")
    run("encoder=tlg_a")
    serve(api, "new", "Yes")
    assert run(BOTH, f"run_dir={folder}") == 12
    assert replies(folder) == {"«ANSWER» Yes"}


def test_the_same_weights_share_their_replies(run):
    assert [run("encoder=tlg_a"), run(BOTH), run(BOTH, "run_dir=new")] == [6, 6, 0]


def test_the_replies_of_weights_that_come_back_are_reused(run, api):
    serve(api, "old", "No")
    run("encoder=tlg_a", "cache=false")
    serve(api, "new", "Yes")
    run(BOTH, "cache=false")
    serve(api, "old", "No")
    assert run("encoder=[tlg_a,no_wl]", "cache=false") == 6
    assert replies("run") == {"«ANSWER» No"}


def test_a_finished_run_asks_the_server_nothing(run, api):
    run(BOTH)
    inquiries = len(api.inquiries)
    serve(api, "new", "No")
    assert (run(BOTH), len(api.inquiries)) == (0, inquiries)


def test_runs_share_nothing_where_the_server_does_not_tell(run, api):
    api.weights = None
    assert [run(BOTH), run(BOTH, "run_dir=new")] == [12, 12]
    assert [run(BOTH, "llm.revision=1", f"run_dir={name}") for name in "ab"] == [12, 0]


@pytest.mark.parametrize(
    "change", [BOTH, "+arms.near={encoder:tlg_a,hops:1}", "encoder=[tlg_a,no_wl]"]
)
def test_no_arm_is_added_to_replies_of_unknown_weights(cli, run, api, change):
    api.weights = None
    first = ["encoder=tlg_a"] * change.startswith("+")
    run("encoder=tlg_a")
    before = rows("run/records.jsonl")

    assert "llm.same_weights=true" in cli(*api.overrides, *RUN, *first, change, ok=False).error
    assert (len(api.bodies), rows("run/records.jsonl")) == (6, before)
    assert run(*first, change, "llm.same_weights=true") == 6


def test_a_stopped_run_is_finished_where_the_server_does_not_tell(cli, run, api):
    api.weights = None
    answer = api.respond
    api.respond = lambda body, number: answer(body, number) if number < 4 else failure(401)
    cli(*api.overrides, *RUN, BOTH, "llm.concurrency=1", ok=False)
    asked = [row["instance"] for row in rows("run/records.jsonl")]
    assert [asked.count(instance) for instance in set(asked)] == [2, 2]

    api.respond = answer
    assert run(BOTH) == 8


def test_a_search_is_asked_again_under_other_weights(run, api):
    search = ["experiment=search", "search.budget=20", "search.space.layout=[tuples,json]"]
    search += ["search.space.order=[given]", "search.space.nodes=[own]", "search.space.hops=[null]"]
    search += ["search.space.annotations=[[]]", "search.space.prompt=[default]"]
    serve(api, "old", "No")
    first = run(*search)
    serve(api, "new", "Yes")
    assert run(*search) == 0
    assert run(*search, "encoder=[cl_owl,no_wl]") == first + 6
    assert replies("run") == {"«ANSWER» Yes"}


def test_a_report_keeps_the_weights_of_one_name_apart(run, api):
    for weights in ("old", "new"):
        serve(api, weights, "No")
        run("encoder=tlg_a", f"run_dir={weights}")
    assert load_results("old", "new").records["model"].nunique() == 2


def ask(function, **settings):
    settings = {"data.sizes": [8], "data.per_size": 1, **settings}
    arms = {"task": "cycle", "encoder": "tlg_a", "baseline": []}
    return evaluate(data="synthetic", **arms, llm=function, run_dir="run", settings=settings)


def test_another_function_in_the_same_folder_is_asked():
    def saying(answer):
        return lambda messages: answer

    for function in [lambda messages: "Yes", lambda messages: "No", saying("A"), saying("B")]:
        assert set(ask(function).records["reply"]) == {function([])}


def test_a_function_that_counts_its_calls_is_the_same_function():
    calls = []

    def model(messages):
        calls.append(messages)
        return "Yes"

    count = len(ask(model).records)
    ask(model)
    assert len(calls) == count


def test_a_revision_vouches_for_a_function():
    ask(lambda messages: "Yes", **{"llm.revision": "1"})
    assert set(ask(lambda messages: "No", **{"llm.revision": "1"}).records["reply"]) == {"Yes"}
    with pytest.raises(UserError, match=r"llm\.revision"):
        ask(lambda messages: "No", **{"llm.revision": "2"})


def test_replies_are_reused_when_a_setting_is_changed_back(run):
    changed = "prompt.system=Be brief."
    steps = [[], [changed], [], [changed]]
    assert [run("encoder=tlg_a", "cache=false", *step) for step in steps] == [6, 6, 0, 0]
