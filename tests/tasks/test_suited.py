from functools import cache
from statistics import fmean

import networkx as nx
import pytest

from graphllm import UserError, encode
from graphllm.methods.controls import Majority, Shortcut
from graphllm.tasks.base import kind_of
from graphllm.tasks.grading import grade_answer
from graphllm.tasks.structural import TriangleCount
from graphllm.tasks.workload import Workload
from tests.support import builders

NOT_STRUCTURAL = {"node_class", "link", "graph_class", "reformulate", "preference"}
TASKS = [
    name
    for name in builders.presets("task")
    if name not in NOT_STRUCTURAL and not name.startswith(("free_", "relation_"))
]


@cache
def default_draw():
    return builders.experiment("experiment=algorithms").workload


def test_the_experiment_has_every_structural_task_and_its_encoders_show_what_each_needs():
    experiment = builders.experiment("experiment=algorithms", "data.per_size=2", "data.sizes=[8]")
    assert sorted(experiment.workload.tasks) == TASKS
    for arm in experiment.settings.encoder:
        solver = builders.arm(experiment, arm)
        assert all(list(solver.requests(experiment.workload, task, "generate")) for task in TASKS)


@pytest.mark.parametrize("name", TASKS)
def test_controls_score_little_on_the_default_draw(name):
    work = default_draw()
    task, instances = work.tasks[name], work.instances[name]
    is_yes_no = kind_of(task).name == "boolean"

    assert len(instances) >= 54
    if is_yes_no:
        assert 0.45 <= fmean(instance.gold for instance in instances) <= 0.55
    for control in (Majority(), Shortcut()):
        if control.applies_to(task):
            answers = zip(instances, control.predict(work, name), strict=True)
            accuracy = fmean(grade_answer(task, *pair).correct for pair in answers)
            assert accuracy <= (0.7 if is_yes_no else 0.5), control


def test_every_task_takes_the_smallest_sizes():
    experiment = builders.experiment(
        "experiment=algorithms", "data.sizes=[1,2,3,4,5,6,7,8]", "data.per_size=2"
    )
    for name, instances in experiment.workload.instances.items():
        task = experiment.workload.tasks[name]
        assert all(one.graph.num_nodes == one.size for one in instances)
        assert all(grade_answer(task, one, one.gold).correct for one in instances), name


def test_a_tasks_graphs_depend_on_no_other_task_or_draw():
    alone = builders.experiment("experiment=algorithms", "task=cycle", "data.per_size=3").workload
    among_all = {one.id for one in default_draw().instances["cycle"]}
    assert {one.id for one in alone.instances["cycle"]} < among_all


def test_a_task_without_a_generator_is_refused():
    with pytest.raises(UserError, match="node_class has no graphs of its own"):
        builders.workload(builders.source("algorithms"), "node_class")


def test_a_task_is_refused_past_its_largest_size_before_any_graph_is_drawn():
    class Hard(TriangleCount):
        largest_size = 9

        def suited_graph(self, size, rng, wanted):
            pytest.fail("A graph was drawn")

    with pytest.raises(
        UserError, match="hard is NP-hard, a graph has 16 nodes, and the limit is 9"
    ):
        Workload(builders.source("algorithms"), {"hard": Hard()})


@pytest.mark.parametrize(("encoder", "said"), [("tlg_a_directed", True), ("graphml", False)])
def test_a_prompt_that_explains_direction_says_when_the_task_ignores_it(encoder, said):
    directed = builders.source("synthetic", directed=True, sizes=[6], per_size=1)
    text, _ = builders.user_texts(builders.workload(directed, "triangle_count"), encoder)
    assert ("take every edge to lead both ways" in text) == said


@pytest.mark.parametrize("encoder", ["tlg_a", "cl_owl"])
def test_the_directed_presets_write_an_undirected_graph_as_their_namesakes(encoder):
    graph = nx.gnm_random_graph(8, 10, seed=0)
    assert encode(graph, f"{encoder}_directed") == encode(graph, encoder)
