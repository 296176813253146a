"""An own task's `score` and the nodes that it names are honoured, or the run is refused."""

import networkx as nx
import pytest

from graphllm import Question, Task, UserError, evaluate

NAMED = nx.path_graph(["Ann", "Bo", "Cy"])

pytestmark = pytest.mark.filterwarnings("ignore:Field name")


class Count(Task):
    answer_type = "number"

    def pose(self, sample, rng, turn):
        return Question([0], 3)


def run(task, data=NAMED, encoder=("cl_owl", "tlg_f"), asked=None, **settings):
    asked = [] if asked is None else asked

    def llm(messages):
        asked.append(messages[-1]["content"])
        return "«ANSWER» 3"

    settings["prompt.tasks.mine"] = "How many?"
    arguments = {"data": data, "task": {"mine": task}, "encoder": encoder, "baseline": []}
    return evaluate(**arguments, llm=llm, settings=settings).records


def posing(question, kind="number", **declared):
    body = {"answer_type": kind, "pose": lambda *_: question, "__module__": __name__}
    return type("Mine", (Task,), body | declared)()


class ReadsAScore(Count):
    def best(self, rows):
        return max(row.score for row in rows)

    def score(self, item, given):
        return False


class Static(Count):
    @staticmethod
    def score(instance, answer):
        return False


@pytest.mark.parametrize("task", [ReadsAScore, Static])
def test_score_judges_whatever_else_the_task_does(task):
    assert set(run(task())["outcome"]) == {"wrong"}


class TooFew(Count):
    def score(self, answer):
        return False


class Swapped(Count):
    def score(self, answer, instance):
        return answer == instance


class Setting(Count):
    score: str = "degree"


@pytest.mark.parametrize("task", [TooFew, Swapped, Setting])
def test_any_other_score_is_refused_before_a_request(task):
    asked = []
    with pytest.raises(UserError, match=r"score\(self, instance, answer\)"):
        run(task(), asked=asked)
    assert not asked


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"needs": "order"}, 'needs is no set; .* needs = {"order"}'),
        ({"needs": lambda self: 1}, "needs is no set"),
        ({"needs": {"weight"}}, "has 'weight', which is unknown; did you mean weights"),
        ({"wording": lambda self: "Why?"}, "wording is no text"),
    ],
)
def test_a_wrong_declaration_is_refused(declared, message):
    with pytest.raises(UserError, match=message):
        run(posing(Question([0], 3), **declared))


@pytest.mark.parametrize(
    ("question", "kind", "part"),
    [
        (Question([0], 3, params={"avoid": "Bo"}), "number", "params"),
        (Question([0], 3, params={"rule": "Do not pass Bo."}), "number", "params"),
        (Question([0], 3, params={"avoid": [["Bo", 2]]}), "number", "params"),
        (Question([0], 3, params={"cost": {"Bo": 2}}), "number", "params"),
        (Question([], "Bo", options=["Bo", "Cy"]), "option", "options"),
        (Question([], "Bo"), "text", "gold"),
    ],
)
def test_a_named_node_is_refused_where_it_would_be_renamed(question, kind, part):
    asked = []
    with pytest.raises(UserError, match=f"node 'Bo' in its {part}"):
        run(posing(question, kind), asked=asked)
    assert not asked
    assert len(run(posing(question, kind), encoder="cl_owl", variants=1)) == 2


def test_variants_rename_numbered_nodes():
    question, numbered = Question([0], 3, params={"avoid": "2"}), nx.path_graph(3)
    with pytest.raises(UserError, match="a variant renames it"):
        run(posing(question), numbered, "cl_owl", variants=1)
    assert len(run(posing(question, names_no_nodes=True), numbered, variants=1)) == 4


def test_params_follow_the_renaming_by_way_of_the_query():
    params = {"rule": "Bold ones pass {query[1]}.", "depth": 1}
    for prompt in run(posing(Question([0, 1], 3, params=params)), variants=1)["prompt"]:
        target, rule, depth = prompt[-1]["content"].splitlines()[-3:]
        assert (rule, depth) == (f"«RULE» Bold ones pass {target.split(',')[1]}.", "«DEPTH» 1")
