"""All arms and tasks ask the backend in one stream."""

import pytest

from graphllm.llm.api import OpenAIModel
from graphllm.llm.base import Reply
from tests.support.builders import latest_records, metrics, rows
from tests.support.fake_api import by_prompt

RUN = ["experiment=graph_reasoning", "task=[cycle,max_flow]", "encoder=[tlg_a,cl_owl]"]
RUN += ["baseline=[]", "data.sizes=[10]", "limit=3", "cache=false", "run_dir=run"]
TWIN = "+arms.twin={encoder:tlg_a}"


@pytest.fixture
def streams(monkeypatch):
    """The requests of each call of `answer`."""
    calls, answer = [], OpenAIModel.answer

    def noting(self, requests):
        calls.append(requests)
        return answer(self, requests)

    monkeypatch.setattr(OpenAIModel, "answer", noting)
    return calls


def test_one_call_asks_instance_by_instance(cli, api, streams):
    outcome = cli(*RUN, *api.overrides)

    [requests] = streams
    task_of = {row["id"]: row["task"] for row in rows("run/instances.jsonl")}
    asker = {
        str(r["prompt"]): (r["arm"], task_of[r["instance"]]) for r in rows("run/records.jsonl")
    }
    arms, tasks = zip(*(asker[str(request.messages)] for request in requests), strict=True)
    assert (arms, tasks[::2]) == (("tlg_a", "cl_owl") * 6, tasks[1::2])
    assert "12/12" in outcome.err

    cli(*RUN, *api.overrides)
    assert len(streams) == 1


def test_arms_with_equal_requests_pay_once(cli, api):
    api.respond = by_prompt
    outcome = cli(*RUN, TWIN, *api.overrides)

    assert len(api.bodies) == metrics("run")["spent"]["requests"] == 12
    assert "18/18" in outcome.err
    for task in metrics("run")["tasks"].values():
        assert task["arms"]["twin"] == task["arms"]["tlg_a"]
        assert task["arms"]["twin"]["n"] == 3


def test_a_reply_reaches_its_own_records_before_the_next_is_taken(cli, api, monkeypatch):
    def backwards(self, requests):
        for index in reversed(range(len(requests))):
            text = requests[index].messages[-1]["content"]
            yield index, Reply(text, "stop")
            saved = {row["arm"] for row in rows("run/records.jsonl") if row["reply"] == text}
            assert saved == ({"tlg_a", "twin"} if index % 2 == 0 else {"cl_owl"})

    monkeypatch.setattr(OpenAIModel, "answer", backwards)
    cli(*RUN, TWIN, *api.overrides)

    records = latest_records("run").values()
    assert len(records) == 18
    assert all(record["reply"] == record["prompt"][-1]["content"] for record in records)
