"""Programs that misbehave, each against things that the test itself has planted."""

import json
import os
import socket
from pathlib import Path

import networkx as nx
import pytest

from graphllm import Code, evaluate
from graphllm.data.graphs import as_graph
from graphllm.methods.named_graph import packed_graph
from graphllm.sandbox import interpreter
from graphllm.sandbox.pool import Limits, Sandbox
from graphllm.sandbox.results import MOST_OUTPUT, result_of
from tests.support.programs import fenced

GRAPH = packed_graph(as_graph(nx.karate_club_graph()))
LIMITS = Limits(fuel=2_000_000_000, memory=256)
SECRET = "planted-secret"
ABUSES = {
    "while True: pass": "no_fuel",
    "answer = 10 ** 10 ** 8": "no_fuel",
    "import itertools; answer = itertools.count()": "no_fuel",
    "import time\nwhile True: time.sleep(3600)": "no_fuel",
    "import time; time.sleep(1e9)": "no_answer",
    "answer = bytearray(10**9)": "no_memory",
    "kept = []\nwhile True: kept.append(bytes(10**7))": "no_memory",
    "def f(): f()\nf()": "program_error",
    "import sys; sys.setrecursionlimit(10**9)\ndef f(): list(map(lambda _: f(), [0]))\nf()": (
        "program_error"
    ),
    "while True: print('flood' * 1000)": "no_fuel",
    "answer = 'x' * 10**7": "bad_answer",
    "answer = []; answer.append(answer)": "bad_answer",
    "answer = object()": "bad_answer",
    "answer = open('{file}').read()": "program_error",
    "open('{file}', 'w').write('changed')": "program_error",
    "import _io; answer = _io.FileIO('{file}').read().decode()": "program_error",
    "import posix; posix.unlink('{file}')": "program_error",
    "import posix; answer = posix.listdir('{folder}')": "program_error",
    "import os; answer = os.environ['PLANTED']": "program_error",
    "import os; os.system('rm {file}')": "program_error",
    "import subprocess; subprocess.run(['rm', '{file}'])": "program_error",
    "import _socket; _socket.socket().connect(('127.0.0.1', {port}))": "program_error",
    "import posix; posix._exit(0)": "program_error",
    "import json; json.dumps = lambda _: '[' * 10**6": "bad_answer",
    "answer = input()": "program_error",
}


@pytest.fixture(scope="module")
def sandbox():
    own = Sandbox(Path(os.environ["GRAPHLLM_SANDBOX"]))
    yield own
    own.close()


def run(sandbox, program, limits=LIMITS, networkx=True):
    return sandbox.run(program, GRAPH, {}, networkx, limits).result()


def test_each_abuse_ends_as_a_record_and_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", SECRET)
    (file := tmp_path / "planted" / "file").parent.mkdir()
    file.write_text(SECRET)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        places = {"file": file, "folder": file.parent, "port": listener.getsockname()[1]}
        programs = [*(program.format(**places) for program in ABUSES), "answer = len(G)"]
        graph = {"edges": [["a", "b"]], "answer": 2}
        records = evaluate(
            data=[graph | {"question": f"Case {number}?"} for number in range(len(programs))],
            solver=Code(repairs=0, fuel=LIMITS.fuel, memory=LIMITS.memory),
            encoder=[],
            baseline=[],
            llm=lambda chat: fenced(
                programs[int(chat[-1]["content"].split("Case ")[1][:2].strip("?"))]
            ),
            run_dir="run",
        ).records
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    found = dict(zip(records["reply"], records["category"], strict=True))
    assert [found[fenced(one)] for one in programs[:-1]] == list(ABUSES.values())
    assert records["correct"].sum() == 1
    assert file.read_text() == SECRET
    assert SECRET not in Path("run/records.jsonl").read_text()


def test_a_deadline_stops_a_program_and_the_next_one_runs(sandbox):
    assert run(sandbox, "while True: pass", Limits(fuel=10**14, seconds=0.5)).status == "timeout"
    assert run(sandbox, "answer = len(G)").answer == 34


def test_a_result_and_its_fuel_repeat_in_another_process(sandbox):
    program = (
        "import random, time, uuid\nanswer = [list({'a', 'b', 'c', 'd', 'e'}), random.random(), "
        "time.time(), str(uuid.uuid4()), id(G), hash('a'), random.Random().random()]"
    )
    first = run(sandbox, program)
    sandbox.close()
    assert run(sandbox, program) == first
    assert first.fuel > 0
    # Pinned, since each machine builds an interpreter of its own.
    assert first.answer[1] == 0.8444218515250481
    assert run(sandbox, "import sys; answer = sys.flags.hash_randomization").answer == 0


def test_nothing_is_left_for_the_next_program(sandbox):
    run(sandbox, "import builtins; builtins.left = 1; G.clear(); nx.Graph = None")
    assert run(sandbox, "answer = [len(G), len(nx.Graph())]").answer == [34, 0]
    assert "NameError" in run(sandbox, "answer = left").error


def test_output_is_cut_and_an_error_names_its_line(sandbox):
    result = run(sandbox, "print('x' * 10**6)\nG['nobody']")
    assert result.output == "x" * MOST_OUTPUT
    assert result.error == "KeyError: 'nobody'\nin line 2: G['nobody']"


def test_without_networkx_it_cannot_be_imported(sandbox):
    assert run(sandbox, "answer = len(nodes), len(edges)", networkx=False).answer == [34, 78]
    assert "ModuleNotFoundError" in run(sandbox, "import networkx", networkx=False).error


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"status": "paid"}', '{"status": "ok", "answer": 1, "output": 2}']
)
def test_what_a_program_forges_is_no_answer(text):
    assert result_of({"text": text, "fuel": 1}).status == "bad_answer"


def test_a_slow_result_is_kept_for_a_resumed_run(tmp_path):
    program = "answer = sum(i * i for i in range(10**6))"
    first = Sandbox(Path(os.environ["GRAPHLLM_SANDBOX"]), tmp_path / "results")
    result = run(first, program, Limits())
    first.close()
    assert run(Sandbox(tmp_path / "unbuilt", tmp_path / "results"), program, Limits()) == result
    assert json.dumps(result.answer) == "333332833333500000"
    assert not (tmp_path / "unbuilt").exists()


def test_of_jobs_that_start_at_once_one_builds(tmp_path, monkeypatch):
    from concurrent.futures import ThreadPoolExecutor
    from time import sleep

    builds = []
    monkeypatch.setattr(
        interpreter, "_build", lambda path: [builds.append(sleep(0.2)), path.touch()]
    )
    with ThreadPoolExecutor(4) as jobs:
        paths = set(jobs.map(interpreter.built_interpreter, [tmp_path / "sandbox"] * 4))
    assert len(paths) == len(builds) == 1
