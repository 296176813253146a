"""Only `Task.score` decides what is right, wherever an answer is graded."""

import ast
import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import networkx as nx
import pytest

import graphllm
from graphllm import Grade, Question, Task, UserError, evaluate, score
from graphllm.analysis.metrics import arm_metrics
from graphllm.data.graphs import make_graph
from graphllm.data.source import Sample, Source
from graphllm.llm.base import Reply
from graphllm.report.tables import result_rows
from graphllm.store.records import Record, RecordLog, grade_fields, outcome_of
from graphllm.store.regrade import regrade
from graphllm.tasks.instance import Instance
from graphllm.tasks.workload import Workload
from graphllm.training.examples import examples_of
from graphllm.training.rewards import accuracy_reward
from tests.support import builders

# Two routes of two edges from 0 to 3, and one of three.
EDGES = [(0, 1), (1, 3), (0, 2), (2, 3), (0, 4), (4, 5), (5, 3)]


class OneGraph(Source):
    edges: list[tuple[int, int]] = EDGES
    directed: bool = False

    def draw(self, split, sizes, per_size):
        graph = make_graph(self.edges, list("012345"), self.directed)
        yield Sample(graph=graph, split=split, size=6, index=0)


class Route(Task):
    answer_type = "nodes"
    wording = "Give a shortest path, as in {0, 1}."
    grades_feasibility = True

    def pose(self, sample, rng, turn):
        return Question([3, 0], (3, 1, 0) if sample.split == "test" else (3, 2, 0))

    def score(self, instance, answer):
        for u, v in pairwise(answer):
            if not instance.as_networkx().has_edge(u, v):
                return Grade.no_such_edge(f"{instance.name(u, v)} is no edge")
        if [answer[0], answer[-1]] != instance.query:
            return Grade.broken_rule("it has other ends")
        length, best = len(answer) - 1, len(instance.gold) - 1
        return length == best or Grade.not_best(f"length {length}", best / length)


class AtDepth(Task):
    answer_type = "node_set"
    wording = "List the nodes at this depth."
    depth: int = 1

    def pose(self, sample, rng, turn):
        nodes = nx.descendants_at_distance(sample.as_networkx(), 0, self.depth)
        return Question([0], nodes, params={"depth": self.depth})


def workload(task, name="mine", variants=None, **graph):
    return Workload(
        OneGraph(name="one", sizes=[6], per_size=1, **graph), {name: task}, None, variants
    )


def record_of(instance, text, **fields):
    grade = score(text, instance)
    fields = {"arm": "a", "prompt": [], "reply": text, "decoding": "generate"} | fields
    outcome = outcome_of(Reply(text, "stop"), grade)
    return Record(instance=instance.id, outcome=outcome, **grade_fields(grade), **fields)


ROUTES = {
    "3, 2, 0": (True, 1, None, None, True),
    "3, 5, 4, 0": (False, 2 / 3, "length 3", "not_best", True),
    "3, 0": (False, 0, "3-0 is no edge", "no_such_edge", False),
    "0, 1, 3": (False, 0, "it has other ends", "broken_rule", False),
    "3, 9, 0": (False, 0, "it names a node that does not exist", "no_such_node", False),
    "[]": (False, 0, "there is a solution", "broken_rule", False),
    "I give up": (False, 0, None, None, False),
}


@pytest.mark.parametrize(("text", "expected"), ROUTES.items())
def test_a_task_judges_an_instance_and_its_row_alike(text, expected):
    [instance] = workload(Route()).all_instances()
    grade = score(f"«ANSWER» {text}", instance)
    assert (grade.correct, grade.value, grade.reason, grade.category, grade.feasible) == expected
    assert score(f"«ANSWER» {text}", json.loads(json.dumps(instance.to_row())), Route()) == grade


def test_metrics_count_the_feasible_answers_and_the_mistakes():
    [instance] = workload(Route()).all_instances()
    pairs = [(instance, record_of(instance, f"«ANSWER» {text}")) for text in ROUTES]
    metrics = arm_metrics(pairs, instance.kind)
    shares = [metrics[key] for key in ("feasible", "optimal", "value")]
    assert shares == pytest.approx([2 / 7, 1 / 7, 5 / 21])
    assert list(metrics["mistakes"].values()) == [1, 1, 2, 1]
    assert all(
        word in str(result_rows({"a": metrics})) for word in ("28.6", "23.8", "no such edge")
    )


def test_prompts_controls_and_rewards_use_the_tasks_score():
    work = workload(Route())
    solver, [instance] = builders.encoder_solver(work.source, "tlg_f"), work.all_instances()
    [example] = examples_of(work, [solver])
    assert example.messages[1]["content"].startswith("Give a shortest path, as in {0, 1}.\n")
    assert example.messages[1]["content"].endswith("«TARGET_PAIR» Joey,Rachel")
    replies = ["«ANSWER» Joey -> Phoebe -> Rachel", "«ANSWER» Joey, Ross, Chandler, Rachel"]

    assert solver.grade(Reply(replies[0], "stop"), Route(), instance).correct
    [record] = (
        evaluate(data=work.source, task={"mine": Route()}, encoder=[], baseline="majority")
        .runs[0]
        .records
    )
    assert (record.prediction, record.outcome) == ([3, 2, 0], "correct")
    columns = {key: [value] * 2 for key, value in (example.to_row() | {"task": Route()}).items()}
    assert accuracy_reward(replies, **columns) == [1, 2 / 3]
    with pytest.raises(UserError, match="column `instance`"):
        accuracy_reward(replies, **columns | {"instance": None})


def test_a_set_earns_its_f1_and_follows_a_variant():
    original, variant = workload(AtDepth(), variants=1).all_instances()
    grade = score("«ANSWER» 1, 3", original)
    assert (grade.value, grade.reason) == (0.4, "it misses 2, 4 and wrongly has 3")
    assert variant.gold == sorted(variant.as_networkx()[variant.query[0]]) != original.gold


def test_a_questions_own_values_reach_its_prompt_row_and_id():
    shallow, deep = workload(AtDepth()), workload(AtDepth(depth=2))
    assert builders.user_texts(deep, "tlg_a")[0].endswith("«TARGET_NODE» 0\n«DEPTH» 2")
    stored = Instance.from_row(deep.all_instances()[0].to_row())
    assert (stored.params, stored.kind.name) == ({"depth": 2}, "node_set")
    assert stored.id != shallow.all_instances()[0].id
    with pytest.raises(UserError, match="pass its object as task="):
        score("«ANSWER» 3", stored)


def test_a_tasks_wording_goes_before_that_of_a_shipped_namesake():
    assert builders.user_texts(workload(AtDepth(), "cycle"), "tlg_a")[0].startswith("List the")


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"answer_type": "path"}, "answer_type='path' is unknown"),
        ({"needs": {"weight"}}, "needs has 'weight'"),
        ({"needs": {"order"}}, "needs the order of the edges"),
        ({"wording": None}, "has no wording"),
        ({"score": lambda *_: 0.5}, "return True, False or a Grade"),
        ({"score": lambda *_: Grade(True)}, "needs a verdict"),
        ({"score": lambda *_: Grade(correct=True, value=2)}, "from 0 to 1"),
    ],
)
def test_a_mistake_in_a_task_is_named(attributes, message):
    def use(task):
        work = workload(task)
        builders.user_texts(work, "tlg_a")
        score("«ANSWER» 1", work.all_instances()[0])

    with pytest.raises(UserError, match=message):
        use(type("Mine", (AtDepth,), {"__module__": __name__, **attributes})())


@pytest.mark.parametrize("name", ["edge_count", "node_degree"])
def test_counts_need_the_direction_only_where_arcs_run_both_ways(name):
    task, both_ways = builders.task(name), [*EDGES, *((v, u) for u, v in EDGES)]
    assert builders.user_texts(workload(task, name, directed=True), "tlg_a")
    work = workload(task, name, directed=True, edges=both_ways)
    with pytest.raises(UserError, match=f"{name} needs the direction") as refusal:
        builders.user_texts(work, "tlg_a")
    for advised in ("edge_list", "adjacency_list", "graphml", "composed"):
        assert advised in str(refusal.value)
        assert builders.user_texts(work, advised)


@pytest.mark.parametrize(
    ("task", "encoder", "outcome"),
    [
        ("graphllm.tasks.trees.Preorder", {"nodes": "letters"}, "correct"),
        ("graphllm.tasks.trees.Preorder", {"nodes": "own"}, "unparsed"),
        ("graphllm.tasks.trees.Preorder", {"nodes": {"_target_": "theirs.Names"}}, "wrong"),
        ("graphllm.tasks.trees.Preorder", {"nodes": "own", "_target_": "theirs.Text"}, "wrong"),
        ("graphllm.tasks.trees.Gone", {"nodes": "letters"}, "wrong"),
        (f"{__name__}.Route", {"nodes": "letters"}, "wrong"),
    ],
)
def test_a_report_regrades_only_what_the_package_can_know(task, encoder, outcome):
    [instance] = workload(Route()).all_instances()
    stored = replace(record_of(instance, "«ANSWER» 3, 0"), reply="«ANSWER» D, B, A")
    encoder = {"_target_": "graphllm.encoders.composed.ComposedEncoder"} | encoder
    arms = {"a": {"kind": "encoder", "settings": encoder}}
    config = {"task": {"mine": {"_target_": task}}, "arm_definitions": arms}
    warnings = []
    [record] = regrade([stored], {instance.id: instance}, config, warnings.append)
    assert (record.outcome, len(warnings)) == (outcome, task.endswith("Gone"))


def test_a_record_without_a_value_is_not_written_again(tmp_path):
    [instance] = workload(Route()).all_instances()
    record, path = record_of(instance, "«ANSWER» 3, 0"), tmp_path / "records.jsonl"
    new_keys = ("value", "reason", "category", "feasible")
    path.write_text(json.dumps({k: v for k, v in vars(record).items() if k not in new_keys}) + "\n")
    RecordLog(path).add(record)
    assert len(builders.rows(path)) == 1
    RecordLog(path).add(replace(record, outcome="correct"))
    assert builders.rows(path)[1]["reason"] == "3-0 is no edge"


def judges_by_itself(node):
    """Whether an expression compares a gold or a kind, or tests their type."""
    if isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.Is | ast.IsNot):
        operands = [node.left, *node.comparators]
    elif isinstance(node, ast.Call) and getattr(node.func, "id", None) == "isinstance":
        operands = node.args[:1]
    else:
        return False
    texts = [ast.unparse(operand).replace("answer_types", "tasks") for operand in operands]
    return any(
        text.endswith(".gold")
        or any(mark in text for mark in ("answer_type", "kind_of(", ".kind."))
        for text in texts
    ) or {"gold", "prediction"} <= {text.rpartition(".")[2] for text in texts}


def test_no_code_outside_tasks_compares_with_a_gold_or_branches_on_a_kind():
    for fault in ("a == instance.gold", "t.answer_type in x", "isinstance(one.gold, list)"):
        assert judges_by_itself(ast.parse(fault, mode="eval").body)
    package = Path(graphllm.__file__).parent
    found = [
        f"{file.relative_to(package)}:{node.lineno}"
        for file in package.rglob("*.py")
        if file.relative_to(package).parts[0] != "tasks"
        for node in ast.walk(ast.parse(file.read_bytes()))
        if judges_by_itself(node)
    ]
    assert found == []
