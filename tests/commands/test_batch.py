"""`command=export` and `command=import`."""

import json
import shutil
from pathlib import Path

import pytest

from graphllm.llm import batch_requests
from graphllm.llm.batch_replies import read_lines
from tests.support.builders import latest_records, metrics, rows
from tests.support.fake_api import by_prompt, completion

DATA = ["data=synthetic", "data.families=[er]", "data.sizes=[8]", "data.per_size=4", "task=cycle"]
ARMS = ["encoder=[tlg_a,cl_owl]", "baseline=majority", "cache=false", "run_dir=run"]
TOO_LONG = {"message": "This model's maximum context length is 64 tokens.", "code": 400}


@pytest.fixture
def run(cli, api):
    api.respond = by_prompt
    return lambda *overrides, **options: cli(*api.overrides, *DATA, *ARMS, *overrides, **options)


@pytest.fixture
def export(run):
    def requests(*overrides):
        run("command=export", *overrides)
        return [row for file in sorted(Path("run").glob("requests*.jsonl")) for row in rows(file)]

    return requests


def answer(request, respond=by_prompt):
    response = {"status_code": 200, "request_id": "1", "body": respond(request["body"], 0).body}
    return {"id": "1", "custom_id": request["custom_id"], "response": response, "error": None}


def save(name, lines):
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    Path(name).write_text(text, encoding="utf-8")
    return f"replies={name}"


def contents():
    return {file.name: file.read_bytes() for file in Path("run").iterdir() if file.is_file()}


def saying(text, **fields):
    def respond(body, number):
        response = completion(text)
        response.body |= fields
        return response

    return respond


def stored_replies():
    return {row["reply"] for row in latest_records("run").values() if row["model"]}


def test_export_and_import_give_the_requests_and_records_of_a_direct_run(run, export, api):
    extra = ["+arms.twin={encoder:tlg_a}", "repeats=2", "llm.omit_fields=[min_p]"]
    extra.append("llm.revision=1")  # so that an import may share its replies
    requests = export(*extra)
    replies = save("out.jsonl", map(answer, reversed(requests)))
    imported = run("command=import", replies, *extra, "cache=true")
    assert api.bodies == []
    assert "report.html" in imported.out

    run(*extra, "run_dir=direct")
    assert len({request["custom_id"] for request in requests}) == len(api.bodies) == 16
    assert all(request["body"] in api.bodies for request in requests)
    assert {(one["method"], one["url"]) for one in requests} == {("POST", "/v1/chat/completions")}
    assert latest_records("run") == latest_records("direct")
    assert metrics("run") | {"spent": None} == metrics("direct") | {"spent": None}

    run(*extra, "run_dir=cached", "cache=true")
    assert len(api.bodies) == 16
    assert export(*extra) == []
    assert {"metrics.json", "report.html"} <= contents().keys()


def test_any_order_and_any_number_of_imports_give_the_same_folder(run, export):
    first, *others = export()
    lines = [answer(request) for request in others]
    refused = {"custom_id": first["custom_id"], "response": {"status_code": 400}, "error": TOO_LONG}
    expired = {"custom_id": others[0]["custom_id"], "response": None, "error": {"message": "late"}}
    a, b = save("a.jsonl", [refused, *lines[::2]]), save("b.jsonl", [expired, *lines[1::2]])
    shutil.copytree("run", "exported")
    folders = []
    for order in ([a, b], [b, "replies=[b.jsonl,a.jsonl]"]):
        shutil.rmtree("run")
        shutil.copytree("exported", "run")
        for replies in order:
            run("command=import", replies)
        folders.append(contents())
    assert folders[0] == folders[1]
    assert metrics("run")["missing"] == 0
    assert metrics("run")["tasks"]["cycle"]["arms"]["tlg_a"]["outcomes"]["too_long"] == 1
    assert export() == [first]


def test_failed_and_missing_lines_are_all_that_the_next_export_holds(run, export, monkeypatch):
    monkeypatch.setattr(batch_requests, "MAX_REQUESTS", 3)
    requests = export()
    assert len(rows("run/requests-3.jsonl")) == 2
    Path("run/requests-1-output.jsonl").touch()
    failures = [
        {"response": None, "error": {"code": "batch_expired", "message": "Not run in time."}},
        {"response": {"status_code": 429, "body": {"error": {"message": "Slow"}}}, "error": None},
        {"response": {"status_code": 404, "body": None}, "error": {"error": {"message": "Who?"}}},
        {"response": {"status_code": 400, "body": None}, "error": "No streams"},
        {"response": {"status_code": 200, "body": {"choices": []}}, "error": None},
    ]
    lines = [
        answer(request) | failure for request, failure in zip(requests, failures, strict=False)
    ]
    outcome = run("command=import", save("out.jsonl", [*lines, *map(answer, requests[6:])]))

    causes = ["pending: Not run in time", "429: Slow", "404: Who?", "No streams", "not a chat"]
    warnings = [line for line in outcome.err.splitlines() if "out.jsonl, line" in line]
    for number, (cause, warning) in enumerate(zip(causes, warnings, strict=True), start=1):
        assert f"line {number}: " in warning
        assert cause in warning
    assert "6 requests are pending" in outcome.out
    assert metrics("run")["missing"] == 6
    assert sorted(map(str, export())) == sorted(map(str, requests[:6]))
    assert not Path("run/requests-3.jsonl").exists()
    assert Path("run/requests-1-output.jsonl").exists()


def test_a_file_is_filled_up_to_the_limit_in_bytes(tmp_path, monkeypatch):
    bodies = [(str(number), {"messages": "«é»"}) for number in range(5)]
    [whole] = batch_requests.write_requests(tmp_path, bodies)
    monkeypatch.setattr(batch_requests, "MAX_BYTES", whole.stat().st_size * 2 // 5)
    files = batch_requests.write_requests(tmp_path / "again", bodies)
    assert [len(rows(file)) for file in files] == [2, 2, 1]


def test_a_torn_file_is_named_and_its_good_lines_are_kept(run, export):
    requests = export()
    replies = save("out.jsonl", map(answer, requests))
    whole = Path("out.jsonl").read_bytes()
    Path("out.jsonl").write_bytes(whole[: whole.rindex("«".encode()) + 1])
    error = run("command=import", replies, ok=False).error
    assert "out.jsonl, line 8: it is cut off" in error
    assert metrics("run")["missing"] == 1
    assert export() == requests[7:]


def test_a_reply_for_another_run_or_an_outdated_prompt_changes_nothing(run, export):
    lines = [answer(request) for request in export()]
    replies = save("out.jsonl", lines)
    run("command=import", replies)
    before = contents()

    error = run("command=import", replies, "seed=1", "run_dir=other", ok=False).error
    assert "out.jsonl, line 1 (and 7 more): it answers a request of another run" in error
    assert not Path("other").exists()
    error = run("command=import", replies, "prompt.system=Be brief.", ok=False).error
    assert "out.jsonl, line 1 (and 7 more): its prompt is outdated" in error
    mixed = save("mixed.jsonl", [lines[0], lines[1] | {"custom_id": "request-1"}])
    assert "mixed.jsonl, line 2: it answers" in run("command=import", mixed, ok=False).error
    assert contents() == before


def test_another_models_replies_are_refused_whole(run, export):
    first, *others = export()
    lines = [answer(first), *(answer(one, saying("No", model="other")) for one in others)]
    before = contents()
    error = run("command=import", save("out.jsonl", lines), ok=False).error
    assert "out.jsonl, line 2" in error
    assert "other" in error
    assert contents() == before


@pytest.mark.parametrize("named", [[], ["replies=out.jsonl"]])
def test_an_import_can_be_undone_in_the_run_and_the_cache(run, export, named):
    shared = ["llm.revision=1", "cache=true"]
    requests = export(*shared)
    run("command=import", save("out.jsonl", (answer(r, saying("No")) for r in requests)), *shared)
    right = save("out.jsonl", (answer(request, saying("Yes")) for request in requests))
    assert "command=unimport" in run("command=import", right, *shared, ok=False).error
    assert stored_replies() == {"No"}

    assert "Moved 8 records" in run("command=unimport", *named, *shared).out
    assert {row["reply"] for row in rows("run/unimported.jsonl")} == {"No"}
    assert export(*shared) == requests
    run("command=import", right, *shared)
    assert stored_replies() == {"Yes"}


def test_undoing_imports_keeps_the_replies_of_a_direct_run(run, export):
    run("command=import", save("out.jsonl", (answer(r, saying("No")) for r in export()[:2])))
    run()
    run("command=unimport")
    assert len(export()) == 2
    assert "no such imported reply" in run("command=unimport", ok=False).error


def test_clarify_takes_a_second_round(run, export, api):
    def respond(body, number):
        is_second = any(message["role"] == "assistant" for message in body["messages"])
        return completion("«ANSWER» Yes" if is_second else "I went through the edges.")

    for name in ("round-b.jsonl", "round-a.jsonl"):
        lines = [answer(request, respond) for request in export("clarify=true")]
        assert len(lines) == 8
        run("command=import", save(name, lines), "clarify=true")
    run("command=import", "replies=round-*.jsonl", "clarify=true", "run_dir=at_once")
    api.respond = respond
    api.weights = None  # as for an export, which asks no server
    run("clarify=true", "run_dir=direct")
    assert latest_records("run") == latest_records("at_once") == latest_records("direct")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('\ufeff{"custom_id": "a", "error": "x"}\r\n\r\n'.encode(), None),
        ('{"custom_id": "a", "error": "x"}\n'.encode("utf-16"), "not UTF-8"),
        (b"a,b\n", "not JSON"),
        (b"[]\n", "no custom_id"),
        (b'{"custom_id": "a", "body": {}}', "a request, not a reply"),
        (b'{"custom_id": "a", "response": "Yes"}', "no object"),
    ],
)
def test_a_line_that_is_no_reply_says_why(content, fault):
    Path("file").write_bytes(content)
    faults = [line.fault for line in read_lines([Path("file")])]
    assert fault in faults[0] if fault else faults == [None]


def test_mistakes_get_their_fix(cli, run):
    Path("empty.jsonl").touch()
    for overrides, fix in [
        (["command=import"], "add replies=FILE"),
        (["replies=empty.jsonl"], "use command=import"),
        (["command=import", "replies=none*.jsonl"], "matches no file"),
        (["command=import", "replies=."], "is a folder"),
        (["command=import", "replies=empty.jsonl"], "is empty"),
        (["command=export", "llm.decoding=score"], "use llm.decoding=generate"),
    ]:
        assert fix in run(*overrides, ok=False).error
    error = cli("command=export", "llm=qwen3_8b", ok=False).error
    assert "use llm=server llm.model=Qwen/Qwen3-8B llm.thinking=false" in error
    assert not Path("run").exists()
