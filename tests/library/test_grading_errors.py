import networkx as nx
import pytest

from graphllm import Question, Task, evaluate


def test_a_reply_whose_grading_raised_is_not_asked_for_again():
    asked, divisors = [], [0]

    class Fragile(Task):
        answer_type = "number"
        wording = "How many?"

        def pose(self, sample, rng, turn):
            return Question([], 3)

        def score(self, instance, answer):
            return answer / divisors[-1] == 3

    def model(messages):
        asked.append(messages)
        return "«ANSWER» 3"

    given = {"data": nx.path_graph(3), "encoder": "tlg_a", "baseline": [], "run_dir": "run"}
    with pytest.raises(ZeroDivisionError):
        evaluate(task=Fragile(), llm=model, **given)
    divisors.append(1)
    results = evaluate(task=Fragile(), llm=model, **given)

    assert len(asked) == 1
    assert results.records["outcome"].tolist() == ["correct"]


def test_both_turns_are_kept_when_the_grading_of_the_second_raised():
    divisors = [0]

    class Broken(Task):
        answer_type = "number"
        wording = "How many?"

        def pose(self, sample, rng, turn):
            return Question([], 3)

        def score(self, instance, answer):
            return answer / divisors[-1] == 4

    def model(messages):
        return "«ANSWER» 4" if messages[-2]["role"] == "assistant" else "Hard to say."

    given = {"data": nx.path_graph(3), "encoder": "tlg_a", "baseline": [], "run_dir": "run"}
    with pytest.raises(ZeroDivisionError):
        evaluate(task=Broken(), llm=model, settings={"clarify": True}, **given)
    divisors.append(1)
    results = evaluate(task=Broken(), llm=model, settings={"clarify": True}, **given)
    assert results.metrics["spent"]["requests"] == 0
    assert results.records[["turns", "outcome"]].values.tolist() == [[2, "correct"]]
